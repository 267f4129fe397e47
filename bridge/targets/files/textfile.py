"""Reading a person's file and replacing it atomically, with nothing changed but its text."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from django.utils.translation import gettext as _

from bridge.targets.plan import ChangedMeanwhileError, DeliveryError
from foundation.encryption.private_files import flush_folder
from foundation.text.decoding import encoding_of

MAX_BYTES = 64 * 2**20


class Made(Protocol):
    """The files and folders that Signoff created, and so may remove. A ``set`` will do."""

    def add(self, path: Path, /) -> None: ...
    def discard(self, path: Path, /) -> None: ...
    def __contains__(self, path: Path, /) -> bool: ...


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DeliveryError(
            f"Can't {action} {path}: {error.strerror or error}. Put that right, then retry."
        ) from error


def resolved(path: Path) -> Path:
    """Unlike ``Path.resolve``, this leaves a loop of links for the read to report."""
    return Path(os.path.realpath(path))


@dataclass(frozen=True, slots=True)
class TextFile:
    """A file as it was read. ``path`` has its links resolved, so that a write keeps them."""

    path: Path
    data: bytes | None
    text: str = ""
    mark: bytes = b""
    encoding: str = "utf-8"

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        path = resolved(path)
        with explained("read", path):
            data = _bytes_at(path)
        if data is None:
            return cls(path, None)
        mark, encoding = _marked(data)
        with suppress(UnicodeDecodeError):
            text = data[len(mark) :].decode(encoding, _errors(encoding))
            if "\0" not in text:
                return cls(path, data, text, mark, encoding)
        raise DeliveryError(_("%s is not a text file. Save it as UTF-8, or choose another.") % path)

    @property
    def exists(self) -> bool:
        return self.data is not None

    def encoded(self, text: str) -> bytes:
        """The file's bytes, if it held this text."""
        return self.mark + text.encode(self.encoding, _errors(self.encoding))

    def replace(self, text: str, made: Made, *, private: bool = False) -> None:
        """Raises ``ChangedMeanwhileError`` if the file is no longer as it was read."""
        with explained("write", self.path):
            self._check_writable()
            if not self.exists:
                make_folder(self.path.parent, made)
                made.add(self.path)
            draft = _draft_of(self.path)
            try:
                self._write_draft(draft, text, private=private)
                self._check_unchanged()
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)
            flush_folder(self.path.parent)

    def delete(self, made: Made) -> None:
        with explained("remove", self.path):
            self._check_writable()
            self._check_unchanged()
            self.path.unlink()
            self.tidy(made)

    def tidy(self, made: Made) -> None:
        """Clear what a crash may have left: a draft, or folders with nothing in them."""
        with explained("clear up beside", self.path):
            if (draft := _draft_of(self.path)).exists():
                draft.unlink()
            if not self.path.exists():
                made.discard(self.path)
                prune_folders(self.path.parent, made)

    def _write_draft(self, draft: Path, text: str, *, private: bool) -> None:
        draft.unlink(missing_ok=True)
        mode = 0o600 if private or self.exists else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(self.encoded(text))
            stream.flush()
            os.fsync(stream.fileno())
        if self.exists:
            self._check_unchanged()
            status = self.path.stat()
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, status.st_uid, status.st_gid)
            shutil.copystat(self.path, draft)
            os.utime(draft)

    def _check_unchanged(self) -> None:
        if _bytes_at(self.path) != self.data:
            raise ChangedMeanwhileError(
                _("Another program keeps changing %s. Retry when it has finished.") % self.path
            )

    def _check_writable(self) -> None:
        # A rename needs only the folder's permission, and would get past a read-only file.
        if self.path.exists() and not (
            self.path.stat().st_mode & 0o222 and os.access(self.path, os.W_OK)
        ):
            raise DeliveryError(_("%s is read-only. Make it writable, then retry.") % self.path)


def text_at(path: Path) -> str:
    """For a file that is only looked at: one that can't be read has nothing to show."""
    with suppress(DeliveryError):
        return TextFile.read(path).text
    return ""


def make_folder(folder: Path, made: Made) -> None:
    """Each folder is noted before it is made, so that a crash can't leave one unaccounted for."""
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        made.add(missing)
        missing.mkdir(exist_ok=True)


def prune_folders(folder: Path, made: Made) -> None:
    for path in (folder, *folder.parents):
        if path.exists():
            if path not in made or any(path.iterdir()):
                return
            path.rmdir()
        made.discard(path)


def _bytes_at(path: Path) -> bytes | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "not an ordinary file"
        raise DeliveryError(f"{path} is {what}. Signoff needs a text file there.")
    if status.st_size > MAX_BYTES:
        raise DeliveryError(
            _("%(path)s is over %(count)s MiB. Choose a smaller file.")
            % {"path": path, "count": MAX_BYTES // 2**20}
        )
    return path.read_bytes()


def _marked(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, and an encoding that writes the rest back in that order."""
    name = encoding_of(data)
    mark = data[: len("".encode(name))]
    if name not in ("utf-16", "utf-32"):
        return mark, "utf-8"
    return mark, f"{name}-le" if mark.startswith(b"\xff") else f"{name}-be"


def _errors(encoding: str) -> str:
    """Bytes in a legacy encoding pass through as they are."""
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"


def _draft_of(path: Path) -> Path:
    """A fixed name, so that a draft left by a crash is found again, and erased."""
    return path.with_name(f".{path.name[:200]}.signoff-draft")
