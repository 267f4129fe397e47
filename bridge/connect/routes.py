"""The ways by which an item reaches agents: delivered files, contexts and hosts' hooks."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest

from bridge.connect.models import Connection
from bridge.context.models import Serving
from bridge.targets.models import Delivery
from bridge.targets.plan import State
from bridge.targets.preview import targets_for
from bridge.targets.status import statuses
from bridge.targets.suggestions import Suggestion, suggestions_for
from bridge.targets.types import all_types, type_named
from bridge.targets.types.hosts import Host
from foundation.accounts.access import Viewer
from foundation.audit.actors import Actor, ActorKind
from foundation.people.models import Agent
from foundation.web.panels import panel
from learning.followup.models import Mention
from learning.followup.routes import Route
from learning.review.models import Item, Scope

_THERE = (State.DELIVERED, State.EDITED, State.AT_SOURCE)


def add_routes(items: Sequence[Item], routes: dict[str, list[Route]]) -> None:
    agents = dict(Agent.objects.values_list("name", "pk"))
    for row in Delivery.objects.filter(item_ref__in=routes, state__in=_THERE).select_related(
        "target"
    ):
        target, agent_id = row.target, row.target.agent_id
        # A host's files are read by that host. There is no telling who reads any other file.
        if agent_id is None and issubclass(type_named(target.type), Host):
            agent_id = agents.get(target.type, target.type)
        routes[row.item_ref].append(Route(Scope(agent_id, target.project_id), row.changed_at))
    for serving in Serving.objects.filter(item__in=routes):
        actor = Actor.parse(serving.recipient)
        agent_id = actor.id if actor.kind == ActorKind.AGENT else None
        routes[serving.item_id].append(Route(Scope(agent_id), serving.first_at))
    connections = list(Connection.objects.filter(person__in={item.person_id for item in items}))
    for item in items:
        routes[item.pk] += [
            Route(Scope(one.agent_id), max(one.created_at, item.state_since))
            for one in connections
            if item.is_served and one.tells(item)
        ]


@panel("not_delivered", "connect/not_delivered.html")
def _missing_target(
    request: HttpRequest, viewer: Viewer, mention: Mention
) -> dict[str, Any] | None:
    if (item := mention.rule.item) is None:
        return None
    found = statuses(viewer.visible(Delivery.objects.filter(item_ref=item.pk)))
    name = mention.conversation.agent.name
    suggested = (one for one in suggestions_for(item, targets_for(item)) if one.type == name)
    return {
        "left_out": next((status for status in found if status.needs_a_look), None),
        "suggestion": next(
            suggested, Suggestion(item, name if name in all_types() else "markdown")
        ),
    }
