"""The contract: a JSON Schema that says what to extract."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from extraction import jsontext
from extraction.contract.checks import Check
from extraction.contract.field_reader import FieldReader
from extraction.contract.fields import Field
from extraction.contract.keywords import RootKeywords, read_keywords
from extraction.contract.label_studio import schema_from_config
from extraction.contract.source import parse_source
from extraction.contract.validation import Validator
from extraction.encoding import open_text
from extraction.errors import Fault, FaultsError, InputError
from extraction.jsontext import Json
from extraction.language import _
from extraction.values.locales import Conventions, conventions_of

MAX_CONTRACT_CHARACTERS = 2_000_000


class Contract:
    """Make one with `load` or `from_schema`. Its attributes are internal."""

    def __init__(self, schema: Json) -> None:
        if not isinstance(schema, dict):
            raise FaultsError(Fault(_("a contract must be a JSON Schema object")))
        self.schema = schema
        self.validator = Validator(schema)
        notices: list[str] = []
        root_schema = FieldReader(schema, Conventions(), notices).root_schema()
        keywords = read_keywords(RootKeywords, root_schema, "", notices)
        try:
            conventions = conventions_of(keywords.locale)
        except InputError as error:
            raise FaultsError(Fault(str(error), field="x-locale")) from None
        self.root = FieldReader(schema, conventions, notices).root()
        self.families = keywords.families
        self.checks = [Check(rule, self.root) for rule in keywords.checks]
        if not keywords.locale and _needs_locale(self.root):
            notices.append(
                _(
                    "The contract has no x-locale, so 03/04/2026 equals only dates written "
                    "in the same order, and 1.234 is read as 1234."
                )
            )
        self.notices = list(dict.fromkeys(notices))

    @classmethod
    def from_schema(cls, schema: Mapping[str, object]) -> Self:
        """Raises `InputError` when the schema cannot serve as a contract."""
        try:
            text = jsontext.dumps(jsontext.from_python(schema))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(_("is not valid JSON: %(reason)s") % {"reason": error}) from None
        return cls(parse_source(text, is_yaml=False))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a JSON or YAML file. Raises `InputError` with the place and cause of a fault."""
        with open_text(Path(path), os.fspath(path)) as file:
            return cls._parse(file.read(MAX_CONTRACT_CHARACTERS + 1), os.fspath(path))

    @classmethod
    def _parse(cls, text: str, file_name: str) -> Self:
        try:
            if len(text) > MAX_CONTRACT_CHARACTERS:
                raise FaultsError(Fault(_("the file is too large to be a contract")))
            if text.lstrip().startswith("<"):
                return cls._from_label_studio(text)
            name = file_name.lower()
            looks_like_json = name.endswith(".json") or text.lstrip().startswith(("{", "["))
            is_yaml = name.endswith((".yaml", ".yml")) or not looks_like_json
            return cls(parse_source(text, is_yaml=is_yaml))
        except FaultsError as error:
            raise FaultsError(*(replace(f, file=file_name) for f in error.faults)) from None

    @classmethod
    def _from_label_studio(cls, labelling_config: str) -> Self:
        schema, left_out = schema_from_config(labelling_config)
        contract = cls(parse_source(jsontext.dumps(schema), is_yaml=False))
        contract.notices.append(_("The contract was drafted from a Label Studio labelling config."))
        if left_out:
            notice = _("Not in the contract, so left out: %(names)s.")
            contract.notices.append(notice % {"names": ", ".join(left_out)})
        return contract

    @property
    def fields(self) -> tuple[Field, ...]:
        """The fields that people answer and fidelity compares, in contract order."""
        return self.root.scored_children

    def failed_checks(self, answer: dict[str, Json]) -> list[Check]:
        return [check for check in self.checks if check.fails(answer)]


def _needs_locale(field: Field) -> bool:
    return field.compare in ("date", "amount") or any(map(_needs_locale, field.parts))


def parse_contract(text: str, file_name: str) -> Contract:
    return Contract._parse(text, file_name)
