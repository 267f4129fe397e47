"""Showing users' text as text, with spans highlighted and invisible characters made visible."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from foundation.text.normalize import is_invisible

_CODE = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class DiffLine:
    change: str
    sign: str
    text: str


def revealed(text: str) -> SafeString:
    if text.replace("\n", "").isprintable() and text.isascii():
        return escape(text)
    return mark_safe("".join(_badge(char) if is_invisible(char) else escape(char) for char in text))


def titled(title: str) -> SafeString:
    """A title, with what stands between backticks set as code."""
    return mark_safe(_CODE.sub(r"<code>\1</code>", revealed(title)))


def marked(text: str, spans: Iterable[tuple[int, int, str]]) -> SafeString:
    """Each span is a start, an end and a CSS class. They may overlap."""
    spans = list(spans)
    edges = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
    parts = []
    for left, right in pairwise(edges):
        classes = {name for start, end, name in spans if start <= left and right <= end}
        part = revealed(text[left:right])
        if classes:
            part = format_html('<mark class="{}">{}</mark>', " ".join(sorted(classes)), part)
        parts.append(part)
    return mark_safe("".join(parts))


def diff(before: str, after: str, context: int = 2) -> list[DiffLine]:
    """For ``web/diff.html``, which expects it as ``lines``."""
    old, new = before.splitlines(), after.splitlines()
    lines: list[DiffLine] = []
    for group in difflib.SequenceMatcher(None, old, new, False).get_grouped_opcodes(context):
        if lines:
            lines.append(DiffLine("gap", "", "…"))
        for change, old_start, old_end, new_start, new_end in group:
            if change == "equal":
                lines += [DiffLine("same", "", line) for line in old[old_start:old_end]]
            else:
                lines += [DiffLine("removed", "−", line) for line in old[old_start:old_end]]
                lines += [DiffLine("added", "+", line) for line in new[new_start:new_end]]
    return lines


def _badge(char: str) -> SafeString:
    name = unicodedata.name(char, "")
    return format_html('<span class="invisible" title="{}">U+{}</span>', name, f"{ord(char):04X}")
