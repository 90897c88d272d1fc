"""One output beside its reference, row by row, with the places in the document behind both."""

from dataclasses import dataclass
from itertools import islice

from annotate.domain.documents.passages import MAX_VALUES_MARKED, Mark, Passages
from annotate.domain.verdicts.assessments import assess_output
from annotate.models import Review, Verdict
from extraction.answers import Entries, Entry, as_gold
from extraction.contract.fields import Field
from extraction.contract.paths import is_within
from extraction.contract.validation import Violation
from extraction.defaults import with_defaults
from extraction.equality import equal, members_of
from extraction.jsontext import JsonError
from extraction.revisions.remedies import locate
from extraction.verdicts.assessment import Assessment, Note, read_reply
from extraction.verdicts.causes import CAUSES, Cause
from extraction.verdicts.explanations import explain_field
from extraction.verdicts.fidelity import WrongValue
from extraction.verdicts.near_passes import looser_comparisons
from extraction.verdicts.syntax import Reply

_MAX_ROWS = 200
# Each is a box in a form, and Django takes a thousand.
_MAX_RESULTS = 900


@dataclass(frozen=True)
class FieldResult:
    """The result for one path, which a reviewer can overrule."""

    # Its place among `overrulable`, from 1.
    number: int
    path: str
    label: str
    # None when it was judged right.
    cause: Cause | None
    explanation: str
    is_format_only: bool
    overruling: Review | None
    # The reference's spelling and the output's, when one could become an alias of the other.
    spellings: tuple[str, str] | None


@dataclass(frozen=True)
class Row:
    field: Field
    # None where the reference leaves the field unlabelled, or the output cannot be read.
    expected: Entry | None
    given: Entry | None
    results: list[FieldResult]
    violations: list[Violation]
    # In an output that breaks the schema, and so has no results: those that no violation explains.
    wrong_values: list[WrongValue]

    @property
    def is_wrong(self) -> bool:
        return bool(self.violations or self.wrong_values) or any(
            bool(m.cause) != bool(m.overruling) for m in self.results
        )

    @property
    def rivals(self) -> list[Entry]:
        """Both sides, when their differences are worth marking."""
        differs = self.wrong_values or any(result.cause for result in self.results)
        return [self.expected, self.given] if differs and self.expected and self.given else []


@dataclass(frozen=True)
class Inspection:
    verdict: Verdict
    assessment: Assessment
    reply: Reply | None
    fault: JsonError | None
    rows: list[Row]
    results: list[FieldResult]
    # Those that belong to no field.
    violations: list[Violation]
    reference_marks: list[Mark]
    output_marks: list[Mark]

    @property
    def explanation(self) -> str:
        return self.assessment.verdict.explanation

    @property
    def every_violation(self) -> list[Violation]:
        return [*self.violations, *(found for row in self.rows for found in row.violations)]

    @property
    def partners(self) -> dict[str, dict[int, int]]:
        """See `Difference.partners`."""
        wrong = next(iter(self.assessment.wrong.values()), None)
        return wrong.differences[0].partners if wrong else {}

    @property
    def holds_the_information(self) -> bool:
        return Note.RIGHT_INFORMATION in self.verdict.notes


def overrulable(verdict: Verdict) -> list[str]:
    """In contract order: a right field's name, or the paths that are wrong within it."""
    contract, paths = verdict.run.version.contract, []
    for field in contract.fields if verdict.schema else ():
        if field.name not in verdict.unlabelled:
            wrong = [p for p in verdict.fields if is_within(contract.root, p, field.name)]
            paths += wrong or [field.name]
    return list(dict.fromkeys([*paths, *verdict.fields]))


