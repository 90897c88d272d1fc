"""Cotejo's own `x-` keywords."""

from decimal import Decimal
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError

from extraction.errors import Fault, FaultsError, did_you_mean, shape_faults
from extraction.jsontext import Json
from extraction.language import _

Comparison = Literal["exact", "text", "loose", "fuzzy", "date", "amount"]


def _keyword(name: str) -> str:
    return "x-" + name.replace("_", "-")


class _Keywords(BaseModel):
    model_config = ConfigDict(alias_generator=_keyword, frozen=True)


class FieldKeywords(_Keywords):
    compare: Comparison | None = None
    threshold: Decimal = Field(default=Decimal("0.9"), gt=0, le=1)
    tolerance: Decimal = Field(default=Decimal(0), ge=0)
    aliases: dict[str, list[str]] = {}
    catalogue: list[Json] = []
    score: StrictBool = True
    ordered: StrictBool = False


class CheckRule(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1)
    expression: str = Field(alias="assert", max_length=2000)
    on_fail: Literal["retry", "warn"] = "warn"
    message: str = ""


class RootKeywords(_Keywords):
    locale: str | None = None
    families: list[str] = []
    checks: list[CheckRule] = []
    bare_list: StrictBool = False


_Model = TypeVar("_Model", FieldKeywords, RootKeywords)
ROOT_KEYWORDS = tuple(map(_keyword, RootKeywords.model_fields))
_OWN = {
    FieldKeywords: tuple(map(_keyword, FieldKeywords.model_fields)),
    RootKeywords: ROOT_KEYWORDS,
}
_ALL = [*_OWN[FieldKeywords], *ROOT_KEYWORDS]


def read_keywords(
    model: type[_Model], schema: dict[str, Json], path: str, notices: list[str]
) -> _Model:
    for keyword, value in schema.items():
        # OpenAPI tools number fields with x-order, which would look like a slip for x-ordered.
        if keyword == "x-order" and not isinstance(value, bool):
            notices.append(_ignored(keyword))
        elif keyword not in _OWN[model]:
            _check_unknown(keyword, path, notices)
    try:
        return model.model_validate(schema)
    except ValidationError as error:
        faults = (Fault(f"{f.field}: {f.cause}", field=path) for f in shape_faults(error))
        raise FaultsError(*faults) from None


def _check_unknown(keyword: str, path: str, notices: list[str]) -> None:
    """A misspelt keyword is an error, because ignoring it would change scores."""
    if not keyword.lower().startswith(("x-", "x_")):
        return
    names = {"keyword": keyword}
    if keyword in _ALL:
        at_root = _("%(keyword)s belongs at the root of the contract")
        cause = at_root if path else _("%(keyword)s belongs on a field")
        raise FaultsError(Fault(cause % names, field=path))
    if hint := did_you_mean(keyword.lower(), _ALL, cutoff=0.8):
        raise FaultsError(Fault(_("%(keyword)s is not a keyword.") % names + hint, field=path))
    notices.append(_ignored(keyword))


def _ignored(keyword: str) -> str:
    notice = _("%(keyword)s is not one of Cotejo's keywords, so it is ignored.")
    return notice % {"keyword": keyword}
