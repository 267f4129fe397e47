"""Putting a backup in the database's place, without bringing back what was erased since."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils.translation import gettext_lazy

from features.operations import backups, conf, ledger, ledger_replay, rotation, snapshots
from foundation.accounts.models import SignInLink
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.data_rights import scrubber
from foundation.encryption import caches, keys, master
from foundation.encryption.sealing import Key
from foundation.errors import ConflictError, SetupError, SignoffError
from foundation.jobs.models import Job, JobState, Runner
from foundation.people.models import Keyring, Receipt

RESTORED = Action("backup.restored", gettext_lazy("Restored a backup"))

# Reads what it needs of the database that is about to go. What it returns is called on the
# restored one, and gives warnings.
Keeper = Callable[[], Callable[[], list[str]]]


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    erased_again: Counter[str]
    warnings: list[str]


def restore(
    *,
    path: Path,
    actor: Actor,
    migrate: Callable[[], None],
    keepers: Sequence[Keeper] = (),
    without_ledger: bool = False,
) -> Restored:
    """If it is cut short after the swap, the next start repeats the erasures before all else."""
    with backups.opened(path) as (archive, manifest):
        _check_fits(manifest)
        key = manifest.installation_key()
        kept = _keep(key, [_keep_receipts, *keepers])
        _check_ledger(key, without_ledger)
        try:
            snapshots.engine().replace(archive, manifest.migrations)
        except OSError as error:
            raise SetupError(
                f"The backup can't be unpacked: {error.strerror}. Nothing was changed."
            ) from None
    keys.installation_key.cache_clear()
    for person_id in caches.cached_people():
        caches.drop(person_id)
    migrate()
    if rotation.rewrap(master.current()):
        scrubber.scrub.enqueue(None)
    with transaction.atomic():
        # Sessions that were ended and links that were used would work again.
        for model in (Session, SignInLink, Runner):
            model.objects.all().delete()
        RESTORED.record(actor, made_at=int(manifest.made_at.timestamp()))
    warnings = [warning for finish in kept for warning in finish()]
    erased_again = ledger_replay.replay()
    return Restored(manifest.made_at, erased_again, warnings)


def _check_fits(manifest: backups.Manifest) -> None:
    if manifest.database != connection.vendor:
        way = "Set" if manifest.database == "postgresql" else "Unset"
        raise ConflictError(
            f"This is a backup of a {manifest.database} database. {way} SIGNOFF_DATABASE_URL."
        )
    known = MigrationLoader(None).disk_migrations
    if manifest.format > backups.FORMAT or not manifest.migrations.issubset(known):
        raise ConflictError(
            "A newer version of Signoff made this backup. Upgrade, then restore it."
        )


def _keep(key: Key, keepers: Sequence[Keeper]) -> list[Callable[[], list[str]]]:
    """Nothing is kept of a database that is lost, damaged, or another installation's."""
    try:
        if not Keyring.objects.exists() or ledger.folder() != ledger.folder(key):
            return []
        ledger.write_missing()
        return [keeper() for keeper in keepers]
    except (DatabaseError, SignoffError):
        return []
    except OSError as error:
        raise SetupError(
            f"The ledger in {ledger.folder(key)} can't be written: {error.strerror}. Without it "
            "erased people could come back, so nothing was changed."
        ) from None


def _check_ledger(key: Key, without_ledger: bool) -> None:
    if not ledger.folder(key).is_dir() and not without_ledger:
        raise ConflictError(
            f"There is no ledger of erasures in {ledger.folder(key)}, so people who were erased "
            f"after this backup would come back. Copy the ledger there, or set "
            f"{conf.LEDGER.variable}. If it is lost, pass --without-ledger."
        )
    for name in ledger.names(key):
        ledger.read(name, key)


def _keep_receipts() -> Callable[[], list[str]]:
    """People hold links to their receipts, and are still owed what is outstanding on them."""
    receipts = list(Receipt.objects.all())
    owed = list(Job.objects.filter(person=None, state=JobState.QUEUED))

    @transaction.atomic
    def finish() -> list[str]:
        Receipt.objects.bulk_create(receipts, ignore_conflicts=True, batch_size=500)
        Job.objects.bulk_create(owed, ignore_conflicts=True, batch_size=500)
        return []

    return finish
