"""Counting a conversation's outcome for the items that had a part in it."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import Exists, Max, OuterRef
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from conversations.transcript import Origin
from conversations.windows import Window
from foundation.audit.actors import SYSTEM
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from learning.review.readings import Reading, unchanged
from learning.trust import conf, inference, outcomes, relevance
from learning.trust.models import Outcome, Use, Via
from learning.trust.wilson import Tally


@dataclass
class Progress:
    """``of`` is the conversation's edition and the item's revision, for which the rest holds.

    The turns before ``read`` showed ``signs`` of the item. ``window`` begins with its task.
    """

    of: list[int]
    read: int
    signs: list[str] = field(default_factory=list)
    window: tuple[int, int] = (0, 0)
    is_over: bool = False


@job("trust.settle", _("Count a conversation's outcome"))
def settle(run: Job, *, conversation: str) -> None:
    found = Conversation.objects.filter(pk=conversation).first()
    if found is None:
        return
    reading, uses = Reading(run, found, run.name, 0), _unsettled(found)
    quiet_at = found.updated_at + timedelta(minutes=conf.QUIET_MINUTES())
    ended = found.ended or quiet_at <= timezone.now()
    for use in uses:
        progress = _with_new_signs(use, reading)
        if relevance.applied(use.item, set(progress.signs)):
            if found.succeeded is not None:
                _count(use, found, found.succeeded, Via.CONVERSATION)
            elif (success := _inferred(use, progress, reading, ended)) is not None:
                _count(use, found, success, Via.INFERRED)
            elif not (ended or progress.is_over):
                settle.enqueue(found.person_id, at=quiet_at, conversation=found.pk)
        use.progress = vars(progress)
    with unchanged(found.person_id, [found]) as kept:
        for use in uses if kept else ():
            Use.objects.filter(pk=use.pk).update(progress=use.sealed("progress", use.progress))


def _unsettled(conversation: Conversation) -> list[Use]:
    """Facts are in every context, so only a reported outcome says anything about them."""
    uses = Use.objects.filter(conversation=conversation).select_related(
        "item__approved", "item__head"
    )
    if conversation.succeeded is not None:
        return list(uses)
    counted = Outcome.objects.filter(conversation=conversation, standing__item=OuterRef("item"))
    return [use for use in uses.filter(~Exists(counted)) if use.item.spec.procedural]


def _with_new_signs(use: Use, reading: Reading) -> Progress:
    conversation = reading.conversation
    of = [conversation.edition, use.item.current.number]
    if use.progress.get("of") == of:
        progress = Progress(**use.progress)
    else:
        # From the request for which the agent had it.
        typed = conversation.turns.filter(origin=Origin.TYPED, position__lte=use.position)
        progress = Progress(of, typed.aggregate(last=Max("position", default=0))["last"])
    new = relevance.signs(use.item, reading.since(progress.read))
    progress.signs, progress.read = sorted(new.union(progress.signs)), conversation.turn_count
    return progress


def _inferred(use: Use, progress: Progress, reading: Reading, ended: bool) -> bool | None:
    if progress.is_over:
        return None
    lead, start = progress.window
    window = Window(reading.since(lead), lead, start)
    progress.window = window.next(use.position)
    progress.is_over = max(window.tasks, default=0) > use.position
    return inference.verdict(window, use.position, ended=ended)


def _count(use: Use, conversation: Conversation, success: bool, via: Via) -> None:
    outcomes.count(
        item=use.item,
        tally=Tally(success, 1),
        via=via,
        key=f"conversation:{conversation.lookup}",
        actor=SYSTEM,
        conversation=conversation,
    )
