"""Opening another program's SQLite database, for reading only."""

import os
import sqlite3
from pathlib import Path
from typing import IO

from conversations.formats import conf
from conversations.formats.records import SourceError
from conversations.formats.values import Json
from foundation.translation import in_english as _


def open_read_only(path: Path) -> sqlite3.Connection:
    """Reads what a running writer has logged, and otherwise leaves no file beside the database."""
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "mode=ro&immutable=1"
    return sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)


def open_copy(data: bytes) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    # A database in memory can't be in write-ahead mode, which these two bytes declare.
    database.deserialize(data[:18] + b"\x01\x01" + data[20:])
    return database


def connect(stream: IO[bytes]) -> sqlite3.Connection:
    """Its rows are objects."""
    path = path_of(stream)
    database = open_read_only(path) if path else open_copy(_whole(stream))
    database.row_factory = _as_object
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def path_of(stream: IO[bytes]) -> Path | None:
    """An upload's name is whatever its sender chose, so it must be the file that is open."""
    try:
        path = Path(stream.name)
        return path.resolve() if os.path.samestat(os.fstat(stream.fileno()), path.stat()) else None
    except (OSError, ValueError, AttributeError, TypeError):
        return None


def tables_of(database: sqlite3.Connection) -> set[str]:
    rows = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {row["name"] for row in rows}


def without_bytes(row: Json) -> Json:
    return {name: value for name, value in row.items() if not isinstance(value, bytes)}


def _whole(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    limit = conf.MAX_RECORD_MB() * conf.MEGABYTE
    if len(data := stream.read(limit + 1)) > limit:
        raise SourceError(
            _(
                "This database is larger than %s MB. Import it from its folder "
                "with `signoff import`, which reads it in place."
            )
            % conf.MAX_RECORD_MB()
        )
    return data


def _as_object(cursor: sqlite3.Cursor, row: tuple[object, ...]) -> Json:
    return dict(zip((column[0] for column in cursor.description), row, strict=True))
