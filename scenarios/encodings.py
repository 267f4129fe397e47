"""Text from a file, in whichever encoding an editor or a spreadsheet saved it."""

import codecs

from foundation.errors import InvalidError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 400


def decode(data: bytes) -> str:
    for encoding in _candidates(data):
        try:
            text = data.decode(encoding)
        except UnicodeError:
            continue
        # Fixed-width exports leave a few of these. Many mean that it is not text.
        if text.count("\0") * 20 <= len(text):
            return text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
    raise InvalidError("The file is not plain text in a known encoding. Save it in UTF-8.")


def _candidates(data: bytes) -> list[str]:
    if marked := [name for bom, name in _BOMS if data.startswith(bom)]:
        return marked[:1]
    even, odd = data[:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if even + odd > len(data[:_SAMPLE]) / 10:
        return ["utf-16-le" if odd > even else "utf-16-be"]
    # Every Chinese character takes two high bytes in a row, and few Western words have that.
    try:
        data.decode("gb2312")
    except UnicodeError:
        return ["utf-8", "cp1252", "gb18030"]
    return ["utf-8", "gb18030"]
