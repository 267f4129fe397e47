from pathlib import Path
from typing import Annotated

import typer

from signoff.cli.base import AsJson, Yes, command, confirm, note, show


@command("backup")
def backup(
    path: Annotated[Path, typer.Argument(help="A new file, or a folder to put one in.")] = Path(),
    as_json: AsJson = False,
) -> None:
    """Write a consistent copy of the database. Signoff may be running."""
    from django.utils import timezone

    from features.operations import ledger
    from features.operations.backups import back_up
    from foundation.audit.actors import CLI
    from foundation.encryption import master
    from foundation.paths import expanded

    path = expanded(path).absolute()
    if path.is_dir():
        path /= f"signoff-{timezone.localtime():%Y%m%d-%H%M%S}.zip"
    manifest = back_up(path=path, actor=CLI)
    shape = {
        "path": str(path),
        "bytes": path.stat().st_size,
        "made_at": manifest.made_at.isoformat(),
        "people": manifest.people,
    }
    lines = [
        f"Backed up to {path}.",
        f"To restore it you also need the master key, from {master.source()},",
        f"and the latest ledger of erasures, from {ledger.folder().parent}.",
    ]
    show(shape, "\n".join(lines), as_json)


@command("restore", prepared=False)
def restore(
    path: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    yes: Yes = False,
    without_ledger: Annotated[
        bool, typer.Option("--without-ledger", help="Go on though the ledger of erasures is lost.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Replace the database with a backup, and repeat later erasures. Stop Signoff first."""
    from django.utils import timezone

    from bridge.operations.restoration import deliver_again, keep_deliveries
    from features.operations import restoration
    from foundation.audit.actors import CLI
    from foundation.jobs.batches import batch
    from foundation.paths import expanded
    from foundation.people.models import Person
    from signoff import startup

    startup.check_settings()
    confirm(f"Replace everything that is stored with the backup {path}?", yes)
    with batch() as jobs:
        done = restoration.restore(
            path=expanded(path),
            actor=CLI,
            migrate=startup.migrate,
            keepers=[keep_deliveries],
            without_ledger=without_ledger,
        )
        deliver_again()
        jobs.finish()
        warnings = list(dict.fromkeys([*done.warnings, *(job.note for job in jobs.troubles())]))
    for warning in warnings:
        note(f"Warning: {warning}")
    shape = {
        "made_at": done.made_at.isoformat(),
        "people": Person.objects.count(),
        "erased_again": dict(done.erased_again),
        "warnings": warnings,
    }
    again = ", ".join(f"{count} × {of}" for of, count in done.erased_again.items())
    lines = [
        f"Restored the backup of {timezone.localtime(done.made_at):%Y-%m-%d at %H:%M}.",
        f"Erased again: {again or 'nothing'}.",
        "Tokens, users and decisions are as they were then. Revoke again any that you had revoked.",
    ]
    show(shape, "\n".join(lines), as_json)
