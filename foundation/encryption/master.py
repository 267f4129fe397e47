"""The master key, which lives outside the database and wraps every other key.

Around a rotation there are several. Any of them may open a key, and the database says which one
wraps new keys: the one that wraps the installation's. So processes never have to be told.
"""

import secrets
from collections.abc import Iterator
from functools import cache

from django.apps import apps
from django.db import connection

from foundation.encryption import conf, keystores
from foundation.encryption.keystores import Slot, key_file
from foundation.encryption.sealing import Key, UnsealError
from foundation.errors import SetupError

INSTALLATION = "installation"
SHORTEST = 32

_WRAPPING_LOCK = 0x5349474B


class WrongKeyError(SetupError):
    def __init__(self) -> None:
        super().__init__(
            f"The master key in {source()} is not the one that this database was made with. "
            "Put the original key back. Nothing was changed."
        )


def wrap(secret: bytes, owner: str) -> bytes:
    """Call this inside the transaction that saves the result, or a rotation could miss it."""
    hold_wrapping(alone=False)
    keyrings = apps.get_model("people", "Keyring").objects
    proof = keyrings.values_list("wrapped_key", flat=True).first()
    key = opening(bytes(proof), INSTALLATION)[0] if proof else current()
    return key.seal(secret, "key", owner)


def unwrap(wrapped: bytes, owner: str) -> bytes:
    return opening(wrapped, owner)[1]


def is_under(key: Key, wrapped: bytes, owner: str) -> bool:
    try:
        key.open(wrapped, "key", owner)
    except UnsealError:
        return False
    return True


def hold_wrapping(*, alone: bool) -> None:
    """Until the transaction ends. On SQLite, writers take turns already."""
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [_WRAPPING_LOCK])


def current() -> Key:
    if text := conf.MASTER_KEY() or keystores.store().read(Slot.CURRENT):
        return parse(text, source())
    raise keystores.unreadable(source(), "it is missing or empty")


def parse(text: str, place: str) -> Key:
    if len(text) < SHORTEST:
        raise SetupError(
            f"The master key in {place} is too short. Use {SHORTEST} or more random characters."
        )
    return Key(text.encode(errors="surrogateescape"))


def generate() -> str:
    return secrets.token_urlsafe(32)


def create_if_missing() -> None:
    """Only ever called for a database that holds no key yet."""
    if not conf.MASTER_KEY() and not key_file().exists():
        keystores.Files(key_file()).write(Slot.CURRENT, generate())


def source() -> str:
    return conf.MASTER_KEY.variable if conf.MASTER_KEY() else str(keystores.store())


def opening(wrapped: bytes, owner: str) -> tuple[Key, bytes]:
    for key in _candidates():
        try:
            return key, key.open(wrapped, "key", owner)
        except UnsealError:
            continue
    raise WrongKeyError


def _candidates() -> Iterator[Key]:
    settings = conf.MASTER_KEY(), conf.OLD_MASTER_KEY(), str(key_file())
    yield from _known(settings)
    # Another process may have rotated the key since it was read.
    _known.cache_clear()
    yield from _known(settings)


@cache
def _known(settings: tuple[str, str, str]) -> list[Key]:
    """Remembered, since asking a keychain takes milliseconds."""
    given, old, _path = settings
    keys = [parse(old, conf.OLD_MASTER_KEY.variable)] if old else []
    if given:
        return [current(), *keys]
    store = keystores.store()
    coming = store.read(Slot.NEXT)
    keys = [current(), *keys]
    others = [coming, *reversed(store.read(Slot.RETIRED).splitlines())]
    return keys + [parse(text, f"a file beside {store}") for text in others if text]
