"""The parts of an item's card and page that say where it will go, and where it went."""

from typing import Any

from django.http import HttpRequest

from bridge.targets.models import Delivery, Edit, Target
from bridge.targets.plan import State
from bridge.targets.preview import entry_after_approval, left_by, targets_for, writes_of
from bridge.targets.status import short, statuses
from bridge.targets.suggestions import Suggestion, suggestions_for, told_hosts
from bridge.targets.types import all_types
from foundation.accounts.access import Viewer
from foundation.web.panels import panel
from learning.review.models import Item
from learning.review.states import Attention
from learning.review.states import State as ItemState


def writes_context(viewer: Viewer, item: Item, *, with_diffs: bool) -> dict[str, Any]:
    """A diff shows the lines around the item, so an agent's reviewer gets the item's text alone."""
    targets, entry = targets_for(item, item.head), entry_after_approval(item)
    if not viewer.sees_whole(item.person):
        return {
            "item": item,
            "entry": entry,
            "retires": item.attention == Attention.RETIRE,
            "unnamed_targets": len(targets),
        }
    # With targets and no diffs, a second request is about to replace all of this.
    has_targets = bool(targets or left_by(item, targets))
    is_final = with_diffs or not has_targets
    suggests = entry and is_final and item.head.scope == item.scope
    told = told_hosts(item) if suggests else set()
    return {
        "item": item,
        "entry": entry,
        "retires": item.attention == Attention.RETIRE,
        "addresses": [short(target.destination.place_for(entry)) for target in targets if entry],
        "writes": writes_of(item, targets) if with_diffs else None,
        "told": _named(told, targets),
        "has_targets": has_targets,
        "suggestions": _suggestions(viewer, item, targets, told) if suggests else [],
    }


def _named(told: set[str], targets: list[Target]) -> str:
    names = told - {target.type for target in targets} - {"openclaw"}
    return ", ".join(str(all_types()[name].label) for name in sorted(names))


def _suggestions(
    viewer: Viewer, item: Item, targets: list[Target], told: set[str] | None = None
) -> list[Suggestion]:
    return suggestions_for(item, targets, told) if viewer.is_admin else []


@panel("card", "targets/writes.html", order=60)
def what_approval_writes(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    decided = item.attention in ("", Attention.STANDING, Attention.NOT_STICKING)
    if not item.spec.is_read or (decided and item.state != ItemState.PENDING):
        return None
    # The next card must not wait for files to be read, so its diffs come by a second request.
    return writes_context(viewer, item, with_diffs="HX-Request" not in request.headers)


@panel("item", "targets/went.html", order=40)
def where_it_went(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    is_sent = item.approved_id or Delivery.objects.filter(item_ref=item.pk).exists()
    if not (is_sent and item.spec.is_read):
        return None
    whole, edits = viewer.sees_whole(item.person), viewer.visible(Edit.objects.filter(item=item))
    return {
        "item": item,
        "statuses": statuses(viewer.visible(Delivery.objects.filter(item_ref=item.pk))),
        "edits": edits.select_related("revision").order_by("-found_at") if whole else [],
        "whole": whole,
        "suggestions": _suggestions(viewer, item, targets_for(item)) if item.is_served else [],
    }


@panel("decided", "targets/decided.html")
def delivered(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if not (item.is_served and item.approved and item.spec.is_read):
        return None
    targets = targets_for(item)
    # Only counts are shown, so they include targets that an agent's reviewer can't open.
    rows = Delivery.objects.filter(item_ref=item.pk, target__in=targets)
    found = statuses(rows) if targets else []
    done = sum(
        status.state == State.AT_SOURCE
        or (status.state == State.DELIVERED and status.delivery.revision == item.approved.number)
        for status in found
    )
    failing = len(found) < len(targets) and any(target.failures for target in targets)
    return {
        "item": item,
        "targets": len(targets),
        "troubled": failing or any(status.needs_a_look for status in found),
        "done": done == len(targets),
        "suggestions": _suggestions(viewer, item, targets),
    }
