"""Find the files of JSON inside what was given: a plain file, a zip, or a gzip or zstd stream."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from conversations.formats import conf, databases, gemini_folders, sqlite
from conversations.formats.detection import UNKNOWN_FORMAT, conversations
from conversations.formats.records import Records, SourceError
from conversations.transcript import Problem, Transcript
from foundation.text.decoding import decoder_for
from foundation.translation import in_english as _

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP, _ZSTD, _SQLITE = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"SQLite format 3\0"
_EXPORTED = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\._|\.DS_Store$|Thumbs\.db$)")
_MAX_DEPTH = 2
# Small files can compress to any degree and do no harm.
_ALWAYS_ALLOWED = 16 * conf.MEGABYTE
_DAMAGED = _("The archive is damaged or cut off. Download or copy it again.")
_SQLITE_PARTS = (".db-wal", ".db-shm", ".sqlite-wal", ".sqlite-shm")
_LOG_APART = _(
    "This log holds a database's latest changes, and can't be read apart from it. "
    "Import the database from its folder with `signoff import`."
)
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, gzip.BadGzipFile)

Results = Iterator[Transcript | Problem]


@dataclass
class _Allowance:
    """The bytes that everything inside one file may unpack to, all levels together."""

    packed: int
    used: int = 0

    def spend(self, size: int) -> None:
        self.used += size
        if self.used > conf.MAX_FILE_MB() * conf.MEGABYTE:
            raise SourceError(
                _("The file holds more than %(count)s MB. Split it, or raise %(setting)s.")
                % {"count": f"{conf.MAX_FILE_MB():,}", "setting": conf.MAX_FILE_MB.variable}
            )
        if self.used > max(_ALWAYS_ALLOWED, self.packed * conf.MAX_EXPANSION()):
            raise SourceError(
                _(
                    "The archive expands to more than %(count)s times its size. If you "
                    "trust it, unpack it first or raise %(setting)s."
                )
                % {"count": conf.MAX_EXPANSION(), "setting": conf.MAX_EXPANSION.variable}
            )


def read_file(stream: IO[bytes], name: str) -> Results:
    try:
        size = stream.seek(0, 2)
        stream.seek(0)
        _Allowance(size).spend(size)
    except SourceError as error:
        yield Problem(name, str(error))
    except OSError as error:
        yield Problem(name, _unreadable(error))
    else:
        file = sqlite.path_of(stream)
        for found in _contents(stream, name, _Allowance(size), depth=0):
            if file and isinstance(found, Transcript) and found.format == "gemini-cli":
                gemini_folders.complete(found, file)
            yield found


def _contents(stream: IO[bytes], name: str, allowance: _Allowance, depth: int) -> Results:
    try:
        head = stream.read(512)
        stream.seek(0)
        if head.startswith((*_ZIP, _GZIP, _ZSTD)) and depth >= _MAX_DEPTH:
            yield Problem(
                name, _("Archives are nested too deeply here. Unpack the outer one first.")
            )
        elif head.startswith(_ZIP):
            yield from _zip(stream, name, allowance, depth)
        elif head.startswith((_GZIP, _ZSTD)):
            yield from _json(_inflated(stream, head, allowance), name)
        elif head.startswith(_SQLITE):
            yield from databases.read(stream, name)
        elif name.endswith(_SQLITE_PARTS):
            # Where they lie beside their database, SQLite has read them with it.
            if name.endswith("-wal") and head and not sqlite.path_of(stream):
                yield Problem(name, _LOG_APART)
        else:
            yield from _json(stream.read, name)
    except SourceError as error:
        yield Problem(name, str(error))
    except (*_READ_ERRORS, NotImplementedError, UnicodeError):
        yield Problem(name, _DAMAGED)
    except OSError as error:
        yield Problem(name, _unreadable(error))


def _json(read: Callable[[int], bytes], name: str) -> Results:
    head = read(4096)
    if head[257:262] == b"ustar":
        yield Problem(name, _("This is a tar archive. Unpack it, and import the folder."))
    elif _is_binary(head):
        yield Problem(name, UNKNOWN_FORMAT)
    else:
        yield from conversations(Records(head, _explained(read)), name)


def _is_binary(head: bytes) -> bool:
    text = decoder_for(head).decode(head)
    return "\0" in text and not text.lstrip("\0 \t\r\n").startswith(("{", "["))


def _explained(read: Callable[[int], bytes]) -> Callable[[int], bytes]:
    """A read that fails midway ends the file there, and what came before it is kept."""

    def guarded(size: int) -> bytes:
        try:
            return read(size)
        except _READ_ERRORS:
            raise SourceError(_DAMAGED) from None
        except OSError as error:
            raise SourceError(_unreadable(error)) from None

    return guarded


def _unreadable(error: OSError) -> str:
    return _("The file can't be read: %s.") % (error.strerror or "it is damaged")


def _inflated(stream: IO[bytes], head: bytes, allowance: _Allowance) -> Callable[[int], bytes]:
    import zstandard

    source = (
        gzip.GzipFile(fileobj=stream, mode="rb")
        if head.startswith(_GZIP)
        else zstandard.ZstdDecompressor().stream_reader(
            stream, read_across_frames=True, closefd=False
        )
    )

    def read(size: int) -> bytes:
        try:
            data = source.read(size)
        except zstandard.ZstdError:
            raise SourceError(_DAMAGED) from None
        allowance.spend(len(data))
        return data

    return read


def _zip(stream: IO[bytes], name: str, allowance: _Allowance, depth: int) -> Results:
    try:
        archive = zipfile.ZipFile(stream)
    except (ValueError, OverflowError):
        raise SourceError(_DAMAGED) from None
    with archive:
        if len(archive.infolist()) > conf.MAX_ARCHIVE_FILES():
            raise SourceError(
                _(
                    "The archive holds more than %(count)s files. Unpack it first, or "
                    "raise %(setting)s."
                )
                % {
                    "count": f"{conf.MAX_ARCHIVE_FILES():,}",
                    "setting": conf.MAX_ARCHIVE_FILES.variable,
                }
            )
        files = [m for m in archive.infolist() if m.file_size and not _CLUTTER.search(m.filename)]
        # The rest of an export is account details and uploads, which are nobody's conversation.
        files = [member for member in files if _EXPORTED.fullmatch(member.filename)] or files
        if not files:
            raise SourceError(_("The archive is empty."))
        # zipfile stops at a member's declared size, so the declared sizes can be relied on.
        allowance.spend(sum(member.file_size for member in files))
        for member in sorted(files, key=lambda member: member.header_offset):
            yield from _member(archive, member, f"{name}/{member.filename}", allowance, depth)


def _member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, allowance: _Allowance, depth: int
) -> Results:
    if member.flag_bits & 1:
        yield Problem(name, _("This file is protected by a password. Unpack the archive first."))
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile inflates the other methods with no bound on memory.
        yield Problem(name, _("This file is not packed with Deflate. Unpack the archive first."))
    else:
        try:
            inner = archive.open(member)
        except (*_READ_ERRORS, ValueError, OverflowError):
            yield Problem(name, _DAMAGED)
            return
        with inner:
            yield from _contents(inner, name, allowance, depth + 1)
