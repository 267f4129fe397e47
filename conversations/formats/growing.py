"""Reading on in Claude Code's logs, which only grow, from where the last reading ended."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from conversations.formats import claude_code
from conversations.formats.containers import read_file
from conversations.formats.detection import File, conversations
from conversations.formats.records import Records
from conversations.transcript import Problem, Transcript

_KEPT_LOGS = 16
_COMPARED_BYTES = 4096


class _Bookmark(NamedTuple):
    """``file`` is the reader as it was after ``size`` bytes, which began and ended so."""

    file: File
    size: int
    ends: int


class GrowingLogs:
    """It holds each log's last words, so keep it in a ``PersonCache``."""

    def __init__(self) -> None:
        self._bookmarks: dict[str, _Bookmark] = {}

    def read(self, stream: BinaryIO, name: str) -> Iterator[Transcript | Problem]:
        """Like ``formats.read``, but for the turns that an earlier call gave."""
        # It is put back at the end, once the caller has stored all that came.
        last = self._bookmarks.pop(name, None)
        if last and _ends(stream, last.size) == last.ends:
            file, start = last.file, last.size
        else:
            file, start = File(name), 0
        stream.seek(start)
        head = stream.read(_COMPARED_BYTES)
        is_plain = head.startswith(b'{"') or bool(start and not head)
        records = Records(head, stream.read)
        for found in conversations(records, name, may_be_empty=True, file=file) if is_plain else ():
            if isinstance(found, Problem):
                break
            yield found
        else:
            if is_plain and file.format is claude_code.FORMAT:
                self._keep(name, file, stream)
                return
        # Only a whole reading knows the number of a line that is wrong.
        yield from read_file(stream, name)

    def _keep(self, name: str, file: File, stream: BinaryIO) -> None:
        size = stream.tell()
        self._bookmarks[name] = _Bookmark(file, size, _ends(stream, size))
        for oldest in list(self._bookmarks)[:-_KEPT_LOGS]:
            self._bookmarks.pop(oldest, None)


def _ends(stream: BinaryIO, size: int) -> int:
    count, parts = min(size, _COMPARED_BYTES), []
    for start in (0, size - count):
        stream.seek(start)
        parts.append(stream.read(count))
    return hash(tuple(parts))
