"""Where items stand, in terms that are safe to tell an agent."""

from typing import Any

from bridge.callers import AgentCaller
from foundation.address import base_url
from learning.review import inbox
from learning.review.models import Item
from learning.trust.explanation import explain
from learning.trust.outcomes import record_outcome
from learning.trust.transitions import standing_of

MOST_LISTED = 100


def waiting(caller: AgentCaller, named: str | None) -> dict[str, Any]:
    items = inbox.waiting(caller.items().filter(person=caller.find_person(named)))
    return {"count": items.count(), "items": [link(item) for item in items[:MOST_LISTED]]}


def explained(caller: AgentCaller, pk: str, project: str | None = None) -> dict[str, Any]:
    """``text`` is None unless the item is served to this agent in this project."""
    item = caller.item(pk)
    shown = item.approved if item.is_served else None
    if shown and not item.spec.reaches_agents(shown.payload):
        shown = None
    if item.project_id and item.project_id != caller.scope(item.person, project).project_id:
        shown = None
    return {**state(item), "text": shown.text if shown else None}


def report(caller: AgentCaller, pk: str, result: str, key: str) -> dict[str, Any]:
    return state(record_outcome(item=caller.item(pk), result=result, actor=caller.actor, key=key))


def state(item: Item) -> dict[str, Any]:
    standing = standing_of(item)
    return {
        **link(item),
        "state": item.state,
        "revision": item.head.number,
        "served": item.is_served,
        "waiting": bool(item.attention),
        "explanation": explain(item, standing),
        "trust": {
            "uses": standing.uses,
            "successes": standing.successes,
            "lower_bound": round(standing.tally.lower_bound, 4),
        },
    }


def link(item: Item) -> dict[str, str]:
    return {"id": item.pk, "kind": item.kind, "url": base_url() + item.get_absolute_url()}
