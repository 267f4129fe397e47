"""The one way an item changes: checked against the table, audited, undoable, and announced."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, ForbiddenError, NotFoundError
from foundation.hooks import Hook
from foundation.people.directory import lock, raise_version
from foundation.rows import the_one
from learning.review import audit_actions, relations
from learning.review.kinds import kind_named
from learning.review.models import Change, Decision, Item, Revision
from learning.review.states import ENDED, MOVES, SERVED, State

UNDOABLE_FIELDS = (
    "state",
    "state_reason",
    "head_id",
    "approved_id",
    "attention",
    "held",
    "pinned",
    "snoozed_until",
)


@Hook
def changed(item: Item, was_served: bool) -> None:
    """Inside the transaction: an item was proposed or changed. Enqueue what follows from it."""


@dataclass
class Step:
    """A decision in the making. Everything done through it is undone as one."""

    actor: Actor
    action: Action
    decision: Decision | None = None
    changes: list[Change] = field(default_factory=list)

    @property
    def items(self) -> list[Item]:
        return list({change.item_id: change.item for change in self.changes}.values())

    def take(self, item: Item) -> Item:
        """The item as it is now, with its owner locked until the decision commits."""
        lock(item.person_id)
        rows = Item.objects.select_related("head", "approved", "person")
        if fresh := the_one(rows.filter(pk=item.pk)):
            return fresh
        raise NotFoundError(_("That item has been erased."))

    def apply(self, item: Item, action: Action, /, **fields: Any) -> Change:
        """Change an item that was taken."""
        state = fields.get("state", item.state)
        if state != item.state and state not in MOVES[item.state]:
            raise ConflictError(
                _("This item is %(now)s, so it can't become %(then)s.")
                % {"now": State(item.state).label.lower(), "then": State(state).label.lower()}
            )
        if fields.get("approved") not in (None, item.approved) and not self.actor.can_sign_off:
            raise ForbiddenError(_("Only a person can approve an item."))
        if state in ENDED:
            fields = {"attention": "", "snoozed_until": None, **fields}
        before = snapshot(item)
        write(item, action, self.actor, fields)
        return self.note(item, before)

    def note(self, item: Item, before: dict[str, Any], **effects: Any) -> Change:
        """Make part of the decision whatever has happened to the item since the snapshot."""
        if self.decision is None:
            self.decision = Decision.objects.create(actor=str(self.actor), action=self.action.name)
        change = Change.objects.create(
            person_id=item.person_id,
            decision=self.decision,
            item=item,
            position=len(self.changes),
            before=before,
            after=snapshot(item),
            effects=effects,
        )
        self.changes.append(change)
        return change


@contextmanager
def deciding(actor: Actor, action: Action, within: Step | None = None) -> Iterator[Step]:
    """Begin a decision, or go on with ``within``. A part that fails leaves the rest standing."""
    step = within or Step(actor, action)
    decision, count = step.decision, len(step.changes)
    try:
        with transaction.atomic():
            yield step
            if within is None and step.decision is None:
                leave_nothing_to_undo(actor, action)
    except BaseException:
        step.decision = decision
        del step.changes[count:]
        raise


def leave_nothing_to_undo(actor: Actor, action: Action) -> None:
    """For an act that changed nothing, or is final: an undo must not take it for the one before."""
    if actor.is_person:
        Decision.objects.create(actor=str(actor), action=action.name)


def write(
    item: Item, action: Action, actor: Actor, fields: dict[str, Any], about: Revision | None = None
) -> None:
    was, scope_was, head_was, current_was = item.state, item.scope, item.head, item.current
    for name, value in fields.items():
        setattr(item, name, value)
    if item.state != was:
        item.state_since = timezone.now()
        item.state_reason = fields.get("state_reason", "")
    if item.current != current_was:
        item.scope_agent_id, item.project_id = item.current.scope_agent_id, item.current.project_id
    if (item.head, item.current) != (head_was, current_was):
        describe(item)
    if item.is_served and (was not in SERVED or item.scope != scope_was):
        kind_named(item.kind).check_serving(item)
    item.save(force_update=True)
    details = {"reason": item.state_reason} if item.state != was and item.state_reason else {}
    action.record(
        actor,
        person=item.person_id,
        item=item.pk,
        kind=item.kind,
        revision=(about or spoken_of(action.name, item, head_was)).number,
        was=was,
        state=item.state,
        **details,
    )
    announce(item, was_served=was in SERVED)


def spoken_of(action: str, item: Item, head_before: Revision) -> Revision:
    """The revision that an action, just done to the item, was about."""
    if action == audit_actions.REJECTED.name:
        return head_before
    of_what_waits = (
        audit_actions.REVISED.name,
        audit_actions.SNOOZED.name,
        audit_actions.WOKEN.name,
    )
    return item.head if action in of_what_waits else item.current


def describe(item: Item) -> None:
    """Bring the columns that are derived from a payload up to date."""
    item.facet = item.spec.facet(item.current.payload)
    item.fingerprint = item.sealing_key().digest(
        "item", item.kind, item.spec.identity(item.head.payload)
    )


def announce(item: Item, *, was_served: bool) -> None:
    raise_version(item.person_id)
    relations.follow_change(item)
    changed(item, was_served)


def snapshot(item: Item) -> dict[str, Any]:
    values = {name: getattr(item, name) for name in UNDOABLE_FIELDS}
    return {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in values.items()
    }
