"""Keeps each conversation's keywords and summary current, in the transaction that changes it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from django.db import transaction

from conversations.models import Conversation
from conversations.transcript import CallStatus, Origin, Turn
from features.search import abstracts, vectors
from features.search.models import Segment, Synopsis
from features.search.versions import LOADED, next_version
from foundation.audit.actors import Actor
from foundation.people.directory import lock

if TYPE_CHECKING:
    from features.search.segments import Keywords

# A segment with this many turns is not written again.
_FULL = 100


def index_new_turns(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    is_new = len(new_turns) == conversation.turn_count
    segments = Segment.objects.filter(conversation=conversation).defer("keywords", "vectors")
    if last := None if is_new else segments.order_by("start").last():
        _continue(conversation, last)
        _summarize_again(conversation, new_turns)
    else:
        _begin(conversation, new_turns if is_new else conversation.read_turns())
    abstracts.request(conversation)


def forget_blanked_words(conversation: Conversation) -> None:
    rebuild(conversation)
    transaction.on_commit(partial(LOADED.drop, conversation.person_id))


def forget_conversation(conversation: Conversation, actor: Actor) -> None:
    next_version(conversation.person_id)
    transaction.on_commit(partial(LOADED.drop, conversation.person_id))


@transaction.atomic
def rebuild(conversation: Conversation) -> None:
    """Index it from its turns, keeping nothing that was derived before."""
    lock(conversation.person_id)
    Segment.objects.filter(conversation=conversation).delete()
    Synopsis.objects.filter(conversation=conversation).delete()
    if turns := conversation.read_turns():
        _begin(conversation, turns)


def _begin(conversation: Conversation, turns: Sequence[Turn]) -> None:
    from features.search.segments import Keywords

    owned = {"person_id": conversation.person_id, "conversation": conversation}
    _save(Segment(**owned), conversation, Keywords.of(turns, conversation.started_at), turns)
    synopsis = Synopsis(**owned)
    _summarize(synopsis, conversation, turns)
    synopsis.save(force_insert=True)


def _continue(conversation: Conversation, segment: Segment) -> None:
    from features.search.segments import Keywords

    if segment.edition != conversation.edition:
        segment = _reopened(conversation)
    start, turns = segment.settled, conversation.read_turns(segment.settled)
    keywords = Keywords.of(turns, conversation.last_at if start else conversation.started_at)
    if start - segment.start >= _FULL:
        Segment.objects.filter(pk=segment.pk).update(end=start)
        segment = Segment(person_id=conversation.person_id, conversation=conversation, start=start)
    elif start > segment.start:
        before = Keywords.read(segment.keywords)
        keywords = Keywords.joined({0: before, start - segment.start: keywords})
    _save(segment, conversation, keywords, turns)


def _reopened(conversation: Conversation) -> Segment:
    """One segment in place of all, with their vectors, and with no turn settled."""
    from features.search.segments import Vectors

    first, *later = Segment.objects.filter(conversation=conversation).order_by("start")
    embedded = [
        Vectors.read(one.vectors) for one in (first, *later) if one.model == first.model != ""
    ]
    first.vectors, first.settled, first.end = bytes(Vectors.joined(embedded) or b""), 0, None
    Segment.objects.filter(conversation=conversation, start__gt=0).delete()
    return first


def _save(
    segment: Segment, conversation: Conversation, keywords: "Keywords", last_turns: Sequence[Turn]
) -> None:
    segment.settled = conversation.turn_count
    for position, turn in zip(count(segment.settled - 1, -1), reversed(last_turns)):
        if turn.origin is Origin.TYPED:
            break
        if turn.call and turn.call.status is CallStatus.UNKNOWN:
            segment.settled = position
    segment.keywords, segment.lacks_vectors = bytes(keywords), True
    segment.edition, segment.version = conversation.edition, next_version(conversation.person_id)
    segment.save(force_insert=segment._state.adding)
    vectors.request(conversation.person_id)


def _summarize_again(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    """Only the turns that a summary samples are opened."""
    from features.search.summary import sampled

    synopsis = Synopsis.objects.get(conversation=conversation)
    if synopsis.calls is None:
        _summarize(synopsis, conversation, conversation.read_turns())
    else:
        said = conversation.turns.filter(status="").order_by("position")
        places = list(said.values_list("position", "origin"))
        chosen = [places[n][0] for n in sampled([origin for _position, origin in places])]
        sample = [row.value() for row in said.filter(position__in=chosen)]
        _summarize(synopsis, conversation, new_turns, sample)
    synopsis.save()


def _summarize(
    synopsis: Synopsis,
    conversation: Conversation,
    new_turns: Sequence[Turn],
    sample: Sequence[Turn] | None = None,
) -> None:
    from features.search.summary import of_sample, sampled

    if sample is None:
        sample = [new_turns[n] for n in sampled([turn.origin for turn in new_turns])]
    calls = Counter[str](synopsis.calls or {})
    calls.update(turn.call.name for turn in new_turns if turn.call)
    summary = of_sample(sample, calls)
    synopsis.tools, synopsis.calls = summary.tools, calls
    if not synopsis.by_llm:
        synopsis.text, synopsis.topics = summary.text or conversation.title, summary.topics
