"""What is known of a person in one project: their items in any state, and the notes that wait."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from foundation.audit.actors import SYSTEM, Actor
from foundation.people.models import Person
from learning.review import audit_actions
from learning.review.changes import Step, deciding
from learning.review.drafts import Source
from learning.review.models import Evidence, Item
from learning.review.proposals import WITHDRAWN
from learning.review.states import ENDED, Attention, State
from learning.study.kinds import gist_of, studied_kinds
from learning.study.models import KeptNote, NoteQuote

SOURCE = "study"
_LATEST = 1000
_QUOTES_COMPARED = 20


@dataclass(eq=False)
class Entry:
    row: Item | KeptNote
    gist: str

    @classmethod
    def of(cls, row: Item | KeptNote) -> "Entry":
        return cls(
            row, gist_of(row.kind, row.head.payload if isinstance(row, Item) else row.payload)
        )

    @property
    def item(self) -> Item | None:
        return self.row if isinstance(self.row, Item) else None

    @property
    def source(self) -> str:
        return self.item.source if self.item else SOURCE

    @property
    def has_ended(self) -> bool:
        return bool(self.item and self.item.state in ENDED)

    @property
    def pieces(self) -> QuerySet[Evidence] | QuerySet[NoteQuote]:
        return self.row.evidence.all() if isinstance(self.row, Item) else self.row.quotes.all()

    def quotes(self) -> list[str]:
        return [piece.quote for piece in self.pieces.select_related("turn")[:_QUOTES_COMPARED]]

    def is_for(self, project_id: str | None) -> bool:
        """Whether an agent that may study only this project may know of it."""
        is_served = bool(self.item and self.item.is_served and not self.item.has_waiting_revision)
        is_own = self.row.project_id == project_id
        return is_served or is_own or self.pieces.filter(conversation__project=project_id).exists()

    @property
    def status(self) -> str:
        """As a reader is told it."""
        if isinstance(self.row, KeptNote):
            return "in the instructions" if self.row.told else "waiting for support"
        if self.row.state == State.PENDING:
            return "proposed"
        return "rejected" if self.has_ended else "approved"


def load(person: Person, project_id: str | None) -> list[Entry]:
    """Served items, other live ones, notes, then what was turned down; each the latest first."""
    here = Q(project=None) | Q(project=project_id)
    items = Item.objects.filter(here, person=person, kind__in=studied_kinds())
    items = items.exclude(state=State.SUPERSEDED)
    notes = KeptNote.objects.filter(here | Q(everywhere=True), person=person)
    entries = [
        *map(Entry.of, items.select_related("head").order_by("-created_at", "pk")[:_LATEST]),
        *map(Entry.of, notes.order_by("-updated_at", "pk")[:_LATEST]),
    ]
    return sorted(entries, key=lambda one: (one.has_ended, not (one.item and one.item.is_served)))


def sharing(evidence: Sequence[Evidence]) -> Iterator[str]:
    """The id of an item or a note, once for each of these pieces whose words it also quotes."""
    spans = {piece.turn_id: (piece.start, piece.end) for piece in evidence[:500]}
    columns = ("turn", "start", "end")
    for pk, turn, start, end in (
        *Evidence.objects.filter(turn__in=spans).values_list("item", *columns),
        *NoteQuote.objects.filter(turn__in=spans).values_list("note", *columns),
    ):
        if start < spans[turn][1] and spans[turn][0] < end:
            yield pk


def is_untouched(item: Item) -> bool:
    """A proposal of Signoff's own that no person has edited, snoozed or decided about."""
    return (
        (item.state, item.attention, item.snoozed_until) == (State.PENDING, Attention.NEW, None)
        and item.approved_id is None
        and item.source not in Source.NEED_NO_EVIDENCE
        and not item.changes.exclude(decision__actor=str(SYSTEM)).exists()
    )


def withdraw(item: Item, actor: Actor = SYSTEM, within: Step | None = None) -> bool:
    """Take an untouched proposal out of the inbox. Unlike a rejection, this says nothing against
    a better proposal about the same thing."""
    with deciding(actor, audit_actions.SUPERSEDED, within) as step:
        item = step.take(item)
        if untouched := is_untouched(item):
            step.apply(
                item, audit_actions.SUPERSEDED, state=State.SUPERSEDED, state_reason=WITHDRAWN
            )
    return untouched
