"""New revisions of an item. The approved one stays served until its successor is approved."""

from collections.abc import Sequence

from django.db.models import Max
from django.utils.translation import gettext as _
from pydantic import BaseModel

from foundation.audit.actors import Actor
from foundation.errors import ConflictError, ForbiddenError
from learning.review import audit_actions
from learning.review.changes import Step, deciding
from learning.review.citations import Citation, cite
from learning.review.models import Item, Revision, Scope
from learning.review.states import ENDED, Attention, State


class OutdatedError(ConflictError):
    def __init__(self, item: Item, seen: int) -> None:
        super().__init__(
            _("You saw revision %(seen)d, but the item is now at revision %(now)d. Read it again.")
            % {"seen": seen, "now": item.head.number}
        )
        self.item, self.seen = item, seen


def check_revision(item: Item, revision: int | None) -> None:
    if revision is not None and revision != item.head.number:
        raise OutdatedError(item, revision)


def new_revision(
    item: Item,
    payload: BaseModel,
    number: int,
    actor: Actor,
    reason: str = "",
    scope: Scope | None = None,
) -> Revision:
    scope = scope or item.scope
    return Revision.objects.create(
        person_id=item.person_id,
        item_id=item.pk,
        number=number,
        kind=item.kind,
        data=payload.model_dump(mode="json"),
        scope_agent_id=scope.agent_id,
        project_id=scope.project_id,
        flags=sorted({str(finding.category) for finding in item.spec.findings(payload)}),
        author=str(actor),
        reason=reason,
    )


def revise(
    *,
    item: Item,
    payload: BaseModel,
    actor: Actor,
    revision: int | None = None,
    reason: str = "",
    scope: Scope | None = None,
    citations: Sequence[Citation] = (),
    by_hand: bool = False,
    within: Step | None = None,
) -> Item:
    """Add a revision, of the text or the scope, to review. ``reason`` says where it came from.

    Only a person's edit reopens an item that has ended; any other is just kept in its history.
    ``by_hand`` is an edit found in a file, which is offered even if it has been seen before.
    """
    with deciding(actor, audit_actions.REVISED, within) as step:
        item = step.take(item)
        check_revision(item, revision)
        cite(item, citations)
        fields: dict[str, object] = {}
        latest = item.head.scope if item.has_waiting_revision else item.scope
        if scope not in (None, latest, item.scope) and not actor.is_person:
            raise ForbiddenError(_("Only a person can change where an item applies."))
        scope = scope if scope and actor.is_person else latest
        differs = (payload, scope) != (item.head.payload, latest)
        if differs and (by_hand or actor.is_person or _is_new(item, payload)):
            number = item.revisions.aggregate(last=Max("number"))["last"] + 1
            head = new_revision(item, payload, number, actor, reason, scope)
            if item.state not in ENDED:
                attention = Attention.NEW if item.state == State.PENDING else Attention.CHANGED
                fields |= {"head": head, "attention": attention, "snoozed_until": None}
            elif actor.is_person:
                fields |= {"head": head, "attention": Attention.NEW, "state": State.PENDING}
        if fields:
            step.apply(item, audit_actions.REVISED, **fields)
    return item


def _is_new(item: Item, payload: BaseModel) -> bool:
    """An extractor that runs again must not offer a revision that is in the history already."""
    return all(old.payload != payload for old in item.revisions.all())
