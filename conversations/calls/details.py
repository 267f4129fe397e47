"""Recognises values that belong to one person or one occasion, and takes them out of text."""

import re

from foundation.safety import secrets
from foundation.text.normalize import is_invisible

HOME = re.compile(r"(?:/Users|/home|\b[A-Za-z]:[\\/]+Users)[\\/]+[^\\/\s'\"]+|/root\b|\$HOME\b")
# The first match names the placeholder.
_SHAPES = {
    "email": r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)+",
    "url": r"\b[a-z][a-z0-9+]{1,15}://(?!localhost\b|127\.0\.0\.1)[^\s'\"`<>]+",
    "date": r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*Z?)?|\b\d\d?/\d\d?/\d{2,4}\b",
    "address": r"\b(?!127\.0\.0\.1|0\.0\.0\.0)\d{1,3}(?:\.\d{1,3}){3}\b",
    "version": r"\bv?\d+\.\d+\.\d+(?:-[\w.]+)?\b",
    "id": r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b"
    r"|#\d+\b|\b[A-Za-z]{2,10}-\d{2,}\b|\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{5,}\b"
    r"|\b(?<!localhost:)(?<!127\.0\.0\.1:)(?!(?:sha|base|utf|x86_|arm|amd)\d)\w{0,40}\d{3}\w*\b",
}
_DETAIL = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items()))
# Their digits are a size or a version, which is the same next time.
_SETTING = re.compile(
    r"--[a-z-]*(?:size|max|limit)[a-z-]*=\d+|-Xm[sx]\d+\w"
    r"|/(?:opt|usr|Library)/(?:(?!\d{3})[\w./+-]|@(?=\d))+"
)
_PERSONAL_NAME = re.compile(
    r"user|customer|client|owner|author|assignee|reviewer|recipient|passenger|member|account|login"
    r"|e?mail|phone|address|(?:first|last|full)_?name|birth|dob|pass(?:word)?\b|secret|token"
    r"|(?:^|[_-])(?:id|key|to|cc)$|^name$",
    re.IGNORECASE,
)


def shape_of(value: str) -> str:
    """``email``, ``url``, ``id`` and so on, if the value holds a detail of one occasion."""
    if secrets.MASK in value or secrets.find(value):
        return "secret"
    if HOME.search(value) or re.match(r"(?:/private)?/var/folders/", value):
        return "path"
    match = None if _SETTING.fullmatch(value) else _DETAIL.search(value[:500])
    if match and match.lastgroup == "id" and "/" in value:
        return "path"
    return str(match.lastgroup) if match else ""


def names_a_person(parameter: str) -> bool:
    return bool(_PERSONAL_NAME.search(parameter.strip("-=")))


def scrub(text: str) -> str:
    """One line, with each detail replaced by a placeholder."""
    return _DETAIL.sub(lambda match: f"<{match.lastgroup}>", one_line(text))


def one_line(text: str) -> str:
    plain = text.isascii() and text.isprintable()
    visible = text if plain else "".join(char for char in text if not is_invisible(char))
    return HOME.sub("~", secrets.mask(" ".join(visible.split())))


def code(text: str) -> str:
    """A Markdown code span that the text cannot break out of."""
    return "`" + text.replace("`", "'").replace("\n", " ").rstrip("! ") + "`"


def clip(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit - 1].rsplit(" ", 1)[0].rstrip(",;: ") + "…"
