"""Making a target hold exactly the items that are served to it.

Intentions are committed before each write and results after it, so that a crash at any point
leaves rows from which the next run, or an erasure, finds everything that was written.
"""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy

from bridge.targets import edits
from bridge.targets.entries import served_entries
from bridge.targets.locks import files_lock
from bridge.targets.models import Delivery, Target
from bridge.targets.plan import (
    PRESENT,
    ChangedMeanwhileError,
    DeliveryError,
    Earlier,
    Entry,
    State,
    Step,
)
from foundation.audit.actors import SYSTEM
from foundation.audit.log import Action
from foundation.notify.outbox import Event, notify
from foundation.people.directory import lock
from learning.review.models import Item

# Of the targets that share a file, each may get in first once. After these tries, its job retries.
TRIES = 20
# Raise it when files are to be written differently, and every target is looked at again.
_LAYOUT = "2"

DELIVERED = Action("delivery.written", gettext_lazy("Delivered an item"))
WITHDRAWN = Action("delivery.withdrawn", gettext_lazy("Withdrew an item from a target"))
FAILED = Action("delivery.failed", gettext_lazy("A target began to fail"))

_AUDITED: dict[str, Action] = {State.DELIVERED: DELIVERED, State.WITHDRAWN: WITHDRAWN}
# Without ``edit``, whose row an erasure of the item may have deleted meanwhile.
_PROGRESS = ("state", "place", "note", "order", "text", "revision", "serial", "changed_at")


def sync(target: Target, *, empty: bool = False) -> None:
    """Call this with the target's lock held. ``empty`` withdraws everything."""
    stamp = stamp_of(target)
    errors: list[DeliveryError] = []
    for _try in range(TRIES):
        errors = _Run(target, [] if empty else served_entries(target)).carry_out()
        if not any(isinstance(error, ChangedMeanwhileError) for error in errors):
            break
    with transaction.atomic():
        lock(target.person_id)
        target.stamp, target.synced_at = stamp, timezone.now()
        target.error = " ".join(list(dict.fromkeys(map(str, errors)))[:3])
        target.failures = target.failures + 1 if errors else 0
        target.save(update_fields=["stamp", "synced_at", "error", "failures"])
        if target.failures == 1:
            FAILED.record(SYSTEM, person=target.person_id, target=target.pk)
            notify(Event.DELIVERY, targets=1)
    if errors:
        raise DeliveryError(target.error)


def stamp_of(target: Target) -> str:
    """Changes when one of the target's files does, without reading any."""
    destination = target.destination
    parts = []
    if destination.editable:
        places = {row.place for row in target.deliveries.exclude(state=State.WITHDRAWN)}
        for place in sorted(places.union(destination.places(), destination.watched()) - {""}):
            with suppress(OSError):
                status = Path(place).stat()
                parts.append(f"{place} {status.st_ctime_ns} {status.st_mtime_ns} {status.st_size}")
    return target.sealing_key().digest("stamp", _LAYOUT, *parts)


def rows_of(target: Target) -> dict[str, Delivery]:
    return {row.item_ref: row for row in target.deliveries.select_related("edit__item")}


def earlier_of(target: Target, rows: Mapping[str, Delivery]) -> dict[str, Earlier]:
    living = Item.objects.filter(pk__in=target.deliveries.values("item_ref"))
    ids = set(living.values_list("pk", flat=True))
    return {
        item: Earlier(
            State(row.state),
            row.place,
            row.text,
            released=row.edit.fingerprint if row.edit and edits.is_decided(row.edit) else "",
            serial=row.serial,
            erased=item not in ids,
            order=row.order,
        )
        for item, row in rows.items()
    }


