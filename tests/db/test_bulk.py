from decimal import Decimal

import pytest
from django.utils import timezone

from annotate.db.bulk import create, insert, update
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


def answers(project, document, author, count):
    shared = {"document": document, "version": project.version, "author": author, "round": 1}
    return [
        Answer(
            **shared,
            kind=Answer.Kind.IMPORTED,
            is_blind=bool(number % 2),
            entries={"f1": [Decimal("1.50"), "\0", AWKWARD, number]},
            note=f'{AWKWARD} "{{{number}}}"',
            active_seconds=number or None,
        )
        for number in range(count)
    ]


def columns(answer):
    return {field.attname: getattr(answer, field.attname) for field in Answer._meta.fields}


@pytest.mark.parametrize("count", [1, 250])
def test_created_rows_get_their_own_ids(project, document, first, count):
    made = answers(project, document, first, count)

    create(made)

    assert list(Answer.objects.order_by("pk").values()) == list(map(columns, made))


@pytest.mark.parametrize("count", [1, 3])
def test_an_update_saves_only_those_columns_of_those_rows(project, document, first, count):
    *changed, other = made = answers(project, document, first, count + 1)
    create(made)
    for answer in changed:
        answer.note, answer.entries = f"{answer.pk}{AWKWARD}", {"f2": answer.pk}
        answer.active_seconds, answer.created_at = None, timezone.now()
    expected = list(map(columns, made))
    changed[0].round, other.note = 2, "Not saved"

    update(changed, ["note", "entries", "active_seconds", "created_at"])

    assert list(Answer.objects.order_by("pk").values()) == expected
