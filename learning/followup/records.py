"""A rule's conversations before and after its delivery, and what may be said of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from conversations.models import Conversation
from learning.followup import routes, significance
from learning.followup.mentions import BY_MODEL
from learning.followup.models import Mention, Rule
from learning.followup.routes import Reach
from learning.review.models import Cursor, Item
from learning.review.states import Attention
from learning.study import unread

# On each side of the delivery.
_COMPARED = 200


class Verdict(StrEnum):
    NOT_STICKING = "not_sticking"
    UNDELIVERED = "undelivered"
    TOO_EARLY = "too_early"
    HELPED = "helped"
    UNCLEAR = "unclear"


class Point(NamedTuple):
    """``found``: comparison alone finds the rule there. ``by_model``: a model has read it."""

    conversation: Conversation
    said: bool
    found: bool
    reached: bool
    by_model: bool


@dataclass(frozen=True)
class Record:
    rule: Rule
    item: Item
    at: datetime
    is_delivered: bool
    before: list[Point]
    since: list[Point]

    @property
    def said_before(self) -> int:
        return sum(point.said for point in self.before)

    @property
    def said_since(self) -> int:
        return sum(point.said for point in self.since)

    @property
    def spared(self) -> float:
        """In how many more conversations it would have come up at its earlier rate."""
        return self.said_before / max(len(self.before), 1) * len(self.since) - self.said_since

    @property
    def verdict(self) -> Verdict:
        reached = [point for point in self.since if point.reached]
        if self.item.attention == Attention.NOT_STICKING:
            return Verdict.NOT_STICKING
        if not self.is_delivered:
            return Verdict.UNDELIVERED
        if len(reached) < significance.ENOUGH:
            return Verdict.TOO_EARLY
        # A model finds more than comparison does. Where it read only the earlier conversations,
        # that alone would look like a drop.
        read_alike = all(point.by_model for point in reached)
        before = [point.said if read_alike else point.found for point in self.before]
        helped = significance.has_dropped(before, [point.said for point in reached])
        return Verdict.HELPED if helped else Verdict.UNCLEAR

    @property
    def sentence(self) -> str:
        return _(
            "Said in %(said_before)d of %(before)d conversations before; "
            "in %(said_since)d of %(since)d since."
        ) % {
            "said_before": self.said_before,
            "before": len(self.before),
            "said_since": self.said_since,
            "since": len(self.since),
        }


def records(rules: Sequence[Rule], among: QuerySet[Conversation]) -> list[Record]:
    """For rules that are items. Only conversations that are ``among`` these are counted."""
    read = Cursor.objects.filter(
        conversation=OuterRef("pk"), extractor=BY_MODEL, position__gte=OuterRef("turn_count")
    )
    spoken = (among & unread.readable()).filter(
        person__in={rule.person_id for rule in rules}, typed_turns__gt=0
    )
    light = spoken.only("person", "agent", "project", "started_at", "last_at")
    held = defaultdict[str, list[Conversation]](list)
    for conversation in light.annotate(by_model=Exists(read)).order_by("started_at", "pk"):
        held[conversation.person_id].append(conversation)
    said = defaultdict[str, dict[str, bool]](dict)
    mentions = Mention.objects.filter(rule__in=rules, wrong=False).order_by("found")
    for rule_id, conversation_id, found in mentions.values_list("rule", "conversation", "found"):
        said[rule_id][conversation_id] = found
    ways = routes.routes_of(rules)
    return [
        _record(rule, rule.item, ways[rule.item.pk], held[rule.person_id], said[rule.pk])
        for rule in rules
        if rule.item
    ]


def _record(
    rule: Rule,
    item: Item,
    ways: list[routes.Route],
    conversations: list[Conversation],
    said: dict[str, bool],
) -> Record:
    at, before, since = routes.delivered_at(rule, ways), list[Point](), list[Point]()
    for one in conversations:
        reach = routes.reach(item, ways, one)
        was_withdrawn = not item.is_served and one.started_at > item.state_since
        if reach in (Reach.REACHED, Reach.UNDELIVERED) and not was_withdrawn:
            found, by_model = said.get(one.pk, False), vars(one)["by_model"]
            point = Point(one, one.pk in said, found, reach is Reach.REACHED, by_model)
            (since if one.started_at >= at else before).append(point)
    return Record(rule, item, at, bool(ways), before[-_COMPARED:], since[-_COMPARED:])
