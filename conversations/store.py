"""Adding a transcript to what is stored. Each original message is kept once per person."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import placement, tombstones
from conversations.models import Conversation, StoredTurn, TurnTombstone
from conversations.redaction import body_of, longest_text
from conversations.transcript import CallStatus, Origin, Transcript, Turn
from foundation.errors import ConflictError
from foundation.hooks import Hook
from foundation.people.directory import lock
from foundation.people.models import Agent, Person
from foundation.safety.secrets import mask

T = TypeVar("T")

ROWS_AT_ONCE = 500
TITLE_CHARS = 120
# In these the sender makes up the conversation's id, and a turn is known only by that id and the
# words so far. Two agents may well both have a "c1" that opens with "Hello".
_IDS_OF_THE_SENDER = ("signoff", "openai", "anthropic", "otel")


class PausedError(ConflictError):
    def __init__(self) -> None:
        super().__init__(_("Learning is paused for this person. They can resume it on My data."))


@dataclass(frozen=True)
class Stored:
    """What was new. ``conversation`` is None if the transcript held nothing to keep."""

    conversation: Conversation | None = None
    created: bool = False
    turns: int = 0
    typed_turns: int = 0
    tool_calls: int = 0
    tool_errors: int = 0
    # Some of it was left out for having been erased.
    withheld: bool = False
    # A message was too long to keep whole.
    shortened: bool = False


class _Known(NamedTuple):
    agent_id: str
    status: str


@Hook
def stored(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    """Inside the transaction: the conversation gained these turns, which are its last ones.

    They may be none, when only a call's result or the outcome arrived, or it has ended.
    """


def store(
    *,
    transcript: Transcript,
    person: Person,
    agent: Agent,
    by_hand: bool = False,
    by_others: bool = False,
    ended: bool = False,
    from_elsewhere: bool = False,
    on_added: Callable[[Conversation, int], None] | None = None,
) -> Stored:
    """``by_hand`` is a person's own import, the only thing that brings back what was erased.

    It does not with ``by_others``: the importer neither is this person nor has named them.
    With ``from_elsewhere``, the folder that it names is not looked up on this machine.
    ``on_added`` is called inside the transaction, with the number of turns, if there are any.
    """
    if person.paused and not by_hand:
        raise PausedError
    brings_back, whole = by_hand and not by_others, transcript
    if not brings_back:
        transcript = tombstones.after_cutoff(transcript, person)
    key = person.sealing_key()
    turns: dict[str, Turn] = {}
    for turn in _attributed(transcript.turns, person):
        turns.setdefault(key.digest("turn", turn.key), turn)
    lookup = conversation_lookup(person, agent, transcript.id)
    with transaction.atomic():
        lock(person.pk)
        conversation = Conversation.objects.filter(person=person, lookup=lookup).first()
        if conversation:
            turns = _without_settled(conversation, turns)
        if transcript.format in _IDS_OF_THE_SENDER:
            may_be_a_copy = by_hand and conversation is None and transcript.agent != agent.name
            turns, known = _apart_from_other_agents(person, agent, turns, may_be_a_copy)
        else:
            known = _known_among(person, list(turns))
        fresh, settled = _sort_out(turns, known)
        erased = set() if brings_back else _erased_among(person, list(fresh))
        fresh = {lookup: turn for lookup, turn in fresh.items() if lookup not in erased}
        withheld = bool(erased) or transcript is not whole
        if conversation is None and not fresh:
            return Stored(withheld=withheld)
        created = conversation is None
        conversation = conversation or _begin(transcript, person, agent, lookup)
        rows = [_row(conversation, n, *pair) for n, pair in enumerate(fresh.items())]
        results = _fill_in_results(conversation, settled)
        added = Stored(
            conversation,
            created,
            turns=len(rows),
            typed_turns=sum(row.origin == Origin.TYPED for row in rows),
            tool_calls=sum(bool(row.status) for row in rows),
            tool_errors=sum(row.status == CallStatus.FAILED for row in rows + results),
            withheld=withheld,
            shortened=max((len(turn.text) for turn in fresh.values()), default=0) > longest_text(),
        )
        has_news = transcript.succeeded not in (None, conversation.succeeded)
        has_news |= transcript.headless and not conversation.headless
        if rows or results or has_news or (ended and not conversation.ended):
            elsewhere = placement.place(conversation, transcript, from_elsewhere=from_elsewhere)
            for row in rows:
                row.project_id = elsewhere.get(fresh[row.lookup].cwd)
            new_turns = [row.value() for row in rows]
            _update(conversation, transcript, new_turns, added, ended or by_hand)
            StoredTurn.objects.bulk_create(rows, batch_size=ROWS_AT_ONCE)
            stored(conversation, new_turns)
            if rows and on_added:
                on_added(conversation, len(rows))
    return added


def conversation_lookup(person: Person, agent: Agent, source_id: str) -> str:
    return person.sealing_key().digest("conversation", agent.pk, source_id)


def in_batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(values), ROWS_AT_ONCE):
        yield values[start : start + ROWS_AT_ONCE]


def _attributed(turns: list[Turn], person: Person) -> list[Turn]:
    """Where several people speak, only a sender with the person's own name is the person."""
    own_names = ("", person.identifier.casefold())
    return [
        replace(turn, origin=Origin.PASTED)
        if turn.origin is Origin.TYPED and turn.sender.casefold() not in own_names
        else turn
        for turn in turns
    ]


