"""A Label Studio task, whichever of its exports it comes from."""

import re
from functools import cached_property
from typing import Annotated, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from extraction.files.label_studio.results import Result, Results, read_results
from extraction.jsontext import Json, display

# What every row of a JSON-MIN or CSV export has.
ROW_KEYS = frozenset(["annotation_id", "annotator", "lead_time"])
# The keys of a task's data that are taken for Cotejo's own.
ID_KEYS = "id", "doc_id", "document_id"
NAMED_KEYS = "text", "family", "group", "split"

_OrNone = BeforeValidator(lambda value: [] if value is None else value)


class _WithResults(BaseModel):
    id: Json = None
    result: Annotated[list[Result], _OrNone] = []

    @cached_property
    def results(self) -> Results:
        return read_results(self.result)


class Prediction(_WithResults):
    model_version: Json = None

    @property
    def model(self) -> str:
        return display(self.model_version or "")


class Annotation(_WithResults):
    completed_by: Json = None
    was_cancelled: bool | None = Field(
        default=False, validation_alias=AliasChoices("was_cancelled", "skipped")
    )
    ground_truth: bool | None = False
    parent_prediction: Json = None
    parent_annotation: Json = None
    # The task's prediction when this was submitted, whether or not it was shown.
    prediction: Prediction | None = None
    updated_at: str | None = None

    @property
    def author(self) -> str:
        who = self.completed_by
        if isinstance(who, dict):
            who = who.get("email") or who.get("id")
        if isinstance(who, str) and not who.isdigit():
            return who
        return "annotator" if who is None else f"annotator-{display(who)}"

    @property
    def began_from_prediction(self) -> bool:
        """Deleting a prediction empties `parent_prediction`, but the results keep their origin."""
        origins = [result.origin for result in self.result]
        if self.parent_prediction or "prediction" in origins or "prediction-changed" in origins:
            return True
        # Early versions record neither, and then a prediction cannot be ruled out.
        is_recorded = "parent_prediction" in self.model_fields_set or any(origins)
        return self.had_prediction and not is_recorded

    @property
    def had_prediction(self) -> bool:
        return bool(self.prediction and self.prediction.result)


class Task(BaseModel):
    id: Json = None
    data: dict[str, Json]
    annotations: Annotated[list[Annotation], _OrNone] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )
    predictions: Annotated[list[Prediction | int], _OrNone] = []
    # The cells of a row that may be data or controls.
    unsorted: dict[str, Json] = {}

    @model_validator(mode="after")
    def _find_predictions(self) -> Self:
        """The plain export lists only their ids, but an annotation holds the one it was shown."""
        shown = [annotation.prediction for annotation in self.annotations if annotation.prediction]
        self.predictions = [
            next((whole for whole in shown if whole.id == each), each) for each in self.predictions
        ]
        return self

    @property
    def answers(self) -> list[Annotation]:
        return [annotation for annotation in self.annotations if not annotation.was_cancelled]

    def texts(self, *, without: str) -> list[str]:
        given = self.data | self.unsorted
        return [text for name, text in given.items() if isinstance(text, str) and name != without]

    def is_prefilled(self, annotation: Annotation) -> bool:
        """Whether it began from a prediction or from another person's answer, however remotely."""
        by_id = {display(other.id): other for other in self.annotations}
        step = annotation
        while not step.began_from_prediction and step.author == annotation.author:
            if not step.parent_annotation:
                return False
            if not (parent := by_id.pop(display(step.parent_annotation), None)):
                break
            step = parent
        return True


def may_be_one_person(first: str, second: str) -> bool:
    """A snapshot names people by email address, and every other export by number."""
    numbered = [name for name in (first, second) if re.fullmatch(r"annotator-[0-9]+", name)]
    return len(numbered) == 1 and "@" in first + second
