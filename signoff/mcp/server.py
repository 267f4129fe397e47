"""The registered tools, as a server of the official SDK."""

import inspect
import pkgutil
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import wraps
from importlib import import_module
from typing import Any

from django.db import close_old_connections
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import Tool, ToolAnnotations

from bridge.callers import AgentCaller
from foundation.errors import SignoffError
from signoff.mcp import tools
from signoff.mcp.listing import INSTRUCTIONS, offered
from signoff.mcp.registry import TOOLS

#: Those of the caller whose request is being answered. With none set, every tool is listed.
scopes: ContextVar[Collection[str] | None] = ContextVar("scopes", default=None)

Calling = Callable[[Context[Any, Any]], AbstractContextManager[AgentCaller]]


class _Server(MCPServer[Any]):
    async def list_tools(self) -> list[Tool]:
        granted = scopes.get()
        return await super().list_tools() if granted is None else offered(granted)


def build(calling: Calling) -> MCPServer[Any]:
    """``calling`` is entered around each call, and gives its caller."""
    for module in pkgutil.iter_modules(tools.__path__):
        import_module(f"{tools.__name__}.{module.name}")
    # Below this level the SDK logs tools' errors, which can quote a person's words.
    server = _Server("signoff", instructions=INSTRUCTIONS, log_level="WARNING")
    for tool in TOOLS.values():
        hints = ToolAnnotations(
            read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
        )
        server.add_tool(
            _for_the_sdk(tool.work, calling),
            description=inspect.getdoc(tool.work),
            annotations=hints,
        )
    return server


def _for_the_sdk(work: Callable[..., Any], calling: Calling) -> Callable[..., Any]:
    """The same function, with the SDK's context in the caller's place. It runs in a thread."""

    @wraps(work)
    def run(caller: Context[Any, Any], **arguments: Any) -> Any:
        try:
            with calling(caller) as known:
                return work(known, **arguments)
        except SignoffError as error:
            raise ToolError(str(error)) from None
        finally:
            close_old_connections()

    signature = inspect.signature(work)
    caller, *arguments = signature.parameters.values()
    parameters = [caller.replace(annotation=Context), *arguments]
    run.__dict__["__signature__"] = signature.replace(parameters=parameters)
    run.__annotations__ = {**work.__annotations__, "caller": Context}
    return run
