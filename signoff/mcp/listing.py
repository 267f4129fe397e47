"""What the server says of itself, known without Django so that a host is answered at once.

``catalogue.json`` is generated from the tools, and a test keeps it so.
"""

import json
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from mcp_types import Tool

CATALOGUE = Path(__file__).with_name("catalogue.json")

_HOLDS = "Signoff holds what the person has approved for their agents to know. "
_PROPOSE = (
    "When you learn something that will matter again, call propose: it takes effect only once "
    "the person approves it."
)
INSTRUCTIONS = f"{_HOLDS}Call get_context at the start of a task and follow it. {_PROPOSE}"
#: Where the hook runs, calling get_context would give each item a second time.
HOOKED_INSTRUCTIONS = f"{_HOLDS}It is in your instructions already. {_PROPOSE}"


@cache
def catalogue() -> dict[str, Any]:
    return dict(json.loads(CATALOGUE.read_bytes()))


def offered(scopes: Collection[str]) -> list[Tool]:
    """No tool is offered that would be refused."""
    granted = {"", *(scope.removesuffix("-all") for scope in scopes)}
    allowed = (each for each in catalogue()["tools"] if each["scope"] in granted)
    return [Tool.model_validate(each["tool"]) for each in allowed]
