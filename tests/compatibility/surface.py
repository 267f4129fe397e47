"""What users script against, as a flat list. Run this module to add what is new to the snapshot."""

import asyncio
import inspect
import json
from importlib import import_module
from pathlib import Path

SNAPSHOT = Path(__file__).with_name("surface.txt")


def commands(command=None, name="signoff"):
    import typer

    from signoff.cli import load

    command = command or typer.main.get_command(load())
    yield f"cli {name}"
    arguments = [param for param in command.params if param.param_type_name == "argument"]
    yield from (f"cli {name} argument {n}" for n in range(1, len(arguments) + 1))
    for option in command.params:
        if option not in arguments:
            yield from (f"cli {name} {flag}" for flag in option.opts + option.secondary_opts)
    for child, sub in getattr(command, "commands", {}).items():
        yield from commands(sub, f"{name} {child}")


def fields(schema, root, seen=()):
    """The dotted paths of all the properties in a JSON schema."""
    if reference := schema.get("$ref"):
        if reference not in seen:
            target = root
            for part in reference.split("/")[1:]:
                target = target[part]
            yield from fields(target, root, (*seen, reference))
        return
    inner = [*schema.get("anyOf", ()), *schema.get("allOf", ()), schema.get("items") or {}]
    for part in filter(None, inner):
        yield from fields(part, root, seen)
    for name, part in schema.get("properties", {}).items():
        yield name
        yield from (f"{name}.{field}" for field in fields(part, root, seen))


def routes():
    from django.test import Client

    document = Client(SERVER_NAME="localhost").get("/api/v1/openapi.json").json()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"api {method.upper()} {path}"
            yield route
            yield from (f"{route} ?{param['name']}" for param in operation.get("parameters", ()))
            bodies = {"takes": operation.get("requestBody", {})}
            bodies |= {f"gives {s}": b for s, b in operation["responses"].items() if s[0] == "2"}
            for side, body in bodies.items():
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from (f"{route} {side} {field}" for field in fields(schema, document))


def tools():
    from signoff.mcp.server import build

    for tool in asyncio.run(build(lambda *_: None).list_tools()):
        yield f"mcp {tool.name}"
        yield from (f"mcp {tool.name} {f}" for f in fields(tool.input_schema, tool.input_schema))


def catalogue():
    """What ``signoff mcp`` lists before it has loaded the tools."""
    from foundation.tokens.models import TokenScope
    from signoff.mcp.registry import TOOLS
    from signoff.mcp.server import build

    options = {"mode": "json", "by_alias": True, "exclude_none": True}
    listed = [
        {"scope": TOOLS[tool.name].scope, "tool": tool.model_dump(**options)}
        for tool in asyncio.run(build(lambda *_: None).list_tools())
    ]
    return {
        "scopes": TokenScope.values,
        "tools": sorted(listed, key=lambda each: each["tool"]["name"]),
    }


def stored():
    """The names in a data folder: its tables, and its queued jobs with their arguments."""
    from django.apps import apps

    from foundation.jobs.queue import HANDLERS

    for model in apps.get_models():
        yield f"table {model._meta.db_table} of {model._meta.label_lower}"
    for name, handler in HANDLERS.items():
        yield f"job {name}"
        for argument in list(inspect.signature(handler.work).parameters.values())[1:]:
            if argument.kind is not argument.VAR_KEYWORD:
                yield f"job {name} {argument.name}"


def current():
    from foundation.conf import DECLARED
    from tests.docs.settings_page import declared

    list(declared())
    return {*commands(), *routes(), *tools(), *stored(), *(f"setting {name}" for name in DECLARED)}


def promised():
    return set(SNAPSHOT.read_text("utf-8").splitlines())


if __name__ == "__main__":
    import_module("tests.scratch")
    from signoff.startup import load_django, prepare

    load_django()
    prepare()
    SNAPSHOT.write_text("\n".join(sorted(promised() | current())) + "\n", "utf-8")
    import_module("signoff.mcp.listing").CATALOGUE.write_text(
        json.dumps(catalogue(), indent=1) + "\n", "utf-8"
    )
