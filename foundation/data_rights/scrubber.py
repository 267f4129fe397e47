"""Clearing deleted rows out of the database's own files, where a destroyed key would linger."""

import time

from django.db import OperationalError, connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.data_rights import receipts
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.models import Person, Receipt

ENTRY = "database"
_RIVAL_SECONDS = 2


def scrub_soon() -> None:
    """For a partial erasure, whose rows are sealed under a key that lives on."""
    if connection.vendor == "sqlite":
        scrub.enqueue(None, settle=5)


def plan(receipt: Receipt) -> None:
    receipt.outstanding[ENTRY] = _("Clearing the deleted rows out of the database's files.")
    if connection.vendor == "postgresql":
        receipt.out_of_reach.append(
            _("PostgreSQL's write-ahead log and replicas, until the server recycles them.")
        )
    scrub.enqueue(None, receipt=receipt.pk)


@job("people.scrub", gettext_lazy("Clear erased data from the database's files"), attempts=50)
def scrub(run: Job, *, receipt: str = "") -> None:
    # Neither database can vacuum inside a transaction.
    if not connection.in_atomic_block:
        _vacuum()
    if receipt:
        receipts.settle(receipt, ENTRY)


def _vacuum() -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Only a rewrite of the table removes the bytes of a dead row.
            cursor.execute("SET lock_timeout = '2s'")
            try:
                cursor.execute(f"VACUUM FULL {Person._meta.db_table}")
            finally:
                cursor.execute("RESET lock_timeout")
            return
        # secure_delete misses the copies that are left behind when pages are rebalanced.
        cursor.execute("VACUUM")
    empty_log()


def empty_log() -> None:
    """SQLite waits for readers, but not for a checkpoint that another connection has begun."""
    deadline = time.monotonic() + _RIVAL_SECONDS
    with connection.cursor() as cursor:
        while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise OperationalError("Another process is still reading the write-ahead log.")
            time.sleep(0.05)
