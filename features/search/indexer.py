"""Keeps each conversation's keywords and summary current, in the transaction that changes it."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction

from conversations.models import Conversation
from conversations.transcript import CallStatus, Turn
from features.search import abstracts, vectors
from features.search.models import Segment, Synopsis
from features.search.versions import LOADED, next_version
from foundation.audit.actors import Actor
from foundation.people.directory import lock


def index_new_turns(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    is_new = len(new_turns) == conversation.turn_count
    segment = None if is_new else Segment.objects.filter(conversation=conversation).first()
    _index(conversation, new_turns if is_new else conversation.read_turns(), segment)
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
        _index(conversation, turns, None)


def _index(conversation: Conversation, turns: Sequence[Turn], segment: Segment | None) -> None:
    from features.search.segments import Keywords

    is_new = segment is None
    if segment is None:
        segment = Segment(person_id=conversation.person_id, conversation=conversation)
        keywords = Keywords.of(turns, conversation.started_at)
    else:
        rest = Keywords.of(turns[segment.settled :], conversation.last_at)
        keywords = Keywords.read(segment.keywords).continued(segment.settled, rest)
    unsettled = (
        position
        for position, turn in enumerate(turns)
        if turn.call and turn.call.status is CallStatus.UNKNOWN
    )
    segment.settled = next(unsettled, len(turns))
    segment.keywords = bytes(keywords)
    segment.lacks_vectors = True
    segment.version = next_version(conversation.person_id)
    segment.save(force_insert=is_new)
    _summarize(conversation, turns, is_new)
    vectors.request(conversation.person_id)


def _summarize(conversation: Conversation, turns: Sequence[Turn], is_new: bool) -> None:
    from features.search.summary import summarize

    summary = summarize(turns)
    if is_new:
        synopsis = Synopsis(person_id=conversation.person_id, conversation=conversation)
    else:
        synopsis = Synopsis.objects.get(conversation=conversation)
    synopsis.tools = summary.tools
    if not synopsis.by_llm:
        synopsis.text, synopsis.topics = summary.text or conversation.title, summary.topics
    synopsis.save(force_insert=is_new)
