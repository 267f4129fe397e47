"""The part of a passage to show for a query, and what to highlight in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from foundation.text.terms import located, term_id

LENGTH = 280
_LEAD_IN = 60
_ELLIPSIS = "…"


@dataclass(frozen=True, slots=True)
class Snippet:
    """Plain text. Highlights are spans beside it, so that no markup is mixed with user text."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()

    def parts(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is highlighted."""
        at = 0
        for start, end in self.highlights:
            yield self.text[at:start], False
            yield self.text[start:end], True
            at = end
        yield self.text[at:], False


def snippet(text: str, start: int, end: int, weights: Mapping[int, float]) -> Snippet:
    """From ``text[start:end]``, the stretch with the most weight of distinct terms."""
    passage = " ".join(text[start:end].split())
    found = sorted(
        (first, last, number)
        for term, first, last in located(passage)
        if (number := term_id(term)) in weights
    )
    left, right = _stretch(passage, found, weights)
    opening = _ELLIPSIS if left or start else ""
    closing = _ELLIPSIS if right < len(passage) or end < len(text) else ""
    shift = len(opening) - left
    spans: list[tuple[int, int]] = []
    for first, last, _ in found:
        if left <= first and last <= right:
            # N-grams overlap.
            before = spans.pop() if spans and first + shift <= spans[-1][1] else None
            spans.append(
                (before[0], max(before[1], last + shift))
                if before
                else (first + shift, last + shift)
            )
    return Snippet(opening + passage[left:right] + closing, tuple(spans))


def _stretch(
    passage: str, found: list[tuple[int, int, int]], weights: Mapping[int, float]
) -> tuple[int, int]:
    if len(passage) <= LENGTH:
        return 0, len(passage)

    def worth(left: int) -> float:
        inside = {term for first, last, term in found if left <= first and last <= left + LENGTH}
        return sum(weights[term] for term in inside)

    starts = (max(0, min(first - _LEAD_IN, len(passage) - LENGTH)) for first, _, _ in found)
    left = max(dict.fromkeys(starts), key=worth, default=0)
    right = left + LENGTH
    if left and (space := passage.find(" ", left - 1, left + _LEAD_IN // 2)) >= 0:
        left = space + 1
    if right < len(passage) and (space := passage.rfind(" ", right - _LEAD_IN // 2, right + 1)) > 0:
        right = space
    return left, right
