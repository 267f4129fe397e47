"""Read conversations from a file in any known format, detected by content."""

from collections.abc import Iterator
from typing import BinaryIO

from conversations.formats import own
from conversations.formats.containers import read_file
from conversations.transcript import Problem, Transcript

__all__ = ["own", "read"]


def read(stream: BinaryIO, name: str) -> Iterator[Transcript | Problem]:
    """Stream a seekable file. Bad input never raises: what is left out comes as a Problem.

    ``name`` only labels problems. A long conversation comes as several transcripts with one id.
    """
    return read_file(stream, name)
