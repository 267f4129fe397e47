"""Tells SQLite's planner which columns narrow a query, and which hardly do.

With no statistics it takes every index to be as good as any other, and will read all of a person's
turns to find twenty by id. ANALYZE would go stale as the data grows, and a running server would
not see its results, so the figures are fixed, as https://sqlite.org/lang_analyze.html suggests.
"""

from typing import Any

from django.db import connections, transaction

_ROWS = 100_000
_PARTIAL_SHARE = 100
_FEW = 10
# By how much one value of the column cuts the rows down. Any other column leaves only a few.
_BROAD = {
    "person_id": 20,
    "person_ref": 20,
    "agent_id": 2,
    "scope_agent_id": 2,
    "project_id": 5,
    "state": 40,
    "kind": 5,
    "queue": 3,
    "batch": 20,
    "model": 2,
    "action": 10,
    "actor": 2,
    "undone": 1,
    "stage": 3,
}
_INDEXES = """
    SELECT t.name, i.name, i."unique", i.partial
    FROM sqlite_master AS t, pragma_index_list(t.name) AS i WHERE t.type = 'table'
"""


def describe_indexes(using: str, **signal: Any) -> None:
    connection = connections[using]
    if connection.vendor != "sqlite":
        return
    with transaction.atomic(using), connection.cursor() as cursor:
        # This makes the table of statistics, and the second time has them read.
        cursor.execute("ANALYZE sqlite_master")
        cursor.execute("DELETE FROM sqlite_stat1")
        for table, index, unique, partial in cursor.execute(_INDEXES).fetchall():
            columns = cursor.execute("SELECT name FROM pragma_index_info(%s)", [index]).fetchall()
            rows = [_ROWS // _PARTIAL_SHARE if partial else _ROWS]
            for (column,) in columns:
                rows.append(max(rows[-1] // _BROAD.get(column, _ROWS), _FEW))
            rows[-1] = 1 if unique else rows[-1]
            stat = " ".join([*map(str, rows), "noskipscan"])
            cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, index, stat])
        cursor.execute("ANALYZE sqlite_master")
