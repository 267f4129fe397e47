"""How deliveries stand, in words, for pages and for the CLI."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from bridge.targets.models import Delivery, Target
from bridge.targets.plan import State
from learning.review.models import Item

_WORDS = {
    State.WAITING: (_("Waiting"), "info"),
    State.DELIVERED: (_("Delivered"), "go"),
    State.EDITED: (_("Edited there"), "warn"),
    State.DELETED: (_("Deleted there"), "warn"),
    State.NO_ROOM: (_("Did not fit"), "warn"),
    State.BLOCKED: (_("Not written"), "no"),
    State.AT_SOURCE: (_("Already there"), "go"),
    State.WITHDRAWING: (_("Being withdrawn"), "info"),
    State.WITHDRAWN: (_("Withdrawn"), ""),
}
CAUSES = {
    State.EDITED: _("The edit is kept, and this item is not updated there until it is decided."),
    State.DELETED: _("Someone deleted it there, so it is not written again."),
    State.AT_SOURCE: _("It is there already, so it is not written a second time."),
}
_NEED_A_LOOK = (State.EDITED, State.DELETED, State.NO_ROOM, State.BLOCKED)


@dataclass(frozen=True)
class Status:
    """``state`` is a delivery's, or ``failed`` where its target can't catch up with the item."""

    delivery: Delivery
    item: Item | None

    @property
    def failed(self) -> bool:
        row, item = self.delivery, self.item
        approved = item.approved.number if item and item.approved else row.revision
        behind = row.state == State.DELIVERED and row.revision != approved
        return bool(row.target.failures) and (
            behind or row.state in (State.WAITING, State.WITHDRAWING)
        )

    @property
    def state(self) -> str:
        return "failed" if self.failed else str(self.delivery.state)

    @property
    def label(self) -> str:
        return str(_("Failed") if self.failed else _WORDS[State(self.delivery.state)][0])

    @property
    def tone(self) -> str:
        return "no" if self.failed else _WORDS[State(self.delivery.state)][1]

    @property
    def cause(self) -> str:
        row = self.delivery
        if self.failed:
            return row.target.error
        problem = row.edit.problem if row.edit and row.state == State.EDITED else ""
        return row.note or f"{problem} {CAUSES.get(State(row.state), '')}".strip()

    @property
    def needs_a_look(self) -> bool:
        return self.failed or self.delivery.state in _NEED_A_LOOK

    @property
    def can_restore(self) -> bool:
        return self.delivery.state in (State.EDITED, State.DELETED)

    @property
    def place(self) -> str:
        return short(self.delivery.place)


def statuses(rows: QuerySet[Delivery]) -> list[Status]:
    """Those that need a look come first."""
    # The deliveries first: one that a job adds in between would seem to be an erased item's.
    listed = list(rows.select_related("target", "edit").order_by("changed_at"))
    items = Item.objects.filter(pk__in=rows.values("item_ref")).select_related("head", "approved")
    by_id = {item.pk: item for item in items}
    found = (Status(row, by_id.get(row.item_ref)) for row in listed)
    return sorted(found, key=lambda status: (not status.needs_a_look, status.state == "withdrawn"))


@dataclass(frozen=True)
class Health:
    target: Target
    statuses: list[Status]

    @classmethod
    def of(cls, target: Target) -> "Health":
        return cls(target, statuses(target.deliveries.exclude(state=State.WITHDRAWN)))

    @property
    def troubled(self) -> list[Status]:
        return [status for status in self.statuses if status.needs_a_look and not status.failed]

    @property
    def is_catching_up(self) -> bool:
        behind = (State.WAITING, State.WITHDRAWING)
        return not self.target.synced_at or any(each.state in behind for each in self.statuses)

    @property
    def unapproved(self) -> int:
        """How many of its items have an edit that is not written until it is approved."""
        items = (status.item for status in self.statuses if not status.needs_a_look)
        return sum(item.has_waiting_revision for item in items if item)

    @property
    def delivered(self) -> int:
        return sum(status.state == State.DELIVERED for status in self.statuses)

    @property
    def address(self) -> str:
        return short(self.target.destination.address)


def short(place: str) -> str:
    path, home = Path(place), Path.home()
    return str("~" / path.relative_to(home)) if path.is_relative_to(home) else place


def target_json(target: Target) -> dict[str, Any]:
    health, destination = Health.of(target), target.destination
    return {
        "id": target.pk,
        "type": target.type,
        "path": destination.address,
        "person": target.person.identifier,
        "project": target.project.name if target.project else None,
        "agent": target.agent.name if target.agent else None,
        "everywhere": target.everywhere,
        "places": destination.places(),
        "options": {name: target.options[name] for name in destination.accepts & {*target.options}},
        "error": target.error or None,
        "synced_at": target.synced_at.isoformat() if target.synced_at else None,
        "counts": dict(Counter(status.state for status in health.statuses)),
        "left_out": [
            {"item": status.delivery.item_ref, "state": status.state, "reason": status.cause}
            for status in health.troubled
        ],
    }


def describe(items: Sequence[Item], shapes: dict[str, dict[str, Any]], viewer: object) -> None:
    """A shared item's deliveries are its people's own, so they are left out."""
    by_id = {item.pk: item for item in items}
    for item in items:
        shapes[item.pk]["deliveries"] = []
    rows = Delivery.objects.filter(item_ref__in=by_id).exclude(state=State.WITHDRAWN)
    for row in rows.select_related("target", "edit"):
        status = Status(row, by_id[row.item_ref])
        if row.person_id == by_id[row.item_ref].person_id:
            shapes[row.item_ref]["deliveries"].append(
                {
                    "target": row.target_id,
                    "place": row.place,
                    "state": status.state,
                    "reason": status.cause or None,
                }
            )
