"""Turning a posted form into a decision. The inbox and an item's own page both come here."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from foundation.accounts.access import Viewer
from foundation.errors import ConflictError, ForbiddenError, InvalidError
from learning.review import audit_actions, decisions, undo
from learning.review.changes import leave_nothing_to_undo, spoken_of
from learning.review.kinds import kind_named
from learning.review.models import Decision, Item, Revision
from learning.review.revisions import OutdatedError, revise
from learning.review.views.editor import Editor

DECISIONS = {
    "approve": (decisions.approve, audit_actions.APPROVED, gettext_lazy("Approved “%s”")),
    "reject": (decisions.reject, audit_actions.REJECTED, gettext_lazy("Rejected “%s”")),
    "trial": (decisions.start_trial, audit_actions.TRIED, gettext_lazy("Started a trial of “%s”")),
    "snooze": (decisions.snooze, audit_actions.SNOOZED, gettext_lazy("Snoozed “%s”")),
    "wake": (decisions.wake, audit_actions.WOKEN, gettext_lazy("Woke “%s”")),
    "retire": (decisions.retire, audit_actions.RETIRED, gettext_lazy("Retired “%s”")),
    "restore": (decisions.restore, audit_actions.RESTORED, gettext_lazy("Restored “%s”")),
    "pin": (decisions.pin, audit_actions.PINNED, gettext_lazy("Changed the pin of “%s”")),
}


@dataclass(frozen=True)
class Acted:
    """``editor`` is a form to show again, with its errors. ``warning`` names what was skipped."""

    message: str = ""
    item: Item | None = None
    editor: Editor | None = None
    warning: str = ""


@dataclass(frozen=True)
class UndoButton:
    """``has_key`` is False once something else has been done, so that a habit can't press it."""

    decision: str
    words: str
    has_key: bool


def undo_button(viewer: Viewer, *, item: Item | None = None, kind: str = "") -> UndoButton | None:
    """For the user's last decision about this item, or their last of all if it is of this kind."""
    latest = undo.decisions_of(viewer.actor).first() if viewer.can_write else None
    undoable = undo.Undoable.of(latest) if latest and not item else None
    if latest and not undoable and (earlier := undo.last_decision(viewer.actor, item)):
        undoable = undo.Undoable.of(earlier)
    if not undoable or kind not in ("", undoable.revision.kind):
        return None
    if not _may_undo(viewer, undoable.decision):
        return None
    return UndoButton(undoable.decision.pk, undoable.words, undoable.decision == latest)


def act(request: HttpRequest, viewer: Viewer) -> Acted:
    action = request.POST.get("action", "")
    if action == "undo":
        return _undo(viewer, request.POST.get("decision"))
    if action.startswith("bulk-"):
        return _bulk(request, viewer, action.removeprefix("bulk-"))
    item = _item(viewer, request.POST.get("item", ""))
    revision = _number(request.POST.get("revision", ""))
    if action in DECISIONS:
        decide, done, message = DECISIONS[action]
        before, item = item, decide(item=item, revision=revision, actor=viewer.actor)
        head = item.head if item.head_id == before.head_id else before.head
        return Acted(message % spoken_of(done.name, item, head).title, item)
    if action == "merge":
        into = _item(viewer, request.POST.get("into", ""))
        decisions.merge(item=item, revision=revision, into=into, actor=viewer.actor)
        return Acted(_("Merged into “%s”") % into.current.title, item)
    if action == "revert":
        old = viewer.get(item.revisions.all(), request.POST.get("to", ""))
        reason = _("It goes back to revision %d.") % old.number
        item = revise(
            item=item,
            payload=old.payload,
            scope=old.scope,
            revision=revision,
            reason=reason,
            actor=viewer.actor,
        )
        return Acted(_("The earlier text waits for your approval."), item)
    if action == "save":
        return _save(request, viewer, item, revision)
    raise _malformed()


def _save(request: HttpRequest, viewer: Viewer, item: Item, revision: int) -> Acted:
    editor = Editor.of(kind_named(item.kind), item.person, item, request.POST)
    if result := editor.result():
        payload, scope = result
        try:
            item = revise(
                item=item, payload=payload, scope=scope, revision=revision, actor=viewer.actor
            )
            return Acted(_("Saved “%s”") % item.head.title, item)
        except OutdatedError as error:
            item = error.item
        except (ConflictError, InvalidError) as error:
            editor.form.add_error(None, str(error))
    # The form comes back with the latest revision, so the reviewer has to be shown that one.
    if revision != item.head.number:
        editor.overtaken(seen=revision)
    return Acted(item=item, editor=editor)


def _undo(viewer: Viewer, named: str | None) -> Acted:
    own = undo.decisions_of(viewer.actor)
    if named is None:
        decision = undo.last_act(viewer.actor)
    elif named.isalnum() and (found := own.filter(pk=named).first()):
        decision = found
    else:
        raise ConflictError(_("That decision has been undone already."))
    if not _may_undo(viewer, decision):
        raise ForbiddenError(_("That decision is about items that you no longer review."))
    undoable = undo.Undoable.of(decision)
    items = undo.undo(actor=viewer.actor, decision=decision)
    warning = " ".join(
        _("“%s” has changed since, and is left as it is.") % item.current.title
        for item in undo.left_alone(decision, items)
        if viewer.visible(Item.objects.filter(pk=item.pk)).exists()
    )
    shown = next((item for item in items if item.attention), items[0] if len(items) == 1 else None)
    return Acted(_("Undone: %s") % (undoable.words if undoable else ""), shown, warning=warning)


def _may_undo(viewer: Viewer, decision: Decision) -> bool:
    """Their role or their agents may have changed since."""
    if viewer.sees_all:
        return True
    changed = Item.objects.filter(changes__decision=decision)
    theirs = viewer.visible(changed)
    # What an approval replaced comes back with it, whoever's agent it is from.
    return not changed.exclude(pk__in=theirs).exclude(replacements__in=theirs).exists()


def _bulk(request: HttpRequest, viewer: Viewer, name: str) -> Acted:
    if name not in DECISIONS:
        raise _malformed()
    pairs = [value.partition(":") for value in request.POST.getlist("seen")]
    decide, action, _message = DECISIONS[name]
    if not pairs:
        leave_nothing_to_undo(viewer.actor, action)
        raise InvalidError(_("Select some items first."))
    seen = [(_item(viewer, pk), _number(revision)) for pk, _colon, revision in pairs]
    bulk = decisions.decide_many(decide=decide, action=action, seen=seen, actor=viewer.actor)
    count = len(bulk.done)
    message = ngettext("%(action)s: %(count)d item", "%(action)s: %(count)d items", count)
    skipped = (
        _("Skipped “%(title)s”: %(cause)s") % {"title": _seen(item, seen).title, "cause": cause}
        for item, cause in bulk.skipped
    )
    return Acted(message % {"action": action.label, "count": count}, warning=" ".join(skipped))


def _seen(item: Item, seen: list[tuple[Item, int]]) -> Revision:
    return item.head if (item, item.head.number) in seen else item.current


def _item(viewer: Viewer, pk: str) -> Item:
    return viewer.get(Item.objects.all(), pk)


def _number(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise _malformed()
    return int(text)


def _malformed() -> InvalidError:
    return InvalidError(_("The form was incomplete. Reload the page and try again."))
