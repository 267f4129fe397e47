"""Turning a file's bytes into text: UTF-8, UTF-16 or UTF-32. Nothing else is guessed at."""

import codecs
from json import detect_encoding as encoding_of

from django.utils.translation import gettext

from foundation.errors import InvalidError
from foundation.translation import in_english as _

__all__ = ["NOT_TEXT", "UNREADABLE", "decode", "decoder_for", "encoding_of", "intact"]

#: A noncharacter, which stands for bytes that are not text in the file's encoding.
UNREADABLE = "\ufdd0"
NOT_TEXT = _("It is damaged, or in an encoding such as Windows-1252 or GBK. Save it as UTF-8.")

codecs.register_error("unreadable", lambda error: (UNREADABLE, error.end))


def decoder_for(head: bytes) -> codecs.IncrementalDecoder:
    """For a file that starts so. It gives ``UNREADABLE`` for what it can't read, and goes on."""
    return codecs.getincrementaldecoder(encoding_of(head))("unreadable")


def decode(data: bytes) -> str:
    return intact(decoder_for(data).decode(data, final=True))


def intact(text: str) -> str:
    """The text, if all of it could be read."""
    if (at := text.find(UNREADABLE)) < 0:
        return text
    line = gettext("Line %d:") % (text.count("\n", 0, at) + 1)
    raise InvalidError(f"{line} {gettext(NOT_TEXT)}")
