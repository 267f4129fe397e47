"""Tolerant access to JSON that someone else wrote: a field of the wrong type reads as absent."""

import hashlib
import json
import math
import re
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

_MAX_ARGUMENT_DEPTH = 32
_DATA_URL = re.compile(r"data:[\w.+-]+/[\w.+-]+;base64,[A-Za-z0-9+/=]{64,}")
_NUMBER = re.compile(r"\d{9,20}(\.\d+)?")
_FULL_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_SLASHED = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d{4}")
_MEDIA = frozenset({"image", "input_image", "image_url", "audio", "input_audio", "document"})
_REASONING = frozenset({"thinking", "redacted_thinking", "reasoning", "reasoning_text"})


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def identifier(*candidates: object) -> str:
    """The first candidate that can name something. Ids are numbers in some files."""
    for value in candidates:
        if isinstance(value, str) and value.strip():
            return clean(value.strip())
        if isinstance(value, int) and not isinstance(value, bool):
            return str(value)
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
    return ""


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: object) -> list[Json]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def decoded(value: object) -> Any:
    """What a string of JSON holds. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            pass
    return value


def blocks(content: object) -> list[Json]:
    """Message content as a list of blocks, whether it is a string, one block or several."""
    items = content if isinstance(content, list) else [content]
    return [
        item if isinstance(item, dict) else {"type": "text", "text": item}
        for item in items
        if isinstance(item, dict | str)
    ]


def text_of(content: object) -> str:
    """The visible text of message content, without images or reasoning."""
    if isinstance(content, str):
        return content
    texts = (
        string(block.get("text")) or string(block.get("refusal"))
        for block in blocks(content)
        if string(block.get("type")) not in _REASONING and not block.get("thought")
    )
    return "\n".join(text for text in texts if text)


def output_of(value: object) -> str:
    """A tool's result as text: the text of content blocks, and JSON for any other structure."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(_is_block(item) for item in value):
        return text_of(value)
    return json.dumps(plain(value), ensure_ascii=False)


def arguments_of(value: object) -> Json:
    value = decoded(value)
    if value is None or value == "":
        return {}
    return mapping(plain(value if isinstance(value, dict) else {"input": value}))


def clean(text: str) -> str:
    """Drop inline images, and the halves of surrogate pairs that JavaScript leaves when it cuts."""
    if ";base64," in text:
        text = _DATA_URL.sub("[inline data]", text)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def digest(*parts: object) -> str:
    joined = "\x1f".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return hashlib.sha256(joined).hexdigest()[:32]


def canonical(value: object) -> str:
    """The same string for the same value, however its keys were ordered."""
    return json.dumps(value, sort_keys=True, default=str)


def moment(value: object) -> datetime | None:
    """A time from ISO 8601, a written date, or an epoch count in any unit. No zone means UTC."""
    try:
        if isinstance(value, str):
            value = value.strip()
            return _from_epoch(float(value)) if _NUMBER.fullmatch(value) else _from_text(value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return _from_epoch(float(value))
    except (ValueError, ArithmeticError, OSError):
        pass
    return None


def _from_epoch(count: float) -> datetime | None:
    if not 0 < count < 1e20:
        return None
    while count >= 1e11:
        count /= 1000
    return datetime.fromtimestamp(count, UTC)


def _from_text(text: str) -> datetime | None:
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        # dateutil completes a fragment such as "12" from today's date, which would be a guess.
        if len(text) > 80 or not _FULL_YEAR.search(text):
            return None
        if (slashed := _SLASHED.match(text)) and 12 >= int(slashed[1]) != int(slashed[2]) <= 12:
            # 01/02/2026 is January in one country and February in the next.
            return None
        from dateutil import parser

        # JavaScript writes "GMT+0100 (CET)", whose sign dateutil would read the POSIX way round.
        text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$", " ", text)
        day_first = bool(re.match(r"\d\d?\.", text))
        parsed = parser.parse(text, dayfirst=day_first, tzinfos=_offset)
    parsed = parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return parsed if parsed.year >= 1970 else None


def _offset(name: str | None, seconds: int | None) -> int:
    hours = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
    hours |= {"PDT": -7, "CET": 1, "CEST": 2, "BST": 1, "JST": 9}
    return seconds if seconds is not None else hours.get(name or "", 0) * 3600


def _is_block(item: object) -> bool:
    return isinstance(item, dict) and (
        string(item.get("type")) in _MEDIA
        or (isinstance(item.get("text"), str) and string(item.get("type", "text")).endswith("text"))
    )


def plain(value: object, depth: int = 0) -> object:
    """A copy that any JSON encoder accepts, without binary payloads."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, int) and value.bit_length() > 63:
        return str(value)
    if isinstance(value, dict | list) and depth >= _MAX_ARGUMENT_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, dict):
        binary = "data" in value and not {"media_type", "mimeType", "mime_type"}.isdisjoint(value)
        return {
            clean(str(key)): plain(item, depth + 1)
            for key, item in value.items()
            if not (binary and key == "data") and key != "encrypted_content"
        }
    if isinstance(value, list):
        return [plain(item, depth + 1) for item in value]
    return value
