"""The layout of a digest's body: headed lists, a line for each entry."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from features.search.passages import clipped
from learning.review.citations import Citation
from learning.review.kinds import KINDS, Kind
from learning.review.models import Item

MOST_LINES = 8
LINE_CHARACTERS = 320


class Section(StrEnum):
    """The dream's own headings. An agent reads them, so they are not translated."""

    SUMMARY = "Summary"
    BACKGROUND = "Project background"
    DECISIONS = "Decisions"


@dataclass
class Notes:
    """A digest in the making."""

    sections: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    citations: list[Citation] = field(default_factory=list)
    quoted: list[Item] = field(default_factory=list)


def listed_in_digests() -> list[Kind[Any]]:
    return [kind for kind in KINDS.values() if kind.digest_heading]


def _headings() -> list[str]:
    """What is about the person comes before the project, and what is about the work after it."""
    kinds = listed_in_digests()
    personal = [kind.digest_heading for kind in kinds if kind.is_personal]
    rest = [kind.digest_heading for kind in kinds]
    return list(dict.fromkeys([Section.SUMMARY, *personal, *Section, *rest]))


def one_line(text: str) -> str:
    return clipped(text, LINE_CHARACTERS)


def render(sections: Mapping[str, Sequence[str]]) -> str:
    lines: list[str] = []
    headings = _headings()
    for section in headings:
        entries = list(dict.fromkeys(filter(None, map(one_line, sections.get(section, ())))))
        # Every section, full, stays within the length that a digest may have.
        most = (
            MOST_LINES
            if section is Section.SUMMARY
            else max(2 * MOST_LINES // (len(headings) - 1), 1)
        )
        if len(entries) > most:
            entries[most - 1 :] = [f"And {len(entries) - most + 1} more."]
        if entries:
            lines += [f"{section}:", *(f"- {entry}" for entry in entries)]
    return "\n".join(lines)


def without(body: str, unwanted: Callable[[str], bool]) -> str:
    """Leaves out those lines, and headings that are left with none."""
    headings = {f"{heading}:" for heading in _headings()}
    kept = [line for line in body.splitlines() if line in headings or not unwanted(line)]
    return "\n".join(
        line
        for line, following in zip(kept, [*kept[1:], f"{Section.SUMMARY}:"], strict=False)
        if not (line in headings and following in headings)
    )