def inspect(verdict: Verdict) -> Inspection:
    version, text = verdict.run.version, verdict.document.judged_text
    contract, reference = version.contract, verdict.gold.read(version)
    reply = verdict.output.reply if verdict.output else None
    parsed = read_reply(contract, reply, repair=verdict.run.repair)
    output = with_defaults(contract.root, parsed.value) if isinstance(parsed.value, dict) else None
    violations = contract.validator.violations(parsed.value) if verdict.schema is False else []
    assessment = assess_output(verdict.run, verdict.gold, verdict.output, text)
    results = _field_results(verdict, assessment)
    others = (
        _beside_violations(contract.root, assessment) if violations and output is not None else []
    )
    fields = members_of(contract.root, reference, output or {})
    rows = [
        Row(
            field,
            _expected(contract.root, field, reference),
            None if output is None else Entry.of(output.get(field.name)),
            [result for result in results if is_within(contract.root, result.path, field.path)],
            [found for found in violations if found.location[:1] == (field.name,)],
            [value for value in others if is_within(contract.root, value.path, field.path)],
        )
        for field in fields[: max(len(contract.fields), _MAX_ROWS)]
    ]
    shown = {(row.field.name,) for row in rows}
    passages = Passages(text)
    # First, since only so many values are sought.
    output_marks = _output_marks(rows[:_MAX_ROWS], assessment, passages)
    wrong = {value.path for value in assessment.wrong_values[:MAX_VALUES_MARKED]}
    return Inspection(
        verdict,
        assessment,
        reply,
        parsed.fault,
        rows,
        results,
        [found for found in violations if found.location[:1] not in shown],
        [mark for row in rows[:_MAX_ROWS] for mark in passages.of(row.field, row.expected, wrong)],
        output_marks,
    )


def _beside_violations(root: Field, assessment: Assessment) -> list[WrongValue]:
    def is_explained(value: WrongValue) -> bool:
        is_broken = any(is_within(root, value.field, path) for path in assessment.schema_errors)
        return CAUSES[value.cause].step == "form" or (is_broken and value.got is None)

    return [value for value in assessment.wrong_values if not is_explained(value)]


def _expected(root: Field, field: Field, reference: Entries) -> Entry | None:
    """As it was judged. A key that the reference lacks is absent in a map, and else not scored."""
    entry = reference.get(field.name)
    if entry is None:
        return (
            Entry.of(None)
            if field.name not in root.children and root.declares(field.name)
            else None
        )
    return as_gold(field, entry)


def side_by_side(*sides: Inspection) -> list[tuple[Row, list[Row | None]]]:
    """For each field, a row that has its reference, then each output's row, if it has one."""
    by_name = [{row.field.name: row for row in side.rows} for side in sides]
    return [
        (row, [rows.get(name) for rows in by_name])
        for name, row in {n: r for rows in by_name for n, r in rows.items()}.items()
    ]


def _field_results(verdict: Verdict, assessment: Assessment) -> list[FieldResult]:
    contract = verdict.run.version.contract
    reviews = Review.objects.select_related("run", "author__user").in_bulk(
        verdict.overruled.values()
    )
    results, looser = [], looser_comparisons(assessment.wrong)
    for number, path in enumerate(overrulable(verdict)[:_MAX_RESULTS], 1):
        wrong, overruling = assessment.wrong.get(path), reviews.get(verdict.overruled.get(path))
        # An alias would merge two options of a choice, and strike one from the contract.
        differences = wrong.differences if wrong else []
        pairs = [(d.expected, d.given) for d in differences if not d.field.is_choice]
        is_one_text = len(pairs) == 1 and all(isinstance(v, str) and v.strip() for v in pairs[0])
        field = contract.root.children.get(path)
        results.append(
            FieldResult(
                number,
                path,
                field.label if field else path,
                CAUSES[wrong.outcome] if wrong else None,
                explain_field(wrong) if wrong else "",
                bool(looser.get(path)),
                overruling,
                pairs[0] if is_one_text and locate(contract, path) else None,
            )
        )
    return results


def _output_marks(rows: list[Row], assessment: Assessment, passages: Passages) -> list[Mark]:
    """Of a list that was compared, only the cells that are wrong."""
    differences = (d for wrong in assessment.wrong.values() for d in wrong.differences)
    given: list[tuple[Field, Entry | None]] = [
        (d.field, Entry.of(d.given)) for d in islice(differences, _MAX_ROWS)
    ]
    uncompared = (row for row in rows if not assessment.verdict.schema or row.expected is None)
    given += [(row.field, row.given) for row in uncompared if _differs(row)]
    return [mark for field, entry in given for mark in passages.of(field, entry)]


def _differs(row: Row) -> bool:
    if row.given is None or row.expected is None:
        return row.given is not None
    return not equal(row.field, row.expected.value, row.given.value)
