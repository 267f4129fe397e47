"""Turning a file's bytes into text, for every reader.

chardet names the encoding. Where its answer would garble the text, the file has to be UTF-8, and
what is not is refused.
"""

import codecs
import re
from itertools import islice

from django.utils.translation import gettext

from foundation.errors import InvalidError
from foundation.translation import in_english as _

#: A noncharacter, which stands for bytes that are not text in the file's encoding.
UNREADABLE = "\ufdd0"
NOT_TEXT = _(
    "It is damaged, or in an encoding that can't be told for certain. "
    "Save it as UTF-8 and try again."
)

_EAST_ASIAN = ("gb18030", "big5hkscs", "cp932", "shift_jis_2004", "euc_jis_2004", "cp949", "euc_kr")
_OTHER_LATIN = ("cp1250", "cp1254", "cp1257", "cp1258")
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_HIGH_BYTES = bytes(range(0x80, 0x100))
_RUN = re.compile(rb"[\x80-\xff]+")
_CONTEXT = 48
_PASSAGE = re.compile(rb"[\x80-\xff](?:[\0-\x7f]{0,%d}+[\x80-\xff])*+" % _CONTEXT)

codecs.register_error("unreadable", lambda error: (UNREADABLE, error.end))  # type: ignore[attr-defined]


class Decoder:
    """Decodes a file piece by piece, with ``UNREADABLE`` for what it can't read."""

    def __init__(self) -> None:
        self._decoder: codecs.IncrementalDecoder | None = None

    def decode(self, data: bytes, *, final: bool = False) -> str:
        if self._decoder is None:
            if data.isascii() and b"\0" not in data:  # It says nothing yet about the encoding.
                return data.decode()
            # A piece may end in the middle of a character.
            sample = data if final else data.rstrip(_HIGH_BYTES) or data
            self._decoder = codecs.getincrementaldecoder(_encoding_of(sample))("unreadable")
        return self._decoder.decode(data, final)


def decode(data: bytes) -> str:
    return intact(Decoder().decode(data, final=True))


def intact(text: str) -> str:
    """The text, if all of it could be read."""
    if (at := text.find(UNREADABLE)) < 0:
        return text
    line = gettext("Line %d:") % (text.count("\n", 0, at) + 1)
    raise InvalidError(f"{line} {gettext(NOT_TEXT)}")


def declared(data: bytes) -> tuple[bytes, str]:
    """A file's byte order mark and the encoding that it names, for writing the file back."""
    marks = (("\ufeff".encode(name), name) for name in (*_WIDE, "utf-8"))
    return next((found for found in marks if data.startswith(found[0])), (b"", "utf-8"))


def _encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data if b"\0" in data else _passages(data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        compat_names=False,
        no_match_encoding=None,
    )
    return _vetted(found["encoding"] or "utf-8", data) or "utf-8-sig"


def _passages(data: bytes) -> bytes:
    """Given a whole file, chardet takes a line of Chinese among English for Western text."""
    found = islice(_PASSAGE.finditer(data), 500)
    return b"\n".join(data[max(m.start() - _CONTEXT, 0) : m.end() + _CONTEXT] for m in found)


def _vetted(name: str, data: bytes) -> str | None:
    if name.startswith("utf"):
        return name
    runs = set(_RUN.findall(data))
    # One damaged byte makes chardet give up on UTF-8.
    if 4 * sum(UNREADABLE not in run.decode(errors="unreadable") for run in runs) >= len(runs):
        return None
    if name in _EAST_ASIAN:
        return name
    # It mixes up the one-byte encodings, so only Western text is taken: an accent here and there.
    high = b"".join(runs)
    differs = name in _OTHER_LATIN and high.decode(name, "replace") != high.decode(
        "cp1252", "replace"
    )
    return None if differs or any(len(set(run)) > 3 for run in runs) else "cp1252"