def _without_settled(conversation: Conversation, turns: dict[str, Turn]) -> dict[str, Turn]:
    """Most of a long transcript is there already, which one query tells sooner than many."""
    if len(turns) < conversation.turn_count // 2:
        return turns
    rows = conversation.turns.exclude(status=CallStatus.UNKNOWN)
    settled = set(rows.values_list("lookup", flat=True))
    return {lookup: turn for lookup, turn in turns.items() if lookup not in settled}


def _apart_from_other_agents(
    person: Person, agent: Agent, turns: dict[str, Turn], may_be_a_copy: bool
) -> tuple[dict[str, Turn], dict[str, _Known]]:
    """A turn whose look-up another agent's has taken gets one of this agent's own.

    But a file that is imported again under another agent's name, and adds nothing, counts once.
    """
    key = person.sealing_key()
    own = {lookup: key.digest("turn of", agent.pk, lookup) for lookup in turns}
    known = _known_among(person, [*own, *own.values()])
    if may_be_a_copy and known.keys() >= turns.keys():
        return turns, known
    used = known.keys() | _erased_among(person, list(own.values()))
    taken = {lookup for lookup, turn in known.items() if turn.agent_id != agent.pk}
    apart = {
        own[lookup] if lookup in taken or own[lookup] in used else lookup: turn
        for lookup, turn in turns.items()
    }
    return apart, known


def _known_among(person: Person, lookups: list[str]) -> dict[str, _Known]:
    rows = StoredTurn.objects.values_list("lookup", "conversation__agent", "status")
    return {
        lookup: _Known(*rest)
        for batch in in_batches(lookups)
        for lookup, *rest in rows.filter(person=person, lookup__in=batch)
    }


def _erased_among(person: Person, lookups: list[str]) -> set[str]:
    stones = TurnTombstone.objects.filter(person=person).values_list("lookup", flat=True)
    return {lookup for batch in in_batches(lookups) for lookup in stones.filter(lookup__in=batch)}


def _sort_out(
    turns: dict[str, Turn], known: dict[str, _Known]
) -> tuple[dict[str, Turn], dict[str, Turn]]:
    """The turns that are new, and the stored calls whose results have now arrived."""
    fresh, settled = {}, {}
    for lookup, turn in turns.items():
        if lookup not in known:
            fresh[lookup] = turn
        elif turn.call and known[lookup].status == CallStatus.UNKNOWN != turn.call.status:
            settled[lookup] = turn
    return fresh, settled


def _begin(transcript: Transcript, person: Person, agent: Agent, lookup: str) -> Conversation:
    times = (turn.at for turn in transcript.turns if turn.at)
    started_at = transcript.started_at or next(times, timezone.now())
    return Conversation(
        person=person,
        agent=agent,
        lookup=lookup,
        source_id=transcript.id,
        format=transcript.format,
        started_at=started_at,
        last_at=started_at,
    )


def _row(conversation: Conversation, offset: int, lookup: str, turn: Turn) -> StoredTurn:
    return StoredTurn(
        person_id=conversation.person_id,
        conversation_id=conversation.pk,
        position=conversation.turn_count + offset,
        lookup=lookup,
        origin=turn.origin.value,
        status=turn.call.status.value if turn.call else "",
        at=turn.at,
        body=body_of(turn),
    )


def _fill_in_results(conversation: Conversation, settled: dict[str, Turn]) -> list[StoredTurn]:
    rows = [
        row
        for lookups in in_batches(list(settled))
        for row in StoredTurn.objects.filter(conversation_id=conversation.pk, lookup__in=lookups)
    ]
    for row in rows:
        filled = _row(conversation, 0, row.lookup, settled[row.lookup])
        row.status, row.body = filled.status, filled.body
        row.save(update_fields=["status", "body"])
    if rows:
        later = conversation.turns.filter(position__gt=min(row.position for row in rows))
        conversation.edition += later.filter(origin=Origin.TYPED).exists()
    return rows


def _update(
    conversation: Conversation,
    transcript: Transcript,
    turns: list[Turn],
    added: Stored,
    ended: bool,
) -> None:
    now = timezone.now()
    if transcript.succeeded is not None:
        conversation.succeeded = transcript.succeeded
    opening = next((turn.text for turn in turns if turn.origin is Origin.TYPED), "")
    title = mask(transcript.title) or conversation.title or opening
    conversation.title = " ".join(title[: 4 * TITLE_CHARS].split())[:TITLE_CHARS]
    conversation.headless |= transcript.headless
    conversation.cwd = conversation.cwd or transcript.cwd
    times: list[datetime] = [turn.at for turn in turns if turn.at]
    if turns and not times and not added.created:
        times = [now]
    conversation.last_at = max([conversation.last_at, *times])
    conversation.updated_at = now
    conversation.news += 1
    conversation.ended = ended or transcript.succeeded is not None
    conversation.turn_count += added.turns
    conversation.typed_turns += added.typed_turns
    conversation.tool_calls += added.tool_calls
    conversation.tool_errors += added.tool_errors
    conversation.save(force_insert=added.created)


def who_talked(agents: QuerySet[Agent], ids: list[QuerySet[Any, Any]]) -> None:
    ids.append(Conversation.objects.filter(agent__in=agents).values("person"))