class _Run:
    def __init__(self, target: Target, entries: list[Entry]) -> None:
        self.target, self.destination = target, target.destination
        self.entries = {entry.item: entry for entry in entries}
        self.rows = rows_of(target)
        self.earlier = earlier_of(target, self.rows)
        self.leaving = [row for item, row in self.rows.items() if item not in self.entries]

    def carry_out(self) -> list[DeliveryError]:
        self._save(row for row in self.leaving if self._begin_withdrawal(row))
        try:
            steps = self.destination.plan(list(self.entries.values()), self.earlier)
        except DeliveryError as error:
            return [error]
        self._save(row for step in steps for row in self._announce(step))
        errors = {step: step.error for step in steps if step.error}
        for step in steps:
            for item, text in step.edits.items():
                edits.keep_edit(delivery=self.rows[item], place=step.place, text=text)
            try:
                self._write(step)
            except DeliveryError as error:
                errors[step] = error
            else:
                self._record(step, {failed.place for failed in errors})
        self._finish_withdrawals(list(errors))
        return list(errors.values())

    def _begin_withdrawal(self, row: Delivery) -> bool:
        if row.state in (State.WITHDRAWING, State.WITHDRAWN):
            return False
        may_be_there = row.state in {*PRESENT, State.WAITING}
        row.state, row.note = State.WITHDRAWING if may_be_there else State.WITHDRAWN, ""
        return True

    def _announce(self, step: Step) -> Iterable[Delivery]:
        """An item that may be about to appear somewhere gets a row that says where."""
        for item, outcome in step.outcomes.items():
            row = self.rows.get(item)
            if row is None:
                row = Delivery(person_id=self.target.person_id, target=self.target, item_ref=item)
                self.rows[item] = row
            elif outcome.state is not State.DELIVERED or self._is_certain(row):
                continue
            row.state, row.place = State.WAITING, step.place
            yield row

    def _is_certain(self, row: Delivery) -> bool:
        """A file can be read back, but a post that timed out may or may not have arrived."""
        if self.destination.editable:
            return row.state in {*PRESENT, State.WITHDRAWING}
        return row.state == State.DELIVERED and row.text == self.entries[row.item_ref].text

    def _write(self, step: Step) -> None:
        if step.error:
            raise step.error
        if step.write:
            with files_lock() if self.destination.editable else nullcontext():
                step.write()

    def _record(self, step: Step, failed: set[str]) -> None:
        changed, moved = [], []
        for item, outcome in step.outcomes.items():
            row = self.rows[item]
            if row.place != step.place and row.place in failed:
                # It has moved, but the row goes on pointing at the copy that is still to go.
                continue
            now: dict[str, object] = {
                "state": outcome.state,
                "place": step.place,
                "note": outcome.note,
            }
            if outcome.state is State.DELIVERED:
                entry = self.entries[item]
                now |= {"text": entry.text, "revision": entry.revision, "edit_id": None}
            elif outcome.state is State.WITHDRAWN:
                now["text"] = ""
            if any(getattr(row, name) != value for name, value in now.items()):
                for name, value in now.items():
                    setattr(row, name, value)
                row.serial += 1
                changed.append(row)
            if row.order != outcome.order:
                row.order = outcome.order
                moved.append(row)
        self._save(changed, done=True)
        self._save(row for row in moved if row not in changed)

    def _finish_withdrawals(self, failed: list[Step]) -> None:
        gone = [
            row
            for row in self.leaving
            if not any(Path(row.place).is_relative_to(step.place) for step in failed)
        ]
        withdrawn = [row for row in gone if row.state == State.WITHDRAWING]
        for row in withdrawn:
            row.state, row.text, row.edit, row.serial = State.WITHDRAWN, "", None, row.serial + 1
        self._save(withdrawn, done=True)
        if erased := [row.pk for row in gone if self.earlier[row.item_ref].erased]:
            Delivery.objects.filter(pk__in=erased).delete()

    def _save(self, rows: Iterable[Delivery], *, done: bool = False) -> None:
        if not (rows := list(rows)):
            return
        with transaction.atomic():
            # Raises once the person is erased, so that nothing new is written for them.
            lock(self.target.person_id)
            for row in rows:
                row.changed_at = timezone.now()
                fields = _PROGRESS if row.edit_id else (*_PROGRESS, "edit")
                row.save(update_fields=None if row._state.adding else fields)
                if done and (action := _AUDITED.get(row.state)):
                    action.record(
                        SYSTEM,
                        person=row.person_id,
                        item=row.item_ref,
                        target=row.target_id,
                        revision=row.revision,
                    )
                if done and row.state == State.DELETED:
                    edits.offer_retirement(delivery=row)
