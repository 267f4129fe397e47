"""A conversation as plain values: what every format is read into, and what extractors read."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any


class Origin(StrEnum):
    """Who or what wrote a turn. Only ``TYPED`` is the person's own words."""

    TYPED = "typed"
    PASTED = "pasted"
    HARNESS = "harness"
    AGENT = "agent"
    TOOL = "tool"
    SUMMARY = "summary"


class CallStatus(StrEnum):
    OK = "ok"
    FAILED = "failed"
    REFUSED = "refused"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


@dataclass(slots=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    output: str = ""
    status: CallStatus = CallStatus.UNKNOWN


@dataclass(slots=True)
class Turn:
    """One message, or one tool call together with its result.

    ``key`` names the original message among all of a person's conversations: it is the same
    when the file is read again, has grown, or is replayed in a fork, and differs otherwise.
    ``sender`` is set where several people share a conversation. ``cwd`` is the folder that the
    agent was in, where that is recorded. Once it is stored it has an ``id``, and ``project`` is
    the id of that folder's project if this is not the conversation's.
    """

    key: str
    origin: Origin
    text: str = ""
    at: datetime | None = None
    call: ToolCall | None = None
    sender: str = ""
    id: str = ""
    cwd: str = ""
    project: str = ""


@dataclass(slots=True)
class Transcript:
    """``id`` is the one that the source gave it. Transcripts that share it are merged by turn.

    ``agent`` is the name in the source, else the name of the program that writes the format.
    ``project`` is a name that the source gave; ``cwd`` and ``git_remote`` are clues to one.
    ``headless`` is a run that a program started, so that its prompts may be nobody's own words.
    """

    id: str
    format: str
    turns: list[Turn] = field(default_factory=list)
    title: str = ""
    person: str = ""
    agent: str = ""
    project: str = ""
    cwd: str = ""
    git_remote: str = ""
    started_at: datetime | None = None
    succeeded: bool | None = None
    headless: bool = False


@dataclass(frozen=True, slots=True)
class Problem:
    """Something in a file that was left out. ``reason`` never quotes the file's content."""

    path: str
    reason: str
    line: int | None = None
