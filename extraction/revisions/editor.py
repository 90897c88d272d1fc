"""Change a schema. Only what is asked for is touched, so keywords that have no setting stay."""

from collections.abc import Iterable
from copy import deepcopy

from extraction.contract.dialects import Schema
from extraction.contract.field_reader import ITEM_KEYWORDS
from extraction.contract.flattening import COPY_OF, types_of
from extraction.errors import InputError
from extraction.jsontext import Json
from extraction.language import _
from extraction.revisions.definitions import inline, set_nullable, share_definitions
from extraction.revisions.expressions import with_names
from extraction.revisions.origins import Place
from extraction.revisions.settings import FieldSettings, Type

_WITHOUT_VALUES = (Type.GROUP, Type.BOOLEAN)
_OF_THE_FIELD = ("title", "description", "x-score")
_OF_A_TYPE = (
    *("type", "enum", "format", "pattern", "minLength", "maxLength", "multipleOf", "default"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "anyOf", "oneOf", "$ref"),
    *("properties", "required", "additionalProperties", "items", "prefixItems"),
    *("discriminator", "patternProperties", "propertyNames", "minItems", "maxItems"),
    COPY_OF,
)
_OF_A_LIST = (
    *("type", "items", "default", "examples", "x-ordered", "minItems", "maxItems", "uniqueItems"),
    *("contains", "minContains", "maxContains", "additionalItems", "unevaluatedItems", "nullable"),
)
_NEW_SCHEMAS: dict[Type, Schema] = {
    Type.TEXT: {"type": "string"},
    Type.NUMBER: {"type": "number"},
    Type.INTEGER: {"type": "integer"},
    Type.BOOLEAN: {"type": "boolean"},
    Type.DATE: {"type": "string", "format": "date"},
    Type.CHOICE: {},
    Type.GROUP: {"type": "object", "properties": {}, "required": [], "additionalProperties": False},
    Type.OTHER: {},
}


