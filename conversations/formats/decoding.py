"""Text from bytes, in whichever encoding an editor or a shell saved them."""

import codecs
import re

#: A noncharacter, which stands for text that could only be garbled.
UNREADABLE = "\ufdd0"
OTHER_ENCODING = "The text is in an encoding such as GBK or Shift JIS. Save it as UTF-8."

_HIGH_BYTES = re.compile(rb"[\x80-\xff]{4,64}")
_FALLBACK = "signoff-windows-1252"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    # Western text has an accent here and there. Other scripts are whole words of such bytes.
    run = _HIGH_BYTES.match(error.object, error.start)
    if run and len(set(run[0])) > 2 and run[0].decode(errors="replace").count("\ufffd") > 2:
        return UNREADABLE, error.end
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_FALLBACK, _as_windows_1252)


def decoder_for(head: bytes) -> codecs.IncrementalDecoder:
    """``head`` is the start of the file. Bytes that are not UTF-8 are read as Windows-1252."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return codecs.getincrementaldecoder(encoding)("replace")
    # With no mark, the zero bytes of ASCII characters give UTF-16 and its byte order away.
    even, odd = head[:512:2], head[1:512:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) * 2 > len(high) and low.count(0) * 8 < len(low):
            return codecs.getincrementaldecoder(encoding)("replace")
    return codecs.getincrementaldecoder("utf-8-sig")(_FALLBACK)


def decode(data: bytes) -> str:
    return decoder_for(data).decode(data, final=True)
