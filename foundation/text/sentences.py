"""Split English and Chinese text into sentences, keeping each one's exact place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from foundation.text.patterns import regex

_HAN = regex(r"[\u3400-\u9fff]")
_KANA = regex(r"[\u3041-\u30fa]")
_LATIN_WORD = regex(r"[A-Za-z]+")
_BOUNDARY = regex(
    r"""(?P<code>`[^`\n]{1,200}`)
      | (?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s|$|[\u3400-\u9fff])
      | (?<=[a-z]{2})[.!?](?=I['’\ ])
      | [。！？；]++[”’」』）]*+
      | \n""",
    re.VERBOSE,
)
_ABBREVIATION = regex(
    r"(?:\b(?i:mr|mrs|ms|dr|prof|st|mt|vs|approx|incl|cf|e\.g|i\.e|ph\.d|u\.[sk])"
    r"|(?<![\w+#])[A-BD-HJ-QS-Z])\.$"
)
_ENDS_ONLY_BEFORE_CAPITAL = regex(r"\b(?:etc|inc|ltd|jr|sr|[ap]\.m)\.$", re.IGNORECASE)
_BULLET = regex(r"\s*(?:(?:[-*+•]|\d{1,2}[.)])(?:\s+|$)|\d{1,2}、)?")
_CONTINUES = regex(r"\s?(?!i\b|my\b)[a-z]")
_WRAP_WIDTH = range(60, 101)


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def is_chinese(text: str) -> bool:
    """Chinese sentences borrow Latin names freely, so characters are weighed against words."""
    characters = len(_HAN.findall(text))
    # Japanese uses the same characters, and is told by its kana.
    return (
        characters > 0 and characters >= len(_LATIN_WORD.findall(text)) and not _KANA.search(text)
    )


def sentences(text: str) -> Iterator[Span]:
    """Yield each sentence with its closing punctuation, without list markers or outer spaces."""
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if boundary["code"] or not _ends_sentence(text, boundary):
            continue
        yield from _trimmed(text, start, boundary.end())
        start = boundary.end()
    yield from _trimmed(text, start, len(text))


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    continues = _CONTINUES.match(text, boundary.end())
    if boundary[0] == "\n":
        width = boundary.start() - text.rfind("\n", 0, boundary.start()) - 1
        return not (continues and width in _WRAP_WIDTH)
    tail = text[max(0, boundary.end() - 8) : boundary.end()]
    return not (
        _ABBREVIATION.search(tail) or (continues and _ENDS_ONLY_BEFORE_CAPITAL.search(tail))
    )


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    if bullet := _BULLET.match(text, start, end):
        start = bullet.end()
    end = start + len(text[start:end].rstrip())
    if any(char.isalnum() for char in text[start:end]):
        yield Span(start, end)
