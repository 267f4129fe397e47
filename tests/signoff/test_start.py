"""What makes a start quick: help without Django, lean commands, and tables made at once."""

import subprocess
import sys

import httpx2
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from bridge.connect.registration import hosts
from bridge.own_memories.hosts import NOTEBOOKS
from bridge.targets.types import all_types
from features.search.engine import DEFAULT_LIMIT
from features.search.filters import Outcome
from foundation.accounts.models import Role
from foundation.jobs.models import Queue
from foundation.notify.events import Event
from foundation.people.models import ME
from foundation.tokens.models import TokenScope
from scenarios.backtests.cells import DateOrder, DecimalMark
from scenarios.models import Miss
from signoff import schema
from signoff.cli import choices
from tests.helpers import Installation

_EVERY_HELP = """
import typer
from signoff.cli import load

def paths(command, *path):
    yield path
    for name, child in getattr(command, "commands", {}).items():
        yield from paths(child, *path, name)

root = typer.main.get_command(load())
for path in paths(root):
    for word, status in (("--help", 0), ("--help=wrong", 2)):
        try:
            root([*path, word])
        except SystemExit as ended:
            assert ended.code == status, path
"""
_A_COMMAND = """
import gc
from signoff.cli import base, main
base.command("probe")(lambda: print("collects:", gc.isenabled()))
sys.argv[1:] = ["probe"]
main()
"""


def imported_by(script, installation):
    script = f"import atexit, sys\natexit.register(lambda: print(*sys.modules))\n{script}"
    options = {"env": installation.env, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", script], **options)
    assert done.returncode == 0, done.stderr[-2000:]
    *output, modules = done.stdout.splitlines()
    return output, {name.partition(".")[0] for name in modules.split()}


def test_help_and_wrong_usage_need_neither_django_nor_a_data_folder(tmp_path):
    output, imported = imported_by(_EVERY_HELP, installation := Installation(tmp_path))
    assert sum(line.startswith("Usage:") for line in output) > 80
    assert "typer" in imported and "django" not in imported
    assert not installation.data.exists()


def test_a_command_starts_without_the_libraries_that_only_some_need(installation):
    output, imported = imported_by(_A_COMMAND, installation)
    assert output == ["collects: True"] and "django" in imported
    heavy = "apprise authlib celery httpx2 mcp ninja numpy onnxruntime psycopg redis rich uvicorn"
    assert not imported & set(heavy.split())


def test_a_process_that_has_ended_leaves_everything_in_the_one_database_file(installation):
    installation.json("add", "fact", "Keeps bees")
    assert [file.name for file in installation.data.glob("signoff.*")] == ["signoff.sqlite3"]
    assert httpx2.get(installation.serve(), trust_env=False).status_code < 400
    installation.stop()
    assert [file.name for file in installation.data.glob("signoff.*")] == ["signoff.sqlite3"]


def test_what_help_lists_is_what_there_is(cli, agent):
    assert (choices.ME, choices.SEARCH_LIMIT) == (ME, DEFAULT_LIMIT)
    assert list(choices.HOSTS) == [host.name for host in hosts()]
    assert list(choices.MEMORY_HOSTS) == list(NOTEBOOKS)
    assert set(choices.TARGET_TYPES) == set(all_types())
    assert list(choices.ROLES) == Role.values
    assert set(choices.SWITCHES) < set(cli.json("agent", "list")[0])
    for source in (DateOrder, DecimalMark, Event, Miss, Outcome, Queue, TokenScope):
        assert list(getattr(choices, source.__name__)) == list(source)


def tables():
    """Each one's columns, constraints, indexes and number of rows."""
    found, look = {}, connection.introspection
    with connection.cursor() as cursor:
        for table in look.table_names(include_views=True):
            columns = {tuple(column) for column in look.get_table_description(cursor, table)}
            if table.startswith(("auth_user_", "auth_group_")):
                # Django's own migrations give these a wider id than its models do.
                columns = {column for column in columns if column[0] != "id"}
            rules = sorted(str(rule) for rule in look.get_constraints(cursor, table).values())
            cursor.execute(f"SELECT count(*) FROM {table}")
            found[table] = columns, rules, cursor.fetchone()[0]
    return found


def drop_tables():
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"DROP TABLE {table} {cascade}")
    apps.get_model("contenttypes", "ContentType").objects.clear_cache()


@pytest.mark.django_db(transaction=True)
def test_a_new_database_is_as_the_migrations_would_have_made_it():
    drop_tables()
    call_command("migrate", verbosity=0)
    migrated, applied = tables(), set(MigrationRecorder(connection).applied_migrations())
    drop_tables()
    assert schema.is_behind()
    schema.bring_up_to_date()
    assert tables() == migrated and len(migrated) > 50
    assert set(MigrationRecorder(connection).applied_migrations()) == applied
    assert not schema.is_behind()
