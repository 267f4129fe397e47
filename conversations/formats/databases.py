"""The hosts' SQLite stores, told apart by their tables, as the records of their other formats."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import IO

from conversations.formats import hermes_db, openclaw_db, opencode_db, sqlite
from conversations.formats.detection import conversations
from conversations.formats.records import SourceError
from conversations.transcript import Problem, Transcript
from foundation.translation import in_english as _

_STORES = (hermes_db, openclaw_db, opencode_db)


def read(stream: IO[bytes], name: str) -> Iterator[Transcript | Problem]:
    try:
        with closing(sqlite.connect(stream)) as database:
            tables = sqlite.tables_of(database)
            store = next((each for each in _STORES if tables >= each.TABLES), None)
            if store is None:
                raise SourceError(
                    _(
                        "This SQLite database holds no conversations of Hermes, OpenClaw or "
                        "OpenCode."
                    )
                )
            # A host makes its store before its first conversation, so an empty one is healthy.
            yield from conversations(store.records(database), name, may_be_empty=True)
    except sqlite3.Error as error:
        cause = getattr(error, "sqlite_errorname", "SQLITE_ERROR")
        raise SourceError(
            _(
                "This SQLite database is damaged, locked or of an unknown version "
                "(%s). Try again, or import what `hermes sessions export` or "
                "`opencode export` writes."
            )
            % cause
        ) from None
