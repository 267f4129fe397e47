"""The navigation around every page."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from learning.accounts.access import Viewer, viewer_of
from learning.jobs.models import Job, JobState
from learning.review import inbox
from learning.review.kinds import listed_kinds
from learning.review.models import Item
from learning.review.states import SERVED

# Counting stops here, so that a page costs the same with a million rows.
MOST_COUNTED = 999


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    count: str = ""
    alarming: bool = False
    current: bool = False


def context(request: HttpRequest) -> dict[str, Any]:
    if not hasattr(request, "user"):
        return {}
    return {"viewer": SimpleLazyObject(lambda: viewer_of(request))}


def capped(rows: QuerySet[Any]) -> str:
    count = rows.order_by()[: MOST_COUNTED + 1].count()
    return f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count or "")


def navigation(viewer: Viewer, path: str) -> list[tuple[str, list[Link]]]:
    def link(
        label: object, name: str, *args: str, count: str = "", alarming: bool = False
    ) -> list[Link]:
        try:
            url = reverse(name, args=args)
        except NoReverseMatch:
            return []
        current = path == url or (url != "/" and path.startswith(url))
        return [Link(str(label), url, count, alarming, current)]

    items = viewer.visible(Item.objects.all())
    failed = capped(viewer.visible(Job.objects.filter(state=JobState.FAILED)))
    return [
        (
            "",
            link(_("Inbox"), "inbox", count=capped(inbox.waiting(items)))
            + link(_("Repeats"), "repeats")
            + link(_("Study"), "study")
            + link(_("Search"), "search"),
        ),
        (
            _("Knowledge"),
            [
                entry
                for kind in listed_kinds()
                for count in [capped(items.filter(kind=kind.name, state__in=SERVED))]
                for entry in link(kind.plural, "kind", kind.name, count=count)
            ]
            + link(_("Memory audit"), "memories"),
        ),
        (
            _("Activity"),
            link(_("Conversations"), "conversations")
            + link(_("Decisions"), "decisions")
            + link(_("Insights"), "insights")
            + link(_("Dreams"), "dreams")
            + link(_("Curator"), "curator")
            + link(_("Audit log"), "audit")
            + link(_("Jobs"), "jobs", count=failed, alarming=True),
        ),
        (
            _("Set-up"),
            link(_("Agents and targets"), "agents")
            + link(_("Playground"), "playground")
            + link(_("People"), "people")
            + link(_("My data"), "my-data")
            + link(_("Settings"), "settings"),
        ),
    ]
