"""The one choice of whose data the dashboard shows. It narrows what a user may see, no more."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from foundation.people import demo
from foundation.people.models import Person

# What ``person`` may say besides a person's id.
MINE, EVERYONE = "mine", "everyone"

_SESSION_KEY = "whose"


@dataclass(frozen=True)
class Whose:
    """``invented`` is the demo, if this user may see it. It is shown only by itself."""

    choice: str
    person: Person | None
    invented: list[Person]
    is_team: bool

    @classmethod
    def of(cls, choice: str, *, among: QuerySet[Person], own: Person | None) -> "Whose":
        invented = demo.invented()
        if invented and (own in invented or not among.filter(pk=invented[0].pk).exists()):
            invented = []
        apart = [person.pk for person in (own, *invented) if person]
        is_team = among.filter(pool_of=None).exclude(pk__in=apart).exists()
        # To a person alone, everyone is themselves and the pools of their agents.
        everyone = cls(EVERYONE, None, invented, is_team)
        if choice == MINE or (own and choice == own.pk):
            return replace(everyone, choice=MINE, person=own) if is_team else everyone
        if choice == EVERYONE:
            return everyone
        found = among.filter(pk=choice).first() if choice.isalnum() else None
        if found is None and invented and not (own or is_team):
            found = invented[0]
        return replace(everyone, choice=found.pk, person=found) if found else everyone

    @property
    def is_everyone(self) -> bool:
        return self.choice == EVERYONE

    @property
    def is_demo(self) -> bool:
        return self.person in self.invented

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Rows that are nobody's, such as a backup's job, are shown whoever is chosen."""
        invented = Q(person__in=self.invented)
        if self.is_everyone:
            return rows.exclude(invented) if self.invented else rows
        theirs = Q(person=self.person) if self.person else Q(pk__in=[])
        if rows.model._meta.get_field("person").null:
            theirs |= Q(person=None)
        return rows.filter(theirs | invented if self.is_demo else theirs)


def named_in(request: HttpRequest) -> str:
    """A form names whom it was drawn for, since another tab may have chosen again since."""
    return request.GET.get("person") or request.POST.get("person") or ""


def choice_of(request: HttpRequest) -> str:
    return named_in(request) or str(request.session.get(_SESSION_KEY, ""))


def choose(request: HttpRequest, choice: str) -> None:
    if request.session.get(_SESSION_KEY) != choice:
        request.session[_SESSION_KEY] = choice


def remember(request: HttpRequest, shown: Whose) -> None:
    """Opening a page with ``?person=`` makes the choice. A poll from an older tab does not."""
    if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        choose(request, shown.choice)
