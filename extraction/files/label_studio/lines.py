"""The lines that one Label Studio task gives, and what to tell the user about them."""

from collections import Counter
from collections.abc import Iterator, Mapping

from extraction.errors import Fault, FaultsError, shorten
from extraction.files.hints import Hints
from extraction.files.label_studio.addresses import file_id
from extraction.files.label_studio.answers import answer_keys, as_one, values_in
from extraction.files.label_studio.summary import ExportSummary
from extraction.files.label_studio.tasks import Annotation, Prediction, Task
from extraction.files.lines import AnnotationLine, DocumentLine, OutputLine, ReferenceLine
from extraction.files.targets import ReadPlan, listed
from extraction.jsontext import Json, dumps
from extraction.language import N_, _

_Line = dict[str, Json]

_CANCELLED = N_("Cancelled annotations, which are not answers: %(count)d.")
_REVIEWS = N_("Reviewers' ground truth, which is not a blind answer and was left out: %(count)d.")
_REPLACED = N_("Annotations replaced by a later one from the same person: %(count)d.")
_BLANK = N_("Annotations with nothing filled in, which were left out: %(count)d.")
_PREFILLED = N_("Annotations that began from a prediction, which inflates agreement: %(count)d.")
_CONFLICTS = N_("Tasks left out because their ground truths differ: %(count)d.")
_UNLABELLED = N_(
    "Empty fields left unlabelled, since Label Studio does not say if they were absent or "
    "skipped: %(count)d. You can have them taken as absent (--empty absent)."
)
_BY_FILE = N_("Tasks that take their id from the name of their file: %(count)d.")
_ABSENT = N_("Empty fields taken as absent: %(count)d.")


class LineBuilder:
    def __init__(
        self,
        summary: ExportSummary,
        keys: Mapping[str, str],
        plan: ReadPlan,
        hints: Hints,
        file: str,
    ) -> None:
        self._summary, self._keys, self._plan, self._hints = summary, keys, plan, hints
        self._file = file
        self._counts: Counter[str] = Counter()
        names = [name for name in summary.names if not plan.leaves_out(name)]
        # Once every field is found, the other controls cannot be fields under another name.
        is_complete = plan.has_answer and not plan.unmatched(names)
        self._unused = [name for name in names if is_complete and not plan.field(name)]
        self._names = [name for name in names if name not in self._unused]
        if plan.shape is OutputLine:
            self._model = self._chosen_model()
        elif plan.shape is ReferenceLine and not summary.ground_truths:
            raise self._error(_("has no ground truth; import it as annotations"))

    def lines(self, task: Task) -> Iterator[_Line]:
        data = {name: v for name, v in task.data.items() if not self._plan.leaves_out(name)}
        line = {"id": task.id} if task.id is not None else {}
        line |= {self._keys[name]: value for name, value in data.items() if name in self._keys}
        if named := file_id(line.get("text")):
            line = self._about_a_file(line, named)
        text = line["text"] if isinstance(line.get("text"), str) else ""
        if self._plan.shape is AnnotationLine:
            yield from (line | keys for keys in self._annotations(task, text))
        elif self._plan.shape is ReferenceLine:
            yield from (line | keys for keys in self._references(task, text))
        elif self._plan.shape is OutputLine:
            yield from (line | keys for keys in self._outputs(task, text))
        else:
            yield line | {"metadata": {k: v for k, v in data.items() if k not in self._keys}}

    def notices(self) -> Iterator[str]:
        summary = self._summary
        if self._plan.shape is AnnotationLine:
            self._counts.update({_CANCELLED: summary.cancelled, _PREFILLED: summary.prefilled})
        yield from (_(text) % {"count": count} for text, count in self._counts.items() if count)
        if self._plan.has_answer and (left_out := [*self._unused, *sorted(summary.unread)]):
            yield _("Not in the contract, so left out: %(names)s.") % {"names": listed(left_out)}
        if "metadata" in self._plan.keys and (summary.answers or summary.models):
            yield _(
                "The file also has answers or predictions. Import it again as annotations, as "
                "references for its ground truth, or as outputs."
            )

    def _about_a_file(self, line: _Line, named: str) -> _Line:
        if self._plan.shape is DocumentLine:
            cause = _(
                "has the addresses of files, such as “%(address)s”, and not their text. Import "
                "those files as the documents, and then this export for its answers."
            )
            raise self._error(cause % {"address": shorten(line["text"])})
        rest = {key: value for key, value in line.items() if key != "text"}
        if "id" in self._keys.values():
            return rest
        self._counts[_BY_FILE] += 1
        return rest | {"id": named}

    def _annotations(self, task: Task, text: str) -> Iterator[_Line]:
        answers = [a for a in task.answers if not self._summary.is_review(task, a)]
        latest = {a.author: a for a in sorted(answers, key=lambda a: a.updated_at or "")}
        self._counts[_REVIEWS] += len(task.answers) - len(answers)
        self._counts[_REPLACED] += len(answers) - len(latest)
        for author, annotation in latest.items():
            if keys := self._answer(annotation, text):
                yield keys | {"annotator": author}

    def _references(self, task: Task, text: str) -> Iterator[_Line]:
        candidates = (self._answer(answer, text) for answer in task.answers if answer.ground_truth)
        truths = list(filter(None, candidates))
        if any(other["answer"] != truths[0]["answer"] for other in truths):
            self._counts[_CONFLICTS] += 1
        else:
            yield from truths[:1]

    def _answer(self, annotation: Annotation, text: str) -> _Line | None:
        plan = self._plan
        keys = answer_keys(annotation.results(), self._names, self._summary.controls, text, plan)
        # A field for which the file has no control was never asked, so it cannot be absent.
        empty = [name for name in self._names if name not in keys["answer"] and plan.field(name)]
        if self._hints.empty == "absent":
            self._counts[_ABSENT] += len(empty)
            keys["answer"] |= dict.fromkeys(empty)
            return keys
        if not keys["answer"]:
            self._counts[_BLANK] += 1
            return None
        self._counts[_UNLABELLED] += len(empty)
        return keys | {"unlabelled": plan.unmatched(keys["answer"])}

    def _outputs(self, task: Task, text: str) -> Iterator[_Line]:
        own = [p for p in task.predictions if isinstance(p, Prediction) and p.model == self._model]
        for prediction in own[-1:]:
            values = values_in(prediction.results(), self._summary.controls, text)
            answer = {
                name: as_one(self._plan.field(name), found)
                for name, found in values.items()
                if name in self._names
            }
            contract = self._plan.contract
            yield {"output": dumps(contract.as_output(answer) if contract else answer)}

    def _chosen_model(self) -> str:
        models, chosen = self._summary.models, self._hints.model_version
        if self._summary.bare_predictions:
            raise self._error(
                _(
                    "has only the ids of some predictions, which would count as failures. "
                    "In Label Studio, create a snapshot with predictions in full, and use that."
                )
            )
        if not models:
            raise self._error(_("has no predictions"))
        if chosen in models or (not chosen and len(models) == 1):
            return chosen if chosen in models else next(iter(models))
        cause = _("has predictions from %(names)s; choose one (--model-version)")
        raise self._error(cause % {"names": listed(models)})

    def _error(self, cause: str) -> FaultsError:
        return FaultsError(Fault(cause, self._file))
