"""Copying a whole database into an archive as it was at one moment, and back, all or nothing."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from foundation.errors import ConflictError

# Runs a query on the snapshot.
Query = Callable[[str], list[Any]]
Migrations = set[tuple[str, str]]

_FILE = "signoff.sqlite3"
_CHUNK = 1 << 20


class InUseError(ConflictError):
    def __init__(self) -> None:
        super().__init__(
            "Another Signoff process is using the database. Stop the server, the workers and any "
            "agent that runs `signoff mcp`, then run this again. Nothing was changed."
        )


class SQLite:
    @contextmanager
    def copying(self, archive: ZipFile, beside: Path) -> Iterator[Query]:
        # If this process is killed, the copy stays among the backups and not in the data folder.
        with tempfile.TemporaryDirectory(dir=beside.parent, prefix=".backup-") as folder:
            copy = Path(folder) / _FILE
            with connection.cursor() as cursor:
                # Unlike a copy of the pages, it leaves out whatever was deleted.
                cursor.execute("VACUUM INTO %s", [str(copy)])
            archive.write(copy, _FILE)
            with closing(sqlite3.connect(copy)) as snapshot:
                yield lambda sql: snapshot.execute(sql).fetchall()

    def replace(self, archive: ZipFile, migrations: Migrations) -> None:
        live = Path(connection.settings_dict["NAME"])
        for abandoned in live.parent.glob(".restore-*"):
            shutil.rmtree(abandoned)
        with tempfile.TemporaryDirectory(dir=live.parent, prefix=".restore-") as folder:
            copy = Path(archive.extract(_FILE, folder))
            with copy.open("rb+") as file:
                os.fsync(file.fileno())
            connection.close()
            self._take_over(live)
            copy.replace(live)

    def _take_over(self, live: Path) -> None:
        """SQLite leaves WAL mode only when no other process has the database open."""
        try:
            with closing(sqlite3.connect(live, timeout=1)) as database:
                database.execute("PRAGMA journal_mode=DELETE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise InUseError from None
        # A damaged database's log would be applied to the restored one.
        for suffix in ("-wal", "-shm", "-journal"):
            Path(f"{live}{suffix}").unlink(missing_ok=True)


class PostgreSQL:
    """COPY rather than pg_dump, which would have to be installed, and as new as the server."""

    @contextmanager
    def copying(self, archive: ZipFile, beside: Path) -> Iterator[Query]:
        tables = self._tables()
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            # Before the first read, so that no table is rewritten under the snapshot.
            cursor.execute(f"LOCK TABLE {_listed(tables)} IN ACCESS SHARE MODE")
            for table in tables:
                with (
                    archive.open(f"tables/{table}", "w", force_zip64=True) as member,
                    connection.wrap_database_errors,
                    cursor.copy(f"COPY {_listed([table])} TO STDOUT (HEADER)") as rows,
                ):
                    for block in rows:
                        member.write(block)

            def query(sql: str) -> list[Any]:
                cursor.execute(sql)
                return list(cursor.fetchall())

            yield query

    def replace(self, archive: ZipFile, migrations: Migrations) -> None:
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND "
                "application_name ^@ 'signoff ' AND "
                "application_name <> current_setting('application_name')"
            )
            if cursor.fetchone():
                raise InUseError
            if set(MigrationRecorder(connection).applied_migrations()) != migrations:
                self._rebuild(migrations)
            members = {name.removeprefix("tables/"): name for name in archive.namelist()}
            tables = [name for name in connection.introspection.table_names() if name in members]
            # A migration that adds a foreign key leaves it immediate until the transaction ends.
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
            cursor.execute(f"TRUNCATE {_listed(tables)}")
            for table in tables:
                with archive.open(members[table]) as member, connection.wrap_database_errors:
                    columns = _listed(member.readline().decode().split())
                    with cursor.copy(f"COPY {_listed([table])} ({columns}) FROM STDIN") as rows:
                        shutil.copyfileobj(member, rows, _CHUNK)
                for sequence in connection.introspection.get_sequences(cursor, table):
                    column, source = _listed([sequence["column"]]), _listed([table])
                    cursor.execute(
                        f"SELECT setval(%s, max({column})) FROM {source}",
                        [_listed([sequence["name"]])],
                    )
            cursor.execute(f"ANALYZE {_listed(tables)}")

    def _rebuild(self, migrations: Migrations) -> None:
        """Make the tables as they were when the backup was."""
        with connection.cursor() as cursor:
            tables = _listed([*self._tables(), "django_migrations"])
            cursor.execute(f"DROP TABLE IF EXISTS {tables} CASCADE")
        executor = MigrationExecutor(connection)
        whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
        plan = [step for step in whole if (step[0].app_label, step[0].name) in migrations]
        executor.migrate([], plan=plan)

    def _tables(self) -> list[str]:
        return sorted(connection.introspection.django_table_names(only_existing=True))


def engine() -> SQLite | PostgreSQL:
    return PostgreSQL() if connection.vendor == "postgresql" else SQLite()


def _listed(names: list[str]) -> str:
    return ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)
