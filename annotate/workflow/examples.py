"""Turn a settled case into an example in the guidelines."""

from django.utils.translation import gettext as _

from annotate.models import Document, Example, Membership
from annotate.workflow.transactions import editing, writing
from extraction.errors import InputError


def add(reviewer: Membership, document: Document, field: str, explanation: str) -> None:
    if not explanation.strip():
        raise InputError(_("Say what the example shows."))
    with editing(reviewer.project, document.pk) as record:
        locked, version = record.document, record.version
        if locked.split == Document.Split.TEST:
            raise InputError(_("A held-out document cannot be an example."))
        if (
            locked.gold is None
            or field not in version.identities.keys() & version.unpack(locked.gold.entries).keys()
        ):
            raise InputError(_("Only a field that has gold can be an example."))
        Example.objects.get_or_create(
            gold=locked.gold,
            field_id=version.field_id(field),
            explanation=explanation.strip(),
            defaults={"author": reviewer},
        )
        locked.is_example = True
        locked.save(update_fields=["is_example"])


def remove(reviewer: Membership, example_id: int) -> None:
    """The document stays out of blind work: people have read its answer."""
    with writing():
        Example.objects.filter(author__project=reviewer.project, pk=example_id).delete()
