"""What Signoff may do to an item by itself. None of it serves a word that nobody approved."""

from foundation.audit.actors import SYSTEM, Actor
from learning.review import audit_actions
from learning.review.changes import Step, deciding
from learning.review.models import Item
from learning.review.states import ENDED, Attention, State


def move(
    *, item: Item, to: State, reason: str, actor: Actor = SYSTEM, within: Step | None = None
) -> Item:
    """Age, revive, demote or graduate an approved item. ``reason`` is a code, for the audit log.

    Nothing happens if the item has left the state in which the caller saw it.
    """
    seen = item.state
    with deciding(actor, audit_actions.MOVED, within) as step:
        item = step.take(item)
        if item.state == seen != to and item.state not in (State.PENDING, *ENDED):
            attention = Attention.CHANGED if item.has_waiting_revision else ""
            step.apply(
                item, audit_actions.MOVED, state=to, state_reason=reason, attention=attention
            )
    return item


def raise_attention(
    *, item: Item, attention: Attention, summary: str = "", actor: Actor = SYSTEM
) -> Item:
    """Put an approved item before a reviewer again, unless it is there already."""
    with deciding(actor, audit_actions.RAISED) as step:
        item = step.take(item)
        if not item.attention and item.state not in ENDED:
            step.apply(
                item, audit_actions.RAISED, attention=attention, summary=summary or item.summary
            )
    return item
