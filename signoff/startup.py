"""What every entry point does first: load Django, and bring the data folder up to date."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import django
from django.apps import apps
from django.db import DatabaseError, connection, connections

from foundation.conf import DECLARED, data_folder
from foundation.errors import SetupError
from signoff import logs, schema
from signoff.garbage import uncollected
from signoff.schema import is_behind

_MIGRATION_LOCK = 0x5349474E


def load_django() -> None:
    # Not setdefault: a developer's shell often names another project's settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "signoff.settings"
    with uncollected():
        django.setup()
    # The collector no longer will, and only closing folds SQLite's log into the database's file.
    atexit.register(connections.close_all)
    logs.catch_threads()
    from signoff import wake_ups

    wake_ups.switch_on()


@cache
def prepare() -> None:
    """Check the settings and the master key, migrate, and repeat any erasure that was undone."""
    from features.operations import ledger, ledger_replay

    check_settings()
    with database_explained():
        migrate()
        ledger_replay.replay()
        # A ledger that can't be written is shown on receipts and by `doctor`, and stops nothing.
        with suppress(OSError):
            ledger.write_missing()


def check_settings() -> None:
    for setting in DECLARED.values():
        setting()


def migrate() -> None:
    from foundation.encryption.keys import installation_key

    if not prove_master_key() or is_behind():
        with _alone():
            # Another host may have made the database, under its own key, while this one waited.
            prove_master_key()
            schema.bring_up_to_date()
            installation_key()
    installation_key()


def prove_master_key() -> bool:
    """False for a database that has no key yet. Changes nothing."""
    from foundation.encryption import master

    keyrings = apps.get_model("people", "Keyring")
    if keyrings._meta.db_table not in connection.introspection.table_names():
        return False
    if wrapped := keyrings.objects.values_list("wrapped_key", flat=True).first():
        master.unwrap(bytes(wrapped), master.INSTALLATION)
    return bool(wrapped)


@contextmanager
def database_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        place = "SIGNOFF_DATABASE_URL" if connection.vendor == "postgresql" else data_folder()
        raise SetupError(f"The database can't be used: {error}. Check {place}.") from None


@contextmanager
def _alone() -> Iterator[None]:
    """Several processes may start at once, and only one of them may migrate."""
    if connection.vendor == "sqlite":
        from filelock import FileLock

        with FileLock(data_folder() / "migration.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
