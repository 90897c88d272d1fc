"""A Label Studio task, whichever of its exports it comes from."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from extraction.files.tables.cell_values import json_or_text
from extraction.jsontext import Json, display

# JSON-MIN and CSV have a row for each annotation, with the task's data among its columns.
ROW_KEYS = frozenset(["annotation_id", "annotator", "lead_time"])
_ROW_DETAILS = ROW_KEYS | {"id", "created_at", "updated_at", "agreement"}
_VALUE_KEYS = "text", "number", "choices", "rating", "datetime", "taxonomy"
_SPAN_KEYS = "labels", "hypertextlabels", "paragraphlabels"

_OrNone = BeforeValidator(lambda value: [] if value is None else value)


@dataclass(frozen=True)
class TextSpan:
    """A stretch of the text that was given a label."""

    start: Json
    end: Json
    text: str | None


@dataclass
class Results:
    """What one annotation or prediction holds."""

    values: dict[str, list[Json]] = field(default_factory=dict)
    spans: dict[str, list[TextSpan]] = field(default_factory=dict)
    # Controls whose results have no place in an answer, such as boxes on an image.
    unread: set[str] = field(default_factory=set)


class Result(BaseModel):
    from_name: str = ""
    type: str = ""
    value: dict[str, Json] = {}


class _WithResults(BaseModel):
    result: Annotated[list[Result], _OrNone] = []

    def results(self) -> Results:
        results = Results()
        for result in self.result:
            value = result.value
            if key := next((key for key in _SPAN_KEYS if key in value), None):
                quote = value.get("text") if isinstance(value.get("text"), str) else None
                for label in _listed(value[key]):
                    span = TextSpan(value.get("start"), value.get("end"), quote)
                    results.spans.setdefault(display(label), []).append(span)
            # A result for a region has the region's own `text` beside the control's value.
            elif key := next((key for key in reversed(_VALUE_KEYS) if key in value), None):
                found = [item for item in _listed(value[key]) if item not in (None, "")]
                if key == "taxonomy":
                    found = [" > ".join(map(display, _listed(path))) for path in found]
                results.values.setdefault(result.from_name, []).extend(found)
            else:
                results.unread.add(result.from_name or result.type)
        return results


class Prediction(_WithResults):
    id: Json = None
    model_version: Json = None

    @property
    def model(self) -> str:
        return display(self.model_version or "")


class Annotation(_WithResults):
    completed_by: Json = None
    was_cancelled: bool | None = False
    ground_truth: bool | None = False
    parent_prediction: Json = None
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


class Task(BaseModel):
    id: Json = None
    data: dict[str, Json]
    annotations: Annotated[list[Annotation], _OrNone] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )
    predictions: Annotated[list[Prediction | int], _OrNone] = []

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


def may_be_one_person(first: str, second: str) -> bool:
    """A snapshot names people by email address, and every other export by number."""
    numbered = [name for name in (first, second) if re.fullmatch(r"annotator-[0-9]+", name)]
    return len(numbered) == 1 and "@" in first + second


def task_of_row(row: dict[str, Json], data_keys: set[str]) -> Task:
    """A row does not say which columns are the task's data, so the caller does."""
    given = {k: v for k, v in row.items() if k not in _ROW_DETAILS and v is not None}
    results = [
        Result(from_name=name, value=value)
        for name, cell in given.items()
        if name not in data_keys
        for value in _values_in(cell)
    ]
    annotation = Annotation(
        result=results, completed_by=row.get("annotator"), updated_at=row.get("updated_at")
    )
    return Task(
        id=row.get("id"),
        data={name: value for name, value in given.items() if name in data_keys},
        annotations=[annotation] if row.get("annotation_id") else [],
    )


def _values_in(cell: Json) -> list[dict[str, Json]]:
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        cell = json_or_text(cell)
    return [item if isinstance(item, dict) else {"text": item} for item in _listed(cell)]


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]
