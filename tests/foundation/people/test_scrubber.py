import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.db import connection

from foundation.data_rights import scrubber
from foundation.people.directory import ensure_person
from tests.helpers import eventually


@pytest.mark.only_on("sqlite")
def test_the_log_is_emptied_though_another_checkpoint_is_under_way(transactional_db, monkeypatch):
    file = connection.settings_dict["NAME"]

    def is_refused(mode):
        with closing(sqlite3.connect(file, timeout=60)) as rival:
            return rival.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]

    # The rival's checkpoint waits for this reader, which leaves once ours has been refused.
    with ThreadPoolExecutor(1) as pool, closing(sqlite3.connect(file)) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM people_person")
        ensure_person("ana")
        rival = pool.submit(eventually, lambda: not is_refused("FULL"))
        eventually(lambda: is_refused("PASSIVE"))
        clock = SimpleNamespace(monotonic=int, sleep=lambda _: (reader.rollback(), rival.result()))
        monkeypatch.setattr(scrubber, "time", clock)
        scrubber.empty_log()
        assert rival.done() and Path(f"{file}-wal").stat().st_size == 0
