from decimal import Decimal

import pytest

from annotate.domain.annotation import answers, assignment
from annotate.forms.adjudication.decision import DecisionForm
from tests.support import cast

OTHER_NET = cast.PAYSLIP | {"neto": Decimal("3735.95")}


@pytest.fixture
def project(db):
    return cast.new_project("payslip")


@pytest.fixture
def payslip(project):
    return cast.add_documents(project, cast.PAYSLIP_TEXT)[0]


def choices_on(payslip, **picks):
    """What the page would post, with each named field's candidate of that value chosen."""
    record = cast.record_of(payslip)
    posted = {"etag": record.etag}
    for question in DecisionForm(record, None).questions:
        control = question.control
        values = [candidate.value for candidate in control.candidates]
        pick = values.index(picks[control.field.name]) if question.is_disputed else 0
        posted |= {f"{control.name}.pick": pick, f"{control.name}.seen": question.fingerprint}
    return posted


def post(client, reviewer, payslip, posted):
    client.force_login(reviewer.user)
    return client.post(f"/p/acme/adjudicate/{payslip.pk}/", posted)


def merged_rows(item, *lists, **keywords):
    """Each lined-up row: whether only some gave it, and its cells that are left to choose."""
    schema = {"type": "object", "properties": {"a": {"type": "array", "items": item, **keywords}}}
    project = cast.new_project(schema, slug="lists", overlap=len(lists))
    (document,) = cast.add_documents(project, "ACME")
    for number, items in enumerate(lists):
        cast.answer(cast.join(project, f"John Doe {number}"), a=items)
    rows = DecisionForm(cast.record_of(document), None).controls[0].rows
    return [(row.is_contested, [cell.text or cell.choices for cell in row.cells]) for row in rows]


def test_a_check_that_the_decision_breaks_needs_confirming(
    client, payslip, first, second, reviewer
):
    cast.answer(first, **cast.PAYSLIP)
    cast.answer(second, **OTHER_NET)
    posted = choices_on(payslip, neto=OTHER_NET["neto"])

    page = post(client, reviewer, payslip, posted)
    assert [check.name for check in page.context["failures"]] == ["net_adds_up"]
    assert cast.gold_of(payslip) is None

    post(client, reviewer, payslip, posted | {"confirmed": page.context["form"].fingerprint})
    assert cast.gold_of(payslip) == OTHER_NET


def test_a_correction_meanwhile_keeps_the_choices_that_it_does_not_touch(
    client, payslip, first, second, reviewer
):
    seat = cast.answer(first, **cast.PAYSLIP)
    cast.answer(second, **OTHER_NET)
    posted = choices_on(payslip, neto=cast.PAYSLIP["neto"]) | {"note": "Swapped digits"}
    answers.submit(seat, cast.entries(**cast.PAYSLIP | {"trabajador": "JANE DOE"}))

    form = post(client, reviewer, payslip, posted).context["form"]

    picks = {question.control.field.name: question.control.pick for question in form.disputed}
    assert picks == {"trabajador": "", "neto": str(posted["f6.pick"])}
    assert form.note == "Swapped digits"
    assert cast.gold_of(payslip) is None


def test_one_item_missing_from_an_ordered_list_is_one_question(db):
    rows = merged_rows({"type": "string"}, ["a", "b", "c"], ["b", "c"], **{"x-ordered": True})

    assert rows == [(True, ["a"]), (False, ["b"]), (False, ["c"])]


def test_rows_that_share_no_cell_stay_apart_and_cells_show_their_support(db):
    item = {"type": "object", "properties": {"name": {"type": "string"}, "n": {"type": "integer"}}}
    pen, ink, nib = {"name": "Pen", "n": 1}, {"name": "Ink", "n": 2}, {"name": "Nib", "n": 3}
    rows = merged_rows(item, [pen, ink], [pen, nib], [pen | {"n": 9}])

    assert sorted(cells for is_contested, cells in rows if is_contested) == [
        ["Ink", "2"],
        ["Nib", "3"],
    ]
    ((name, counts),) = [cells for is_contested, cells in rows if not is_contested]
    assert (name, {entry.value: support for entry, support in counts}) == ("Pen", {1: 2, 9: 1})


def test_what_was_sent_back_comes_before_the_next_document(
    client, project, payslip, first, second, reviewer
):
    cast.add_documents(project, "ACME")
    cast.answer(first, **cast.PAYSLIP)
    cast.answer(second, **OTHER_NET)
    assignment.claim_next(first)
    etag = cast.record_of(payslip).etag
    post(client, reviewer, payslip, {"etag": etag, "send_back": "", "send_back_note": "The net"})

    assert assignment.claim_next(first).document == payslip
