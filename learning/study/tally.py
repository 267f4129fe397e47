"""Tally and propose: join what is about one thing, count its conversations, and make one card.

A model's notes and the rules' findings both come through here.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from django.db import transaction
from django.utils.translation import gettext as _

from foundation.audit.actors import SYSTEM
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text.compare import Relation
from learning.review import citations, pools, proposals, revisions
from learning.review.citations import Citation
from learning.review.drafts import Draft, Source
from learning.review.kinds import kind_named
from learning.review.models import Evidence, Item
from learning.review.proposals import Result
from learning.study import conf, ledger
from learning.study.instructions import Told
from learning.study.kinds import Studied, gist_of
from learning.study.ledger import SOURCE, Entry
from learning.study.likeness import Likeness
from learning.study.models import KeptNote, NoteQuote


class Fate(Enum):
    PROPOSED = auto()
    JOINED = auto()
    WAITING = auto()
    TOLD = auto()
    WITHDRAWN = auto()
    REJECTED = auto()
    UNFOUNDED = auto()


@dataclass(frozen=True)
class Outcome:
    fate: Fate
    item: Item | None = None


_FATES = {
    Result.CREATED: Fate.PROPOSED,
    Result.REPEAT: Fate.JOINED,
    Result.SUPPRESSED: Fate.REJECTED,
    Result.NO_EVIDENCE: Fate.UNFOUNDED,
}


class Tally:
    """For one owner in one project. It holds their text, so keep it for one job."""

    def __init__(self, person: Person, project_id: str | None) -> None:
        self.person, self.project_id = person, project_id
        self.told, self.likeness = Told(person.pk, project_id), Likeness()
        self._entries: list[Entry] | None = None
        # A reader that wrote two notes in one answer meant two things.
        self._own: set[str] = set()

    @property
    def entries(self) -> list[Entry]:
        if self._entries is None:
            self._entries = ledger.load(self.person, self.project_id)
        return self._entries

    def entry(self, pk: str | None) -> Entry | None:
        return next((entry for entry in self.entries if entry.row.pk == pk), None)

    def add(
        self, draft: Draft, *, stated: bool = True, about: Entry | None = None, told: bool = False
    ) -> Outcome:
        """A reader may say that it is ``about`` a known entry, or that the agent is ``told`` it.

        Unless it was ``stated`` as a standing thing, it waits for more conversations.
        """
        kind = kind_named(draft.kind)
        evidence = citations.locate(self.person, kind, draft.citations)
        if not evidence and draft.source not in Source.NEED_NO_EVIDENCE:
            return Outcome(Fate.UNFOUNDED)
        gist = gist_of(draft.kind, draft.payload)
        twin = about or self._twin(draft, gist, evidence)
        if twin and twin.item:
            return self._join(twin, twin.item, draft)
        note = twin.row if twin and isinstance(twin.row, KeptNote) else None
        was_told = bool(note and note.told and not self.told.has_changed_since(note))
        told = told or was_told or self._is_told(draft)
        if told and draft.source != SOURCE:
            return Outcome(Fate.TOLD)
        if note:
            draft = _with_quotes(draft, [q.citation for q in note.quotes.select_related("turn")])
            evidence = citations.locate(self.person, kind, draft.citations)
        if told or not (self._is_supported(draft, evidence, stated) or draft.replaces):
            self._keep(note, draft, told)
            return Outcome(Fate.TOLD if told else Fate.WAITING)
        outcome = self._propose(draft, gist)
        if note:
            self._forget(note)
        return outcome

    def withdraw(self, entry: Entry) -> None:
        """Only what Signoff itself put forward, and nobody has touched."""
        if isinstance(entry.row, KeptNote):
            self._forget(entry.row)
        elif ledger.withdraw(entry.row) and entry in self.entries:
            self.entries.remove(entry)

    def _twin(self, draft: Draft, gist: str, evidence: Sequence[Evidence]) -> Entry | None:
        shared = Counter(ledger.sharing(evidence))
        for entry in sorted(self.entries, key=lambda e: (e.has_ended, -shared[e.row.pk])):
            if entry.item in draft.replaces or (entry.item and entry.item.scope_agent_id):
                continue
            if self._is_twin(entry, draft, gist, shared[entry.row.pk] / max(1, len(evidence))):
                return entry
        return None

    def _is_twin(self, entry: Entry, draft: Draft, gist: str, shared: float) -> bool:
        """``shared`` is the share of the draft's quotes that the entry has too."""
        by_model = [entry.source == SOURCE, draft.source == SOURCE]
        if not any(by_model) and entry.row.kind == draft.kind:
            return False  # A kind's own rules know best what repeats within it.
        relation = self.likeness.relation(gist, entry.gist)
        if relation is Relation.SAME or (all(by_model) and entry.row.pk in self._own):
            return relation is Relation.SAME
        if relation is not Relation.UNRELATED:
            return relation is Relation.PARAPHRASE
        if shared and not all(by_model):
            covered = shared == 1 and by_model[0]
            return covered or self.likeness.share_a_subject(gist, entry.gist)
        if by_model == [True, False] and self._is_said_again(entry, draft, gist):
            return True
        kind = kind_named(draft.kind)
        if isinstance(kind, Studied) and kind.literal and not shared:
            return False
        return self.likeness.rewords(gist, entry.gist, on_one_quote=shared >= 1 / 2)

    def _is_said_again(self, entry: Entry, draft: Draft, gist: str) -> bool:
        """Whether the rules have found the very words again from which a model wrote the entry."""
        said = [each.quote for each in draft.citations[:1] if each.quote]
        if not said or not self.likeness.share_terms(gist, entry.gist):
            return False
        return any(self.likeness.is_within(quote, said[0]) for quote in entry.quotes())

    def _join(self, twin: Entry, item: Item, draft: Draft) -> Outcome:
        if twin.has_ended:
            return Outcome(Fate.REJECTED, item)
        # Rules can only copy a sentence or list commands. A model's wording stands alone.
        if draft.source == SOURCE != item.source and ledger.is_untouched(item):
            return self._reword(twin, item, draft)
        with transaction.atomic():
            lock(item.person_id)
            if fresh := Item.objects.filter(pk=item.pk).first():
                citations.cite(fresh, draft.citations)
        self._own.add(item.pk)
        return Outcome(Fate.JOINED, fresh)

    def _reword(self, twin: Entry, item: Item, draft: Draft) -> Outcome:
        if item.kind != draft.kind:
            pieces = item.evidence.select_related("turn")
            draft = _with_quotes(draft, [Citation(each.turn_id, each.quote) for each in pieces])
            self.withdraw(twin)
            return self._propose(draft, gist_of(draft.kind, draft.payload))
        with transaction.atomic():
            revisions.revise(
                item=item,
                payload=draft.payload,
                actor=SYSTEM,
                revision=item.head.number,
                reason=_("Reworded by the model that studied the history."),
                citations=draft.citations,
            )
            Item.objects.filter(pk=item.pk).update(source=SOURCE)
        self.entries.remove(twin)
        return Outcome(Fate.JOINED, self._note(Item.objects.get(pk=item.pk)).item)

    def _is_told(self, draft: Draft) -> bool:
        return self.told.holds(draft.kind, draft.payload, draft.source, self.likeness)

    def _is_supported(self, draft: Draft, evidence: Sequence[Evidence], stated: bool) -> bool:
        if self.person.pool_of_id and draft.source == SOURCE:
            return pools.is_supported(self.person, SOURCE, (each.person_id for each in evidence))
        return stated or len({each.conversation_id for each in evidence}) >= conf.CONVERSATIONS()

    def _propose(self, draft: Draft, gist: str) -> Outcome:
        # Within a kind, and among the person's own statements, proposing finds these itself.
        kind = kind_named(draft.kind)
        rivals = [
            entry.item
            for entry in self.entries
            if entry.item and not entry.has_ended and entry.item.scope == draft.scope
            if entry.item.kind != draft.kind
            if not (kind.quotes_person and entry.item.spec.quotes_person)
            if kind.statement(draft.payload) and entry.item.spec.statement(entry.item.head.payload)
            if self.likeness.relation(gist, entry.gist) is Relation.CONTRADICTION
        ]
        draft = replace(draft, replaces=[*draft.replaces, *rivals])
        proposed = proposals.propose(person=self.person, draft=draft)
        if proposed.item and proposed.result is Result.CREATED:
            self._note(proposed.item)
        return Outcome(_FATES[proposed.result], proposed.item)

    @transaction.atomic
    def _keep(self, note: KeptNote | None, draft: Draft, told: bool) -> None:
        """The later wording is kept, since it was written with the earlier in view."""
        lock(self.person.pk)
        if note:
            self._forget(note)
        note = KeptNote.objects.create(
            person=self.person,
            kind=draft.kind,
            data=draft.payload.model_dump(mode="json"),
            project_id=self.project_id,
            everywhere=draft.scope.project_id is None,
            agent_id=draft.agent_id,
            told=told,
            told_by=self.told.digest if told else "",
            **({"pk": note.pk} if note else {}),
        )
        # Found again under the lock: a conversation may have been erased meanwhile.
        pieces = citations.locate(self.person, kind_named(draft.kind), draft.citations)
        columns = ("person_id", "conversation_id", "turn_id", "start", "end")
        NoteQuote.objects.bulk_create(
            NoteQuote(note=note, **{name: getattr(piece, name) for name in columns})
            for piece in pieces
        )
        if pieces:
            self._note(note)
        else:
            note.delete()

    def _note(self, row: Item | KeptNote) -> Entry:
        self.entries.insert(0, Entry.of(row))
        self._own.add(row.pk)
        return self.entries[0]

    def _forget(self, note: KeptNote) -> None:
        self.entries[:] = [entry for entry in self.entries if entry.row.pk != note.pk]
        KeptNote.objects.filter(pk=note.pk).delete()


def _with_quotes(draft: Draft, more: Sequence[Citation]) -> Draft:
    return replace(draft, citations=[*draft.citations, *more])
