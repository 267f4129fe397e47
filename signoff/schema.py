"""The database's tables: made at once where there are none, and otherwise migrated."""

import pkgutil
from collections.abc import Iterator
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder


def is_behind() -> bool:
    return not MigrationRecorder(connection).applied_migrations().keys() >= set(_migrations())


def bring_up_to_date() -> None:
    if not connection.introspection.table_names():
        _create()
    elif is_behind():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        return
    # Also where a first start was cut short just here.
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def _create() -> None:
    """Django builds every model anew for each step of each migration, which takes ten seconds.

    So no migration may give a new database anything that the models don't declare.
    """
    with connection.schema_editor() as editor:
        editor.create_model(MigrationRecorder.Migration)
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        record_migrations()


def record_migrations() -> None:
    record = MigrationRecorder.Migration
    record.objects.bulk_create(record(app=app, name=name) for app, name in _migrations())


def _migrations() -> Iterator[tuple[str, str]]:
    """By their files' names, so that no start has to import them."""
    for app in apps.get_app_configs():
        for module in pkgutil.iter_modules([Path(app.path) / "migrations"]):
            yield app.label, module.name
