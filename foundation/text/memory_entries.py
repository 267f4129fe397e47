"""What a memory file holds, as plain values."""

from dataclasses import dataclass, field
from enum import StrEnum


class Subject(StrEnum):
    """What an entry is about, as far as its place tells. Each kind takes those that suit it."""

    PERSON = "person"
    EXPERIENCE = "experience"
    WISH = "wish"
    # A whole SKILL.md.
    PROCEDURE = "procedure"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Note:
    """One entry. ``place`` finds it in a source that has no lines, such as a drawer's id.

    ``last_line`` is where it ends. ``folder`` is the project that the source itself ties it to.
    """

    text: str
    line: int = 0
    place: str = ""
    subject: Subject = Subject.OTHER
    last_line: int = 0
    folder: str = ""


@dataclass
class Contents:
    """``text`` is the whole file where an agent reads it whole, and else empty."""

    notes: list[Note] = field(default_factory=list)
    text: str = ""
    left_out: list[str] = field(default_factory=list)
