"""Read a JSON Schema as a tree of fields."""

from dataclasses import replace
from urllib.parse import unquote

from extraction.contract.fields import Field, Kind, child_path
from extraction.contract.keywords import FieldKeywords, read_keywords
from extraction.errors import Fault, FaultsError
from extraction.jsontext import Json
from extraction.language import _
from extraction.values.locales import Conventions
from extraction.values.text import text_form

Schema = dict[str, Json]

# References that share definitions can multiply; parts past this are edited as JSON.
_MAX_PARTS = 5000
_MAX_NESTED_REFERENCES = 40
_AT_ROOT = frozenset(["#"])
_SCALARS = {kind.value: kind for kind in (Kind.STRING, Kind.INTEGER, Kind.NUMBER, Kind.BOOLEAN)}
ITEM_KEYWORDS = ("x-compare", "x-threshold", "x-tolerance", "x-aliases", "x-catalogue")


class FieldReader:
    def __init__(self, document: Schema, conventions: Conventions, notices: list[str]) -> None:
        self.document = document
        self.conventions = conventions
        self.notices = notices
        self.parts = 0

    def root(self) -> Field:
        schema, followed = self._flatten(self.document, _AT_ROOT)
        if "object" not in (types_of(schema) or {"object"}):
            raise FaultsError(Fault(_('the root of a contract must have "type": "object"')))
        return Field(
            name="",
            path="",
            kind=Kind.OBJECT,
            compare=None,
            conventions=self.conventions,
            title=schema.get("title", ""),
            description=schema.get("description", ""),
            is_open=_is_open(schema),
            children=self._children(schema, "", followed),
        )

    def root_schema(self) -> Schema:
        """Pydantic puts a recursive model, with its keywords, behind a reference."""
        return self._flatten(self.document, _AT_ROOT)[0]

    def _field(self, name: str, path: str, given: Json, followed: frozenset[str]) -> Field:
        schema, followed = self._flatten(given, followed)
        keywords = read_keywords(FieldKeywords, schema, path, self.notices)
        kind = _kind(schema)
        options = schema.get("enum", [])
        field = Field(
            name=name,
            path=path,
            kind=kind,
            compare=keywords.compare or ("text" if kind is Kind.STRING else "exact"),
            conventions=self.conventions,
            # A shared definition's title names a type, and would give its fields one label.
            title=given.get("title", "") if isinstance(given, dict) else "",
            description=schema.get("description", ""),
            nullable=_allows_null(schema),
            scored=keywords.score,
            ordered=keywords.ordered,
            options=tuple(option for option in options if option is not None),
            catalogue=tuple(keywords.catalogue),
            aliases=_spellings(keywords.aliases, path),
            threshold=keywords.threshold,
            tolerance=keywords.tolerance,
            format=schema.get("format", ""),
            pattern=schema.get("pattern", ""),
        )
        self._warn_of_unused_keywords(field, schema)
        if kind is Kind.OBJECT:
            children = self._children(schema, path, followed)
            return replace(field, is_open=_is_open(schema), children=children)
        if kind is Kind.LIST:
            inherited = {word: schema[word] for word in ITEM_KEYWORDS if word in schema}
            item = self._field(name, f"{path}[]", inherited | schema["items"], followed)
            return replace(field, item=item)
        return field

    def _warn_of_unused_keywords(self, field: Field, schema: Schema) -> None:
        unused = {"x-ordered"} if field.kind not in (Kind.LIST, Kind.JSON) else set()
        if field.kind is Kind.OBJECT:
            unused.update(ITEM_KEYWORDS)
        if field.compare != "fuzzy" and field.kind is not Kind.LIST:
            unused.add("x-threshold")
        if field.kind is Kind.STRING and field.compare != "amount":
            unused.add("x-tolerance")
        notice = _("%(keyword)s has no effect on %(field)s.")
        for keyword in sorted(unused & schema.keys()):
            self.notices.append(notice % {"keyword": keyword, "field": field.path})

    def _children(self, schema: Schema, path: str, followed: frozenset[str]) -> dict[str, Field]:
        return {
            name: replace(
                self._field(name, child_path(path, name), child, followed),
                required=name in schema.get("required", ()),
            )
            for name, child in schema.get("properties", {}).items()
            if child is not False
        }

    def _flatten(self, given: Json, followed: frozenset[str]) -> tuple[Schema, frozenset[str]]:
        """One schema, with references, `allOf` and "this or null" folded in."""
        self.parts += 1
        schema: Schema = dict(given) if isinstance(given, dict) else {}
        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        parts = list(schema.pop("allOf", []))
        reference = schema.pop("$ref", None)
        has_room = self.parts < _MAX_PARTS and len(followed) < _MAX_NESTED_REFERENCES
        if reference and reference not in followed and has_room:
            followed |= {reference}
            parts.append(target_of(self.document, reference))
        inside = followed
        for part in parts:
            flat, further = self._flatten(part, followed)
            schema, inside = merge(flat, schema), inside | further
        branches = schema.pop("anyOf", None) or schema.pop("oneOf", [])
        flattened = [self._flatten(branch, followed) for branch in branches]
        if flattened:
            schema = merge(_union([flat for flat, _further in flattened]), schema)
        return schema, inside.union(*(further for _flat, further in flattened))


