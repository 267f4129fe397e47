"""What a reviewer can do with an item. HTML, REST, the CLI and jobs all call these."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, ForbiddenError, InvalidError, SignoffError
from foundation.people.directory import lock
from learning.review import audit_actions, conf, pools, relations
from learning.review.changes import Step, deciding
from learning.review.citations import attach
from learning.review.kinds import kind_named
from learning.review.models import Evidence, Item, Revision
from learning.review.revisions import check_revision
from learning.review.states import ENDED, Attention, State


class BlockedError(ConflictError):
    def __init__(self, labels: Iterable[str]) -> None:
        super().__init__(
            _("The safety scan blocks this text (%s). Edit it, then approve it.")
            % "; ".join(sorted(set(labels)))
        )


def approve(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    """Sign off on exactly this revision, or agree to whatever else brought it to the inbox."""
    with deciding(actor, audit_actions.APPROVED, within) as step:
        item = _take(step, item, revision)
        if item.attention == Attention.RETIRE:
            step.apply(item, audit_actions.RETIRED, state=State.DEPRECATED)
        elif item.state == State.PENDING:
            _sign_off(step, item, audit_actions.APPROVED, item.spec.approved_state)
        elif item.state in ENDED:
            raise ConflictError(
                _("This item is %s. Restore it to the inbox first.")
                % State(item.state).label.lower()
            )
        elif item.has_waiting_revision:
            _sign_off(
                step, item, audit_actions.APPROVED, kind_named(item.kind).state_after_edit(item)
            )
        elif item.state != State.ACTIVE or item.attention:
            _sign_off(step, item, audit_actions.APPROVED, State.ACTIVE)
    return item


def start_trial(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    with deciding(actor, audit_actions.TRIED, within) as step:
        item = _take(step, item, revision)
        if not item.spec.can_trial:
            raise InvalidError(_("This kind of item has no trial. Approve or reject it."))
        _sign_off(step, item, audit_actions.TRIED, State.TRIAL)
    return item


def reject(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    """Turn down what waits. For an approved item that is the change, and the item stays."""
    with deciding(actor, audit_actions.REJECTED, within) as step:
        item = _take(step, item, revision)
        if item.state == State.PENDING:
            step.apply(item, audit_actions.REJECTED, state=State.REJECTED)
        elif item.has_waiting_revision or item.attention == Attention.RETIRE:
            step.apply(item, audit_actions.REJECTED, head=item.approved, attention="")
        elif item.attention in (Attention.STANDING, Attention.NOT_STICKING):
            step.apply(item, audit_actions.REJECTED, state=State.DEPRECATED)
        elif item.state == State.TRIAL:
            step.apply(item, audit_actions.REJECTED, state=State.REJECTED)
        elif item.state != State.REJECTED:
            raise ConflictError(
                _("This item is %s, with nothing waiting. To stop serving it, retire it.")
                % State(item.state).label.lower()
            )
    return item


def retire(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    with deciding(actor, audit_actions.RETIRED, within) as step:
        item = _take(step, item, revision, or_current=True)
        if item.state == State.PENDING:
            raise ConflictError(_("This item was never approved. Reject it instead."))
        if item.state != State.DEPRECATED:
            step.apply(item, audit_actions.RETIRED, state=State.DEPRECATED)
    return item


def restore(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    """Serve again what was set aside automatically. What a person ended goes to the inbox."""
    with deciding(actor, audit_actions.RESTORED, within) as step:
        item = _take(step, item, revision, or_current=True)
        if item.state in ENDED:
            step.apply(item, audit_actions.RESTORED, state=State.PENDING, attention=Attention.NEW)
        elif item.state in (State.ARCHIVED, State.QUARANTINED, State.STALE):
            if rival := relations.served_rival(item, item.current):
                raise ConflictError(
                    _("“%s” is in use, and says the opposite. Retire that first.")
                    % rival.current.title
                )
            step.apply(item, audit_actions.RESTORED, state=State.ACTIVE)
        else:
            raise ConflictError(_("This item is in use or waiting, so it needs no restoring."))
    return item


def snooze(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    with deciding(actor, audit_actions.SNOOZED, within) as step:
        item = _take(step, item, revision)
        if not item.attention:
            raise ConflictError(_("This item is not in the inbox."))
        until = timezone.now() + timedelta(days=conf.SNOOZE_DAYS())
        step.apply(item, audit_actions.SNOOZED, snoozed_until=until)
    return item


def wake(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    with deciding(actor, audit_actions.WOKEN, within) as step:
        item = _take(step, item, revision)
        if item.is_snoozed:
            step.apply(item, audit_actions.WOKEN, snoozed_until=None)
    return item


def pin(*, item: Item, revision: int, actor: Actor, within: Step | None = None) -> Item:
    """Pin it, so that it never ages, or take the pin out."""
    action = audit_actions.UNPINNED if item.pinned else audit_actions.PINNED
    with deciding(actor, action, within) as step:
        pinned = not item.pinned
        item = _take(step, item, revision)
        step.apply(item, action, pinned=pinned)
    return item


def merge(*, item: Item, revision: int, into: Item, actor: Actor) -> Item:
    """Give an item's evidence to another, which keeps its own words."""
    with deciding(actor, audit_actions.MERGED) as step:
        item, into = _take(step, item, revision), step.take(into)
        if into == item or (into.person_id, into.kind) != (item.person_id, item.kind):
            raise InvalidError(_("Merge it into another item of the same person and kind."))
        if into.state in ENDED:
            raise ConflictError(_("The other item is no longer in use. Choose one that is."))
        if item.is_served and not (into.is_served and into.scope.covers(item.scope)):
            raise ConflictError(
                _(
                    "This item is in use, and “%s” is not approved for all of the same places, so "
                    "agents would lose it. Approve that one first, or merge it into this one."
                )
                % into.current.title
            )
        step.apply(item, audit_actions.MERGED, state=State.SUPERSEDED, state_reason="merged")
        copied = ("person_id", "conversation_id", "turn_id", "start", "end")
        added = attach(into, (Evidence(**piece) for piece in item.evidence.values(*copied)))
        change = step.apply(into, audit_actions.MERGED)
        change.evidence_added = [piece.pk for piece in added]
        change.save(update_fields=["evidence_added"])
    return item


