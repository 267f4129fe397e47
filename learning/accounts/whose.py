"""The one choice of whose data the dashboard shows. It narrows what a user may see, no more."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from learning.people import demo
from learning.people.models import Person

# What ``person`` may say besides a person's id.
MINE, EVERYONE = "mine", "everyone"

_SESSION_KEY = "whose"


@dataclass(frozen=True)
class Whose:
    """``invented`` is the demo, if this user may see it. It is shown only by itself."""

    choice: str
    person: Person | None
    invented: list[Person]

    @classmethod
    def of(cls, choice: str, *, among: QuerySet[Person], own: Person | None) -> "Whose":
        invented = demo.invented()
        if invented and (own in invented or not among.filter(pk=invented[0].pk).exists()):
            invented = []
        if choice == MINE or (own and choice == own.pk):
            return cls(MINE, own, invented)
        if choice != EVERYONE and choice.isalnum() and (found := among.filter(pk=choice).first()):
            return cls(found.pk, found, invented)
        everyone = cls(EVERYONE, None, invented)
        if invented and choice != EVERYONE and not everyone.narrow(among, "pk").exists():
            return cls(invented[0].pk, invented[0], invented)
        return everyone

    @property
    def is_everyone(self) -> bool:
        return self.choice == EVERYONE

    @property
    def is_demo(self) -> bool:
        return self.person in self.invented

    def narrow(self, rows: QuerySet[Any], column: str = "person") -> QuerySet[Any]:
        """Rows that are nobody's, such as a backup's job, are shown whoever is chosen."""
        invented = Q(**{f"{column}__in": [person.pk for person in self.invented]})
        if self.is_everyone:
            return rows.exclude(invented) if self.invented else rows
        theirs = Q(**{column: self.person.pk}) if self.person else Q(pk__in=[])
        if column != "pk" and rows.model._meta.get_field(column).null:
            theirs |= Q(**{column: None})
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
