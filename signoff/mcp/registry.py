from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Tool:
    work: Callable[..., Any]
    read_only: bool
    scope: str = ""


TOOLS: dict[str, Tool] = {}


def tool(*, read_only: bool = False, scope: str = "") -> Callable[[F], F]:
    """Declare ``work(caller: AgentCaller, **arguments)``, an ordinary blocking function.

    Its name, docstring and annotations are what the model sees. A ``SignoffError`` becomes the
    tool's error. A tool that requires a ``scope`` is offered only to callers who have it.
    """

    def register(work: F) -> F:
        TOOLS[work.__name__] = Tool(work, read_only, str(scope))
        return work

    return register