def target_of(document: Schema, reference: str) -> Json:
    if not reference.startswith("#/"):
        definitions = document.get("$defs", {}).values()
        named = (d for d in definitions if isinstance(d, dict) and "$anchor" in d)
        return next((d for d in named if reference == f"#{d['$anchor']}"), {})
    target: Json = document
    for step in unquote(reference).split("/")[1:]:
        name = step.replace("~1", "/").replace("~0", "~")
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        target = target.get(name, {}) if isinstance(target, dict) else {}
    return target


def merge(base: Schema, over: Schema) -> Schema:
    merged = base | over
    if "properties" in base and "properties" in over:
        shared = base["properties"].keys() & over["properties"].keys()
        both = {n: {"allOf": [over["properties"][n], base["properties"][n]]} for n in shared}
        merged["properties"] = base["properties"] | over["properties"] | both
    if "required" in base and "required" in over:
        merged["required"] = [*base["required"], *over["required"]]
    return merged


def _union(branches: list[Schema]) -> Schema:
    """The branches as one schema, when they are one type or a list of options, or else null."""
    others = [branch for branch in branches if types_of(branch) != {"null"}]
    null = len(others) < len(branches)
    kept = {w: value for branch in others for w, value in branch.items() if w.startswith("x-")}
    if others and all("enum" in branch for branch in others):
        options = [option for branch in others for option in branch["enum"]]
        return kept | {"enum": options + [None] * null}
    if [types_of(branch) for branch in others] == [{"number"}, {"string"}]:
        # How Pydantic writes `Decimal`. Unless a pattern says otherwise, the text can be any.
        kind = "number" if "pattern" in others[1] else "string"
        return {"type": ["null", kind] if null else kind, "x-compare": "amount"} | kept
    if not all(map(types_of, branches)):
        # Pydantic's models always name their type; a schema written by hand may not.
        is_object = len(others) == 1 and "properties" in others[0]
        return others[0] | {"type": ["null", "object"] if null else "object"} if is_object else kept
    types = sorted(set().union(*map(types_of, branches)))
    return (others[0] if len(others) == 1 else kept) | {"type": types}


def types_of(schema: Schema) -> set[str]:
    declared = schema.get("type", [])
    return {declared} if isinstance(declared, str) else set(declared)


def _is_open(schema: Schema) -> bool:
    return False not in (schema.get("additionalProperties"), schema.get("unevaluatedProperties"))


def _allows_null(schema: Schema) -> bool:
    return "null" in (types_of(schema) or {"null"}) and None in schema.get("enum", [None])


def _kind(schema: Schema) -> Kind:
    if "enum" in schema:
        plain = not any(isinstance(option, dict | list) for option in schema["enum"])
        return Kind.ENUM if plain else Kind.JSON
    types = types_of(schema) - {"null"}
    if types == {"integer", "number"}:
        return Kind.NUMBER
    if types <= {"object"} and schema.get("properties"):
        return Kind.OBJECT
    if types == {"array"} and isinstance(schema.get("items"), dict):
        return Kind.JSON if "prefixItems" in schema else Kind.LIST
    return _SCALARS.get(types.pop(), Kind.JSON) if len(types) == 1 else Kind.JSON


def _spellings(aliases: dict[str, list[str]], path: str) -> dict[str, str]:
    mains: dict[str, str] = {}
    for main, others in aliases.items():
        for spelling in (main, *others):
            if mains.setdefault(text_form(spelling), main) != main:
                cause = _("x-aliases gives “%(spelling)s” to two values")
                raise FaultsError(Fault(cause % {"spelling": spelling}, field=path))
    return mains
