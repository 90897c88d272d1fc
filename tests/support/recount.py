"""Count everything afresh. Each test that uses the database ends with this check."""

from collections import Counter, defaultdict

from annotate.domain.agreement import figures
from annotate.domain.counts import key_of, spend_of
from annotate.domain.verdicts import groups, marks
from annotate.domain.verdicts.assessments import assessment_of
from annotate.domain.verdicts.totals import Total, added
from annotate.models import (
    AgreementShare,
    Answer,
    Document,
    DocumentCount,
    Exposure,
    GivenValue,
    GroupTotal,
    Output,
    Project,
    Run,
    Seat,
    Verdict,
    VerdictCount,
    VerdictSum,
)
from annotate.models.documents import member_list
from extraction.statistics import ClusterSums
from extraction.verdicts.report import RunReport


def assert_counts_hold():
    disputed = Document.Stage.DISPUTED
    documents = [
        vars(document) | ({} if document.stage == disputed else {"excluded_reviewers": ""})
        for document in Document.objects.defer("text", "metadata")
    ]
    _assert_same(DocumentCount, documents)
    _assert_same(VerdictCount, map(vars, Verdict.objects.all()))
    _assert_sums_hold()
    for run in Run.objects.all():
        assert run.output_count == Output.objects.filter(batch__run=run).count()
        assert run.spend_totals == spend_of(Output.objects.filter(batch__run=run))
    given = {digest for share in AgreementShare.objects.all() for digest, *_rest in share.given}
    assert set(GivenValue.objects.values_list("digest", flat=True)) == given
    for project in Project.objects.all():
        if not project.batches.filter(is_published=True, is_applied=False).exists():
            _assert_agreement_holds(project)
            _assert_exclusions_hold(project)


def _assert_same(table, rows):
    names = [f.attname for f in table._meta.concrete_fields if f.name not in ("key", "amount")]

    def group(row):
        return repr([row[name] for name in names])

    kept = [(group(vars(count)), count.amount) for count in table.objects.all()]
    assert sorted(kept) == sorted(Counter(map(group, rows)).items())


def _assert_sums_hold():
    """Term by term, since a run's verdicts may be of two versions while it is being judged."""
    reports, afresh, kept = {}, _recount_groups(), Counter()
    for verdict in Verdict.objects.filter(split=Document.Split.DEV).select_related("version"):
        counted = filter(marks.is_counted, verdict.marks.split())
        afresh.update((verdict.run_id, marks.FIGURE, mark, 0) for mark in counted)
        report = RunReport(verdict.version.contract.root)
        reports.setdefault((verdict.run_id, verdict.version_id), report).add(
            assessment_of(vars(verdict))
        )
    for (run_id, _version), report in reports.items():
        for (figure, name), terms in report.sums().items():
            afresh.update({(run_id, figure, name, n): term for n, term in enumerate(terms)})
    for row in VerdictSum.objects.all():
        assert any(row.terms)
        name = row.name if isinstance(row.name, str) else tuple(row.name)
        kept.update({(row.run_id, row.figure, name, n): term for n, term in enumerate(row.terms)})
    assert kept == afresh


def _recount_groups():
    """Checks their totals, and returns the terms that they add to the runs' sums."""
    members, totals, terms = defaultdict(list), {}, Counter()
    shown = Verdict.objects.filter(split=Document.Split.DEV).exclude(document__group="")
    for verdict in shown.select_related("version", "document"):
        members[verdict.run_id, verdict.version, verdict.document.group].append(vars(verdict))
    for (run_id, version, group), verdicts in members.items():
        total = added((Total.of(verdict), 1) for verdict in verdicts)
        totals[key_of((run_id, version.pk, group))] = total
        report = RunReport(version.contract.root)
        total.add_to(report, 1)
        for verdict in verdicts:
            Total.of(verdict).add_to(report, -1)
        reviewed = ClusterSums().with_cluster(total.reviewed, total.size)
        for (figure, name), own in (report.sums() | {groups.REVIEWED: reviewed}).items():
            terms.update({(run_id, groups.PREFIX + figure, name, n): x for n, x in enumerate(own)})
    stored = {row.key: added([(Total.from_json(row.total), 1)]) for row in GroupTotal.objects.all()}
    assert stored == totals
    return terms


def _assert_agreement_holds(project):
    afresh = figures.measure(project, project.version, figures.blind_answers(project))
    assert figures.agreement(project) == afresh


def _assert_exclusions_hold(project):
    own = {"document__project": project}
    answers = Answer.objects.filter(**own).exclude(kind=Answer.Kind.LATE)
    excluded = {}
    for document, in_round, member in [
        *answers.values_list("document", "round", "author"),
        *Exposure.objects.filter(**own).values_list("document", "round", "member"),
        *Seat.objects.filter(**own, state=Seat.State.SKIPPED).values_list(
            "document", "document__round", "member"
        ),
    ]:
        excluded.setdefault((document, in_round), []).append(member)
    answered = set(Answer.objects.filter(**own).values_list("document", flat=True))
    assert set(project.documents.filter(has_answers=True).values_list("pk", flat=True)) == answered
    for document in project.documents.filter(stage=Document.Stage.ANNOTATING).defer("text"):
        assert document.excluded_annotators == member_list(
            excluded.get((document.pk, document.round), [])
        )
