"""What facts add to the engine's pages."""

from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest

from foundation.accounts.access import Viewer
from foundation.web import panels
from learning.review.models import Item
from learning.review.states import SERVED
from profiles.facts import conf
from profiles.facts.kind import CATEGORIES, FactKind, most_served


@panels.panel("facts", "facts/categories.html")
def categories(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    person = viewer.subject(request)
    facts = viewer.visible(Item.objects.filter(person=person, kind=FactKind.name))
    counted = facts.values("facet").annotate(
        total=Count("pk"), active=Count("pk", filter=Q(state__in=SERVED))
    )
    rows = {row["facet"]: row for row in counted}
    if person is None or not rows:
        return None
    return {
        "person": person,
        "can_erase": viewer.can_write,
        "categories": [
            {"facet": name, "label": label, "total": 0, "active": 0, **rows.get(name, {})}
            for name, label in CATEGORIES.items()
        ],
        "active": most_served(person.pk),
        "limit": conf.FACT_LIMIT(),
    }
