from typing import Any

from django.db.models import Count
from django.http import HttpRequest

from bridge.connect.models import Connection
from bridge.connect.registration import host_named
from bridge.guards import history
from bridge.guards.delivery import HOSTS
from bridge.guards.kind import can_be_guarded, guards_of, rule_of
from bridge.guards.models import Sequel, Stop
from conversations.models import Conversation
from foundation.accounts.access import Viewer
from foundation.web.panels import panel
from learning.review.models import Item
from learning.review.states import ENDED, Attention, State

_STOPS_SHOWN = 30
_UNFOLDED = 8


def past_calls(viewer: Viewer, guard: Item) -> dict[str, Any]:
    turns = viewer.visible(history.calls_in(guard.person_id, guard.head.scope))
    replay = history.replay(guard.head.payload, turns)
    first, rest = replay.stopped[:_UNFOLDED], replay.stopped[_UNFOLDED:]
    return {"item": guard, "replay": replay, "first": first, "rest": rest}


@panel("guard", "guards/rule.html", order=5)
def _its_rule(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if (rule := rule_of(item)) is None:
        return None
    connections = Connection.objects.filter(person=item.person_id, host__in=HOSTS)
    if agent := item.head.scope_agent_id:
        connections = connections.filter(agent=agent)
    hosts = sorted(str(host_named(each.host).label) for each in viewer.visible(connections))
    return {"rule": viewer.visible(Item.objects.filter(pk=rule.pk)).first(), "hosts": hosts}


@panel("guard", "guards/past.html", order=7)
def _on_its_card(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any]:
    # The next card must not wait for a whole history to be read.
    return {"item": item} if "HX-Request" in request.headers else past_calls(viewer, item)


@panel("guard", "guards/stops.html", order=6)
def _its_stops(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if not item.approved_id or item.attention == Attention.NEW:
        return None
    return _stops(viewer, [item])


@panel("item", "guards/of_rule.html", order=15)
def _on_a_rules_page(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if not can_be_guarded(item):
        return None
    guards = list(viewer.visible(guards_of(item)))
    can_add = viewer.can_write and item.state not in ENDED
    if not (guards or can_add):
        return None
    stops = _stops(viewer, guards) if any(guard.approved_id for guard in guards) else {}
    return {"rule": item, "guards": guards, "can_add": can_add, **stops}


@panel("not_sticking", "guards/offer.html")
def _for_a_rule_that_does_not_stick(
    request: HttpRequest, viewer: Viewer, item: Item
) -> dict[str, Any] | None:
    if not (viewer.can_write and can_be_guarded(item)):
        return None
    waiting = viewer.visible(guards_of(item)).filter(state=State.PENDING).first()
    return {"rule": item, "waiting": waiting}


def _stops(viewer: Viewer, guards: list[Item]) -> dict[str, Any]:
    stops = viewer.visible(Stop.objects.filter(guard__in=guards))
    latest = list(stops.select_related("agent").order_by("-at")[:_STOPS_SHOWN])
    talks = Conversation.objects.filter(
        person=guards[0].person_id, lookup__in={stop.lookup for stop in latest}
    )
    ids = dict(viewer.visible(talks).values_list("lookup", "pk"))
    counts = dict(stops.values_list("sequel").annotate(Count("pk")))
    return {
        "has_stops": True,
        "stops": [(stop, ids.get(stop.lookup)) for stop in latest],
        "count": sum(counts.values()),
        "sequels": [(label, counts[value]) for value, label in Sequel.choices if value in counts],
    }
