"""Locks that span processes and outlast a transaction. Never wait for one inside a transaction."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.db import connection

from bridge.targets.files.bullets import digest
from foundation.conf import data_folder


def target_lock(target_id: str) -> AbstractContextManager[None]:
    """Held from reading the items to the last write, so that an erasure's purge comes after."""
    # A fixed number of locks, since a lock file can't safely be deleted.
    return _held(f"target-{digest(target_id, 2)}")


def files_lock() -> AbstractContextManager[None]:
    """Held for one write, since several targets may share a file or a folder."""
    return _held("files")


def notebooks_lock() -> AbstractContextManager[None]:
    """Held from reading an agent's own memory to recording it. It comes before ``files_lock``."""
    return _held("notebooks")


@contextmanager
def _held(name: str) -> Iterator[None]:
    if connection.vendor != "postgresql":
        from filelock import FileLock

        with FileLock(data_folder() / "locks" / name):
            yield
        return
    key = int(digest(f"signoff {name}", 15), 16)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [key])
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
