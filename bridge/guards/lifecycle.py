"""A guard follows its rule: out of use and back, to another scope, and into erasure.

This is worked out from the rule's state at every change, and is no decision of its own, so
whatever undoes the rule's change undoes this too.
"""

from collections.abc import Collection

from django.utils.translation import gettext as _

from bridge.guards.kind import KIND, RULE_KINDS, guards_of, rule_of
from foundation.audit.actors import SYSTEM
from learning.followup import not_sticking
from learning.review import audit_actions, changes, item_erasure
from learning.review.models import Item
from learning.review.revisions import new_revision
from learning.review.states import ENDED, Attention, State

WITH_ITS_RULE = "with_its_rule"


def follow(item: Item, was_served: bool) -> None:
    if item.kind in RULE_KINDS:
        # Few rules have any, and asking that is a far smaller query than asking for them.
        guards = guards_of(item)
        for guard in guards if guards.exists() else ():
            _follow_state(guard, item)
            _follow_scope(guard, item)
    elif item.kind == KIND and (rule := rule_of(item)):
        _follow_state(item, rule)
        if item.is_served and not was_served and rule.attention == Attention.NOT_STICKING:
            not_sticking.answered(rule)


def _follow_state(guard: Item, rule: Item) -> None:
    is_set_aside = guard.state_reason == WITH_ITS_RULE
    if guard.state == State.PENDING or (is_set_aside and guard.state == State.REJECTED):
        state = State.REJECTED if rule.state in ENDED else State.PENDING
        attention: str = Attention.NEW
    elif guard.is_served or is_set_aside:
        waiting = State.DEPRECATED if rule.state in ENDED else State.ARCHIVED
        state = State.ACTIVE if rule.is_served else waiting
        attention = Attention.CHANGED if guard.has_waiting_revision else ""
    else:
        return
    if state != guard.state:
        fields = {
            "state": state,
            "state_reason": "" if state in (State.ACTIVE, State.PENDING) else WITH_ITS_RULE,
            "attention": "" if state in ENDED else attention,
        }
        changes.write(guard, audit_actions.MOVED, SYSTEM, fields)


def _follow_scope(guard: Item, rule: Item) -> None:
    """Until this is approved, the guard holds only where both it and its rule do.

    A scope that a person gave the guard itself is left alone.
    """
    head, approved = guard.head, guard.approved
    if guard.state in ENDED or head.scope == rule.scope:
        return
    if head.scope not in {revision.scope for revision in rule.revisions.all()}:
        return
    is_pending = guard.state == State.PENDING
    if (
        approved
        and not is_pending
        and (approved.payload, approved.scope) == (head.payload, rule.scope)
    ):
        changes.write(guard, audit_actions.REVISED, SYSTEM, {"head": approved, "attention": ""})
        return
    number = guard.revisions.count() + 1
    reason = _("Its rule now applies elsewhere.")
    fields = {
        "head": new_revision(guard, head.payload, number, SYSTEM, reason, rule.scope),
        "attention": Attention.NEW if is_pending else Attention.CHANGED,
    }
    changes.write(guard, audit_actions.REVISED, SYSTEM, fields)


def foresee(going: set[Item], conversations: Collection[str]) -> None:
    going.update([guard for one in going if one.kind in RULE_KINDS for guard in guards_of(one)])


def erase_with_rule(item: Item) -> None:
    for guard in guards_of(item) if item.kind in RULE_KINDS else ():
        item_erasure.delete(guard, SYSTEM)
