"""Note the fields on which a document's blind answers differ, so that lists can filter by them."""

from collections.abc import Sequence

from annotate.db import bulk
from annotate.domain.documents.records import Record, rows_about
from annotate.models import Disagreement
from extraction.agreement.tally import disagree
from extraction.answers import as_gold, same_plain_value


def update(records: Sequence[Record]) -> None:
    if old := rows_about(Disagreement, [record.document.id for record in records]):
        Disagreement.objects.filter(pk__in=[row.pk for row in old]).delete()
    doubly_answered = ((record, record.blind_entries().values()) for record in records)
    rows = (
        {"document_id": record.document.pk, "field_id": record.version.field_id(field.name)}
        for record, said in doubly_answered
        for field in record.version.contract.fields
        if same_plain_value([one.get(field.name) for one in said]) is None
        and disagree(field, [as_gold(field, one[field.name]) for one in said if field.name in one])
    )
    bulk.insert(Disagreement, rows)
