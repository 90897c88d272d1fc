"""The lines that one Label Studio task gives, and what to tell the user about them."""

from collections import Counter
from collections.abc import Iterator, Mapping

from extraction.errors import Fault, FaultsError, shorten
from extraction.files.hints import Hints
from extraction.files.label_studio.addresses import address_in
from extraction.files.label_studio.answers import answer_keys, as_one, quote_of, values_in
from extraction.files.label_studio.matching import Clues, KnownDocuments, Matcher
from extraction.files.label_studio.results import Results
from extraction.files.label_studio.summary import ExportSummary
from extraction.files.label_studio.tasks import Annotation, Prediction, Task
from extraction.files.lines import AnnotationLine, DocumentLine, OutputLine, ReferenceLine
from extraction.files.targets import ReadPlan, listed
from extraction.jsontext import Json, display, dumps
from extraction.language import N_, _

_Line = dict[str, Json]

_CANCELLED = N_("Cancelled annotations, which are not answers: %(count)d.")
_REVIEWS = N_("Reviewers' ground truth, which is not a blind answer and was left out: %(count)d.")
_REPLACED = N_("Annotations replaced by a later one from the same person: %(count)d.")
_BLANK = N_("Annotations with nothing filled in, which were left out: %(count)d.")
_PREFILLED = N_(
    "Annotations that began from a prediction or from another person's answer, and so are not "
    "blind and are left out of agreement: %(count)d. Gold made from them can favour the model."
)
_BESIDE_PREDICTION = N_(
    "Annotations that count as blind because they did not begin from their task's prediction, "
    "although Label Studio may have shown it: %(count)d."
)
_PREFILLED_TRUTHS = N_(
    "References that began from a prediction, and so may favour its model: %(count)d."
)
_WORDLESS = N_("Labelled regions left out because the export lacks their words: %(count)d.")
_NO_LABEL = N_("Regions that have no label, and so belong to no label's field: %(count)d.")
_CONFLICTS = N_("Tasks left out because their ground truths differ: %(count)d.")
_UNLABELLED = N_(
    "Empty fields left unlabelled, since Label Studio does not say if they were absent or "
    "skipped: %(count)d. You can have them taken as absent (--empty absent)."
)
_BY_FILE = N_("Tasks that take their id from the name of their file: %(count)d.")
_BY_NUMBER = N_(
    "Tasks matched by Label Studio's number alone, since the references have no texts to check "
    "it by (--documents): %(count)d."
)
_NO_TEXT = N_(
    "Tasks that add no document, because none of their data is matched to “text” "
    "(--column NAME=text): %(count)d."
)
_ABSENT = N_("Empty fields taken as absent: %(count)d.")


