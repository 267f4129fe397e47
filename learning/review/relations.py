"""How a draft relates to the items that a person already has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from conversations.models import StoredTurn
from foundation.encryption.caches import PersonCache
from foundation.people.models import Person
from foundation.text.compare import Comparer, Relation
from foundation.text.embeddings import embed
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import KINDS, kind_named
from learning.review.models import Evidence, Item, Revision
from learning.review.specs import Spec
from learning.review.states import ENDED, State

CACHED_PEOPLE = 64
# A conversation that was stored this soon after it "began" came with no date of its own.
UNDATED_WITHIN = timedelta(minutes=1)

# For each revision, hashes of its topics: enough to find the few items worth unsealing.
_topics: PersonCache[dict[str, frozenset[int]]] = PersonCache(lambda: CACHED_PEOPLE)

_CLOSEST_FIRST = (Relation.SAME, Relation.CONTRADICTION, Relation.PARAPHRASE, Relation.UNRELATED)


@dataclass
class Related:
    """``same`` gain the evidence, ``similar`` is offered as a merge, and ``contradicted`` are
    superseded on approval.

    ``rejected`` makes the draft unwanted: it is the same claim, reworded or not, turned down, or
    the opposite claim, said since.
    """

    same: list[Item] = field(default_factory=list)
    similar: Item | None = None
    contradicted: list[Item] = field(default_factory=list)
    rejected: Item | None = None


def find(person: Person, draft: Draft) -> Related:
    related = Related()
    kind = kind_named(draft.kind)
    if not (statement := kind.statement(draft.payload)):
        return related
    comparer = Comparer(embed)
    # One remark may be taken for a fact by one extractor and for a preference by another.
    kinds = _kinds_like(kind) if draft.citations else [kind.name]
    items = Item.objects.filter(person=person, kind__in=kinds)
    cited = _cited_alike(items, draft)
    for item in _on_topic(person, items, statement, comparer):
        relation = _relation(statement, item, comparer)
        if item.pk in cited:
            # A single message does not contradict itself, and one quote makes one item.
            if cited[item.pk] and (item.source != draft.source or item.head.number > 1):
                relation = Relation.SAME
            elif relation is Relation.CONTRADICTION:
                continue
        _note(related, item, relation, draft)
    if related.similar and any(twin.state_reason == "merged" for twin in related.same):
        related.same.append(related.similar)
    if kind.quotes_person and draft.citations and related.contradicted:
        related.rejected = related.rejected or said_since(related.contradicted, draft.citations)
    return related


def _note(related: Related, item: Item, relation: Relation, draft: Draft) -> None:
    if relation is Relation.CONTRADICTION:
        # A project's rule is an exception to a general one, and replaces nothing outside it.
        rival = item.project_id == draft.scope.project_id and draft.scope.covers(item.scope)
        if rival and item.state not in ENDED:
            related.contradicted.append(item)
        return
    if not item.scope.covers(draft.scope):
        return
    if relation is Relation.SAME:
        related.same.append(item)
    elif relation is Relation.PARAPHRASE and item.state == State.REJECTED:
        related.rejected = item
    elif relation is Relation.PARAPHRASE and item.state not in ENDED and item.kind == draft.kind:
        served_already = related.similar and related.similar.is_served
        related.similar = related.similar if served_already else item


def _kinds_like(kind: Spec[Any]) -> list[str]:
    return [
        one.name
        for one in KINDS.values()
        if one is kind or (one.quotes_person and kind.quotes_person)
    ]


def _statement_of(revision: Revision) -> str:
    return kind_named(revision.kind).statement(revision.payload) or ""


def _relation(statement: str, item: Item, comparer: Comparer) -> Relation:
    """An item with an edit waiting is both what is served and what may be."""
    revisions = [item.head, item.approved] if item.has_waiting_revision else [item.head]
    found = (comparer.compare(statement, _statement_of(one)) for one in revisions if one)
    return min(found, key=_CLOSEST_FIRST.index)


def _on_topic(
    person: Person, items: QuerySet[Item], statement: str, comparer: Comparer
) -> Iterator[Item]:
    """The items that share a topic with the statement, in any of their revisions."""
    revisions = Revision.objects.filter(person=person, item__in=items)
    owners = dict(revisions.values_list("pk", "item_id"))
    known = _topics.get(person.pk) or _topics.put(person.pk, {})
    for pk, revision in Revision.objects.in_bulk(owners.keys() - known.keys()).items():
        known[pk] = frozenset(map(hash, comparer.topics(_statement_of(revision))))
    wanted = set(map(hash, comparer.topics(statement)))
    ids = {item for pk, item in owners.items() if not wanted.isdisjoint(known.get(pk, ()))}
    found = Item.objects.select_related("head", "approved").in_bulk(ids)
    yield from sorted(found.values(), key=lambda item: item.created_at)


def _cited_alike(items: QuerySet[Item], draft: Draft) -> dict[str, bool]:
    """The items that quote a turn which the draft quotes, and whether they quote the same words."""
    if not kind_named(draft.kind).quotes_person:
        return {}
    quotes = {citation.turn_id: citation.quote for citation in draft.citations}
    pieces = Evidence.objects.filter(turn__in=quotes, item__in=items).select_related("turn")
    return {
        piece.item_id: piece.quote in quotes[piece.turn_id] or quotes[piece.turn_id] in piece.quote
        for piece in pieces
    }


def said_since(contradicted: list[Item], citations: Sequence[Citation]) -> Item | None:
    """Histories are imported in any order, and last year's address must not replace today's."""
    turns = StoredTurn.objects.select_related("conversation")
    cited = turns.filter(pk__in=[citation.turn_id for citation in citations])
    drafted = max(filter(None, map(_said_at, cited)), default=None)
    if drafted is None:
        return None
    for item in contradicted:
        times = map(_said_at, turns.filter(pk__in=item.evidence.values("turn")))
        if any(at and at > drafted for at in times):
            return item
    return None


def _said_at(turn: StoredTurn) -> datetime | None:
    conversation = turn.conversation
    undated = abs(conversation.updated_at - conversation.last_at) < UNDATED_WITHIN
    return None if undated else turn.at or conversation.started_at


def served_rival(item: Item, revision: Revision) -> Item | None:
    """An item in use that this revision, if it were served too, would contradict."""
    rivals = (other for other in _near(item, revision) if _opposes(revision, other.current))
    return next((other for other in rivals if other.is_served), None)


def _near(item: Item, revision: Revision) -> list[Item]:
    if not (statement := _statement_of(revision)):
        return []
    others = Item.objects.filter(person=item.person_id, kind__in=_kinds_like(item.spec))
    others = others.exclude(pk=item.pk).exclude(state__in=ENDED)
    return list(_on_topic(item.person, others, statement, Comparer()))


def _contradicts(one: Revision, other: Revision) -> bool:
    said = _statement_of(one), _statement_of(other)
    return all(said) and Comparer().compare(*said) is Relation.CONTRADICTION


def _opposes(new: Revision, old: Revision) -> bool:
    """A narrower rule is an exception to a general one, and no rival of it."""
    is_rival = new.project_id == old.project_id and new.scope.covers(old.scope)
    return is_rival and _contradicts(new, old)


def follow_change(item: Item) -> None:
    """What an approval replaces depends on what each side says now, after any edit or restore."""
    # ``find`` has dealt with a new proposal, and its first decision changes nothing.
    if item.state in ENDED or (item.head.number == 1 and not item.changes.exists()):
        return
    if item.awaits_sign_off:
        _find_replaced(item)
    if item.is_served:
        for other in _near(item, item.current):
            if other.awaits_sign_off and _opposes(other.head, item.current):
                other.replaces.add(item)


def _find_replaced(item: Item) -> None:
    rivals = {other for other in _near(item, item.head) if _opposes(item.head, other.current)}
    # A proposal keeps those that it was made to replace, and not for contradicting them.
    is_proposal = item.state in (State.PENDING, State.TRIAL)
    for other in set(item.replaces.exclude(state__in=ENDED)) - rivals:
        if not is_proposal or any(_contradicts(one, other.current) for one in item.revisions.all()):
            item.replaces.remove(other)
    item.replaces.add(*rivals.difference(item.replacements.filter(state=State.PENDING)))
