"""What approving an item would write, from the same plans that deliver it."""

from dataclasses import dataclass, field, replace

from bridge.targets.entries import entry_of, in_scope, ranked, served_entries
from bridge.targets.files import bullets
from bridge.targets.models import Target
from bridge.targets.plan import DeliveryError, Entry, Step
from bridge.targets.status import CAUSES, short
from bridge.targets.synchronizer import earlier_of, rows_of
from features.memory_audit.origins import files_holding, written_by
from foundation.web.highlights import DiffLine, diff
from learning.review.models import Item, Revision
from learning.review.states import SERVED, Attention
from learning.review.states import State as ItemState


@dataclass(frozen=True)
class Write:
    """The same change at one or more places. ``note`` says why there is none, or its catch."""

    places: list[str]
    lines: list[DiffLine] = field(default_factory=list)
    note: str = ""

    @property
    def change(self) -> list[str]:
        """Places that differ only in their neighbouring lines and headings are shown as one."""
        skipped = ("", *bullets.HEADINGS.values())
        changed = (line for line in self.lines if line.sign and line.text not in skipped)
        return [self.note, *(line.sign + line.text for line in changed)]


def entry_after_approval(item: Item) -> Entry | None:
    """None if approval leaves the item unserved."""
    state = item.spec.approved_state if item.state == ItemState.PENDING else item.state
    serves = state in SERVED or not (item.state == ItemState.PENDING or item.has_waiting_revision)
    return entry_of(item, item.head) if serves and item.attention != Attention.RETIRE else None


def targets_for(item: Item, revision: Revision | None = None) -> list[Target]:
    """Those of the item's owner that would hold this revision, by default the current one."""
    revision = revision or item.current
    entry = entry_of(item, revision)
    return [
        target
        for target in Target.objects.filter(person=item.person_id).order_by("created_at")
        if entry and in_scope(revision, target) and target.destination.takes(entry)
    ]


def left_by(item: Item, targets: list[Target]) -> list[Target]:
    """Those that hold it now, and are not among the ones that will."""
    is_edited = item.is_served and item.has_waiting_revision
    return [target for target in targets_for(item) if target not in targets] if is_edited else []


def writes_of(item: Item, targets: list[Target]) -> list[Write]:
    entry = entry_after_approval(item)
    if entry and targets:
        entry = entry_of(item, item.head, files_holding([item.pk]).get(item.pk, ()))
    leaving = {item.pk, *item.replaces.values_list("pk", flat=True)}
    writes: list[Write] = []
    plans = [(target, entry) for target in targets] + [(t, None) for t in left_by(item, targets)]
    for write in (w for target, held in plans for w in _writes_at(target, item, held, leaving)):
        same = (w for w in writes if w.change == write.change)
        if twin := next(same, None):
            twin.places.extend(write.places)
        else:
            writes.append(write)
    return writes


def route(item: Item, places: list[str]) -> None:
    if entry := entry_of(item, item.head):
        targets = targets_for(item, item.head)
        places += [short(target.destination.place_for(entry)) for target in targets]


def _writes_at(target: Target, item: Item, entry: Entry | None, leaving: set[str]) -> list[Write]:
    if target.failures:
        return [Write([short(target.destination.address)], note=target.error)]
    served, rows = served_entries(target), rows_of(target)
    entries = [each for each in served if each.item not in leaving]
    if entry:
        known = entry.revision == 1 and item.pk in written_by(target.type, target.person_id)
        entry = replace(entry, known=known)
        position = next((n for n, each in enumerate(served) if each.item == item.pk), len(served))
        entries = ranked([*entries[:position], entry, *entries[position:]])
    earlier = earlier_of(target, rows)
    if (row := rows.get(item.pk)) and row.edit and row.edit.revision_id:
        earlier[item.pk] = replace(earlier[item.pk], released=row.edit.fingerprint)
    try:
        steps = target.destination.plan(entries, earlier)
    except DeliveryError as error:
        return [Write([short(target.destination.address)], note=str(error))]
    theirs = {rows[each].place for each in leaving if each in rows}
    return [
        Write(
            [short(step.place)], diff(_shown(step.before), _shown(step.after), 1), _note(step, item)
        )
        for step in steps
        if item.pk in step.outcomes or (step.place in theirs and step.before != step.after)
    ]


def _shown(text: str) -> str:
    return text.encode(errors="replace").decode()


def _note(step: Step, item: Item) -> str:
    outcome = step.outcomes.get(item.pk)
    if step.error:
        return str(step.error)
    return (outcome.note or str(CAUSES.get(outcome.state, ""))) if outcome else ""
