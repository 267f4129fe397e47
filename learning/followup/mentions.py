"""Brings the stored mentions of a person's rules up to date with all that is known now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from django.db import transaction

from conversations.models import Conversation, StoredTurn
from conversations.store import in_batches
from conversations.transcript import CallStatus, Origin
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text.compare import Relation
from learning.followup import recurrences, restatements
from learning.followup.models import Mention, Rule
from learning.followup.rules import Followed, Piece
from learning.review import audit_actions
from learning.review.models import Change, Cursor, Evidence
from learning.study import sentences
from learning.study.likeness import Likeness
from learning.study.models import Sentences
from learning.study.sentences import Sentence

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# How far a model that is trusted with judgement has read a conversation.
BY_MODEL = "followup.model"


def update(person: Person, followed: Sequence[Followed]) -> None:
    said, vectors = sentences.latest(Sentences.objects.filter(person=person))
    conversations = Conversation.objects.filter(person=person)
    places = conversations.only("project", "started_at", "updated_at", "person").in_bulk()
    stored = {
        (one.rule_id, one.turn_id): one
        for one in Mention.objects.filter(person=person).defer("error")
    }
    wrong = [one for one in stored.values() if one.wrong]
    wanted = {(one.rule_id, one.turn_id): one for one in _cited(person, followed, places)}
    doubtful = set()
    for one, is_plain in (
        *_matched(followed, said, vectors, wrong, places),
        *((one, True) for one in _recurring(person, followed)),
    ):
        key = one.rule_id, one.turn_id
        if key not in wanted and not is_plain:
            doubtful.add(key)
        if wanted.setdefault(key, one) is not one and not wanted[key].found:
            wanted[key].found, wanted[key].error = True, one.error
    turns = _turns([turn for _rule, turn in wanted])
    cursors = Cursor.objects.filter(person=person, extractor=BY_MODEL)
    read = dict(cursors.values_list("conversation", "position"))
    for key, one in list(wanted.items()):
        turn, place = turns.get(one.turn_id), places.get(one.conversation_id)
        if turn is None or place is None:
            del wanted[key]
            continue
        if one.found and not one.again:
            # The turns that were there at the approval were compared then, and keep their answer.
            one.again = stored[key].again if key in stored else place.updated_at > one.rule.since
        if key in doubtful and one.again and turn.position < read.get(place.pk, 0):
            del wanted[key]  # A model read this with the rule in view, and saw no repeat.
    searched = {one.conversation for one in said}
    rules = {one.rule.pk for one in followed}
    gone = [
        one.pk
        for key, one in stored.items()
        if key not in wanted and one.rule_id in rules and not one.wrong
        if one.conversation_id in searched or not one.found
    ]
    _store(person, wanted, stored, gone, turns)


def _cited(
    person: Person, followed: Sequence[Followed], places: dict[str, Conversation]
) -> Iterator[Mention]:
    """A call that worked shows how a thing is done, and not that anyone had to say it."""
    merges = Change.objects.filter(person=person, decision__action=audit_actions.MERGED.name)
    merged = {pk for added in merges.values_list("evidence_added", flat=True) for pk in added}
    for one in followed:
        later = _read_later(one, places) - merged
        for piece in one.pieces:
            has_failed = piece.turn.status == CallStatus.FAILED
            if has_failed or piece.turn.origin == Origin.TYPED:
                mention = _mention(one.rule, piece.conversation_id, piece.turn_id, piece)
                mention.error = recurrences.line_of(piece.turn) if has_failed else ""
                mention.again = piece.pk in later
                yield mention


def _read_later(one: Followed, places: dict[str, Conversation]) -> set[str]:
    """The evidence that was read after the approval. A quote is cited wherever it stands, so some
    that was cited since is from the very history that led to the rule."""
    since = one.rule.since
    cited = [
        (piece, places[piece.conversation_id])
        for piece in one.pieces
        if isinstance(piece, Evidence) and piece.conversation_id in places
    ]
    known = [place.started_at for piece, place in cited if piece.created_at <= since]
    return {
        piece.pk
        for piece, place in cited
        if piece.created_at > since
        if place.updated_at > since or all(place.started_at > at for at in known)
    }


def _matched(
    followed: Sequence[Followed],
    said: Sequence[Sentence],
    vectors: "NDArray[np.float32]",
    wrong: Sequence[Mention],
    places: dict[str, Conversation],
) -> Iterator[tuple[Mention, bool]]:
    in_turn = defaultdict[str, list[int]](list)
    for index, sentence in enumerate(said):
        in_turn[sentence.turn].append(index)

    def within(spans: Sequence[Piece | Mention]) -> list[int]:
        return sorted(
            index
            for span in spans
            for index in in_turn[span.turn_id]
            if said[index].start < span.end and span.start < said[index].end
        )

    wordings = []
    for one in followed:
        denied = within([mark for mark in wrong if mark.rule_id == one.rule.pk])
        quotes = [index for index in within(one.pieces) if index not in denied]
        vector = sentences.unpacked(one.rule.vector, 1)
        wordings.append(
            restatements.Wording(one.text, vector, quotes, denied, bool(one.rule.item_id))
        )
    likeness = Likeness()
    for index, sentence, is_plain in restatements.matches(wordings, said, vectors):
        rule, place = followed[index].rule, places.get(sentence.conversation)
        if place is None or not (rule.item_id or place.project_id in rule.projects):
            continue
        # The opposite is a change of mind, or another project's way.
        if likeness.relation(sentence.text, followed[index].text) is not Relation.CONTRADICTION:
            mention = _mention(rule, sentence.conversation, sentence.turn, sentence)
            mention.found = True
            yield mention, is_plain


def _recurring(person: Person, followed: Sequence[Followed]) -> Iterator[Mention]:
    for one, failure, line in recurrences.recurrences(followed, person.pk):
        mention = _mention(one.rule, failure.conversation, failure.turn, None)
        mention.error, mention.found = line, True
        yield mention


def _mention(rule: Rule, conversation: str, turn: str, span: Piece | Sentence | None) -> Mention:
    start, end = (span.start, span.end) if span else (0, 0)
    place = {"conversation_id": conversation, "turn_id": turn, "start": start, "end": end}
    return Mention(person_id=rule.person_id, rule=rule, **place)


def _turns(ids: Sequence[str]) -> dict[str, StoredTurn]:
    return {
        turn.pk: turn
        for batch in in_batches(ids)
        for turn in StoredTurn.objects.filter(pk__in=batch)
    }


@transaction.atomic
def _store(
    person: Person,
    wanted: dict[tuple[str, str], Mention],
    stored: dict[tuple[str, str], Mention],
    gone: Sequence[str],
    turns: dict[str, StoredTurn],
) -> None:
    lock(person.pk)
    for batch in in_batches(gone):
        Mention.objects.filter(pk__in=batch, wrong=False).delete()
    for key in wanted.keys() & stored.keys():
        old, flags = stored[key], {"found": wanted[key].found, "again": wanted[key].again}
        if flags != {"found": old.found, "again": old.again}:
            Mention.objects.filter(pk=old.pk).update(**flags)
    new = [one for key, one in wanted.items() if key not in stored]
    # What was erased meanwhile must not be stored again.
    rules = set(Rule.objects.filter(person=person).values_list("pk", flat=True))
    now = _turns([one.turn_id for one in new])
    whole = {pk for pk, turn in now.items() if turn.body == turns[pk].body}
    Mention.objects.bulk_create(
        (one for one in new if one.rule_id in rules and one.turn_id in whole),
        ignore_conflicts=True,
        batch_size=500,
    )
