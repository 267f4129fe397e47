"""Finding the key that a row is sealed under: a person's, or else the installation's."""

from functools import cache

from django.apps import apps

from foundation.encryption import caches, conf, master
from foundation.encryption.master import INSTALLATION
from foundation.encryption.sealing import Key, new_secret
from foundation.errors import NotFoundError, SetupError

_keys: caches.PersonCache[Key] = caches.PersonCache(conf.CACHED_KEYS)


class ErasedError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("This person has been forgotten, so nothing more is stored about them.")


def key_of(person_id: str | None, wrapped: bytes | None = None) -> Key:
    if person_id is None:
        return installation_key()
    if key := _keys.get(person_id):
        return key
    if wrapped is None:
        # The models import their sealed fields, which import this module.
        people = apps.get_model("people", "Person").objects
        wrapped = people.filter(pk=person_id).values_list("wrapped_key", flat=True).first()
    if not wrapped:
        raise ErasedError
    return _keys.put(person_id, Key(master.unwrap(bytes(wrapped), person_id)))


@cache
def installation_key() -> Key:
    """Seals settings and keys the look-up of people. Opening it proves the master key right."""
    keyrings = apps.get_model("people", "Keyring").objects
    keyring = keyrings.first()
    if keyring is None:
        if apps.get_model("people", "Person").objects.exists():
            raise SetupError(
                "The database holds people, but its table of keys is empty, so they can't be "
                "found. Restore it from a backup. Nothing was changed."
            )
        master.create_if_missing()
        wrapped = master.wrap(new_secret(), INSTALLATION)
        keyring, _ = keyrings.get_or_create(pk=1, defaults={"wrapped_key": wrapped})
    return Key(master.unwrap(bytes(keyring.wrapped_key), INSTALLATION))
