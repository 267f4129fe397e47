"""Wrapping every key under a new master key, while Signoff runs.

The new key is stored before it is used, and the old one is set aside only when nothing needs it.
A rotation that is cut short leaves everything readable, and running it again finishes it.
"""

from django.db import transaction
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.conf import data_folder
from foundation.data_rights import scrubber
from foundation.encryption import conf, keystores, master
from foundation.encryption.keystores import Slot
from foundation.encryption.master import INSTALLATION
from foundation.encryption.sealing import Key
from foundation.errors import ConflictError
from foundation.people.models import Keyring, Person

ROTATED = Action("key.rotated", gettext_lazy("Rotated the master key"))

AT_ONCE = 200


def is_manual() -> bool:
    """Whoever runs Signoff has given both keys, so there is none to make or to store."""
    return bool(conf.OLD_MASTER_KEY())


def stage() -> Key:
    """The key to rotate to: the one that is waiting, or else a new one."""
    if conf.MASTER_KEY():
        new, old = conf.MASTER_KEY.variable, conf.OLD_MASTER_KEY.variable
        raise ConflictError(
            f"The master key comes from {new}, which Signoff can't change. On every host, set "
            f"{old} to the present key and {new} to a new one, restart, and run this again."
        )
    store = keystores.store()
    if not store.read(Slot.NEXT):
        store.write(Slot.NEXT, master.generate())
    return master.parse(store.read(Slot.NEXT), store.name(Slot.NEXT))


def rotate(*, actor: Actor) -> int:
    """How many people's keys were wrapped anew."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(data_folder() / "rotation.lock", blocking=False):
            count = rewrap(master.current() if is_manual() else stage())
            with transaction.atomic():
                ROTATED.record(actor, people=count)
                # The old wrappings linger in the database's files, where the old key opens them.
                scrubber.scrub.enqueue(None)
            if not is_manual():
                _promote()
    except Timeout:
        raise ConflictError("Another rotation is running. Wait for it to finish.") from None
    return count


def rewrap(key: Key) -> int:
    with transaction.atomic():
        # From this commit on, every process wraps new people's keys under ``key``.
        master.hold_wrapping(alone=True)
        keyring = Keyring.objects.get()
        keyring.wrapped_key = _under(key, bytes(keyring.wrapped_key), INSTALLATION)
        keyring.save()
    behind = people_not_under(key)
    for start in range(0, len(behind), AT_ONCE):
        _rewrap_people(key, behind[start : start + AT_ONCE])
    return len(behind)


def people_not_under(key: Key) -> list[str]:
    rows = Person.objects.order_by("pk").values_list("pk", "wrapped_key")
    return [pk for pk, wrapped in rows.iterator() if not master.is_under(key, bytes(wrapped), pk)]


def _rewrap_people(key: Key, ids: list[str]) -> None:
    # One short statement each: holding several people's locks at once could deadlock a writer.
    for pk, wrapped in list(Person.objects.filter(pk__in=ids).values_list("pk", "wrapped_key")):
        Person.objects.filter(pk=pk).update(wrapped_key=_under(key, bytes(wrapped), pk))


def _under(key: Key, wrapped: bytes, owner: str) -> bytes:
    return key.seal(master.unwrap(wrapped, owner), "key", owner)


def _promote() -> None:
    store = keystores.store()
    old, new = store.read(Slot.CURRENT), store.read(Slot.NEXT)
    retired = store.read(Slot.RETIRED).splitlines()
    if old != new and old not in retired:
        store.write(Slot.RETIRED, "\n".join([*retired, old]))
    store.write(Slot.CURRENT, new)
    store.write(Slot.NEXT, "")
