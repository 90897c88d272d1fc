import pytest

from annotate.domain.runs import reports
from annotate.domain.verdicts import runs
from extraction.errors import InputError
from tests.support import cast
from tests.support.steps import add_run, city, correct, reply


def results(run):
    return dict(run.verdicts.values_list("document__key", "cause"))


def test_verdicts_follow_the_reference(project, document, first, second, reviewer):
    run = add_run(project, [reply("d1", "Paris")])
    assert (results(run), reports.report(run).automatic.left_out) == ({}, 1)

    seat = cast.answer(first, meeting_city="Lyon")
    cast.answer(second, meeting_city="Lyon")
    assert results(run) == {"d1": "wrong_role"}

    correct(seat, meeting_city="Paris")
    assert results(run) == {}

    cast.decide(reviewer, document, meeting_city="Paris")
    assert results(run) == {"d1": ""}


def test_an_output_may_arrive_before_its_document(project):
    run = add_run(project, [reply("d1", "Lyon")])
    assert reports.report(run).automatic.unreferenced == 1

    cast.add_documents(project, "Lyon")
    cast.upload(project, "references", [city("d1", "Lyon")])

    assert (results(run), reports.report(run).automatic.unreferenced) == ({"d1": ""}, 0)


@pytest.mark.parametrize(
    ("scope", "keys"),
    [("all", "abc"), ("dev", "ab"), ("test", "c"), ("listed", "ac")],
)
def test_a_run_is_scored_on_its_scope(project, scope, keys):
    splits = {"a": "dev", "b": "dev", "c": "test"}
    cast.upload(
        project, "documents", [{"id": k, "text": "Lyon", "split": splits[k]} for k in "abc"]
    )
    cast.upload(project, "references", [city(key, "Lyon") for key in "abc"])

    run = add_run(project, [reply("a", "Lyon"), reply("c", "Lyon")], scope=scope)

    assert results(run) == {key: "no_output" if key == "b" else "" for key in keys}
    assert reports.report(run).outside_scope == 3 - len(keys)


def test_a_run_can_be_completed_but_not_given_other_terms(project):
    cast.add_documents(project, "Lyon", "Lima")
    cast.upload(project, "references", [city("d1", "Lyon"), city("d2", "Lima")])
    run = add_run(project, [reply("d1", "Lyon")])

    with pytest.raises(InputError, match="another scope, repair or release"):
        add_run(project, [reply("d2", "Lima")], repair=True)
    assert results(run) == {"d1": "", "d2": "no_output"}

    assert add_run(project, [reply("d2", "Lima")], name=" model ") == run
    assert results(run) == {"d1": "", "d2": ""}


@pytest.mark.parametrize(("repair", "cause"), [(False, "wrapped"), (True, "")])
def test_repair_is_the_runs_choice(project, document, repair, cause):
    cast.upload(project, "references", [city("d1", "Lyon")])
    line = {"id": "d1", "output": '```json\n{"meeting_city": "Lyon"}\n```'}

    assert results(add_run(project, [line], repair=repair)) == {"d1": cause}


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (rb'"a\u0000b"', "a\0b"),
        (rb'"\ud800"', "\ud800"),
        (b"null", None),
        (b'{"a":NaN}', '{"a":NaN}'),
    ],
    ids=["nul", "surrogate", "null", "nan"],
)
def test_a_bad_output_is_stored_untouched_and_gets_a_verdict(project, document, written, text):
    cast.upload(project, "references", [city("d1", "Lyon")])

    verdict = add_run(project, [b'{"id": "d1", "output": ' + written + b"}"]).verdicts.get()

    assert (verdict.output.reply.text, verdict.syntax) == (text, False)


def test_projects_with_the_same_ids_and_run_names_stay_apart(project, document):
    other = cast.new_project(slug="other")
    cast.add_documents(other, "Lima")
    cast.upload(other, "references", [city("d1", "Lima")])
    theirs, ours = add_run(other, [reply("d1", "Lima")]), add_run(project, [reply("d1", "Lyon")])

    assert (results(theirs), results(ours)) == ({"d1": ""}, {})
    assert reports.report(ours).automatic.unreferenced == 1


def test_verdicts_are_found_by_wrong_field_and_failed_check(db):
    project = cast.new_project("payslip")
    cast.add_documents(project, cast.PAYSLIP_TEXT, cast.PAYSLIP_TEXT)
    cast.upload(project, "references", [{"id": k, "answer": cast.PAYSLIP} for k in ("d1", "d2")])
    wrong = cast.PAYSLIP | {"neto": 1}
    run = add_run(project, [{"id": "d1", "output": cast.PAYSLIP}, {"id": "d2", "output": wrong}])

    def found(**filters):
        return [verdict.document.key for verdict in runs.verdicts(run, **filters)]

    assert found(field="neto") == found(check="net_adds_up") == found(result="failed") == ["d2"]
    assert found(field="NETO") == found(check="net") == []
