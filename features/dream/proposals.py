"""The two things that consolidation may propose: to drop an item, or to replace several by one."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from features.dream.digests import SOURCE
from features.dream.models import Considered
from features.dream.reports import Log, Move
from foundation.errors import ConflictError
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.review.automatic import raise_attention
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.models import Evidence, Item, Scope
from learning.review.proposals import Result, propose
from learning.review.states import Attention, State

# These name no other item, whose words would then outlive its erasure.
_WHY_DROP = {
    Move.MERGE: _("another item says the same"),
    Move.CONFLICT: _("a later item contradicts it"),
    Move.NOISE: _("it was said in passing, and not since"),
}
_WHY_REPLACE = {
    Move.MERGE: _("says in one what %d items say"),
    Move.GENERALISE: _("the rule behind %d items"),
}


class Proposer:
    def __init__(self, person: Person, log: Log) -> None:
        self._person, self._log = person, log
        self._taken: set[Item] = set()

    def is_free(self, item: Item) -> bool:
        """Whether no proposal to drop or replace it, or of the dream's own, is waiting."""
        waits = item.state == State.PENDING and (item.source == SOURCE or item.similar_to_id)
        return item not in self._taken and not waits

    @transaction.atomic
    def drop(self, move: Move, item: Item, *, in_favour_of: Item | None = None) -> None:
        """An approved item returns to the inbox for retirement. One that waits there already is
        offered the merge, or is listed in the report as noise."""
        others = [in_favour_of] if in_favour_of else []
        if item.pinned or not self.is_free(item) or not self._taken.isdisjoint(others):
            return
        if item.is_served and item.attention:
            return
        if not (self._unchanged([item, *others]) and self._first_time(move, [item, *others])):
            return
        if item.is_served:
            raise_attention(item=item, attention=Attention.RETIRE, summary=str(_WHY_DROP[move]))
        if move is Move.MERGE:
            Item.objects.filter(pk=item.pk).update(similar_to=in_favour_of)
        if item.is_served or move is Move.MERGE:
            self._taken.add(item)
        self._log.add(move, item, *others, drops=True)

    @transaction.atomic
    def replace(self, move: Move, items: Sequence[Item], payload: BaseModel, scope: Scope) -> None:
        if any(item.pinned or item in self._taken for item in items):
            return
        if not (self._unchanged(items) and self._first_time(move, items)):
            return
        evidence = list(Evidence.objects.filter(item__in=items).select_related("turn"))
        draft = Draft(
            kind=items[0].kind,
            payload=payload,
            # What was written by hand has no quote to pass on, and has to keep saying so.
            source=SOURCE if evidence else items[0].source,
            citations=[Citation(piece.turn_id, piece.quote) for piece in evidence],
            scope=scope,
            confidence=max(item.confidence for item in items),
            summary=_WHY_REPLACE[move] % len(items),
            replaces=items,
        )
        try:
            proposed = propose(person=self._person, draft=draft)
        except ConflictError as error:
            self._log.trouble(error)
            return
        if proposed.item and proposed.result is Result.CREATED:
            self._taken.update(items)
            self._log.add(move, proposed.item, *items)
            self.mark_shown([proposed.item])

    def were_shown(self, items: Sequence[Item]) -> bool:
        lookups = [self._lookup("shown", [item]) for item in items]
        return Considered.objects.filter(person=self._person, lookup__in=lookups).count() == len(
            items
        )

    def mark_shown(self, items: Sequence[Item]) -> None:
        for item in items:
            self._first_time("shown", [item])

    def _unchanged(self, items: Sequence[Item]) -> bool:
        """A reviewer may have decided about them since they were read."""
        lock(self._person.pk)
        now = Item.objects.filter(pk__in=[item.pk for item in items]).values_list("head", "state")
        return set(now) == {(item.head_id, item.state) for item in items}

    def _first_time(self, what: str, items: Sequence[Item]) -> bool:
        lookup = self._lookup(what, items)
        return Considered.objects.get_or_create(person=self._person, lookup=lookup)[1]

    def _lookup(self, what: str, items: Sequence[Item]) -> str:
        return self._person.sealing_key().digest("dream", what, *sorted(i.head_id for i in items))
