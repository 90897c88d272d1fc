"""A page with hundreds of forms of one kind renders each sort of row once, and fills in copies."""

import secrets
from collections.abc import Callable

from django import forms, template
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

# They never leave the process, so no value holds them.
_PREFIX, _TEXT = secrets.token_hex(12), secrets.token_hex(12)


@register.simple_tag(takes_context=True)
def form_row(context: template.RequestContext, field: forms.BoundField) -> SafeString:
    return _copied(context, field, _row)


@register.simple_tag(takes_context=True)
def form_input(context: template.RequestContext, field: forms.BoundField) -> SafeString:
    return _copied(context, field, forms.BoundField.as_widget)


def _row(field: forms.BoundField) -> SafeString:
    return render_to_string("common/forms/row.html", {"field": field})


def _copied(
    context: template.RequestContext,
    field: forms.BoundField,
    render: Callable[[forms.BoundField], SafeString],
) -> SafeString:
    """For forms of one class, in which a field can differ only by its value and its choices."""
    if field.errors:
        return render(field)
    widget, value = field.field.widget, field.value()
    is_text = isinstance(widget, forms.TextInput | forms.Textarea)
    text = widget.format_value(value) if is_text else None
    shown = _TEXT if text else value
    choices = tuple(choice for choice, _label in getattr(widget, "choices", ()))
    stencils: dict[object, str] = vars(context.request).setdefault("_stencils", {})
    if (key := (render, field.name, shown, choices)) not in stencils:
        blank = forms.Form(prefix=_PREFIX, initial={field.name: shown})
        blank.fields[field.name] = field.field
        stencils[key] = render(blank[field.name])
    copy = stencils[key].replace(_PREFIX, str(field.form.prefix))
    return mark_safe(copy.replace(_TEXT, escape(text)) if text else copy)
