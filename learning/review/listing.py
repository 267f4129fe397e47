"""Finding items, and their JSON shape."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from django.utils.translation import gettext as _

from conversations.store import in_batches
from foundation.accounts.access import Viewer
from foundation.data_rights import export
from foundation.errors import InvalidError, NotFoundError
from foundation.hooks import Hook
from foundation.ids import ID_LENGTH
from foundation.people.models import Person
from learning.review.kinds import kind_named
from learning.review.models import Evidence, Item, Revision
from learning.review.states import State

SHORTEST_PREFIX = 4


@Hook
def describing(
    items: Sequence[Item], shapes: dict[str, dict[str, Any]], viewer: Viewer | None
) -> None:
    """Add keys to the JSON shapes of these items, which are keyed by id. Query once for all.

    Quote only the conversations that the viewer sees.
    """


def find_item(reference: str, among: QuerySet[Item] | None = None) -> Item:
    """By its id, or by enough of its beginning."""
    items = (Item.objects.all() if among is None else among).select_related("head")
    found: list[Item] = []
    if reference.isalnum() and len(reference) >= ID_LENGTH:
        found = list(items.filter(pk=reference))
    elif reference.isalnum() and len(reference) >= SHORTEST_PREFIX:
        found = list(items.filter(pk__startswith=reference)[:2])
    if len(found) > 1:
        raise InvalidError(_("More than one item begins with “%s”. Give the whole id.") % reference)
    if not found:
        raise NotFoundError(_("There is no item “%s”. `signoff items` lists them.") % reference)
    return found[0]


def matching(items: QuerySet[Item], *, kind: str = "", state: str = "") -> QuerySet[Item]:
    if kind:
        items = items.filter(kind=kind_named(kind).name)
    if state and state not in State.values:
        raise InvalidError(
            _("There is no state named “%(name)s”. The states are: %(states)s.")
            % {"name": state, "states": ", ".join(State.values)}
        )
    return (items.filter(state=state) if state else items).order_by("created_at", "pk")


def items_json(items: Iterable[Item], viewer: Viewer | None = None) -> list[dict[str, Any]]:
    """For people only: all but ``served`` is of the latest revision, which may not be approved."""
    evidence = Evidence.objects.select_related("conversation", "turn").order_by(
        "conversation__started_at", "turn__position"
    )
    evidence = viewer.visible(evidence) if viewer else evidence
    ids = [item.pk for item in items]
    shapes: dict[str, dict[str, Any]] = {}
    for batch in in_batches(ids):
        related = ("person", "approved__project", "approved__scope_agent", "head__project")
        rows = list(Item.objects.filter(pk__in=batch).select_related(*related, "head__scope_agent"))
        prefetch_related_objects(rows, Prefetch("evidence", evidence), "replaces")
        shapes |= {item.pk: _shape(item) for item in rows}
        describing(rows, shapes, viewer)
    return [shapes[pk] for pk in ids if pk in shapes]


def item_json(item: Item, viewer: Viewer | None = None) -> dict[str, Any]:
    return items_json([item], viewer)[0]


def _shape(item: Item) -> dict[str, Any]:
    served = item.approved if item.is_served else None
    return {
        "id": item.pk,
        "kind": item.kind,
        "state": item.state,
        "revision": item.head.number,
        "person": item.person.identifier,
        "text": item.head.text,
        "flags": item.head.flags,
        "evidence": [
            {"conversation": piece.conversation.source_id, "quote": piece.quote}
            for piece in item.evidence.all()
        ],
        "trust": {"uses": 0, "successes": 0, "lower_bound": 0.0},
        "title": item.head.title,
        "payload": item.head.data,
        "source": item.source,
        "origin": item.origin or None,
        **_place(item.head),
        "waiting": item.attention or None,
        "served_revision": served.number if served else None,
        "served": served and {"text": served.text, **_place(served)},
        "replaces": [old.pk for old in item.replaces.all()],
        "similar_to": item.similar_to_id,
        "created_at": item.created_at.isoformat(),
    }


def _place(revision: Revision) -> dict[str, str | None]:
    return {
        "project": revision.project.name if revision.project else None,
        "agent": revision.scope_agent.name if revision.scope_agent else None,
    }


@export.section("items", Item)
def _exported(person: Person) -> list[dict[str, Any]]:
    items = matching(Item.objects.filter(person=person))
    return [
        {**export.as_row(item), **shape}
        for item, shape in zip(items, items_json(items), strict=True)
    ]
