"""A backup is a zip archive: the database at one moment, and a manifest. It holds no master key."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext_lazy
from pydantic import BaseModel

from features.operations import ledger, snapshots
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.encryption import conf, master, private_files
from foundation.encryption.master import INSTALLATION
from foundation.encryption.sealing import Key
from foundation.errors import ConflictError, InvalidError, SetupError
from foundation.people.models import Keyring, Person

BACKED_UP = Action("backup.made", gettext_lazy("Made a backup"))

FORMAT = 1
_MANIFEST = "manifest.json"


class Manifest(BaseModel):
    format: int
    made_at: datetime
    database: str
    people: int
    migrations: set[tuple[str, str]]
    # By owner, in hex: the installation's, and one for each other master key that is in use.
    wrapped_keys: dict[str, str]

    def installation_key(self) -> Key:
        """Proves that every key in the backup will open."""
        try:
            secrets = {
                owner: master.unwrap(bytes.fromhex(wrapped), owner)
                for owner, wrapped in self.wrapped_keys.items()
            }
        except master.WrongKeyError:
            raise SetupError(
                f"This backup was made under another master key than the one in {master.source()}. "
                f"Give that key in {conf.OLD_MASTER_KEY.variable}. Nothing was changed."
            ) from None
        return Key(secrets[INSTALLATION])


def back_up(*, path: Path, actor: Actor) -> Manifest:
    if path.exists():
        raise ConflictError(f"{path} exists already. Choose another name.")
    with suppress(OSError):
        ledger.write_missing()
    try:
        manifest = write(path)
    except OSError as error:
        raise SetupError(
            f"The backup can't be written to {path}: {error.strerror}. Choose another place."
        ) from None
    BACKED_UP.record(actor, people=manifest.people)
    return manifest


def write(path: Path) -> Manifest:
    made_at = timezone.now()
    # Not compressed: nearly all of it is ciphertext.
    with private_files.replacing(path) as file, ZipFile(file, "w") as archive:
        with snapshots.engine().copying(archive, path) as query:
            people = query(f"SELECT id, wrapped_key FROM {Person._meta.db_table}")
            own = query(f"SELECT wrapped_key FROM {Keyring._meta.db_table}")[0][0]
            migrations = query("SELECT app, name FROM django_migrations")
        samples = {
            master.opening(bytes(wrapped), owner)[0]: (owner, bytes(wrapped).hex())
            for owner, wrapped in [*people, (INSTALLATION, own)]
        }
        manifest = Manifest(
            format=FORMAT,
            made_at=made_at,
            database=connection.vendor,
            people=len(people),
            migrations=set(migrations),
            wrapped_keys=dict(samples.values()),
        )
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Every byte is checked before it is handed over."""
    try:
        archive = ZipFile(path)
    except OSError as error:
        raise InvalidError(f"{path} can't be read: {error.strerror}.") from None
    except BadZipFile:
        raise _not_a_backup(path) from None
    with archive:
        try:
            manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
            is_whole = archive.testzip() is None and INSTALLATION in manifest.wrapped_keys
        except (KeyError, ValueError, BadZipFile, EOFError, OSError, RuntimeError, zlib.error):
            is_whole = False
        if not is_whole:
            raise _not_a_backup(path)
        yield archive, manifest


def _not_a_backup(path: Path) -> InvalidError:
    return InvalidError(
        f"{path} is damaged, or was not made by `signoff backup`. Nothing was changed."
    )
