"""Facts about a whole Label Studio export, gathered in a first pass over its tasks."""

from collections import Counter
from collections.abc import Iterable

from extraction.files.label_studio.addresses import Address, address_in
from extraction.files.label_studio.tasks import Annotation, Prediction, Task
from extraction.jsontext import display


class ExportSummary:
    def __init__(self, tasks: Iterable[Task]) -> None:
        # Dictionaries, to keep the file's order.
        self.data_keys: dict[str, None] = {}
        self.controls: dict[str, None] = {}
        self.labels: dict[str, None] = {}
        self.unread: set[str] = set()
        self.models: Counter[str] = Counter()
        self.annotators: set[str] = set()
        self.transcribers: set[str] = set()
        # By key of the data: each file's address, with a hash of the texts beside it.
        self.addresses: dict[str, dict[Address, int]] = {}
        # Keys whose files each have tasks about different texts, and so name no document.
        self.sources: set[str] = set()
        # Each task's number with the hash of each of its texts.
        self.numbered_texts: set[tuple[str, int]] = set()
        self.tasks = self.answers = self.cancelled = self.ground_truths = 0
        self.bare_predictions = 0
        for task in tasks:
            self._add(task)

    @property
    def names(self) -> list[str]:
        """The controls and labels, any of which may be a field."""
        return list(self.controls | self.labels)

    def is_review(self, task: Task, annotation: Annotation) -> bool:
        """Whether a reviewer made this annotation, with the other answers in sight.

        The ground truth flag alone does not tell, since a reviewer or an import can set it on an
        annotator's own answer. A reviewer is someone who only ever gives ground truth.
        """
        has_plain_answers = any(not other.ground_truth for other in task.answers)
        return has_plain_answers and annotation.author not in self.annotators

    def _add(self, task: Task) -> None:
        self.tasks += 1
        self.data_keys |= dict.fromkeys(task.data)
        self.numbered_texts.update((display(task.id), hash(t)) for t in task.texts(without=""))
        for name, value in task.data.items():
            if address := address_in(value, may_be_bare=name != "text"):
                beside = hash(tuple(task.texts(without=name)))
                if self.addresses.setdefault(name, {}).setdefault(address, beside) != beside:
                    self.sources.add(name)
        predictions = [found for found in task.predictions if isinstance(found, Prediction)]
        self.bare_predictions += len(task.predictions) - len(predictions)
        self.models.update(list(dict.fromkeys(prediction.model for prediction in predictions)))
        self.cancelled += len(task.annotations) - len(task.answers)
        self.ground_truths += any(answer.ground_truth for answer in task.answers)
        for answer in task.answers:
            self.answers += 1
            if not answer.ground_truth:
                self.annotators.add(answer.author)
        for results in (each.results for each in (*task.answers, *predictions)):
            self.controls |= dict.fromkeys(results.values)
            self.labels |= dict.fromkeys(results.spans)
            self.unread |= results.unread
            self.transcribers |= results.transcribers
