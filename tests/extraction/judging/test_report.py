from extraction import Verdict
from extraction.judging import wording
from extraction.judging.report import RunReport


def wrong(**fields):
    return Verdict(True, True, False, next(iter(fields.values())), fields)


def test_a_document_counts_once_under_each_step_that_it_fails():
    report = RunReport()

    report.add(wrong(a="wrong_role", b="omitted", c="partial"), count=2)
    report.add(wrong(a="near_miss"))

    assert report.ranked_steps == [("recognition", 3), ("role", 2)]
    assert report.to_dict()["dominant_error"] == "wrong_role"


def test_a_percentage_is_never_rounded_to_all_or_nothing():
    assert [wording.percent(s) for s in (0, 0.001, 0.999, 1)] == ["0%", "1%", "99%", "100%"]


def test_a_score_against_an_ill_defined_task_carries_a_warning():
    [caveat] = wording.caveats(RunReport(task_status="ill_defined"))

    assert "ill-defined" in caveat


def test_missing_outputs_are_not_blamed_on_decoding():
    report = RunReport()

    report.add(Verdict(False, cause="no_output"), count=2)
    report.add(Verdict(False, cause="wrapped"))

    assert "finish the run" in wording.advice(report)[0]
