"""Taking a decision back. There is no timer: it works until its items change again."""

from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from foundation.audit.actors import Actor, ActorKind
from foundation.audit.log import ACTIONS
from foundation.errors import ConflictError, ForbiddenError
from foundation.hooks import Hook
from foundation.people.directory import lock
from foundation.people.models import Project
from learning.review import audit_actions, relations
from learning.review.changes import snapshot, spoken_of, write
from learning.review.citations import recount
from learning.review.models import Change, Decision, Item, Revision
from learning.review.states import SERVED, State

_DECISIVE = ("state", "head_id", "approved_id")
_HAS_CHANGES = Exists(Change.objects.filter(decision=OuterRef("pk")))


@Hook
def reverted(change: Change, item: Item) -> None:
    """Inside the transaction, once the item is as it was: take back ``change.effects``."""


@dataclass(frozen=True)
class Undoable:
    """A decision, with what it was about: the first of ``count`` items, in the words it had."""

    decision: Decision
    revision: Revision
    count: int

    @classmethod
    def of(cls, decision: Decision) -> "Undoable | None":
        changes = sorted(decision.changes.all(), key=attrgetter("position"))
        if decision.action == audit_actions.MERGED.name:
            changes = changes[:1]
        # What an approval replaced comes back with it, but is not what was decided.
        decided = [one for one in changes if one.after["state"] != State.SUPERSEDED] or changes
        if not decided:
            return None
        count = len({change.item_id for change in decided})
        return cls(decision, _revision_of(decided[0], decision.action), count)

    @property
    def words(self) -> str:
        action = ACTIONS.get(self.decision.action, audit_actions.MOVED).label
        if self.count > 1:
            return _("%(action)s: %(count)d items") % {"action": action, "count": self.count}
        return _("%(action)s “%(title)s”") % {"action": action, "title": self.revision.title}


def decisions_of(actor: Actor) -> QuerySet[Decision]:
    """Those that they may take back, the latest first."""
    standing = Decision.objects.filter(undone=False).order_by("-at")
    if actor.kind == ActorKind.CLI:
        # The command line belongs to the owner, who also decides in the browser.
        return standing.filter(actor__regex=r"^(cli|user|standing):")
    return standing.filter(actor=str(actor))


def last_decision(actor: Actor, item: Item | None = None) -> Decision | None:
    """The last that changed something, or that changed this item."""
    if item:
        return decisions_of(actor).filter(pk__in=item.changes.values("decision")).first()
    return decisions_of(actor).filter(_HAS_CHANGES).first()


def last_act(actor: Actor) -> Decision:
    """What a bare “undo” means. If that left nothing to undo, it says so once, and moves on."""
    latest, undoable = decisions_of(actor).first(), last_decision(actor)
    if undoable is None:
        raise ConflictError(_("There is nothing to undo."))
    if latest == undoable:
        return undoable
    decisions_of(actor).filter(~_HAS_CHANGES, at__gte=undoable.at).update(undone=True)
    raise ConflictError(
        _(
            "Nothing was undone: what was done last changed nothing, or was an erasure, which is "
            "final. Undo again to take back the decision before it."
        )
    )


def undo(*, actor: Actor, decision: Decision | None = None) -> list[Item]:
    """Undo a decision, by default the actor's last. Items that have changed since are left."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can undo a decision."))
    decision = decision or last_act(actor)
    with transaction.atomic():
        for person_id in sorted(set(decision.changes.values_list("person_id", flat=True))):
            lock(person_id)
        if not Decision.objects.filter(pk=decision.pk, undone=False).update(undone=True):
            raise ConflictError(_("That decision has been undone already."))
        changes = decision.changes.order_by("-position")
        items = {item.pk: item for change in changes if (item := _revert(change, decision, actor))}
    # Raised after the commit, so that the next undo reaches the decision before this one.
    if not items:
        raise ConflictError(_("That decision can't be undone: its items have changed since."))
    return list(items.values())


def left_alone(decision: Decision | None, undone: list[Item]) -> list[Item]:
    """The items of an undone decision that had changed since."""
    touched = Item.objects.filter(changes__decision=decision) if decision else Item.objects.none()
    return list(touched.exclude(pk__in=[item.pk for item in undone]).distinct().order_by("pk"))


def _revision_of(change: Change, action: str) -> Revision:
    then = Item(**{name: change.after[name] for name in _DECISIVE})
    was_head = change.before["head_id"] == then.head_id
    head = then.head if was_head else Revision.objects.get(pk=change.before["head_id"])
    return spoken_of(action, then, head)


def _revert(change: Change, decision: Decision, actor: Actor) -> Item | None:
    item = Item.objects.select_related("head", "approved").get(pk=change.item_id)
    now = snapshot(item)
    fields: dict[str, Any] = {
        name: value for name, value in change.before.items() if value != change.after[name]
    }
    if any(now[name] != change.after[name] for name in _DECISIVE) or _is_opposed(item, change):
        if not change.effects:
            return None
        fields = {}
    if fields.get("snoozed_until"):
        fields["snoozed_until"] = datetime.fromisoformat(fields["snoozed_until"])
    _revert_bare_scope(item, fields)
    if "approved_id" in fields:
        Revision.objects.filter(pk=item.approved_id).update(approved_by="", approved_at=None)
    if change.evidence_added:
        item.evidence.filter(pk__in=change.evidence_added).delete()
        recount(item)
    write(item, audit_actions.UNDONE, actor, fields, _revision_of(change, decision.action))
    reverted(change, item)
    return item


def _is_opposed(item: Item, change: Change) -> bool:
    """Whether it would be served again beside its opposite."""
    served = change.before["approved_id"] if change.before["state"] in SERVED else None
    if served is None or (item.is_served and served == item.approved_id):
        return False
    return relations.served_rival(item, Revision.objects.get(pk=served)) is not None


def _revert_bare_scope(item: Item, fields: dict[str, Any]) -> None:
    """A decision stored by 0.1.0 may have moved an item without making a revision."""
    if fields.get("project_id") and not Project.objects.filter(pk=fields["project_id"]).exists():
        del fields["project_id"]
    if scope := {name: fields[name] for name in ("project_id", "scope_agent_id") if name in fields}:
        item.revisions.update(**scope)
        item.refresh_from_db()
