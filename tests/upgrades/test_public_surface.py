"""A program written against one release keeps working, so `public_surface.txt` only grows.

Each of its lines is a thing, then a colon, then the names that it has.
"""

import inspect
import re
from enum import EnumType
from pathlib import Path
from typing import get_args

import pytest
import typer

import extraction
import extraction.loop
from annotate.api.root import api
from annotate.commands import app
from annotate.domain.agreement.figures import agreement
from annotate.domain.runs import comparisons
from annotate.domain.runs.reports import full_report
from annotate.runtime.environment import KEY_VARIABLE, Environment
from extraction.contract.keywords import CheckRule, FieldKeywords, RootKeywords
from extraction.files import lines
from extraction.verdicts.causes import CAUSES
from tests.support.inspection import pages_of_the_site
from tests.support.steps import exported

pytestmark = pytest.mark.usefixtures("home")

PROMISED = Path(__file__).with_name("public_surface.txt")
# Their other members are internal.
_PUBLIC_MEMBERS = {
    extraction.Verdict: "syntax schema fidelity cause fields failed_checks explanation passed",
    extraction.loop.Step: "number tool sent result raw note seconds input_tokens output_tokens",
    extraction.loop.Outcome: "stop output model_calls usage seconds steps to_dict",
}


def _choices(parameter):
    """Typer kept them in a type of Click's before it had its own."""
    if hasattr(parameter, "type_descriptor"):
        kind = parameter.type_descriptor.annotation
        return [each.value for each in kind] if isinstance(kind, EnumType) else get_args(kind)
    return getattr(parameter.type, "choices", ())


def commands(command, path):
    """Arguments by position, since their names are free to change. [Brackets] mean optional."""
    words, position = [], 0
    for parameter in command.params:
        names = [*parameter.opts, *parameter.secondary_opts]
        if parameter.param_type_name == "argument":
            names = [f"${(position := position + 1)}"]
        words += names if parameter.required else [f"[{name}]" for name in names]
        choices = _choices(parameter)
        words += [f"{names[0]}={choice}" for choice in choices if isinstance(choice, str)]
    yield path, words
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def keys(shape, shapes, path=""):
    """Of a JSON Schema, with the choices that each allows."""
    name = shape.get("$ref", "").rpartition("/")[2]
    if name == "Error":
        return  # Listed once, by itself.
    shape = shapes.get(name, shape)
    yield from (f"{path}={choice}" for choice in shape.get("enum", ()))
    for key, inner in shape.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from keys(inner, shapes, f"{path}.{key}")
    alternatives = *shape.get("anyOf", ()), *shape.get("allOf", ())
    for inner in (*alternatives, shape.get("items"), shape.get("additionalProperties")):
        yield from keys(inner, shapes, path) if isinstance(inner, dict) else ()


def operations():
    described = api.get_openapi_schema()
    shapes = described["components"]["schemas"]

    def contents(message):
        for kind, content in message.get("content", {}).items():
            yield from (kind, *keys(content.get("schema", {}), shapes))

    for route, by_method in described["paths"].items():
        for method, operation in by_method.items():
            name, sent = f"{method.upper()} {route}", [*contents(operation.get("requestBody", {}))]
            for taken in operation.get("parameters", ()):
                sent += [taken["name"], *keys(taken["schema"], shapes, taken["name"])]
            yield name, sent
            for status, response in operation["responses"].items():
                if str(status).startswith("2"):
                    yield f"{name} {status}", contents(response)
    yield "API error", keys(shapes["Error"], shapes)


def library():
    called = {"Contract.load": extraction.Contract.load}
    called["Contract.from_schema"] = extraction.Contract.from_schema
    called |= {"judge": extraction.judge, "extract": extraction.loop.extract}
    called["threshold"] = extraction.threshold
    for name in "load", "save", "needs_review":
        called[f"ReviewPolicy.{name}"] = getattr(extraction.ReviewPolicy, name)
    called |= {n: getattr(extraction.loop, n) for n in ("Server", "Call", "Cut", "Settings")}
    for module in extraction, extraction.loop:
        yield module.__name__, [name for name in module.__all__ if hasattr(module, name)]
    for name, function in called.items():
        taken = enumerate(inspect.signature(function).parameters.values(), 1)
        yield (
            f"{name}()",
            [p.name if p.kind is p.KEYWORD_ONLY else f"{n}.{p.name}" for n, p in taken],
        )
    for kind, members in _PUBLIC_MEMBERS.items():
        has = {*dir(kind), *kind.__dataclass_fields__}
        yield kind.__name__, has.intersection(members.split())
    yield "Verdict.to_dict()", extraction.Verdict(syntax=True).to_dict()
    yield "Verdict.cause", CAUSES


def reports(project):
    """What `--json` prints, of which the API's description names only a part."""
    made, uploaded = (project.runs.get(name=name) for name in ("made", "uploaded"))
    run = full_report(made).to_dict()
    yield "report run", run
    for part in "notes", "reviewed", "order", "loop":
        yield f"report run .{part}", run[part]
    yield "report comparison", comparisons.compare(made, uploaded).to_dict()
    yield "report agreement .fields", agreement(project).fields[0].to_dict()
    yield "release card", project.runs.get(name="pinned").release.card
    for kind in "annotations", "gold":
        yield f"export {kind}", {key for line in exported(project, kind) for key in line}


def inputs():
    def fields(*shapes):
        return [field.alias or n for shape in shapes for n, field in shape.model_fields.items()]

    yield "variables", [*fields(Environment), KEY_VARIABLE]
    yield "contract keywords", fields(RootKeywords, FieldKeywords)
    yield "contract check", fields(CheckRule)
    yield "documents line", fields(lines.DocumentLine)
    yield "references line", fields(lines.ReferenceLine)
    yield "annotations line", fields(lines.AnnotationLine)
    yield "outputs line", fields(lines.OutputLine)


def present(project):
    pages = ((f"page /{re.sub('<.*?>', '*', page.route)}", []) for page in pages_of_the_site())
    from_code = *commands(typer.main.get_command(app), "cotejo"), *operations(), *library()
    return {
        thing: set(names) for thing, names in (*from_code, *reports(project), *inputs(), *pages)
    }


def beyond(these, those):
    """As lines of the file."""
    extra = {thing: names - those.get(thing, set()) for thing, names in these.items()}
    listed = (thing for thing in these if extra[thing] or thing not in those)
    return "\n".join(" ".join([f"{thing}:", *sorted(extra[thing])]) for thing in listed)


def test_nothing_public_is_withdrawn_and_nothing_becomes_public_unnoticed(administrator):
    promised, now = {}, present(administrator.project)
    for thing, _colon, names in (line.partition(":") for line in PROMISED.read_text().splitlines()):
        promised.setdefault(thing, set()).update(names.split())

    withdrawn, added = beyond(promised, now), beyond(now, promised)

    assert not withdrawn, f"Programs may depend on these:\n{withdrawn}"
    assert not added, f"To promise these, append them to {PROMISED.name}:\n{added}"
