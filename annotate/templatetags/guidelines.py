from django import template

from annotate.domain.contracts import examples

register = template.Library()

register.filter("examples", examples.for_guidelines)
