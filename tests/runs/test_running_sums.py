"""Figures from the running sums are those that adding up every verdict gives."""

import json
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.db import chunks
from annotate.domain.agreement import figures
from annotate.domain.annotation.relabelling import relabel
from annotate.domain.annotation.state import lock_records
from annotate.domain.retention.erasure.documents import erase_documents
from annotate.domain.runs import comparisons, reports, reviews, run_lists
from annotate.domain.verdicts import runs, store, sums
from annotate.domain.verdicts.assessments import assessment_of
from annotate.models import Answer, VerdictCount, VerdictSum
from extraction.verdicts.clusters import find_clusters
from extraction.verdicts.comparison import Change, PairedReport
from extraction.verdicts.document_tally import DocumentTally, Outcome
from extraction.verdicts.report import RunReport
from tests.support import cast
from tests.support.steps import add_run
from tests.support.versions import both, revise, schema

TEXT = {"type": "string"}
NAMES = [f"f{n}" for n in range(8)]
WIDE = schema(**dict.fromkeys(NAMES, TEXT), rows={"type": "array", "items": schema(item=TEXT)})


def answer(number, draw=None):
    def value(right):
        return draw.choices([right, "other", 7], [40, 8, 1])[0] if draw else right

    rows = [{"item": value(f"row {n}")} for n in range(number % 4)]
    return {name: value(name) for name in NAMES} | {"rows": rows}


def run_on(project, name, numbers):
    draw = Random(name)
    texts = {n: json.dumps(answer(n, draw)) for n in numbers}
    lines = [
        {"id": f"d{n}", "output": t[:-1] if draw.random() < 0.1 else t} for n, t in texts.items()
    ]
    return add_run(project, lines, name, scope="listed")


@pytest.fixture
def wide(db):
    project = cast.new_project(WIDE)
    lines = [{"id": f"d{n}", "text": f"Text {n}", "family": "ab"[n % 2]} for n in range(30)]
    cast.upload(project, "documents", lines)
    references = [{"id": f"d{n}", "answer": answer(n)} for n in range(30)]
    for reference in references[::7]:
        del reference["answer"]["f1"]
        reference["unlabelled"] = ["f1"]
    cast.upload(project, "references", references)
    return project


def assessments(run):
    return {v.document_id: (assessment_of(vars(v)), v.family) for v in run.verdicts.all()}


def test_a_report_reads_a_row_for_each_figure_and_none_for_a_verdict(wide):
    run = run_on(wide, "a", range(30))
    afresh = RunReport(wide.contract.root)
    for found, family in assessments(run).values():
        afresh.add(found, family)

    assert afresh.unlabelled
    assert reports.report(run).automatic.to_dict() == afresh.to_dict()
    assert len({repr(v.value_counts) for v in run.verdicts.all()}) > 20
    assert VerdictCount.objects.count() <= 10
    assert VerdictSum.objects.filter(figure="values.own").count() == len(NAMES) + 1


def in_groups(draw, *, texts):
    """Each import adds to the groups, and to the copies if there are few texts to draw from."""
    project = cast.new_project(WIDE)
    for numbers in range(20), range(20, 40):
        lines = [
            {"id": f"d{n}", "text": f"Text {draw.randrange(texts)}", "family": draw.choice("ab")}
            | {"group": draw.choice(["", "", *"pqrstuvw"])}
            for n in numbers
        ]
        cast.upload(project, "documents", lines)
        cast.upload(project, "references", [{"id": f"d{n}", "answer": answer(n)} for n in numbers])
    return project


def assert_as_if_read_one_by_one(run):
    run.refresh_from_db()
    shown = list(runs.shown(run).select_related("document"))
    clusters = find_clusters((v.pk, v.document.digest, v.document.group) for v in shown)
    afresh, reviewed = RunReport(run.version.contract.root), DocumentTally()
    for v in shown:
        afresh.add(assessment_of(vars(v)), v.family, cluster=clusters.get(v.pk))
        reviewed.add(Outcome.of(True, True, v.reviewed_fidelity), cluster=clusters.get(v.pk))

    def intervals(report):
        return [rate.interval for rate in (report.end_to_end, *report.families.values())]

    found = reports.report(run)
    assert found.automatic.to_dict() == afresh.to_dict() | {"left_out": found.automatic.left_out}
    assert sorted(intervals(found.automatic)) == sorted(intervals(afresh))
    assert found.review.end_to_end.interval == reviewed.rate("end_to_end").interval
    for listed in run_lists.headlines(run.project), run_lists.summaries(run.project):
        assert listed.rates[0].interval == afresh.end_to_end.interval


@pytest.mark.parametrize("texts", [60, 10**9])
def test_the_figures_of_groups_follow_every_change(db, texts):
    draw = Random(texts)
    project = in_groups(draw, texts=texts)
    manager = cast.join(project, "Mary Major", "manager")
    run_on(project, "a", range(0, 40, 2))
    run = run_on(project, "a", range(1, 40, 2))
    assert_as_if_read_one_by_one(run)

    for v in run.verdicts.filter(fidelity=False).order_by("document")[:5]:
        reviews.review(manager, run, v.document, "overruled", shown=v.etag, reason="It is right")
    assert_as_if_read_one_by_one(run)

    ids = draw.sample(sorted(assessments(run)), 14)
    with lock_records(project, ids[:6]) as records:
        relabel(project, [record.document for record in records[:3]], family="c")
        relabel(project, [record.document for record in records[3:]], split="test")
    erase_documents(project, None, list(project.documents.filter(pk__in=ids[6:])))
    assert_as_if_read_one_by_one(run)

    revise(
        manager, WIDE | {"properties": WIDE["properties"] | {"f0": TEXT | {"x-compare": "loose"}}}
    )
    assert_as_if_read_one_by_one(run)


