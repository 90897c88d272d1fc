from django import template
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def current(route: str, routes: str) -> SafeString:
    """The attribute that marks a link as the section being shown."""
    return mark_safe('aria-current="page"' if route in routes.split() else "")
