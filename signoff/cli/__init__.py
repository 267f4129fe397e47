"""The ``signoff`` command. Each module of this package adds its commands to ``base.app``.

Help and wrong usage are answered without Django, and a host gives the MCP server little time to
start. So a command imports what it needs when it runs, and its module imports nothing heavy.
"""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from foundation.conf import data_folder
from foundation.errors import SignoffError
from signoff.garbage import uncollected

if TYPE_CHECKING:
    import typer


def load() -> "typer.Typer":
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    from signoff.cli.base import app

    return app


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["mcp"]:
        from signoff.mcp.stdio import serve_at_once

        if serve_at_once(arguments[1:]):
            return
    try:
        arguments = _as_allowed(arguments)
    except SignoffError as error:
        sys.exit(f"Error: {error}")
    # Until a command has loaded Django.
    with uncollected():
        load()(arguments, prog_name="signoff")


def _as_allowed(arguments: list[str]) -> list[str]:
    """Refuses what a connected agent may not do, and keeps its study to the current project."""
    from signoff.hooks import refusals

    scopes = refusals.scopes_of_caller(data_folder() / "hooks")
    if scopes is None:
        return arguments
    if reason := refusals.of_arguments(arguments, scopes):
        raise SignoffError(reason)
    if arguments[:2] == ["study", "next"] and "study-all" not in scopes:
        return [*arguments, "--project", str(Path.cwd())]
    return arguments
