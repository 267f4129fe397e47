"""TOML, for Codex: a table goes at the end, where it can't capture anybody else's keys."""

import re
import tomllib
from typing import Any

import tomlkit

from bridge.targets.files.block import newline_of
from bridge.targets.host_settings.addition import Addition, nested, taken


def add(text: str, addition: Addition) -> str:
    present = _at(_load(text), addition.keys)
    if len(addition.keys) == 1:
        return text if present is not None else _line(text, addition) + text
    if present == addition.value:
        return text
    if present is not None:
        raise taken(addition)
    changed = text + _table(text, addition)
    try:
        tomllib.loads(changed)
    except ValueError:
        raise ValueError(f"{addition.keys[0]} is written inline, not as [tables]") from None
    return changed


def remove(text: str, addition: Addition) -> str:
    data = _load(text)
    present = _at(data, addition.keys)
    if present is None:
        return text
    if len(addition.keys) == 1:
        return re.sub(rf"(?m)^{re.escape(_line(text, addition).strip())}\r?\n", "", text, count=1)
    for before in (text, ""):
        head, table, tail = text.partition(_table(before, addition))
        if table and present == addition.value:
            glued = head and tail and head[-1] != "\n" and tail[0] not in "\r\n"
            return head + newline_of(text) * bool(glued) + tail
    document = tomlkit.parse(text)
    del _at(document, addition.keys[:-1])[addition.keys[-1]]
    return tomlkit.dumps(document)


def _load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None


def _at(data: Any, keys: list[str]) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _table(before: str, addition: Addition) -> str:
    table = tomlkit.dumps(nested(addition.keys, addition.value))
    return ("\n" * bool(before) + table).replace("\n", newline_of(before))


def _line(text: str, addition: Addition) -> str:
    """A top-level key goes first, before any table."""
    return tomlkit.dumps(nested(addition.keys, addition.value)).replace("\n", newline_of(text))
