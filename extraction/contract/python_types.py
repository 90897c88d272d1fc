"""A contract from whatever a Python caller has."""

import os
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias, cast, get_origin

from pydantic import PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter

from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.language import _

ContractLike: TypeAlias = Contract | Mapping[str, object] | str | os.PathLike[str] | type[Any]


def as_contract(given: ContractLike) -> Contract:
    if isinstance(given, Contract):
        return given
    if isinstance(given, Mapping):
        return Contract.from_schema(given)
    if isinstance(given, str | os.PathLike):
        return Contract.load(given)
    if isinstance(given, type) or get_origin(given):
        return _of_type(cast(Hashable, given))
    cause = _("A contract is a Contract, a schema, a path or a Pydantic class, not %(type)s.")
    raise InputError(cause % {"type": type(given).__name__})


@lru_cache(maxsize=32)
def _of_type(kind: Any) -> Contract:
    """The schema that a model is shown. `judge` asks for it once for each output."""
    try:
        return Contract.from_schema(TypeAdapter(kind).json_schema())
    except (PydanticUserError, PydanticUndefinedAnnotation) as error:
        cause = _("%(name)s has no JSON Schema: %(reason)s")
        raise InputError(cause % {"name": kind.__name__, "reason": error.message}) from None
