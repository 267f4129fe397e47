"""Hermes's own store, ``~/.hermes/state.db``, read as the records that its export would write."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import IO

from conversations.formats.records import Flaw, Record, SourceError
from conversations.formats.sqlite import connect, open_copy, open_read_only, without_bytes
from foundation.translation import in_english as _

__all__ = ["TABLES", "open_copy", "open_read_only", "records", "sessions"]

TABLES = {"sessions", "messages"}
_MESSAGES = "SELECT * FROM messages WHERE session_id = ? ORDER BY rowid"


def records(database: sqlite3.Connection) -> Iterator[Record | Flaw]:
    for session in database.execute("SELECT * FROM sessions ORDER BY rowid").fetchall():
        messages = list(map(without_bytes, database.execute(_MESSAGES, (session.get("id"),))))
        yield Record(
            {"source": "", "system_prompt": "", **without_bytes(session), "messages": messages}, 0
        )


def sessions(stream: IO[bytes]) -> Iterator[Record | Flaw]:
    try:
        with closing(connect(stream)) as database:
            yield from records(database)
    except sqlite3.Error:
        raise SourceError(_("This SQLite database is damaged, locked or not Hermes's.")) from None
