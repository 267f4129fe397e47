"""What forgetting a person means for their login, and for its name in the audit log."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from foundation.accounts.models import SignInLink
from foundation.audit.actors import Actor, ActorKind
from foundation.audit.models import Entry
from foundation.data_rights import receipts
from foundation.people import directory
from foundation.people.models import Person, Receipt, Tombstone


def login_of(person: Person) -> User | None:
    return None if person.pool_of_id else User.objects.filter(username=person.identifier).first()


def with_person(person: Person, receipt: Receipt) -> None:
    """The login stays, since nobody but its user may start again."""
    if (user := login_of(person)) is None:
        return
    SignInLink.objects.filter(user=user).delete()
    receipt.kept = [
        *receipt.kept,
        _(
            "The login, with its name, so that its user can start again. Its tokens are deleted, "
            "and the audit log shows the name only beside what it did to other people's data. "
            "Delete the login on My data, or under Users and roles."
        ),
    ]


@dataclass(frozen=True)
class _Erased:
    at: datetime
    person_ref: str


class Withheld:
    """Holds the entries that must not name their actor: a user's own, from before an erasure."""

    def __init__(self, users: Iterable[User]) -> None:
        named = {directory.lookup_of(user.username): user for user in users}
        self._erased: dict[str, _Erased] = {}
        for lookup, stone in Tombstone.objects.in_bulk(named).items():
            user = named[lookup]
            receipt = receipts.last_receipt(user.username)
            actor = Actor(ActorKind.USER, str(user.pk))
            self._erased[str(actor)] = _Erased(stone.cutoff, receipt.person_ref if receipt else "")

    def __contains__(self, entry: Entry) -> bool:
        if (erased := self._erased.get(entry.actor)) is None:
            return False
        if entry.at > erased.at:
            return bool(entry.person_ref) and entry.person_ref == erased.person_ref
        return not Person.objects.filter(pk=entry.person_ref).exists()
