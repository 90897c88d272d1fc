"""Fold references, `allOf` and unions into one schema."""

from extraction.contract.dialects import Schema, target_of
from extraction.contract.patterns import is_decimal_text
from extraction.jsontext import Json

# Keys that flattening adds: a union's branches, and that a number may be written as text.
BRANCHES, DECIMAL = "$branches", "$decimal"
# A reference that was not followed, usually because it leads back to where it is.
UNFOLLOWED = "$unfollowed"
# Like `anyOf`, for what several branches of a union say of one member.
EITHER = "$either"
# On an edited copy of a recursive definition: the references that count as followed there.
COPY_OF = "x-copy-of"

# References that share definitions can multiply; parts past this are edited as JSON.
_MAX_PARTS = 5000
_MAX_NESTED_REFERENCES = 40


class Flattener:
    def __init__(self, document: Schema) -> None:
        self.document = document
        self.parts = 0

    def flatten(self, given: Json, followed: frozenset[str]) -> tuple[Schema, frozenset[str]]:
        """The schema, and the references that led to it. None is followed twice."""
        self.parts += 1
        schema: Schema = dict(given) if isinstance(given, dict) else {}
        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        if is_decimal_text(schema):
            schema[DECIMAL] = True
        followed = followed.union(copied_from(schema))
        schema.pop(COPY_OF, None)
        parts = list(schema.pop("allOf", []))
        reference = schema.pop("$ref", None)
        has_room = self.parts < _MAX_PARTS and len(followed) < _MAX_NESTED_REFERENCES
        if reference:
            target = self.document if reference == "#" else target_of(self.document, reference)
            if reference not in followed and has_room:
                followed |= {reference}
                parts.append(target)
            elif isinstance(target, dict) and target.get("type") == "object":
                # With no type it would seem to allow null, and its absence would be written so.
                schema.setdefault("type", "object")
                schema[UNFOLLOWED] = True
        inside = followed
        for part in parts:
            flat, further = self.flatten(part, followed)
            schema, inside = merge(flat, schema), inside | further
        either = schema.pop(EITHER, None)
        branches = either or schema.pop("anyOf", None) or schema.pop("oneOf", [])
        if types_of(schema) - {"null"} == {"number", "string"} and "enum" not in schema:
            branches = branches or [{"type": name} for name in schema.pop("type")]
        # zod writes "or left out" as a branch that nothing meets.
        flattened = [self.flatten(b, followed) for b in branches if b not in (False, {"not": {}})]
        if flats := [flat for flat, _further in flattened]:
            schema = merge(_union(flats if either else _with_decimal(flats)), schema)
        return schema, inside.union(*(further for _flat, further in flattened))


def alternatives(schema: Schema) -> list[Schema]:
    """Each thing that a flattened schema allows, other than null."""
    shared = {word: value for word, value in schema.items() if word != BRANCHES}
    if BRANCHES not in schema:
        return [shared]
    return [one for branch in schema[BRANCHES] for one in alternatives(merge(shared, branch))]


def merge(base: Schema, over: Schema) -> Schema:
    merged = base | over
    if "properties" in base and "properties" in over:
        shared = base["properties"].keys() & over["properties"].keys()
        both = {n: {"allOf": [over["properties"][n], base["properties"][n]]} for n in shared}
        merged["properties"] = base["properties"] | over["properties"] | both
    if "required" in base and "required" in over:
        merged["required"] = [*base["required"], *over["required"]]
    return merged


def copied_from(schema: Schema) -> list[str]:
    references = schema.get(COPY_OF)
    return list(map(str, references)) if isinstance(references, list) else []


def types_of(schema: Schema) -> set[str]:
    declared = schema.get("type", [])
    return {declared} if isinstance(declared, str) else set(declared)


def _with_decimal(branches: list[Schema]) -> list[Schema]:
    """Pydantic writes `Decimal` as a number or text. The two become one branch."""
    plain = [b for b in branches if not b.keys() & {"enum", "format"}]
    numbers, texts = ([b for b in plain if types_of(b) == {t}] for t in ("number", "string"))
    if not (numbers and texts):
        return branches
    others = [branch for branch in branches if branch not in (numbers[0], texts[0])]
    return [texts[0] | numbers[0] | {DECIMAL: True}, *others]


def _union(branches: list[Schema]) -> Schema:
    """What can be said of all the branches, which are kept too if there are several."""
    others = [b for b in branches if types_of(b) != {"null"} and b.get("enum") != [None]]
    null = len(others) < len(branches)
    kept = {w: v for b in others for w, v in b.items() if w.startswith("x-") or w == DECIMAL}
    if others and all("enum" in branch for branch in others):
        options = [option for branch in others for option in branch["enum"]]
        distinct = {repr(option): option for option in options + [None] * null}
        return kept | {"enum": list(distinct.values())}
    if len(others) > 1:
        kept[BRANCHES] = others
        formats = {branch.get("format") for branch in others}
        if len(formats) == 1 and None not in formats:
            kept["format"] = formats.pop()
    if not all(map(types_of, branches)):
        # Pydantic's models always name their type; a schema written by hand may not.
        if len(others) == 1 and "properties" in others[0]:
            return others[0] | {"type": ["null", "object"] if null else "object"}
        return kept | {BRANCHES: others}
    types = sorted(set().union(*map(types_of, branches)))
    return (others[0] if len(others) == 1 else kept) | {"type": types}
