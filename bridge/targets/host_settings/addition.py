from dataclasses import dataclass
from typing import Any, Protocol


@dataclass
class Addition:
    """A value under ``keys``, or with ``append`` one more element of the list there.

    No keys mean the whole file. In TOML and YAML, a lone key is set only if the person has not.

    ``add`` fills in the rest: how many of the enclosing keys it had to create, and the text that
    stood where the addition now does.
    """

    keys: list[str]
    value: Any
    append: bool = False
    created: int = 0
    displaced: str | None = None


class Syntax(Protocol):
    """Both raise ``ValueError`` for text that they can't safely change."""

    def add(self, text: str, addition: Addition) -> str:
        """Returns the same text if the person already has this very value."""

    def remove(self, text: str, addition: Addition) -> str:
        """Returns the same text if the addition is no longer there."""


def taken(addition: Addition) -> ValueError:
    return ValueError(f"it already has an entry {'.'.join(addition.keys)}")


def nested(keys: list[str], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value
