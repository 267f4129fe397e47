"""What an item's record means for its state: demotion, graduation and coming back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.store import in_batches
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.notify.outbox import Event, notify
from foundation.people.directory import lock
from learning.review import automatic
from learning.review.models import Item
from learning.review.states import Attention, State
from learning.trust import cusum
from learning.trust.models import Standing

POOR_OUTCOMES = "poor_outcomes"
PASSED_GATE = "passed_gate"


class Claiming(ABC):
    """For a kind whose outcomes test a claim, so that they say nothing about a changed one."""

    @abstractmethod
    def claim(self, payload: Any) -> str: ...


def claim_of(item: Item) -> str:
    if not isinstance(item.spec, Claiming):
        return ""
    revision = item.approved or item.head
    return item.sealing_key().digest("claim", item.spec.claim(revision.payload))


def standings_of(items: Iterable[Item]) -> dict[str, Standing]:
    """By item id. An item with no outcomes gets an empty, unsaved one."""
    found = {i.pk: Standing(item=i, person_id=i.person_id, claim=claim_of(i)) for i in items}
    for ids in in_batches(list(found)):
        for standing in Standing.objects.filter(item__in=ids):
            if standing.claim == found[standing.item_id].claim:
                found[standing.item_id] = standing
    return found


def standing_of(item: Item) -> Standing:
    return standings_of([item])[item.pk]


def is_demoted(item: Item, standing: Standing) -> bool:
    """False for a methodology that is in quarantine only because it is unproven."""
    failed = bool(standing.demoted_from) or item.state_reason == POOR_OUTCOMES
    return item.state == State.QUARANTINED and failed


def revive(item: Item) -> Item:
    """Use makes a stale item active again."""
    if item.state != State.STALE:
        return item
    return automatic.move(item=item, to=State.ACTIVE, reason="used")


def judge(item: Item, standing: Standing) -> Item:
    """Call this inside a transaction that holds the owner's lock."""
    if not item.spec.procedural or not (item.is_served or item.state == State.QUARANTINED):
        return item
    if cusum.tripped(standing.deficit):
        return _demote(item, standing)
    if not standing.fresh.passes:
        return item
    if item.state == State.QUARANTINED:
        # What fell from a trial has never had a person's full approval, so it only gets back there.
        back = State.TRIAL if standing.demoted_from == State.TRIAL else State.ACTIVE
        item = automatic.move(item=item, to=back, reason=PASSED_GATE)
    if item.state == State.TRIAL:
        summary = _("passed its trial")
        item = automatic.raise_attention(item=item, attention=Attention.GRADUATE, summary=summary)
    return item


def _demote(item: Item, standing: Standing) -> Item:
    standing.spent_successes, standing.spent_uses = standing.successes, standing.uses
    standing.deficit = 0
    standing.demoted_from = standing.demoted_from or item.state
    standing.save()
    return automatic.move(item=item, to=State.QUARANTINED, reason=POOR_OUTCOMES)


@job("trust.judge", gettext_lazy("Check an item against the gate"))
def _judge_later(run: Job, *, item: str) -> None:
    with transaction.atomic():
        lock(run.person_id or "")
        if found := Item.objects.select_related("head", "approved").filter(pk=item).first():
            judge(found, standing_of(found))


def after_change(item: Item, was_served: bool) -> None:
    if was_served and item.state == State.QUARANTINED and item.state_reason == POOR_OUTCOMES:
        notify(Event.DEMOTION, items=1)
    if not item.spec.procedural or item.approved_id is None:
        return
    if item.is_served and not was_served:
        # A second chance starts level, or one more failure would end it.
        Standing.objects.filter(item=item).update(deficit=0, demoted_from="")
    if isinstance(item.spec, Claiming) and item.state == State.QUARANTINED:
        # Backtests made before its approval may have proven or refuted it already.
        _judge_later.enqueue(item.person_id, item=item.pk)


def describe(items: Sequence[Item], shapes: dict[str, dict[str, Any]], viewer: object) -> None:
    for pk, standing in standings_of(items).items():
        tally = standing.tally
        shapes[pk]["trust"] = {
            "uses": tally.uses,
            "successes": tally.successes,
            "lower_bound": round(tally.lower_bound, 4),
        }
