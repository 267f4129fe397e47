"""Which people a caller may name."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _

from foundation.errors import ForbiddenError
from foundation.people import directory
from foundation.people.models import ME, Person


@dataclass(frozen=True, kw_only=True)
class Caller:
    """``key`` is what rate limits are counted by. ``bound`` names the only person it reaches."""

    key: str
    bound: str = ""
    # Saves looking up the bound person, who came with the token.
    known: Person | None = None

    def identifier(self, named: str | None) -> str:
        if self.bound and named and named != self.bound:
            raise ForbiddenError(_("This token is bound to another person."))
        return self.bound or named or ME

    def find_person(self, named: str | None) -> Person | None:
        identifier = self.identifier(named)
        return self.known or directory.find_person(identifier)

    def ensure_person(self, named: str | None) -> Person:
        return self.find_person(named) or directory.ensure_person(self.identifier(named))

    def _about_bound(self) -> Q:
        return Q(person__lookup=directory.lookup_of(self.bound)) if self.bound else Q()
