"""OpenCode's store, ``opencode.db``, read as the records that ``opencode export`` would write."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from conversations.formats.records import Flaw, Record
from conversations.formats.values import Json, decoded, mapping
from foundation.translation import in_english as _

TABLES = {"session", "message", "part"}
_MESSAGES = "SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT * FROM part WHERE session_id = ? ORDER BY id"


def records(database: sqlite3.Connection) -> Iterator[Record | Flaw]:
    for session in database.execute("SELECT * FROM session ORDER BY rowid").fetchall():
        name = session.get("id")
        parts: dict[object, list[Json]] = defaultdict(list)
        for row in database.execute(_PARTS, (name,)):
            parts[row.get("message_id")].append(mapping(decoded(row.get("data"))))
        rows = [
            (row, mapping(decoded(row.get("data")))) for row in database.execute(_MESSAGES, (name,))
        ]
        if damaged := sum((not info) + parts[row["id"]].count({}) for row, info in rows):
            yield Flaw(
                _("Session %(name)s has damaged rows (%(damaged)s), which were left out.")
                % {"name": name, "damaged": damaged},
                0,
            )
        messages = [
            {"info": {"time": {"created": row["time_created"]}, **info}, "parts": parts[row["id"]]}
            for row, info in rows
        ]
        if messages:
            yield Record({"info": _info(session), "messages": messages}, 0)


def _info(session: Json) -> Json:
    return {
        **{name: session.get(name) for name in ("id", "title", "directory")},
        "parentID": session.get("parent_id"),
        "permission": decoded(session.get("permission")),
        "time": {"created": session.get("time_created")},
    }
