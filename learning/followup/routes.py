"""Whether a rule was there to be read in a conversation."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from conversations.models import Conversation
from foundation.hooks import Hook
from learning.followup.models import Rule
from learning.review.models import Item, Scope


class Route(NamedTuple):
    """From ``since`` on, the item reached the agents in this scope."""

    scope: Scope
    since: datetime


class Reach(StrEnum):
    REACHED = "reached"
    OTHER_PROJECT = "other_project"
    OTHER_AGENT = "other_agent"
    UNDELIVERED = "undelivered"


@Hook
def routing(items: Sequence[Item], routes: dict[str, list[Route]]) -> None:
    """Add, under each item's id, the ways by which it reaches agents now."""


def routes_of(rules: Sequence[Rule]) -> dict[str, list[Route]]:
    """By the item's id. A route dates from when it was first seen, not from its latest revision."""
    items = [rule.item for rule in rules if rule.item]
    live: dict[str, list[Route]] = {item.pk: [] for item in items}
    routing(items, live)
    found = {}
    for rule in rules:
        if rule.item:
            now = {route.scope for route in live[rule.item.pk]}
            seen = [Route(Scope(*ids), datetime.fromisoformat(at)) for *ids, at in rule.routes]
            seen = [route for route in seen if route.scope in now or not rule.item.is_served]
            latest_first = sorted([*seen, *live[rule.item.pk]], key=lambda r: r.since, reverse=True)
            found[rule.item.pk] = list({route.scope: route for route in latest_first}.values())
    return found


def as_stored(routes: Sequence[Route]) -> list[list[str | None]]:
    return [[one.scope.agent_id, one.scope.project_id, one.since.isoformat()] for one in routes]


def delivered_at(rule: Rule, routes: Sequence[Route]) -> datetime:
    """Until it has reached an agent, its approval stands in."""
    return max(rule.since, min((route.since for route in routes), default=rule.since))


def reach(item: Item, routes: Sequence[Route], conversation: Conversation) -> Reach:
    if item.project_id not in (None, conversation.project_id):
        return Reach.OTHER_PROJECT
    if item.scope_agent_id not in (None, conversation.agent_id):
        return Reach.OTHER_AGENT
    place = Scope(conversation.agent_id, conversation.project_id)
    was_there = any(r.scope.covers(place) and r.since <= conversation.last_at for r in routes)
    return Reach.REACHED if was_there else Reach.UNDELIVERED
