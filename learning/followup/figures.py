"""What Insights opens with: how much is said twice, and which rules end that."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Count, DateField, Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, TruncWeek
from django.utils import timezone

from conversations.models import Conversation, StoredTurn
from conversations.transcript import Origin
from foundation.people.models import Person, Project
from learning.followup import conf, rules
from learning.followup.models import Mention, Rule
from learning.followup.records import Record, Verdict, records
from learning.llm.budget import likely_tokens
from learning.review.models import Evidence, Item
from learning.review.states import SERVED, Attention, State
from learning.study import unread
from learning.study.kinds import gist_of
from learning.study.models import NoteQuote, RepeatQuote

WEEKS = 26
LISTED = 8
_WEIGHED = 300


@dataclass(frozen=True)
class Week:
    start: date
    typed: int
    repeats: int

    @property
    def percent(self) -> int:
        return round(100 * self.repeats / self.typed) if self.typed else 0


@dataclass(frozen=True)
class Cost:
    project: Project | None
    items: int
    tokens: int


def weeks(conversations: QuerySet[Conversation]) -> list[Week]:
    """Up to the latest conversation, however long ago that was."""
    spoken = conversations & unread.readable()
    if (latest := spoken.aggregate(at=Max("last_at"))["at"]) is None:
        return []
    last = timezone.localdate(latest)
    first = last - timedelta(days=last.weekday(), weeks=WEEKS - 1)
    start = timezone.make_aware(datetime.combine(first, time()))
    recent = spoken.filter(last_at__gte=start)
    rows = (
        StoredTurn.objects.filter(conversation__in=recent.values("pk"), origin=Origin.TYPED)
        .values(week=TruncWeek(Coalesce("at", "conversation__started_at"), DateField()))
        .annotate(typed=Count("pk"), repeats=Count("pk", filter=reduce(or_, _repeating(recent))))
    )
    counted = {row["week"]: (row["typed"], row["repeats"]) for row in rows}
    days = (first + timedelta(weeks=n) for n in range(WEEKS))
    begun, ended = min(counted, default=date.max), max(counted, default=date.min)
    return [Week(day, *counted.get(day, (0, 0))) for day in days if begun <= day <= ended]


def _repeating(conversations: QuerySet[Conversation]) -> Iterator[Q]:
    """A turn is a repeat if the same thing was said in an earlier conversation."""
    waiting = Evidence.objects.filter(item__state=State.PENDING, item__kind__in=rules.kinds())
    groups: dict[str, QuerySet[Any]] = {
        "rule": Mention.objects.filter(wrong=False),
        "repeat": RepeatQuote.objects.exclude(repeat__settled=True),
        "note": NoteQuote.objects.all(),
        "item": waiting,
    }
    for group, quotes in groups.items():
        earlier = quotes.filter(
            **{group: OuterRef(group)},
            conversation__started_at__lt=OuterRef("conversation__started_at"),
        )
        again = quotes.filter(Exists(earlier), conversation__in=conversations.values("pk"))
        yield Q(pk__in=again.values("turn"))


def standings(
    items: QuerySet[Item], conversations: QuerySet[Conversation]
) -> tuple[list[Record], list[Record]]:
    """The rules that helped most, and those that don't stick."""
    said = Count("mentions__conversation", filter=Q(mentions__wrong=False), distinct=True)
    served = Rule.objects.filter(item__in=items.filter(state__in=SERVED)).annotate(said=said)
    related = served.filter(said__gt=1).select_related("item__approved", "item__head")
    found = records(list(related.order_by("-said", "pk")[:_WEIGHED]), conversations)
    helped = [one for one in found if one.verdict is Verdict.HELPED]
    loose = [
        one
        for one in found
        if one.item.attention == Attention.NOT_STICKING
        or (one.said_since >= conf.NOT_STICKING_CONVERSATIONS() and one not in helped)
    ]
    helped.sort(key=lambda one: -one.spared)
    loose.sort(key=lambda one: -one.said_since)
    return helped[:LISTED], loose[:LISTED]


def ignored_lines(among: QuerySet[Rule]) -> list[tuple[Rule, int]]:
    """Lines of instruction files, each with the conversations in which it came up all the same."""
    counts = (
        Mention.objects.filter(rule__in=among.filter(item=None), wrong=False)
        .values_list("rule")
        .annotate(said=Count("conversation", distinct=True))
        .filter(said__gte=conf.NOT_STICKING_CONVERSATIONS())
    )
    most = dict(counts.order_by("-said", "rule")[:LISTED])
    lines = Rule.objects.in_bulk(most)
    return [(lines[pk], said) for pk, said in most.items() if pk in lines]


def costs(
    person: Person, items: QuerySet[Item], conversations: QuerySet[Conversation]
) -> list[Cost]:
    """In each of the latest projects. A skill costs its description until it is loaded."""
    own = items.filter(person=person, kind__in=rules.kinds(), state__in=SERVED)
    sizes = [
        (item.project_id, likely_tokens(_always_read(item)))
        for item in own.select_related("approved", "head")
        if item.spec.reaches_agents(item.current.payload)
    ]
    places = conversations.filter(person=person).values("project").annotate(at=Max("last_at"))
    latest = list(places.order_by("-at").values_list("project", flat=True)[:LISTED])
    projects = Project.objects.in_bulk(filter(None, latest))
    found = (
        (projects.get(pk), [size for place, size in sizes if place in (None, pk)]) for pk in latest
    )
    return [Cost(project, len(own), sum(own)) for project, own in found if own]


def _always_read(item: Item) -> str:
    payload = item.current.payload
    if item.spec.use_shows_in_turns:
        return f"{item.current.title}: {gist_of(item.kind, payload)}"
    return item.current.text
