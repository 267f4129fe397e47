"""The filters that lists of items take from the URL."""

from dataclasses import dataclass
from itertools import islice

from django.db.models import QuerySet
from django.http import HttpRequest

from conversations.models import Arrival
from foundation.accounts.access import Viewer
from foundation.people.models import Person
from learning.review.models import Evidence, Item

# Text is sealed, so it is matched in Python, and the matches go back into the query as ids.
MOST_MATCHES = 900


@dataclass(frozen=True)
class Filters:
    kind: str = ""
    facet: str = ""
    agent: str = ""
    project: str = ""
    q: str = ""
    # The batch of imports that gave evidence for them.
    batch: str = ""
    person: Person | None = None

    @classmethod
    def of(cls, request: HttpRequest, viewer: Viewer, kind: str = "") -> "Filters":
        def get(name: str) -> str:
            return request.GET.get(name, "").replace("\0", "").strip()

        return cls(
            kind=kind or get("kind"),
            facet=get("facet"),
            agent=get("agent"),
            project=get("project"),
            q=get("q"),
            batch=get("import"),
            person=viewer.chosen_person(request),
        )

    @property
    def columns(self) -> dict[str, str]:
        values = {
            "kind": self.kind,
            "facet": self.facet,
            "agent": self.agent,
            "project": self.project,
        }
        return {name: value for name, value in values.items() if value}

    @property
    def is_narrowing(self) -> bool:
        return bool(self.columns or self.q or self.batch)

    def narrow(self, items: QuerySet[Item], *, waiting: bool = False) -> QuerySet[Item]:
        """The search reads what the list shows, which in the inbox is what is ``waiting``."""
        items = items.filter(**self.columns)
        if self.batch:
            cited = Arrival.cited(Evidence.objects.all(), self.batch)
            items = items.filter(pk__in=cited.values("item"))
        if not self.q:
            return items
        words = self.q.casefold().split()
        matches = (
            item.pk
            for item in items.select_related("head", "approved").iterator()
            for shown in [item.head if waiting else item.current]
            if all(word in f"{shown.title} {shown.text}".casefold() for word in words)
        )
        return items.filter(pk__in=list(islice(matches, MOST_MATCHES)))
