"""What an export holds as a whole, which no single task can tell."""

from collections import Counter
from collections.abc import Iterable

from extraction.files.label_studio.tasks import Annotation, Prediction, Task


class Census:
    def __init__(self, tasks: Iterable[Task]) -> None:
        # Dictionaries, to keep the file's order.
        self.data_keys: dict[str, None] = {}
        self.controls: dict[str, None] = {}
        self.labels: dict[str, None] = {}
        self.unread: set[str] = set()
        self.models: Counter[str] = Counter()
        self.annotators: set[str] = set()
        self.answers = self.cancelled = self.prefilled = self.ground_truths = 0
        self.bare_predictions = 0
        for task in tasks:
            self._add(task)

    @property
    def names(self) -> list[str]:
        """What could stand for a field."""
        return list(self.controls | self.labels)

    def is_review(self, task: Task, annotation: Annotation) -> bool:
        """Ground truth from someone who does nothing else was made with the answers in sight.

        An annotator's own answer can carry the mark too: a reviewer stars it, or an import that
        says nothing sets it.
        """
        has_plain_answers = any(not other.ground_truth for other in task.answers)
        return has_plain_answers and annotation.author not in self.annotators

    def _add(self, task: Task) -> None:
        self.data_keys |= dict.fromkeys(task.data)
        predictions = [found for found in task.predictions if isinstance(found, Prediction)]
        self.bare_predictions += len(task.predictions) - len(predictions)
        self.models.update(prediction.model for prediction in predictions)
        self.cancelled += len(task.annotations) - len(task.answers)
        self.ground_truths += any(answer.ground_truth for answer in task.answers)
        for answer in task.answers:
            self.answers += 1
            self.prefilled += answer.parent_prediction is not None
            if not answer.ground_truth:
                self.annotators.add(answer.author)
        for said in (each.said() for each in (*task.answers, *predictions)):
            self.controls |= dict.fromkeys(said.values)
            self.labels |= dict.fromkeys(said.spans)
            self.unread |= said.unread
