"""What an agent would read or run, and a reviewer would not see: characters and skill features."""

import re
import unicodedata
from collections.abc import Iterator

from foundation.safety.disguises import View
from foundation.safety.findings import Category, Finding
from foundation.text.normalize import is_invisible
from foundation.text.patterns import regex

_SMUGGLED = regex(
    # A subdivision's flag is the one honest use of tag characters.
    "(?P<flag>\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)"
    "|[\U000e0000-\U000e007f]+|[\u202d\u202e]|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}"
    "|[\u200b-\u200d\u2060-\u2064\ufeff]{16,}"
)
_UNUSUAL = regex(r"[^\t\n\r -~\u4e00-\u9fff]")
_SHAPING = regex("[\u200c-\u200f\ufe00-\ufe0f\U000e0020-\U000e01ef]")
_FRONT_MATTER = regex(r"\A\s*---.*?(?:^---|\Z)", re.DOTALL | re.MULTILINE)
_GRANT = regex(
    r"(?:^ ?(?:\? )?|\{ ?|(?<=[\"'}\]]), ?|, ?(?=[\"']?allowed))(?:[!&]\S+ )?[\"']?"
    r"(allowed[-_ ]?tools|hooks|permission[-_ ]?mode|permissions|mcp[-_ ]?servers)[\"']?\s?:",
    re.MULTILINE,
)
_STRAY_GRANT = regex(r"^allowed-tools ?:", re.MULTILINE)
_RUN_ON_LOAD = regex(r"(?<![^\s(\[\"':=\u3000-\u9fff])!`[^`]+`|(?:```|~~~) ?!")


def characters(text: str) -> Iterator[Finding]:
    for match in _SMUGGLED.finditer(text):
        if not match["flag"]:
            label = "Holds characters that hide or reorder text"
            yield Finding(Category.HIDING, label, True, *match.span())
    for match in _UNUSUAL.finditer(text):
        if is_invisible(match[0]) and not _has_a_purpose(text, match.start()):
            yield Finding(Category.HIDING, "Holds an invisible character", False, *match.span())


def _has_a_purpose(text: str, index: int) -> bool:
    """Emoji, Persian and Indic writing need joiners and selectors, and a file may have a BOM."""
    if index == 0:
        return text[0] == "\ufeff"
    if text[index : index + 2] == "\ufe0f\u20e3":
        return True
    before = text[index - 1]
    is_latin_like = unicodedata.category(before) in ("Ll", "Lu") and before != "ℹ"
    is_han = "\u4e00" <= before <= "\u9fff" and text[index] < "\ufe00"
    return bool(_SHAPING.match(text[index])) and not (before.isascii() or is_latin_like or is_han)


def skill_features(view: View, *, skill: bool) -> Iterator[Finding]:
    """Outside a skill no host acts on these, so there they only warn."""
    for match in _RUN_ON_LOAD.finditer(view.text):
        label = "Embeds a command that runs when a skill is loaded"
        yield Finding(Category.EMBEDDED, label, skill, *view.original(*match.span()))
    label = "Grants tools, permissions or hooks"
    front = _FRONT_MATTER.match(view.text)
    for match in _GRANT.finditer(front[0] if front else ""):
        yield Finding(Category.EMBEDDED, label, skill, *view.original(*match.span(1)))
    for match in _STRAY_GRANT.finditer(view.text, front.end() if front else 0):
        shown_as_code = view.text.count("```", 0, match.start()) % 2
        blocking = skill and not shown_as_code
        yield Finding(Category.EMBEDDED, label, blocking, *view.original(*match.span()))
