"""Read: find the next packet, and take the notes that come back through the pipeline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Conversation
from conversations.store import PausedError
from foundation.errors import ConflictError, InvalidError
from foundation.hooks import Hook
from foundation.people import directory
from foundation.people.models import Agent, Person
from foundation.safety.secrets import mask
from learning.review.drafts import Draft
from learning.review.kinds import kind_named
from learning.review.models import EVERYWHERE, Item
from learning.study import packets, unread
from learning.study.answers import INSTRUCTIONS, Dropped, Note
from learning.study.ledger import SOURCE
from learning.study.packets import Packet
from learning.study.retraction import change, is_later, retract
from learning.study.sizes import Size
from learning.study.tally import Fate, Outcome, Tally
from learning.study.verifier import Verifier

_WHY_DROPPED = {
    Fate.TOLD: gettext_lazy("The agent's instructions say it already."),
    Fate.REJECTED: gettext_lazy("It was turned down before, or the opposite was said since."),
    Fate.UNFOUNDED: gettext_lazy("Its quotes have been erased."),
}


@Hook
def noted(item: Item, note: Note, strict: bool) -> None:
    """This note became the item, or was joined to it. ``strict`` is for a small model's."""


@Hook
def studied(person: Person, packet: Packet, strict: bool) -> None:
    """Inside the transaction: a model's notes on this packet have been taken."""


@dataclass
class Report:
    kept: int = 0
    waiting: int = 0
    withdrawn: int = 0
    proposed: Counter[str] = field(default_factory=Counter)
    dropped: list[Dropped] = field(default_factory=list)


def next_packet(
    person: Person, waiting: QuerySet[Conversation], size: Size, *, confined: bool = False
) -> Packet | None:
    """Turns that hold nothing to read are passed over on the way."""
    while (packet := packets.select(person, waiting, size, confined)) and packet.is_empty:
        _finish(person, packet)
    return packet


def take(person: Person, packet: Packet, notes: Sequence[Note], *, strict: bool) -> Report:
    """Safe to repeat: the same notes find their own cards again."""
    if Person.objects.filter(pk=person.pk, paused=True).exists():
        raise PausedError
    tally, report = Tally(person, packet.project_id), Report()
    verifier = Verifier(person, packet, tally.told.text, strict=strict)
    for note in notes:
        try:
            outcome = _take_one(note, packet, verifier, tally)
        except (InvalidError, ConflictError) as error:
            report.dropped.append(Dropped(mask(note.text), mask(str(error))))
            continue
        if reason := _WHY_DROPPED.get(outcome.fate):
            report.dropped.append(Dropped(note.text, str(reason)))
            continue
        if outcome.item and note.change != "retires":
            noted(outcome.item, note, strict)
        report.kept += 1
        report.withdrawn += outcome.fate is Fate.WITHDRAWN
        report.waiting += outcome.fate is Fate.WAITING
        if outcome.item and outcome.fate is Fate.PROPOSED:
            report.proposed[outcome.item.kind] += 1
    with transaction.atomic():
        _finish(person, packet)
        studied(person, packet, strict)
    return report


def _take_one(note: Note, packet: Packet, verifier: Verifier, tally: Tally) -> Outcome:
    about = tally.entry(packet.known.get(note.known.strip()))
    if note.change == "retires":
        if about is None:
            raise InvalidError(_("It retires something, but names no known entry."))
        said = [ground.citation for ground in verifier.grounds(note, typed_only=True)]
        if not is_later(said, about):
            raise InvalidError(_("Its quotes are no later word than the entry's own."))
        return retract(tally, about, said, SOURCE)
    draft, typed, stated = verifier.verify(note)
    # Only the person's own words can change their mind.
    if about and note.change == "replaces" and typed and is_later(draft.citations, about):
        return change(tally, about, draft)
    is_written = note.known.strip().lower() == INSTRUCTIONS and note.change == "none"
    told = is_written and bool(tally.told.documents)
    outcome = tally.add(draft, stated=stated, about=about, told=told)
    if outcome.fate is not Fate.TOLD:
        _offer_to_pool(draft)
    return outcome


def _offer_to_pool(draft: Draft) -> None:
    """How the agent should work may hold for all of its people, once enough of them show it."""
    agent = Agent.objects.filter(pk=draft.agent_id, pooling=True).first()
    if agent and kind_named(draft.kind).procedural:
        Tally(directory.pool_of(agent), None).add(replace(draft, scope=EVERYWHERE))


@transaction.atomic
def _finish(person: Person, packet: Packet) -> None:
    directory.lock(person.pk)
    unread.advance(person.pk, packet.stretches)
