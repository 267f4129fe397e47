"""``signoff mcp``: the server as a child of the agent, working on the database directly.

Django is loaded at the first call of a tool, and not before the tools are listed.
"""

import argparse
import json
import os
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anyio.to_thread import run_sync
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import Tool

from foundation.conf import data_folder
from foundation.errors import SignoffError
from signoff import hook
from signoff.mcp import listing

if TYPE_CHECKING:
    from bridge.callers import AgentCaller

#: The host is still starting, and needs the processor more than a catch-up does.
_CATCH_UP_AFTER_SECONDS = 5


def serve_at_once(arguments: Sequence[str]) -> bool:
    """False where the whole command is needed: for a token, for help, or to explain a mistake."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for name, default in (("--agent", "mcp"), ("--person", "me"), ("--project", "")):
        parser.add_argument(name, default=default)
    parser.add_argument(
        "--scope", action="append", default=[], choices=listing.catalogue()["scopes"]
    )
    try:
        given, others = parser.parse_known_args(arguments)
    except argparse.ArgumentError:
        return False
    if others or os.environ.get("SIGNOFF_TOKEN"):
        return False
    serve_agent(given.agent, given.person, given.project, given.scope)
    return True


def serve_agent(agent: str, person: str, project: str, scopes: Collection[str]) -> None:
    project = project or str(Path.cwd())

    def identify() -> "AgentCaller":
        from bridge.callers import AgentCaller
        from foundation.audit.actors import CLI
        from foundation.people.agents import ensure_agent

        found, _created = ensure_agent(name=agent, actor=CLI)
        return AgentCaller(
            key=found.pk, bound=person, agent=found, scopes=frozenset(scopes), project=project
        )

    settings = _hook_settings(agent)
    # Codex runs no hook until it is trusted, and Cursor has none.
    untried = agent in ("codex", "cursor") and not Path(settings.get("state", ""), "fired").exists()
    with _catching_up(settings):
        _run(identify, scopes, hooked=bool(settings) and not untried)


def serve(identify: Callable[[], "AgentCaller"]) -> None:
    """``identify`` is asked at every call, so that a revoked token or a switch takes effect."""
    _run(identify, identify().scopes, hooked=False)


def _run(identify: Callable[[], "AgentCaller"], scopes: Collection[str], *, hooked: bool) -> None:
    loading, stack = threading.Lock(), ExitStack()

    @cache
    def load() -> MCPServer[Any]:
        from django.apps import apps

        from signoff.startup import load_django, prepare

        if not apps.ready:
            load_django()
        prepare()
        from foundation.jobs import threads
        from foundation.jobs.batches import batch
        from signoff.mcp.server import build

        @contextmanager
        def calling(context: Context[Any, Any]) -> Iterator["AgentCaller"]:
            with batch() as jobs:
                yield identify()
                jobs.finish()

        stack.enter_context(threads.running([]))
        return build(calling)

    def loaded() -> MCPServer[Any]:
        try:
            with loading:
                return load()
        except SignoffError as error:
            raise ToolError(str(error)) from None

    class Front(MCPServer[Any]):
        async def list_tools(self) -> list[Tool]:
            return listing.offered(scopes)

        async def call_tool(
            self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
        ) -> Any:
            return await (await run_sync(loaded)).call_tool(name, arguments, context)

    instructions = listing.HOOKED_INSTRUCTIONS if hooked else listing.INSTRUCTIONS
    with stack:
        Front("signoff", instructions=instructions, log_level="WARNING").run("stdio")


def _hook_settings(agent: str) -> dict[str, Any]:
    """Empty unless the agent is a connected host."""
    found = (json.loads(path.read_bytes()) for path in (data_folder() / "hooks").glob("*.json"))
    return next((each for each in found if each.get("host") == agent), {})


@contextmanager
def _catching_up(settings: dict[str, Any]) -> Iterator[None]:
    """A host starts this server and stops it with a conversation, whether or not hooks run."""

    def report() -> None:
        if settings and not os.environ.get("SIGNOFF_OWN_CALL"):
            with suppress(OSError, LookupError, ValueError):
                hook.report(settings)

    timer = threading.Timer(_CATCH_UP_AFTER_SECONDS, report)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        report()
