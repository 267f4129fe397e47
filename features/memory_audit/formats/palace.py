"""A MemPalace palace, read from its database: starting its server would write to the palace."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from django.utils.translation import gettext as _

from conversations.formats.values import Json, decoded, mapping, string
from foundation.errors import InvalidError
from foundation.text.memory_entries import Contents, Note

DATABASES = ("chroma.sqlite3", "sqlite_exact.sqlite3")

_COLLECTION = "mempalace_drawers"
_OWN_WING = "signoff"
_CHROMA = """
    SELECT e.embedding_id, m.key, coalesce(m.string_value, m.int_value)
    FROM embeddings e
    JOIN embedding_metadata m ON m.id = e.id
    JOIN segments s ON s.id = e.segment_id
    JOIN collections c ON c.id = s.collection
    WHERE c.name = ? ORDER BY e.id
"""
_EXACT = """
    SELECT d.id, d.document, d.metadata_json
    FROM documents d JOIN collections c ON c.id = d.collection_id
    WHERE c.name = ? ORDER BY d.rowid
"""


def read(database: sqlite3.Connection, limit: int) -> Contents:
    """Reading stops one drawer past ``limit``, so that the caller can tell there were more."""
    drawers: dict[str, list[Json]] = defaultdict(list)
    try:
        with closing(database):
            database.text_factory = lambda data: data.decode(errors="replace")
            for name, fields in _rows(database):
                if fields.get("wing") != _OWN_WING and fields.get("ingest_mode") != "registry":
                    drawers[string(fields.get("parent_drawer_id")) or name].append(fields)
                if len(drawers) > limit:
                    break
    except sqlite3.Error:
        raise InvalidError(
            _("This database is damaged, locked or not a MemPalace palace.")
        ) from None
    return Contents([_note(name, chunks) for name, chunks in drawers.items()])


def _rows(database: sqlite3.Connection) -> Iterator[tuple[str, Json]]:
    tables = {
        row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    }
    if {"embeddings", "embedding_metadata", "segments", "collections"} <= tables:
        for name, rows in groupby(database.execute(_CHROMA, [_COLLECTION]), lambda row: row[0]):
            fields = {key: value for _name, key, value in rows}
            yield str(name), fields | {"text": fields.get("chroma:document")}
    elif {"documents", "collections"} <= tables:
        for name, text, metadata in database.execute(_EXACT, [_COLLECTION]):
            yield str(name), mapping(decoded(metadata)) | {"text": text}
    else:
        raise sqlite3.DatabaseError


def _note(name: str, chunks: list[Json]) -> Note:
    """A long drawer is stored in slices, which join with nothing between them."""
    chunks.sort(key=lambda chunk: str(chunk.get("chunk_index")).zfill(9))
    place = "/".join(
        filter(None, (string(chunks[0].get("wing")), string(chunks[0].get("room")), name))
    )
    return Note("".join(string(chunk["text"]) for chunk in chunks).strip(), place=place)