def test_neither_a_report_nor_a_list_reads_the_verdicts_of_a_group(db):
    project = in_groups(Random(1), texts=10**9)
    run = run_on(project, "a", range(40))

    with CaptureQueriesContext(connection) as queries:
        report, listed = reports.report(run).automatic, run_lists.summaries(project)

    alone = reports.without_clusters(run)
    assert listed.rates[0].interval == report.end_to_end.interval != alone.end_to_end.interval
    assert not [query for query in queries if 'FROM "annotate_verdict"' in query["sql"]]


@pytest.mark.parametrize("in_second", [range(30), range(5), range(4, 30)])
def test_a_comparison_is_that_of_the_shared_documents_one_by_one(wide, in_second):
    a, b = run_on(wide, "a", range(28)), run_on(wide, "b", in_second)
    root, of_a, of_b = wide.contract.root, assessments(a), assessments(b)
    afresh = PairedReport.over(wide.contract.fields, RunReport(root), RunReport(root))
    afresh.add((of_a[document][0], *of_b[document], None) for document in of_a.keys() & of_b.keys())

    found = comparisons.compare(a, b).report

    assert found.to_dict() == afresh.to_dict()
    assert (found.a.sums(), found.b.sums()) == (afresh.a.sums(), afresh.b.sums())


def test_the_sums_on_most_documents_take_in_those_that_the_run_does_not_show(wide):
    run = run_on(wide, "a", range(30))
    ids, before = list(assessments(run)), reports.report(run).automatic.sums()
    with lock_records(wide, ids[:2]) as records:
        relabel(wide, [record.document for record in records], split="test")

    assert reports.report(run).automatic.sums() != before
    assert sums.on(run, ids) == before


@pytest.mark.parametrize("in_second", [range(30), range(0)])
def test_the_lists_of_a_comparison_are_as_long_as_its_figures(wide, in_second):
    a = run_on(wide, "a", range(30))
    lines = [{"id": f"d{n}", "output": "{"} for n in range(30)]
    b = run_on(wide, "b", in_second) if in_second else add_run(wide, lines, "b")
    paired = comparisons.compare(a, b).report.fields["f1"]

    def listed(change):
        return comparisons.documents(a, b, field="f1", change=change).count()

    assert [listed(change) for change in Change] == [getattr(paired, change) for change in Change]
    assert (listed("changed"), listed("")) == (paired.only_a + paired.only_b, 25)


@pytest.mark.parametrize(
    ("filters", "holds"),
    [
        ({"field": "rows"}, lambda v: any(path.startswith("rows") for path in v.outcomes)),
        ({"field": "f2", "cause": "not_in_document"}, lambda v: "f2" in v.outcomes),
        ({"wrong": "f3", "family": "a"}, lambda v: "f3" in v.value_causes and v.family == "a"),
        ({"field": "f5" + ".x" * 99}, lambda v: "f5" in v.outcomes),
        ({"missed": "f4"}, lambda v: v.value_counts["f4"][0] == 0),
        ({"cause": "wrong_type"}, lambda v: v.cause == "wrong_type"),
        ({"result": "wrong_values"}, lambda v: v.value_causes),
    ],
)
def test_a_filter_lists_and_counts_the_verdicts_that_it_names(wide, filters, holds):
    run = run_on(wide, "a", range(30))

    found = runs.verdicts(run, **filters)

    assert list(found) == list(filter(holds, run.verdicts.order_by("document")))
    assert 0 < runs.count_verdicts(run, found, **filters) == len(found) < 30


def test_a_publish_judges_few_documents_in_one_transaction_if_they_are_slow(wide, monkeypatch):
    for name in "abcd":
        run_on(wide, name, range(30))
    sizes, judge = [], store._judge

    def counted(project_id, chosen, documents):
        sizes.append(len(chosen) * len(documents))
        judge(project_id, chosen, documents)

    monkeypatch.setattr(store, "_judge", counted)
    monkeypatch.setattr(chunks.time, "thread_time", lambda: sum(sizes) / 32)

    revise(cast.join(wide, "Mary Major", "manager"), WIDE | {"description": "Read with care."})

    assert (sum(sizes), sizes[0], max(sizes[1:])) == (120, 20, 8)


def test_an_earlier_versions_agreement_reads_no_answer_until_one_goes(
    project, first, second, manager, monkeypatch
):
    cast.add_documents(project, "One", "Two", "Three")
    for city in "Lyon", "Oslo", "Lima":
        both(first, second, meeting_city=city)
    earlier, before = project.version, figures.agreement(project)
    revise(manager, project.contract.schema | {"description": "Read with care."})

    with monkeypatch.context() as patch:
        patch.delattr(figures, "measure")
        assert figures.agreement(project, earlier) == before
    last = Answer.objects.filter(pk=Answer.objects.latest("pk").pk)
    last.update(is_blind=False)
    assert figures.agreement(project, earlier).documents == 2
    last.update(is_blind=True)
