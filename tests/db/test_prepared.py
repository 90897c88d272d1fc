import pytest

from annotate.db.prepared import Prepared
from annotate.models import Answer, Document, Seat
from tests.support import cast


@Prepared
def after(project_id, document_id, *, split):
    return Document.objects.filter(project=project_id, pk__gt=document_id, split=split).order_by(
        "pk"
    )


def test_each_call_has_its_own_ids_and_keywords(project):
    one, two, three = cast.add_documents(project, "One", "Two", "Three")

    assert after.all(project.pk, one.pk, split="dev") == [two, three]
    assert after.first(project.pk, two.pk, split="dev").text == "Three"
    assert after.first(project.pk, one.pk, split="test") is None
    assert after.number(project.pk, two.pk, split="dev") == three.pk
    assert after.number(project.pk + 1, 0, split="dev") is None


@pytest.mark.parametrize("table", [Document, Answer, Seat])
def test_its_rows_are_those_of_the_orm(document, first, table):
    cast.answer(first, meeting_city="Lyon")

    [ours], [theirs] = Prepared(table.objects.all).all(), table.objects.all()

    def described(row):
        columns = {name: repr(value) for name, value in vars(row).items() if name != "_state"}
        return type(row), columns, row._state.adding, row._state.db

    assert described(ours) == described(theirs)


def test_an_argument_that_is_no_id_is_refused_instead_of_being_frozen_into_the_sql(db):
    by_key = Prepared(lambda key: Document.objects.filter(key=key))

    with pytest.raises(ValueError, match="Only ids"):
        by_key.all(7)


def test_many_ids_go_with_any_keyword(project):
    awkward = "{0} 100% '%s' \\"
    one, _two, three = cast.add_documents(project, awkward, "Two", f"{awkward}!")
    among = Prepared(lambda *ids, text: Document.objects.filter(pk__in=ids, text__contains=text))
    missing = range(-100, 0)

    assert among.all(*missing, one.pk, text=awkward) == [one]
    assert among.all(three.pk, *missing, text=awkward) == [three]
