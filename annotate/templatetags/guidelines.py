from django import template

from annotate.reports import guidelines

register = template.Library()

register.filter("examples", guidelines.examples)
