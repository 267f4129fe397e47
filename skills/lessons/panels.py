"""What the signals say, on Insights, and when a lesson expires, on its page."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from foundation.accounts.access import Viewer
from foundation.people.models import Person
from foundation.web import panels
from learning.review.models import Item
from learning.review.states import LIVE
from learning.trust.wilson import Tally
from skills.lessons import expiry
from skills.lessons.kind import KIND
from skills.lessons.models import StoredPattern, StoredSignal
from skills.signals.patterns import LessonType, Shortfall
from skills.signals.signal import SignalType, Topic

_ROWS = 10
_PATTERN_ROWS = 100
_SHORTFALLS = {
    Shortfall.RARE: _("Not seen often enough"),
    Shortfall.UNCURED: _("No fix that would work again"),
    Shortfall.UNRELIABLE: _("Fails too often"),
    Shortfall.UNRIVALLED: _("No other tool did worse"),
    Shortfall.GENERAL: _("Too general"),
    Shortfall.SEQUENCE: _("Counts towards a skill"),
    Shortfall.COVERED: _("Said by another item"),
}


@dataclass(frozen=True)
class Rate:
    label: object
    tally: Tally

    @property
    def percent(self) -> int:
        return round(100 * self.tally.rate)

    @property
    def bounds(self) -> list[int]:
        return [round(100 * bound) for bound in self.tally.interval]


def _patterns(viewer: Viewer) -> QuerySet[StoredPattern]:
    rows = viewer.shown(StoredPattern.objects.filter(archived=False))
    return rows.select_related("project", "item")


def _with_reasons(rows: QuerySet[StoredPattern]) -> list[tuple[StoredPattern, object]]:
    return [
        (row, _SHORTFALLS[Shortfall(row.shortfall)] if row.shortfall else "")
        for row in rows
        if row.summary
    ]


@panels.panel("insights", "lessons/errors.html", 50)
def recurring_errors(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any]:
    rows = _patterns(viewer).filter(topic=Topic.ERROR, frequency__gt=1)
    return {"rows": _with_reasons(rows.order_by("-frequency", "-last_seen")[:_ROWS])}


@panels.panel("insights", "lessons/patterns.html", 52)
def weak_patterns(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any]:
    rows = _patterns(viewer).filter(item=None).exclude(shortfall="")
    found = _with_reasons(rows.order_by("-frequency", "-confidence")[:_PATTERN_ROWS])
    signals = viewer.shown(StoredSignal.objects.all())
    return {
        "rows": found[:_ROWS],
        "more": found[_ROWS:],
        "unreviewed": signals.filter(reviewed=False).count(),
    }


@panels.panel("insights", "lessons/wishes.html", 54)
def wishes(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any]:
    items = viewer.shown(Item.objects.filter(kind=KIND, facet=LessonType.WISH, state__in=LIVE))
    return {"items": items.select_related("head").order_by("-conversation_count")[:_ROWS]}


@panels.panel("insights", "lessons/outcomes.html", 56)
def what_helps(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any]:
    same_task = StoredSignal.objects.filter(person=OuterRef("person"), task=OuterRef("task"))
    searches = same_task.filter(type=SignalType.SEARCH_HIT)
    tasks = viewer.shown(StoredSignal.objects.all()).filter(
        type__in=(SignalType.TASK_SUCCESS, SignalType.TASK_FAILURE)
    )
    counts = {"uses": Count("pk"), "successes": Count("pk", filter=Q(success=True))}
    by_search = tasks.annotate(
        searched=Exists(searches), hit=Exists(searches.filter(success=True))
    ).values("searched", "hit")
    tallies = {
        (row["searched"], row["hit"]): Tally(row["successes"], row["uses"])
        for row in by_search.annotate(**counts)
    }
    groups = {
        (True, True): _("A search found something"),
        (True, False): _("Searches found nothing"),
        (False, False): _("No search"),
    }
    rated = same_task.filter(type=SignalType.PROMPT_QUALITY).values("rating")[:1]
    by_rating = tasks.annotate(stars=Subquery(rated)).filter(stars__isnull=False).values("stars")
    return {
        "searches": [Rate(label, tallies[key]) for key, label in groups.items() if key in tallies],
        "ratings": [
            Rate(_("Rated %d of 5") % row["stars"], Tally(row["successes"], row["uses"]))
            for row in by_rating.annotate(**counts).order_by("-stars")
        ],
    }


@panels.panel("item", "lessons/pattern.html", 40)
def its_pattern(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.kind != KIND:
        return None
    pattern = StoredPattern.objects.filter(item=item).order_by("-frequency").first()
    return {"pattern": pattern, "expires_at": expiry.expires_at(item)} if pattern else None
