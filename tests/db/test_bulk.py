from decimal import Decimal

import pytest

from annotate.db.bulk import insert
from annotate.models import Answer, Output
from extraction.verdicts.syntax import Reply

AWKWARD = "a\tb\\N\r\n\\.\n%s ñ"

pytestmark = pytest.mark.past_the_workflow


def stored(table):
    return [row | {"id": None} for row in table.with_unpublished.order_by("pk").values()]


def test_a_row_is_stored_as_django_would_store_it(project, document, first):
    answer = Answer(
        document=document,
        version=project.version,
        author=first,
        round=1,
        kind=Answer.Kind.IMPORTED,
        is_blind=True,
        entries={"f1": [Decimal("1.50"), "\0", AWKWARD]},
        note=AWKWARD,
    )

    assert insert(Answer, [vars(answer)]) == 1
    answer.save()

    inserted, saved = stored(Answer)
    assert inserted == saved


@pytest.mark.parametrize("text", [None, "", "\0\ud800" + AWKWARD])
def test_shared_columns_and_defaults_fill_each_row(document, text):
    raw = Output.of(document.batch, "", Reply(text)).raw

    insert(Output, [{"key": key, "raw": raw} for key in "ab"], batch_id=document.batch_id)

    assert {o.key: o.reply for o in Output.objects.all()} == {"a": Reply(text), "b": Reply(text)}


def test_a_misspelt_shared_column_is_not_passed_over(document):
    with pytest.raises(TypeError, match="Output has no column batch"):
        insert(Output, [{"key": "a"}], batch=document.batch)
