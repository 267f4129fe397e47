"""Ties what an agent was given to the conversation that it went into, and so to its outcome."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations import store
from conversations.models import Conversation
from conversations.transcript import Origin, Turn
from foundation.jobs import schedules
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Agent, Person
from foundation.safety.secrets import mask
from learning.review.models import Item
from learning.trust.models import Handout, Use
from learning.trust.settlement import settle
from learning.trust.transitions import revive

# How far a handout may be from a turn in time, and still be taken to belong to it.
_NEAR = timedelta(hours=1)
# What was over before the handout can't have had it, but clocks differ a little.
_SKEW = timedelta(minutes=2)
_KEPT = timedelta(days=7)
_REQUEST_CHARACTERS = 200


def note_handout(
    *,
    person: Person,
    agent: Agent,
    item_ids: Iterable[str],
    request: str = "",
    conversation: str = "",
) -> None:
    """``conversation`` is the id that the agent will give it, if it said so."""
    if (ids := list(item_ids)) and not person.paused:
        Handout.objects.create(
            person=person,
            agent=agent,
            items=ids,
            conversation_lookup=conversation
            and store.conversation_lookup(person, agent, conversation),
            request_lookup=request and _request_lookup(person, mask(request)),
        )


@transaction.atomic
def note_use(*, item: Item, conversation: Conversation, position: int) -> None:
    """For a use that shows in the conversation itself, such as a skill being loaded."""
    lock(conversation.person_id)
    defaults = {"person_id": conversation.person_id, "position": position}
    if Use.objects.get_or_create(item=item, conversation=conversation, defaults=defaults)[1]:
        if conversation.last_at > item.state_since:
            revive(item)
        settle.enqueue(conversation.person_id, conversation=conversation.pk)


def _request_lookup(person: Person, text: str) -> str:
    words = " ".join(text.casefold().split())[:_REQUEST_CHARACTERS]
    return person.sealing_key().digest("request", words)


def after_turns(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    has_handouts = _claim_handouts(conversation, new_turns)
    is_new = len(new_turns) == conversation.turn_count
    if (has_handouts or not is_new) and Use.objects.filter(conversation=conversation).exists():
        settle.enqueue(conversation.person_id, conversation=conversation.pk)


def _claim_handouts(conversation: Conversation, new_turns: Sequence[Turn]) -> bool:
    """A handout is known by its conversation's id, else by its request, else by its time."""
    waiting = list(
        Handout.objects.filter(
            Q(conversation_lookup="") | Q(conversation_lookup=conversation.lookup),
            person=conversation.person_id,
            agent=conversation.agent_id,
        ).order_by("at")
    )
    if not waiting:
        return False
    first = conversation.turn_count - len(new_turns)
    typed: dict[str, list[tuple[int, Turn]]] = {}
    for position, turn in enumerate(new_turns, first):
        if turn.origin is Origin.TYPED:
            lookup = _request_lookup(conversation.person, turn.text)
            typed.setdefault(lookup, []).append((position, turn))
    claimed: dict[Handout, int] = {}
    for handout in waiting:
        same_words = typed.get(handout.request_lookup, [])
        near = [p for p in same_words if -_SKEW < (p[1].at or handout.at) - handout.at < _NEAR]
        if near:
            # A turn takes one handout. Another for the same words went to another conversation.
            same_words.remove(near[0])
            claimed[handout] = near[0][0]
        elif handout.conversation_lookup and (conversation.ended or not handout.request_lookup):
            claimed[handout] = max(first - (not new_turns), 0)
    if conversation.succeeded is not None:
        # What an agent fetched with no request, at the start, is known only by its time.
        by_time = [h for h in waiting if not (claimed and h.request_lookup) and h not in claimed]
        earliest, latest = conversation.started_at - _NEAR, conversation.last_at + _SKEW
        claimed |= {handout: 0 for handout in by_time if earliest <= handout.at <= latest}
    _record_uses(conversation, claimed)
    return bool(claimed)


def _record_uses(conversation: Conversation, claimed: dict[Handout, int]) -> None:
    positions = {pk: at for handout, at in reversed(claimed.items()) for pk in handout.items}
    Use.objects.bulk_create(
        [
            Use(
                person_id=conversation.person_id,
                conversation=conversation,
                item_id=pk,
                position=positions[pk],
            )
            for pk in Item.objects.filter(pk__in=positions).values_list("pk", flat=True)
        ],
        ignore_conflicts=True,
    )
    Handout.objects.filter(pk__in=[handout.pk for handout in claimed]).delete()


@schedules.every(timedelta(hours=6))
@job("trust.prune", _("Clear out handouts whose conversation never came"))
def _prune(run: Job) -> None:
    Handout.objects.filter(at__lt=timezone.now() - _KEPT).delete()
