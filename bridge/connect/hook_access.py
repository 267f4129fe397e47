"""The files through which a host's hook reaches Signoff.

A connection's settings give the hook its token, which can read and propose and not approve.
Beside them is a folder for the hook's own notes and for the guards, which goes with the connection.
"""

import json
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from bridge.connect import environment
from bridge.connect.models import Connection
from bridge.targets.files.textfile import TextFile, explained
from foundation.address import address_file
from foundation.audit.actors import Actor
from foundation.conf import data_folder
from foundation.hooks import Hook
from foundation.ids import new_id
from foundation.people.directory import lookup_of
from foundation.people.models import ME
from foundation.tokens import actions
from learning.review.models import Item


@Hook
def granted(connection: Connection) -> None:
    """The connection's hook has its settings and its folder."""


@Hook
def leaving(connection: Connection) -> None:
    """The connection's folder is about to be removed."""


def hooks_folder() -> Path:
    return data_folder() / "hooks"


def hook_file_of(identifier: str, host: str = "claude-code") -> Path:
    suffix = "" if host == "claude-code" else f"-{host}"
    return hooks_folder() / f"{lookup_of(identifier)[:12]}{suffix}.json"


def state_folder_of(connection: Connection) -> Path:
    return hook_file_of(connection.person.identifier, connection.host).with_suffix("")


def last_fired(connection: Connection) -> datetime | None:
    with suppress(OSError):
        return datetime.fromtimestamp((state_folder_of(connection) / "fired").stat().st_mtime, UTC)
    return None


def grant(connection: Connection, actor: Actor) -> None:
    """A new token each time, so that connecting again repairs one that was revoked or lost."""
    with transaction.atomic():
        revoke(connection, actor)
        connection.token, secret = actions.create_token(
            actor=actor, agent=connection.agent, person=connection.person, label=_("Hooks")
        )
        connection.save(update_fields=["token"])
    identifier, state = connection.person.identifier, state_folder_of(connection)
    settings = {
        "token": secret,
        "address_file": str(address_file()),
        "version_file": str(_version_file()),
        "state": str(state),
        "host": connection.host,
        # For commands, which are about the local person unless they are told otherwise.
        "scopes": connection.choices.scopes if identifier == ME else [],
        "environment": environment.for_background(),
        "needs": environment.secrets_in_use(),
    }
    with explained("write", state):
        state.mkdir(parents=True, exist_ok=True)
    file = TextFile.read(hook_file_of(identifier, connection.host))
    file.replace(json.dumps(settings), set(), private=True)
    note_change()
    granted(connection)


def revoke(connection: Connection, actor: Actor) -> None:
    if connection.token:
        actions.revoke(token=connection.token, actor=actor)


def remove(hook_file: Path) -> None:
    for path in (hook_file, Path(f"{hook_file}.last")):
        path.unlink(missing_ok=True)
    shutil.rmtree(hook_file.with_suffix(""), ignore_errors=True)


def _version_file() -> Path:
    return hooks_folder() / "version"


def note_change() -> None:
    """Tells a hook that has no server to ask that there may be news for its conversation."""
    with suppress(OSError):
        _version_file().write_text(new_id(), "utf-8")


def follow(item: Item, was_served: bool) -> None:
    if was_served or item.is_served:
        transaction.on_commit(note_change)


def follow_erasure(item: Item) -> None:
    transaction.on_commit(note_change)
