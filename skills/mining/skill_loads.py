"""Sees where an agent loaded a skill, in the ways that the agent hosts do it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conversations.calls.roles import Role, role_of_tool, words_of
from conversations.transcript import CallStatus, Origin, ToolCall, Turn

_NAME = r"([\w-]{1,64})"
_FILE = re.compile(rf"[/\\]{_NAME}[/\\]+SKILL\.md")
_INJECTED = re.compile(
    rf"Base directory for this skill: [^\n]*[/\\]{_NAME}"
    rf"|<skill>\s*<name>{_NAME}|<skill name=\"{_NAME}"
)
# Some hosts answer so without marking the call as failed.
_UNKNOWN = re.compile(
    r"\b(?:unknown|no such) skill\b|\bskill\b.{0,80}\b(?:not found|does not exist)", re.IGNORECASE
)
_CHANGES_FILE = re.compile(r"apply_patch|\*\*\* (?:Add|Update)|>|sed -i|\bgit |\b(?:rm|mv|cp) ")


@dataclass(frozen=True, slots=True)
class Load:
    """``invoked`` is false where the agent only read the file. ``index`` is the turn's."""

    name: str
    index: int
    invoked: bool
    text: str


def loads(turns: Sequence[Turn]) -> Iterator[Load]:
    for index, turn in enumerate(turns):
        if turn.origin is Origin.HARNESS and (match := _INJECTED.search(turn.text[:1000])):
            yield Load(match[match.lastindex or 0], index, True, turn.text)
        elif turn.call and turn.call.status in {CallStatus.OK, CallStatus.UNKNOWN}:
            yield from _by_call(turn.call, index)


def _by_call(call: ToolCall, index: int) -> Iterator[Load]:
    words = set(words_of(call.name))
    if "skill" in words and words <= {"skill", "view", "read", "get", "use", "load", "activate"}:
        given = (call.arguments.get(key) for key in ("skill", "name", "skill_name", "command"))
        name = next((value for value in given if isinstance(value, str)), "")
        if name and not _UNKNOWN.search(call.output[:200].strip().partition("\n")[0]):
            invoked = not words & {"view", "read", "get"}
            yield Load(name.strip("/ ").rpartition(":")[2], index, invoked, call.output)
    elif role_of_tool(call.name) not in {Role.EDIT, Role.SEARCH, Role.DELEGATE}:
        for value in call.arguments.values():
            text = " ".join(map(str, value)) if isinstance(value, list) else value
            if isinstance(text, str) and "SKILL.md" in text and not _CHANGES_FILE.search(text):
                yield from (Load(name, index, False, call.output) for name in _FILE.findall(text))
