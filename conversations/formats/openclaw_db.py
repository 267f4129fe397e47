"""OpenClaw's store, ``agents/<id>/agent/openclaw-agent.sqlite``. Its events are a pi log."""

import sqlite3
from collections.abc import Iterator

from conversations.formats import conf
from conversations.formats.records import Flaw, Record
from conversations.formats.sqlite import tables_of
from conversations.formats.values import Json, decoded, mapping
from foundation.translation import in_english as _

TABLES = {"session_windows", "transcript_events"}
_EVENTS = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
_COLD = "session_transcript_cold_archives"


def records(database: sqlite3.Connection) -> Iterator[Record | Flaw]:
    for window in database.execute("SELECT * FROM session_windows ORDER BY rowid").fetchall():
        header = _header(window)
        for row in database.execute(_EVENTS, (window.get("session_id"),)):
            event = _event(row)
            is_header = event.get("type") == "session"
            if header:
                yield Record((event if is_header else {}) | header, 0)
                header = {}
            if not event:
                yield Flaw(
                    _("Event %(seq)s of session %(session_id)s is damaged.")
                    % {"seq": row["seq"], "session_id": row["session_id"]},
                    0,
                )
            elif not is_header:
                yield Record(event, 0)
    if _COLD in tables_of(database) and database.execute(f"SELECT 1 FROM {_COLD}").fetchone():
        yield Flaw(
            _(
                "Conversations in OpenClaw's cold storage are not read. Open one in "
                "OpenClaw to bring it back."
            ),
            0,
        )


def _header(window: Json) -> Json:
    """Who speaks in a session is in its row, and not in its events."""
    return {
        "type": "session",
        "id": window.get("session_id"),
        "host": "openclaw",
        "sessionKey": window.get("session_key"),
        "spawnedBy": window.get("spawned_by") or window.get("hook_external_content_source"),
        "chatType": window.get("chat_type"),
    }


def _event(row: Json) -> Json:
    import zstandard

    if not isinstance(packed := row.get("event_zstd"), bytes):
        return mapping(decoded(row.get("event_json")))
    # As in an archive, a few bytes may not unpack to any size.
    allowed = max(len(packed) * conf.MAX_EXPANSION(), 4 * conf.MEGABYTE)
    limit = min(allowed, conf.MAX_RECORD_MB() * conf.MEGABYTE)
    try:
        text = zstandard.ZstdDecompressor().stream_reader(packed).read(limit)
    except zstandard.ZstdError:
        return {}
    return mapping(decoded(text.decode(errors="replace")))
