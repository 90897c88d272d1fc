"""The contract editor. It posts the schema that it was opened on, with the edits to make to it."""

from collections.abc import Iterator

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.forms.contracts.checks import sentence
from annotate.forms.contracts.fields import EditedForm, FieldForm, forms_for, lines_field, lines_of
from extraction.contract.checks import CheckError
from extraction.contract.contract import Contract
from extraction.contract.operands import fields_at
from extraction.contract.size import require_size
from extraction.errors import InputError
from extraction.revisions.editor import Editor
from extraction.revisions.origins import Origins, Place, followed
from extraction.revisions.settings import FieldSettings, Type, members


class TaskForm(EditedForm):
    title = forms.CharField(label=_("Title"), required=False)
    description = lines_field(_("Guidelines"), _("For the whole task, in Markdown."), rows=4)
    locale = forms.CharField(
        label=_("Locale"),
        required=False,
        help_text=_("Such as es-PE. It decides how to read 03/04/2026 and 1.234."),
    )
    families = lines_field(_("Families that a test set must cover"), _("One on each line."))
    is_open = forms.BooleanField(label=_("Allow extra fields"), required=False)


class ContractEditor:
    def __init__(self, base: Contract, origins: Origins, posted: QueryDict | None) -> None:
        self.base = base
        self.origins = origins
        root = Editor(base.schema).root
        self.task = TaskForm(
            posted,
            prefix="task",
            initial={
                "title": base.root.title,
                "description": base.root.description,
                "locale": root.get("x-locale"),
                "families": "\n".join(base.families),
                "is_open": base.root.is_open,
            },
        )
        self.fields = forms_for(base.root, (), "field", posted)
        self.checks = [(check, sentence(check, base)) for check in base.checks]

    @property
    def errors(self) -> list[str]:
        owners: dict[forms.Form, str] = {self.task: ""}
        owners |= {form: ".".join(form.place) + " · " for form in _each(self.fields)}
        return [
            f"{owner}{field.label}: {field.errors[0]}"
            for form, owner in owners.items()
            if form.errors
            for field in form
            if field.errors
        ]

    def edited(self, action: str, latest: Contract) -> tuple[Contract, Origins]:
        """The contract with the edits and the button's action, and where each field comes from.

        A new field takes no name that someone else has given to one in the `latest` draft.
        """
        editor = Editor(self.base.schema)
        self._edit_task(editor)
        verb, _colon, target = action.partition(":")
        if verb == "remove-check":
            rules = enumerate(editor.root.get("x-checks", []))
            editor.set_root("x-checks", [rule for n, rule in rules if str(n) != target])
        _edit_fields(editor, self.fields, verb, target, latest)
        if verb == "add" and not target:
            _add(editor, (), latest)
        contract = self._loaded(editor)
        return contract, followed(self.origins, self.base, contract, editor.earlier_place)

    def _loaded(self, editor: Editor) -> Contract:
        try:
            contract = Contract(editor.schema)
        except CheckError as error:
            cause = _("The check “%(name)s” needs a field that would be gone. Change it first.")
            raise InputError(cause % {"name": error.name}) from None
        require_size(contract.root, self.base.root)
        contract.require_sound_checks(self.base)
        return contract

    def _edit_task(self, editor: Editor) -> None:
        edits = self.task.edits
        for name, keyword in (
            ("title", "title"),
            ("description", "description"),
            ("locale", "x-locale"),
        ):
            if name in edits:
                editor.set_root(keyword, edits[name])
        if "families" in edits:
            editor.set_root("x-families", lines_of(edits["families"]))
        if "is_open" in edits:
            editor.set_root("unevaluatedProperties", None)
            editor.set_root("additionalProperties", None if edits["is_open"] else False)
        editor.rename_in_checks({form.place: form.wanted.name for form in _each(self.fields)})


def _edit_fields(
    editor: Editor, siblings: list[FieldForm], verb: str, target: str, latest: Contract
) -> None:
    """From the inside out, and names last, so that each form's place still leads to its field."""
    for form in siblings:
        _edit_fields(editor, form.members, verb, target, latest)
        editor.change(form.place, form.settings, form.wanted)
        # What has just become a group has been given its first field.
        is_group = form.settings.type is form.wanted.type is Type.GROUP
        if target == form.prefix and verb == "add" and is_group:
            _add(editor, form.place, latest)
        elif target == form.prefix and verb == "remove":
            editor.remove(form.place)
        elif target == form.prefix and verb == "up":
            editor.move_up(form.place)
    names = {f.place[-1]: f.wanted.name for f in siblings if f.wanted.name != f.place[-1]}
    if names:
        editor.rename(siblings[0].place[:-1], names)


def _add(editor: Editor, parent: Place, latest: Contract) -> None:
    holder = [latest.root, *fields_at(latest.root, parent)][-1]
    editor.add(parent, FieldSettings(editor.free_name(parent, members(holder))))


def _each(siblings: list[FieldForm]) -> Iterator[FieldForm]:
    for form in siblings:
        yield form
        yield from _each(form.members)
