import pytest

from annotate.domain.runs import reviews
from annotate.models import Review
from tests.support import cast
from tests.support.contracts import NUMBER, TEXT, list_of, object_of
from tests.support.steps import add_run

PAIR = {"type": "array", "prefixItems": [TEXT, NUMBER]}
BOXED = {"type": "array", "prefixItems": [TEXT, object_of(n=NUMBER)]}
EITHER = {"anyOf": [object_of(n=NUMBER), PAIR]}


def map_of(values):
    return {"type": "object", "additionalProperties": values}


@pytest.mark.parametrize(
    ("schema", "expected", "given", "stored"),
    [
        (PAIR, ["a", 1], ["a", 2], "t[]"),
        (PAIR, ["a", 1], ["b", 2], "t[]"),
        (PAIR, ["a", 1], [], "t"),
        (BOXED, ["a", {"n": 1}], ["a", {"n": 2}], "t[].n"),
        (list_of(PAIR), [["a", 1]], [["a", 2]], "t[]"),
        (list_of(PAIR), [["a", 1], ["b", 2]], [["a", 3]], "t[]"),
        (map_of(NUMBER), {"k": 1}, {"k": 2}, "t.k"),
        (map_of(PAIR), {"k": ["a", 1]}, {"k": ["a", 2]}, "t.k[]"),
        (EITHER, {"n": 1}, {"n": 2}, "t.n"),
        (EITHER, ["a", 1], ["a", 2], "t[]"),
    ],
)
def test_an_overrule_holds_under_the_path_that_0_1_0_stored(db, schema, expected, given, stored):
    project = cast.new_project(object_of(t=schema))
    reviewer = cast.join(project, "Richard Roe", cast.Role.REVIEWER)
    (document,) = cast.add_documents(project, "ACME order.")
    cast.upload(project, "references", [{"id": "d1", "answer": {"t": expected}}])
    lines = [{"id": "d1", "output": cast.as_json({"t": given})}]
    run = add_run(project, lines)
    shown = run.verdicts.get().etag
    reviews.review(reviewer, run, document, "overruled", shown=shown, reason="Both are right")
    Review.objects.update(fields={stored: True})

    verdict = add_run(project, lines, "again").verdicts.get()

    assert (verdict.fidelity, verdict.reviewed_fidelity) == (False, True)
