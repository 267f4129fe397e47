"""Nothing is registered only because some other module happens to import it."""

import ast
import re
from pathlib import Path

from django.apps import apps
from django.urls import URLPattern, get_resolver, resolve

from foundation.app_config import SignoffApp

DECLARES = re.compile(
    r"^@(\w+\.)?(job|panel|register|extractor|miner|section|read_path|still_found)(\(|$)", re.M
)


def modules():
    """Each app's own modules, with their names inside it."""
    ours = [app for app in apps.get_app_configs() if isinstance(app, SignoffApp)]
    for app in ours:
        inner = [Path(each.path) for each in ours if each.name.startswith(f"{app.name}.")]
        for path in Path(app.path).rglob("*.py"):
            if not any(map(path.is_relative_to, inner)):
                name = ".".join(path.relative_to(app.path).with_suffix("").parts)
                yield app, name, path.read_text("utf-8")


def test_an_app_names_each_module_that_declares_a_kind_job_or_panel():
    declaring = [(app, name) for app, name, source in modules() if DECLARES.search(source)]
    assert len(declaring) > 50
    assert [(app.name, name) for app, name in declaring if name not in app.registers] == []


def test_an_app_listens_to_hooks_in_one_module_which_it_names():
    listening = {
        (app, name)
        for app, name, source in modules()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and node.attr == "listen"
    }
    assert {name for _app, name in listening} == {"listeners"}
    assert [app.name for app, name in listening if name not in app.registers] == []


def test_no_route_is_hidden_behind_another():
    fixed = [
        (f"/{route.pattern}", route.callback)
        for included in get_resolver().url_patterns
        for route in included.url_patterns
        if isinstance(route, URLPattern) and not set("<^") & set(str(route.pattern))
    ]
    assert len(fixed) > 50
    assert [url for url, view in fixed if resolve(url).func is not view] == []
