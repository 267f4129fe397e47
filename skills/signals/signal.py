"""One thing that happened once, and the structured key by which it is matched with its like."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

# The ``problem`` of a call that the person turned down.
REFUSED = "was refused"


class SignalType(StrEnum):
    TASK_SUCCESS = "task_success"
    TASK_FAILURE = "task_failure"
    CORRECTION = "user_correction"
    PATTERN = "repeated_pattern"
    SEARCH_HIT = "search_hit"
    PROMPT_QUALITY = "prompt_quality"


class Topic(StrEnum):
    """The first part of a pattern's key."""

    ERROR = "error"
    VIOLATION = "violation"
    CORRECTION = "correction"
    TOOL = "tool"
    APPROACH = "approach"
    WISH = "wish"
    SEQUENCE = "sequence"


@dataclass(frozen=True, slots=True)
class Advice:
    """Something to do, and as ``done`` how it went the time that it worked.

    Two pieces of advice with one ``key`` say the same, whatever their words. ``turns`` are the
    calls that it is about, other than the failure and the retry.
    """

    key: str
    text: str
    done: str = ""
    turns: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Signal:
    """``key`` is the same whenever the same event is seen again, so that it counts once.

    ``subject`` is the tool or approach, ``problem`` what went wrong, and ``example`` what worked.
    ``implied`` marks a correction that only states a rule, with no word against what was done.
    ``turns`` are the evidence, and ``quote`` is a part of the first of them.
    """

    type: SignalType
    key: str
    conversation: str = ""
    task: str = ""
    at: datetime | None = None
    pattern: tuple[str, ...] = ()
    success: bool | None = None
    rating: int | None = None
    subject: str = ""
    problem: str = ""
    example: str = ""
    implied: bool = False
    sandboxed: bool = False
    advice: tuple[Advice, ...] = ()
    turns: tuple[str, ...] = ()
    quote: str = ""
