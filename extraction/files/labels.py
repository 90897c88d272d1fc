"""Read references and annotations, which were often made for another tool or contract."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar
from unicodedata import normalize

from extraction.answers import Entries, Entry, Said, State, WholeAnswer, entries_in, violations
from extraction.contract.contract import Contract
from extraction.contract.fields import Field, declared_fields
from extraction.contract.paths import without_keys
from extraction.conversion import TwoReadingsError, convert
from extraction.defaults import defaults_for
from extraction.errors import Fault, FaultsError, did_you_mean
from extraction.files.coverage import missing_paths
from extraction.files.findings import Findings
from extraction.files.hints import parse_pairs
from extraction.files.lines import OWN_KEYS, AnnotationLine, AnswerLine, EvidenceItem, ReferenceLine
from extraction.files.prevalidation import prevalidated
from extraction.files.source import Source
from extraction.files.targets import ReadPlan, listed
from extraction.jsontext import Json, dumps
from extraction.language import _
from extraction.subfields import parts_by_path
from extraction.values.text import bare_form

_Line = TypeVar("_Line", bound=AnswerLine)
_MAX_LISTED = 20


@dataclass(slots=True)
class Labelled(Generic[_Line]):
    number: int
    line: _Line
    said: Said
    # How it breaks the contract. These are already reported; callers must skip such a line.
    faults: list[Fault]
    # The paths that no line of the file has, and whose values are therefore their defaults.
    only_defaults: frozenset[str]

    @property
    def entries(self) -> Entries:
        self.said = entries_in(self.said)
        return self.said


class Remarks(NamedTuple):
    """What the user is told of one line."""

    faults: list[Fault]
    # A path for each value.
    converted: list[str]
    # Names of fields.
    undeclared: list[str]
    assumes_unlabelled: bool


def parse_renames(pairs: list[str], contract: Contract) -> dict[str, str]:
    """A new name is a field's or, failing that, one of Cotejo's own keys."""
    cause = _("Cannot rename to “%(name)s”: the contract has no such field.")
    return parse_pairs(pairs, [*contract.root.children, *sorted(OWN_KEYS)], cause)


def read_references(
    source: Source, contract: Contract, renames: Mapping[str, str]
) -> Iterator[Labelled[ReferenceLine]]:
    reader = LabelReader.of(source, contract, source.plan(ReferenceLine, contract, renames))
    for number, line in source.records(ReferenceLine, contract, renames):
        yield reader.read(number, line, {})
    reader.add_notices()


def read_reference(contract: Contract, answer: dict[str, Json]) -> Entries:
    """One with no file around it to show which fields nobody labelled. Raises if it is faulty."""
    plan = ReadPlan.of(ReferenceLine, contract, {}, {})
    line = ReferenceLine.model_validate({"id": "reference", "answer": answer})
    entries, remarks = LabelReader(Findings.silent(), contract, plan, []).entries_of(line, {})
    if remarks.faults:
        raise FaultsError(*(replace(fault, file="reference") for fault in remarks.faults))
    return entries


def read_annotations(
    source: Source, contract: Contract, renames: Mapping[str, str], processes: int = 1
) -> Iterator[Labelled[AnnotationLine]]:
    reader = LabelReader.of(source, contract, source.plan(AnnotationLine, contract, renames))
    annotators: set[str] = set()
    processes = 1 if reader.changes_lines else processes
    with prevalidated(source, contract, reader.plan, processes) as is_valid:
        for number, line in source.records(AnnotationLine, contract, renames):
            if not line.counted:
                continue
            annotators.add(line.annotator)
            marks = _marks(line) if line.ambiguous or line.unlisted else {}
            labelled = reader.read(number, line, marks, is_valid(number))
            if not labelled.faults:
                yield labelled
    reader.add_notices()
    source.notices += _similar_name_notices(annotators)


def _marks(line: AnnotationLine) -> Entries:
    notes = line.notes if isinstance(line.notes, dict) else {}
    marks = {name: Entry(State.AMBIGUOUS, note=notes.get(name, "")) for name in line.ambiguous}
    return marks | {n: Entry(State.UNLISTED, note=t) for n, t in (line.unlisted or {}).items()}


def _similar_name_notices(annotators: set[str]) -> Iterator[str]:
    """One person under two spellings can seem to agree with themselves."""
    notice = _("Annotators “%(first)s” and “%(second)s” are counted as two people.")
    firsts: dict[str, str] = {}
    for name in sorted(annotators):
        first = firsts.setdefault(bare_form(normalize("NFKC", name)), name)
        if first != name:
            yield notice % {"first": first, "second": name}


def _converted_paths(field: Field, given: Json, value: Json) -> Iterator[str]:
    if value is given:
        return
    if isinstance(given, dict) and isinstance(value, dict):
        for name, member in given.items():
            yield from _converted_paths(field.child(name), member, value[name])
    elif isinstance(given, list) and isinstance(value, list):
        for index, item in enumerate(given):
            yield from _converted_paths(field.at(index), item, value[index])
    # As text, because Python takes 1 and true for the same.
    elif dumps(value) != dumps(given):
        yield field.path


class LabelReader:
    def __init__(
        self, source: Findings, contract: Contract, plan: ReadPlan, missing: list[str]
    ) -> None:
        self.source = source
        self.contract = contract
        self.plan = plan
        self.converted: Counter[str] = Counter()
        # To leave out a key that has a default is to give the default.
        defaulted = {f.path for f in declared_fields(contract.root) if f.default is not None}
        self.missing_paths = [path for path in missing if path not in defaulted]
        self._only_defaults = frozenset(defaulted.intersection(missing))
        self.assumed_unlabelled = False
        self.undeclared: dict[str, None] = {}
        self._declared = contract.root.children
        self._has_defaults = any(field.default is not None for field in contract.fields)
        self._asked = {field.name: field for field in contract.fields}
        self._last_whole: tuple[str, WholeAnswer | None] = "", None
        self.changes_lines = bool(
            plan.renames or plan.columns or self.missing_paths or not self._asked
        )

    @classmethod
    def of(cls, source: Source, contract: Contract, plan: ReadPlan) -> "LabelReader":
        return cls(source, contract, plan, missing_paths(source, contract, plan))

    def read(
        self, number: int, line: _Line, marks: Entries, is_valid: bool = False
    ) -> Labelled[_Line]:
        """`is_valid` says that its answer is already known to meet the contract."""
        if not (marks or line.evidence) and (whole := self._whole(line, is_valid)):
            return Labelled(number, line, whole, [], self._only_defaults)
        entries, remarks = self.entries_of(line, marks)
        self.report(number, remarks)
        return Labelled(number, line, entries, remarks.faults, self._only_defaults)

    def _whole(self, line: AnswerLine, is_valid: bool) -> WholeAnswer | None:
        """A document's answers are mostly alike and in a row, and then are validated once."""
        # Not `==`, for which 12.50 is 12.5.
        spelt, (last, whole) = repr(line.answer), self._last_whole
        if line.unlabelled or spelt != last:
            if not self.is_whole(line, is_valid):
                return None
            whole = WholeAnswer(self.contract, tuple(map(line.answer.get, self._asked)))
            self._last_whole = spelt, whole
        return whole

    def is_whole(self, line: AnswerLine, is_valid: bool = False) -> bool:
        """Whether its answer has every field and meets the contract, so that it stands as it is."""
        return (
            line.answer.keys() == self._asked.keys()
            and not (line.unlabelled or self.changes_lines)
            and (is_valid or self.contract.validator.accepts(line.answer))
        )

    def entries_of(self, line: AnswerLine, marks: Entries) -> tuple[Entries, Remarks]:
        """It changes nothing, so it can run in another process."""
        faults: list[Fault] = []
        converted: list[str] = []
        marks = self._renamed(marks, faults)
        answer = self._renamed(line.answer, faults)
        unlabelled = self._unlabelled(line, marks, faults)
        # A line that lists its own unlabelled fields is taken at its word.
        if assumes := bool(self.missing_paths) and "unlabelled" not in line.model_fields_set:
            unlabelled.update(self.missing_paths)
        fields = self._asked
        if others := [name for name in answer if name not in fields]:
            fields = fields | {name: self.contract.root.child(name) for name in others}
        is_valid = self.contract.validator.accepts(answer)
        defaults = self._defaults(answer, is_valid) if self._has_defaults else {}
        answer = answer | defaults if defaults else answer
        entries: Entries = {}
        for name, field in fields.items():
            if name in marks:
                entries[name] = marks[name]
            elif name in unlabelled or not field.scored:
                continue
            elif is_valid:
                # A value that already meets the contract is never converted.
                entries[name] = Entry.of(answer.get(name))
            elif entry := self._converted(field, answer, faults, converted):
                entries[name] = entry
            if unlabelled and name in entries and name not in marks:
                parts = [part for path, part in parts_by_path(field).items() if path in unlabelled]
                entries[name] = entries[name].with_unlabelled(parts)
        if line.evidence:
            self._add_evidence(entries, line.evidence, faults)
        faults += [
            self._unknown(v.path)
            if v.cause == "extra_field" and len(v.location) == 1
            else Fault(v.advice or v.message, field=v.path)
            for v in (() if is_valid else violations(self.contract, entries))
        ]
        # Defaults must not hide that all of a line's keys belong to another contract.
        labelled = entries.keys() - defaults if others else entries.keys()
        if not faults and self._declared and labelled.isdisjoint(self._declared):
            faults.append(Fault(_("labels none of the contract's fields"), field="answer"))
        undeclared = [name for name in entries if name not in self._declared] if others else []
        return entries, Remarks(faults, converted, undeclared, assumes)

    def report(self, number: int, remarks: Remarks) -> None:
        self.assumed_unlabelled |= remarks.assumes_unlabelled
        for path in remarks.converted:
            self.converted[without_keys(self.contract.root, path)] += 1
        if remarks.faults:
            self.source.reject(number, *remarks.faults)
        elif remarks.undeclared and len(self.undeclared) < _MAX_LISTED:
            self.undeclared |= dict.fromkeys(remarks.undeclared)

    def add_notices(self) -> None:
        if self.assumed_unlabelled:
            notice = _("No line of %(file)s has %(fields)s: left unlabelled, and not scored.")
            names = {"file": self.source.name, "fields": ", ".join(self.missing_paths)}
            self.source.notices.append(notice % names)
        notice = _("Values of %(field)s converted to the contract's type: %(count)d.")
        for name, count in self.converted.items():
            self.source.notices.append(notice % {"field": name, "count": count})
        if self.undeclared:
            notice = _(
                "The contract does not declare %(names)s but allows other keys, so they are "
                "compared too. You can rename one (--rename OLD=NEW) or leave it out "
                "(--rename OLD=)."
            )
            self.source.notices.append(notice % {"names": listed(self.undeclared)})

    def _unlabelled(self, line: AnswerLine, marks: Entries, faults: list[Fault]) -> set[str]:
        unlabelled = set(self._renamed(dict.fromkeys(line.unlabelled), faults))
        if marks or unlabelled:
            named = (*marks, *sorted(unlabelled - parts_by_path(self.contract.root).keys()))
            faults += [self._unknown(name) for name in named if name not in self._declared]
        return unlabelled

    def _add_evidence(
        self, entries: Entries, by_name: dict[str, list[EvidenceItem]], faults: list[Fault]
    ) -> None:
        for name, spans in self._renamed(by_name, faults).items():
            if name in entries:
                evidence = tuple(item.span for item in spans)
                entries[name] = replace(entries[name], evidence=evidence)

    def _defaults(self, answer: dict[str, Json], is_valid: bool) -> dict[str, Json]:
        """A default may break its own field's rules, and must not spoil a valid answer."""
        defaults = defaults_for(self.contract.root, answer)
        is_spoilt = is_valid and defaults and not self.contract.validator.accepts(answer | defaults)
        return {} if is_spoilt else defaults

    def _converted(
        self,
        field: Field,
        answer: dict[str, Json],
        faults: list[Fault],
        converted: list[str],
    ) -> Entry | None:
        name = field.name
        given = answer.get(name)
        if given is None and field.required and name not in answer:
            faults.append(Fault(_("is missing"), field=name))
            return None
        try:
            value = convert(field, given)
        except TwoReadingsError as error:
            advice = _("set x-locale in the contract, or rewrite the value")
            faults.append(Fault(f"{error}; {advice}", field=name))
            return None
        converted += _converted_paths(field, given, value)
        return Entry.of(value)

    def _renamed(self, by_name: dict[str, Json], faults: list[Fault]) -> dict[str, Json]:
        if not (self.plan.renames or self.plan.columns):
            return by_name
        renamed: dict[str, Json] = {}
        for old, value in by_name.items():
            if self.plan.leaves_out(old):
                continue
            new = self.plan.renames.get(old, old)
            if new in renamed:
                faults.append(Fault(_("is given twice once fields are renamed"), field=new))
            renamed[new] = value
        return renamed

    def _unknown(self, name: str) -> Fault:
        hint = did_you_mean(name, self._declared)
        cause = _(
            "is not in the contract; rename it (--rename OLD=NEW) or leave it out (--rename OLD=)."
        )
        return Fault(cause + hint, field=name)