class Editor:
    def __init__(self, schema: Schema) -> None:
        self.schema = deepcopy(schema)
        share_definitions(self.schema)
        # What each renamed field was called. None for one that was added.
        self._earlier_names: dict[Place, str | None] = {}

    def earlier_place(self, place: Place) -> Place | None:
        """Where the field was before these edits. None if they added it."""
        if not place:
            return ()
        parent, name = self.earlier_place(place[:-1]), self._earlier_names.get(place, place[-1])
        return None if parent is None or name is None else (*parent, name)

    @property
    def root(self) -> Schema:
        return inline(self.schema, self.schema)

    def set_root(self, keyword: str, value: Json) -> None:
        _set(self.root, keyword, value)

    def rename_in_checks(self, names: dict[Place, str]) -> None:
        if renamed := {place: name for place, name in names.items() if name != place[-1]}:
            for rule in self.root.get("x-checks", []):
                rule["assert"] = with_names(rule["assert"], renamed)

    def add(self, parent: Place, settings: FieldSettings) -> None:
        owner = self._parent_object(parent)
        _check_name_is_free(owner, settings.name)
        owner.setdefault("properties", {})[settings.name] = {"type": ["string", "null"]}
        owner["required"] = [*owner.get("required", []), settings.name]
        self._earlier_names[(*parent, settings.name)] = None
        self.change((*parent, settings.name), FieldSettings(settings.name), settings)

    def free_name(self, parent: Place, reserved: Iterable[str] = ()) -> str:
        taken = {*self._parent_object(parent).get("properties", {}), *reserved}
        return next(name for n in range(1, len(taken) + 2) if (name := f"field_{n}") not in taken)

    def remove(self, place: Place) -> None:
        owner = self._owner(place)
        del owner["properties"][place[-1]]
        self._earlier_names = {
            at: name for at, name in self._earlier_names.items() if at[: len(place)] != place
        }
        _set(owner, "required", [n for n in owner.get("required", []) if n != place[-1]])

    def move_up(self, place: Place) -> None:
        owner = self._owner(place)
        names = list(owner["properties"])
        names.insert(max(names.index(place[-1]) - 1, 0), names.pop(names.index(place[-1])))
        owner["properties"] = {name: owner["properties"][name] for name in names}

    def rename(self, parent: Place, names: dict[str, str]) -> None:
        """All at once, so that two fields can swap names."""
        owner = self._owner((*parent, next(iter(names))))
        renamed: Schema = {"properties": {}}
        for name, node in owner["properties"].items():
            _check_name_is_free(renamed, names.get(name, name))
            renamed["properties"][names.get(name, name)] = node
        self._record_renames(parent, {n: names[n] for n in owner["properties"] if n in names})
        owner.update(renamed)
        _set(owner, "required", [names.get(name, name) for name in owner.get("required", [])])
        if needs := owner.get("dependentRequired"):
            owner["dependentRequired"] = {
                names.get(name, name): [names.get(other, other) for other in others]
                for name, others in needs.items()
            }

    def change(self, place: Place, old: FieldSettings, new: FieldSettings) -> None:
        """Apply each setting that differs, except the name."""
        differs = {name for name, value in vars(new).items() if value != getattr(old, name)}
        if not differs - {"name"}:
            return
        owner, node = self._parent_object(place[:-1]), self._node(place)
        for keyword in differs & {"title", "description"}:
            _set(node, keyword, getattr(new, keyword))
        if "several" in differs:
            _make_list(node) if new.several else self._make_single(node)
        one = self._value_schema(node)
        if "type" in differs:
            self._set_type(place, one, new.type)
        if differs & {"type", "values"}:
            _set_values(one, new)
        _set_comparison(one, new, differs)
        if differs & {"type", "several", "may_be_absent"} and not new.several:
            set_nullable(node, new.may_be_absent)
            required = [name for name in owner.get("required", []) if name != place[-1]]
            if not new.may_be_absent and required == owner.get("required", []):
                owner["required"] = [*required, place[-1]]
            elif new.may_be_absent and new.type is Type.OTHER:
                _set(owner, "required", required)

    def _record_renames(self, parent: Place, names: dict[str, str]) -> None:
        depth = len(parent)
        earlier = {(*parent, name): name for name in names} | self._earlier_names
        self._earlier_names = {}
        for at, name in earlier.items():
            is_moved = at[:depth] == parent and at != parent and at[depth] in names
            now = (*parent, names[at[depth]], *at[depth + 1 :]) if is_moved else at
            self._earlier_names[now] = name

    def _node(self, place: Place) -> Schema:
        properties = self._owner(place)["properties"]
        if not isinstance(properties[place[-1]], dict):
            properties[place[-1]] = {}
        return inline(self.schema, properties[place[-1]])

    def _owner(self, place: Place) -> Schema:
        owner = self._parent_object(place[:-1])
        if place[-1] not in owner.get("properties", {}):
            cause = _(
                "%(field)s belongs to a union, so it can be changed only in the contract's source."
            )
            raise InputError(cause % {"field": place[-1]})
        return owner

    def _parent_object(self, place: Place) -> Schema:
        """The object whose properties are the fields inside this place."""
        return self._value_schema(self._node(place)) if place else self.root

    def _value_schema(self, node: Schema) -> Schema:
        """The schema of one value: of an item, when the field is a list."""
        is_list = types_of(node) - {"null"} == {"array"} and "prefixItems" not in node
        if not is_list or not isinstance(node.get("items"), dict):
            return node
        item = inline(self.schema, node["items"])
        for keyword in node.keys() & set(ITEM_KEYWORDS):
            item.setdefault(keyword, node.pop(keyword))
        return item

    def _make_single(self, node: Schema) -> None:
        kept = {word: value for word, value in node.items() if word not in _OF_A_LIST}
        single = self._value_schema(node) | kept
        node.clear()
        node.update(single)

    def _set_type(self, place: Place, one: Schema, new: Type) -> None:
        for keyword in (*_OF_A_TYPE, *(ITEM_KEYWORDS if new in _WITHOUT_VALUES else ())):
            one.pop(keyword, None)
        one.update(deepcopy(_NEW_SCHEMAS[new]))
        if new is Type.GROUP:
            self.add(place, FieldSettings(self.free_name(place)))


def _make_list(node: Schema) -> None:
    item = {word: node.pop(word) for word in list(node) if word not in _OF_THE_FIELD}
    item.pop("default", None)
    set_nullable(item, False)
    node.update(type="array", items=item)


def _set_values(one: Schema, new: FieldSettings) -> None:
    if new.type is not Type.CHOICE:
        has_catalogue = new.type not in _WITHOUT_VALUES
        _set(one, "x-catalogue", list(new.values) * has_catalogue)
        return
    if not new.values:
        raise InputError(_("%(field)s needs at least one option.") % {"field": new.name})
    one.pop("x-catalogue", None)
    one["enum"] = [*new.values, *[None] * (None in one.get("enum", ()))]
    if all(isinstance(option, str) for option in new.values):
        one["type"] = ["string", "null"] if None in one["enum"] else "string"
    else:
        one.pop("type", None)


def _set_comparison(one: Schema, new: FieldSettings, differs: set[str]) -> None:
    if "aliases" in differs:
        # Settings hold folded spellings, so those that were there keep their capitals.
        written = {s.casefold(): s for all_of in one.get("x-aliases", {}).values() for s in all_of}
        aliases = {main: [written.get(s, s) for s in spellings] for main, spellings in new.aliases}
        _set(one, "x-aliases", aliases)
    for name in differs & {"compare", "threshold", "tolerance"}:
        is_default = getattr(new, name) == getattr(FieldSettings, name)
        _set(one, f"x-{name}", None if is_default else getattr(new, name))


def _set(node: Schema, keyword: str, value: Json) -> None:
    if value in (None, "", [], {}):
        node.pop(keyword, None)
    else:
        node[keyword] = value


def _check_name_is_free(owner: Schema, name: str) -> None:
    if name in owner.get("properties", {}):
        raise InputError(_("Two fields are named “%(name)s”.") % {"name": name})