@dataclass(frozen=True)
class Bulk:
    done: list[Item]
    skipped: list[tuple[Item, str]]


def decide_many(
    *, decide: Callable[..., Item], action: Action, seen: list[tuple[Item, int]], actor: Actor
) -> Bulk:
    """One decision for many items, undone as one. A flagged item is never approved in bulk."""
    bulk = Bulk([], [])
    with deciding(actor, action) as step:
        for person_id in sorted({item.person_id for item, _revision in seen}):
            lock(person_id)
        for item, revision in seen:
            try:
                if decide is approve:
                    _check_plain(item)
                bulk.done.append(decide(item=item, revision=revision, actor=actor, within=step))
            except SignoffError as error:
                bulk.skipped.append((item, str(error)))
    return bulk


def _check_plain(item: Item) -> None:
    if item.has_waiting_revision and item.head.scope != item.scope:
        raise ConflictError(_("It changes where it applies, so it needs a look of its own."))
    if item.spec.findings(item.head.payload):
        raise ConflictError(_("It is flagged, so it needs a look of its own."))
    if caution := kind_named(item.kind).caution(item):
        raise ConflictError(caution)


def _take(step: Step, item: Item, revision: int, *, or_current: bool = False) -> Item:
    """``or_current`` is for a decision that says nothing about an edit that waits."""
    if not step.actor.can_sign_off:
        raise ForbiddenError(_("Only a person can decide about an item."))
    item = step.take(item)
    if not (or_current and revision == item.current.number):
        check_revision(item, revision)
    return item


def _sign_off(step: Step, item: Item, action: Action, state: str) -> None:
    blocking = [found.label for found in item.spec.findings(item.head.payload) if found.blocking]
    blocking += [_("the personal detail “%s”") % detail for detail in pools.details_in(item)]
    if blocking:
        raise BlockedError(blocking)
    # First, so that a replacement fits under its kind's limit. A trial replaces nothing yet.
    replacing = Item.replaces.through.objects.filter(from_item=item)
    if state != State.TRIAL and item.awaits_sign_off and replacing.exists():
        for old in item.replaces.exclude(state__in=ENDED).select_related("head"):
            step.apply(old, audit_actions.SUPERSEDED, state=State.SUPERSEDED)
    Revision.objects.filter(pk=item.head_id).update(
        approved_by=str(step.actor), approved_at=timezone.now()
    )
    attention = "" if step.actor.is_person else Attention.STANDING
    step.apply(
        item,
        action,
        state=state,
        approved=item.head,
        attention=attention,
        held=False,
        snoozed_until=None,
    )
