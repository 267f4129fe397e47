"""The navigation around every page."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import NoReverseMatch, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page, viewer_of
from foundation.accounts.whose import EVERYONE, MINE
from foundation.jobs.models import Job, JobState
from foundation.web.responses import capped
from learning.review import inbox
from learning.review.kinds import listed_kinds
from learning.review.models import Item
from learning.review.states import SERVED


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    count: str = ""
    alarming: bool = False
    current: bool = False


@dataclass(frozen=True)
class Group:
    """One with a heading is folded away, unless the page is in it."""

    heading: str
    links: list[Link]

    @property
    def current(self) -> Link | None:
        return next((link for link in self.links if link.current), None)


def context(request: HttpRequest) -> dict[str, Any]:
    if not hasattr(request, "user"):
        return {}
    return {"viewer": SimpleLazyObject(lambda: viewer_of(request))}


def navigation(viewer: Viewer, path: str) -> list[Group]:
    def link(
        label: object, name: str, *args: str, count: str = "", alarming: bool = False
    ) -> list[Link]:
        try:
            url = reverse(name, args=args)
        except NoReverseMatch:
            return []
        current = path == url or (url != "/" and path.startswith(url))
        return [Link(str(label), url, count, alarming, current)]

    items = viewer.shown(Item.objects.all())
    failed = capped(viewer.shown(Job.objects.filter(state=JobState.FAILED)))
    jobs = link(_("Jobs"), "jobs", count=failed, alarming=True)
    people, is_team = link(_("People"), "people"), viewer.whose.is_team
    daily = [
        *link(_("Inbox"), "inbox", count=capped(inbox.waiting(items))),
        *link(_("Search"), "search"),
        *link(_("Conversations"), "conversations"),
        *link(_("Insights"), "insights"),
        *link(_("Agents and targets"), "agents"),
        *(people if is_team else []),
        *(jobs if failed else []),
    ]
    knowledge = [
        entry
        for kind in listed_kinds()
        for count in [capped(items.filter(kind=kind.name, state__in=SERVED))]
        for entry in link(kind.plural, "kind", kind.name, count=count)
    ]
    more = [
        *link(_("Repeats"), "repeats"),
        *link(_("Study"), "study"),
        *link(_("Memory audit"), "memories"),
        *link(_("Playground"), "playground"),
        *link(_("Decisions"), "decisions"),
        *link(_("Dreams"), "dreams"),
        *link(_("Curator"), "curator"),
        *link(_("Audit log"), "audit"),
        *([] if failed else jobs),
        *([] if is_team else people),
        *link(_("My data"), "my-data"),
        *link(_("Settings"), "settings"),
    ]
    return [Group("", daily), Group(_("Knowledge"), knowledge), Group(_("More"), more)]


def whose_options(viewer: Viewer, groups: list[Group]) -> list[Link]:
    """Empty where there is nothing to choose. Others are found on the People page, since to list
    their names would be to look at their data."""
    whose = viewer.whose
    labels = (
        {EVERYONE: _("Everyone"), MINE: _("My data")} if whose.is_team else {EVERYONE: _("My data")}
    )
    if whose.invented:
        labels[whose.choice if whose.is_demo else whose.invented[0].pk] = _("The demo")
    if whose.person and whose.choice not in labels:
        name = whose.person.identifier
        labels[whose.choice] = (
            _("Everyone on %(name)s") % {"name": name} if whose.person.pool_of_id else name
        )
    # A choice leads to the head of the section, since the page itself may be about one person.
    here = next((group.current.url for group in groups if group.current), reverse("inbox"))
    options = [
        Link(label, f"{here}?person={choice}", current=choice == whose.choice)
        for choice, label in labels.items()
    ]
    options += [Link(_("Someone else…"), reverse("people"))] if whose.is_team else []
    return options if len(options) > 1 else []


@page()
def links(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    groups = navigation(viewer, request.GET.get("path", ""))
    return render(request, "base.html#links", {"groups": groups})