class LineBuilder:
    def __init__(
        self,
        summary: ExportSummary,
        keys: Mapping[str, str],
        plan: ReadPlan,
        hints: Hints,
        file: str,
        documents: KnownDocuments | None,
        *,
        is_whole: bool,
    ) -> None:
        self._summary, self._keys, self._plan, self._hints = summary, keys, plan, hints
        self._file, self._documents, self._is_whole = file, documents, is_whole
        self._counts: Counter[str] = Counter()
        self._file_key = self._key_of_files()
        self._matcher = Matcher(
            documents, summary.addresses.get(self._file_key, {}), summary.numbered_texts
        )
        # A shape's words are its label's value, and a field of their own only if one is declared.
        spent = {name for name in summary.transcribers if summary.labels and not plan.field(name)}
        names = [n for n in summary.names if not plan.leaves_out(n) and n not in spent]
        # Once every field is found, the other controls cannot be fields under another name.
        is_complete = bool(plan.fields) and not plan.unmatched(names)
        self._unused = [name for name in names if is_complete and not plan.field(name)]
        self._names = [name for name in names if name not in self._unused]
        if plan.shape is OutputLine:
            self._model = self._chosen_model()
        elif plan.shape is ReferenceLine and not summary.ground_truths:
            raise self._error(_("has no ground truth; import it as annotations"))

    def lines(self, task: Task) -> list[_Line]:
        """Raises if the task has something to give, and its document is in doubt."""
        data = {name: v for name, v in task.data.items() if not self._plan.leaves_out(name)}
        line = {self._keys[name]: value for name, value in data.items() if name in self._keys}
        clues = self._clues(task, line)
        if self._plan.shape is DocumentLine:
            metadata = {name: value for name, value in data.items() if name not in self._keys}
            return self._document(clues, line, metadata)
        if not self._has_part(task):
            return []
        key, text = self._matcher.document_of(clues, may_be_new=False)
        self._counts[_BY_FILE] += bool(clues.address) and clues.own_id is None
        if self._documents and self._documents.digests.get(display(key), "") is None:
            self._counts[_BY_NUMBER] += clues.own_id is None and not clues.address
        line.pop("text", None)
        line |= {name: value for name, value in (("id", key), ("text", text)) if value is not None}
        if self._plan.shape is OutputLine:
            return [line | keys for keys in self._outputs(task, text or "")]
        part = self._annotations if self._plan.shape is AnnotationLine else self._references
        return [line | keys for keys in part(task, text or "")]

    def notices(self) -> Iterator[str]:
        summary = self._summary
        if self._plan.shape is AnnotationLine:
            self._counts[_CANCELLED] = summary.cancelled
        # Read whole, the ground truth is not left out, and its fields were counted once already.
        said_once = (_BY_FILE, _UNLABELLED, _ABSENT, _BLANK, _WORDLESS, _NO_LABEL)
        for text, count in self._counts.items():
            is_repeat = text in said_once and self._plan.shape is not AnnotationLine
            if count and not (self._is_whole and (is_repeat or text == _REVIEWS)):
                yield _(text) % {"count": count}
        left_out = [*self._unused, *sorted(summary.unread)]
        if left_out and self._plan.shape is not DocumentLine:
            yield _("Not in the contract, so left out: %(names)s.") % {"names": listed(left_out)}
        has_more = summary.answers or summary.models
        if self._plan.shape is DocumentLine and has_more and not self._is_whole:
            yield _(
                "The file also has answers or predictions. To bring them too, import it as a "
                "Label Studio export."
            )

    def _key_of_files(self) -> str:
        """The key of the data that holds the address of each task's file, if one does."""
        if text_key := next((name for name, key in self._keys.items() if key == "text"), ""):
            return text_key
        summary = self._summary
        keys = [name for name in summary.addresses if not self._plan.leaves_out(name)]
        return keys[0] if len(keys) == 1 and keys[0] not in summary.sources else ""

    def _clues(self, task: Task, line: _Line) -> Clues:
        key, columns = self._file_key, self._hints.columns
        address = address_in(task.data.get(key), may_be_bare=key != "text")
        text = line.get("text")
        own_id = line.get("id", task.id if columns.get("id") == "id" else None)
        return Clues(
            number=task.id,
            own_id=own_id,
            is_chosen="id" in columns.values(),
            text=text if isinstance(text, str) and not address else None,
            address=address,
            possible_texts=task.texts(without=key),
        )

    def _has_part(self, task: Task) -> bool:
        if self._plan.shape is OutputLine:
            return bool(self._predictions(task))
        is_annotation = self._plan.shape is AnnotationLine
        return any(is_annotation or answer.ground_truth for answer in task.answers)

    def _document(self, task: Clues, line: _Line, metadata: _Line) -> list[_Line]:
        known = self._documents.digests if self._documents else {}
        # Its document must be there already. If it is not, its answers say so.
        if known and task.text is None and (task.address or "text" not in self._keys.values()):
            self._counts[_NO_TEXT] += not task.address
            return []
        if task.address:
            cause = _(
                "has the addresses of files, such as “%(address)s”, and not their text. Import "
                "those files as the documents, and then this export for its answers."
            )
            raise self._error(cause % {"address": shorten(task.address.place)})
        key, text = self._matcher.document_of(task, may_be_new=True)
        line |= {} if key is None else {"id": key}
        return [line | ({"text": text} if display(key) in known else {"metadata": metadata})]

    def _annotations(self, task: Task, text: str) -> Iterator[_Line]:
        answers = [a for a in task.answers if not self._summary.is_review(task, a)]
        latest = {a.author: a for a in sorted(answers, key=lambda a: a.updated_at or "")}
        self._counts[_REVIEWS] += len(task.answers) - len(answers)
        self._counts[_REPLACED] += len(answers) - len(latest)
        for author, annotation in latest.items():
            if keys := self._answer(annotation, text):
                # Whoever began one annotation from a prediction has seen it.
                is_prefilled = any(task.is_prefilled(a) for a in answers if a.author == author)
                self._counts[_PREFILLED] += is_prefilled
                self._counts[_BESIDE_PREDICTION] += annotation.had_prediction and not is_prefilled
                yield keys | {"annotator": author, "prefilled": is_prefilled}

    def _references(self, task: Task, text: str) -> Iterator[_Line]:
        candidates = (self._answer(answer, text) for answer in task.answers if answer.ground_truth)
        truths = list(filter(None, candidates))
        if any(other["answer"] != truths[0]["answer"] for other in truths):
            self._counts[_CONFLICTS] += 1
        elif truths:
            given = (answer for answer in task.answers if answer.ground_truth)
            self._counts[_PREFILLED_TRUTHS] += all(a.began_from_prediction for a in given)
            yield truths[0]

    def _answer(self, annotation: Annotation, text: str) -> _Line | None:
        plan = self._plan
        self._count_regions(annotation.results, text)
        keys = answer_keys(annotation.results, self._names, self._summary.controls, text, plan)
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

    def _count_regions(self, results: Results, text: str) -> None:
        spans = (span for label in self._names for span in results.spans.get(label, ()))
        self._counts[_WORDLESS] += sum(not quote_of(span, text) for span in spans)
        self._counts[_NO_LABEL] += results.unlabelled_shapes if self._summary.labels else 0

    def _predictions(self, task: Task) -> list[Prediction]:
        return [p for p in task.predictions if isinstance(p, Prediction) and p.model == self._model]

    def _outputs(self, task: Task, text: str) -> Iterator[_Line]:
        for prediction in self._predictions(task)[-1:]:
            self._count_regions(prediction.results, text)
            values = values_in(prediction.results, self._summary.controls, text)
            answer = {
                self._plan.renames.get(name, name): as_one(self._plan.field(name), found)
                for name, found in values.items()
                if name in self._names
            }
            contract = self._plan.contract
            output = dumps(contract.as_output(answer) if contract else answer)
            yield {"output": output, "model": self._model or None}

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
