"""A contract from whatever a Python caller has."""

import os
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias, cast, get_origin

from pydantic import PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from extraction.contract.contract import Contract
from extraction.contract.flattening import DECIMAL
from extraction.errors import InputError
from extraction.language import _

ContractLike: TypeAlias = Contract | Mapping[str, object] | str | os.PathLike[str] | type[Any]
# What Pydantic puts around a type that has a validator or may be None.
_WRAPPERS = "function-after", "function-before", "function-wrap", "nullable"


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


class _KeepingDecimals(GenerateJsonSchema):
    """The serialization mode writes a `Decimal` as plain text. The class still says what it is."""

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        written = super().generate_inner(schema)
        while schema["type"] in _WRAPPERS:
            schema = schema["schema"]
        is_hidden = schema["type"] == "decimal" and written.get("type") == "string"
        return written | {DECIMAL: True} if is_hidden else written


@lru_cache(maxsize=32)
def _of_type(kind: Any) -> Contract:
    """The schema that a model is shown. `judge` asks for it once for each output."""
    try:
        return Contract.from_schema(
            TypeAdapter(kind).json_schema(schema_generator=_KeepingDecimals)
        )
    except (PydanticUserError, PydanticUndefinedAnnotation) as error:
        cause = _("%(name)s has no JSON Schema: %(reason)s")
        raise InputError(cause % {"name": kind.__name__, "reason": error.message}) from None
