"""The ledger of erasures: a folder outside the database, with a small file for each.

A file each, so that nothing is ever half appended, and two hosts' ledgers merge by copying. An
entry is a row first, committed with its erasure, so one that rolled back is never replayed.
"""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from features.operations import conf
from features.operations.models import Erasure
from foundation.conf import data_folder
from foundation.encryption import keys, private_files
from foundation.encryption.sealing import Key
from foundation.errors import SetupError

_NAME = re.compile(r"[0-9a-f]{32}")
_AT_ONCE = 500


def name_of(of: str, row_id: str) -> str:
    return keys.installation_key().digest("erased", of, row_id)


def folder(key: Key | None = None) -> Path:
    """One for each installation, since a data folder may be used for another database."""
    root = Path(conf.LEDGER()).expanduser() if conf.LEDGER() else data_folder() / "erasures"
    return root / (key or keys.installation_key()).digest("ledger")[:12]


def names(key: Key | None = None) -> set[str]:
    try:
        return {path.name for path in folder(key).iterdir() if _NAME.fullmatch(path.name)}
    except (FileNotFoundError, NotADirectoryError):
        return set()
    except OSError as error:
        raise SetupError(
            f"The ledger of erasures can't be read from {folder(key)}: {error.strerror}. "
            f"Check the folder, or {conf.LEDGER.variable}."
        ) from None


def recorded() -> set[str]:
    return set(Erasure.objects.values_list("pk", flat=True))


def write_missing() -> None:
    """Bring this host's ledger up to date with the database. Raises ``OSError``."""
    folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    missing = sorted(recorded() - names())
    for start in range(0, len(missing), _AT_ONCE):
        write(Erasure.objects.filter(pk__in=missing[start : start + _AT_ONCE]))


def write(entries: Iterable[Erasure]) -> None:
    for entry in entries:
        fields = {
            "of": entry.of,
            "owner": entry.owner,
            "at": entry.at.isoformat(),
            "tombstones": entry.tombstones,
        }
        stamp = _stamp(keys.installation_key(), entry.pk, fields)
        private_files.write(folder() / entry.pk, json.dumps({**fields, "stamp": stamp}) + "\n")


def read(name: str, key: Key | None = None) -> Erasure:
    path = folder(key) / name
    try:
        fields = dict(json.loads(path.read_bytes()))
        if fields.pop("stamp", "") == _stamp(key or keys.installation_key(), name, fields):
            return Erasure(pk=name, **{**fields, "at": datetime.fromisoformat(fields["at"])})
    except (OSError, ValueError, TypeError):
        pass
    raise SetupError(
        f"The ledger entry {path} is damaged or can't be read, so an erasure can't be repeated. "
        "Copy it from another host's ledger, or delete it to go on without that erasure."
    )


def _stamp(key: Key, name: str, fields: dict[str, Any]) -> str:
    return key.digest("ledger entry", name, json.dumps(fields, sort_keys=True))
