"""Recording whether an item worked. The browser, REST, MCP, the CLI and jobs all call these."""

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Conversation
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, InvalidError, NotFoundError
from foundation.ids import new_id
from foundation.people.directory import lock
from learning.review.changes import Step, snapshot
from learning.review.models import Change, Item
from learning.trust import cusum
from learning.trust.models import Outcome, Standing, Via
from learning.trust.transitions import judge, revive, standing_of
from learning.trust.wilson import Tally

# Work that was broken off says nothing about the item, so it is accepted and not counted.
RESULTS = {"success": True, "failure": False, "aborted": None, "cancelled": None}

RECORDED = Action("outcome.recorded", gettext_lazy("Recorded an outcome"))
_DEMOTION = ("spent_successes", "spent_uses", "demoted_from")


def record_outcome(*, item: Item, result: str, actor: Actor, key: str = "") -> Item:
    """Count a result, once for each ``key``, and give the item in the state that follows."""
    if result not in RESULTS:
        raise InvalidError(
            _("The result must be one of: %(results)s.") % {"results": ", ".join(RESULTS)}
        )
    if item.approved_id is None and not actor.is_person:
        raise ConflictError(_("This item was never approved, so no agent can have used it."))
    if (success := RESULTS[result]) is None:
        return item
    via = Via.PERSON if actor.is_person else Via.AGENT
    # Two agents may well both number their keys from 1.
    key = f"{actor}:{key or new_id()}"
    return count(item=item, tally=Tally(success, 1), via=via, key=key, actor=actor)


@transaction.atomic
def count(
    *,
    item: Item,
    tally: Tally,
    via: Via,
    key: str,
    actor: Actor,
    conversation: Conversation | None = None,
) -> Item:
    """A tally of several is one step, so the order of a file's rows can't change a state."""
    lock(item.person_id)
    fresh = Item.objects.select_related("head", "approved").filter(pk=item.pk).first()
    if fresh is None:
        raise NotFoundError(_("That item has been erased."))
    standing = standing_of(fresh)
    before, demotion = snapshot(fresh), {name: getattr(standing, name) for name in _DEMOTION}
    key = fresh.sealing_key().digest("outcome", key)
    if earlier := Outcome.objects.filter(standing=standing.pk, key=key).first():
        if earlier.via != Via.INFERRED or via == Via.INFERRED:
            return fresh
        _overrule(standing, earlier, tally, via)
    else:
        standing.successes += tally.successes
        standing.uses += tally.uses
        standing.deficit = cusum.step(standing.deficit, tally)
        standing.save()
        Outcome.objects.create(
            person_id=fresh.person_id,
            standing=standing,
            key=key,
            position=standing.uses,
            successes=tally.successes,
            uses=tally.uses,
            via=via,
            conversation=conversation,
        )
    RECORDED.record(
        actor,
        person=fresh.person_id,
        item=fresh.pk,
        revision=fresh.current.number,
        via=via.value,
        successes=int(tally.successes),
        uses=tally.uses,
    )
    # An old conversation or a file of past cases is no sign that the item is in use now.
    judged = judge(revive(fresh) if via in (Via.AGENT, Via.PERSON) else fresh, standing)
    if via == Via.PERSON:
        step = Step(actor, RECORDED)
        step.note(judged, before, outcome=key, standing=standing.pk, demotion=demotion)
    return judged


def take_back(change: Change, item: Item) -> None:
    """The record reads as if the outcome had never come, whatever has been counted since."""
    if "outcome" not in change.effects:
        return
    outcomes = Outcome.objects.filter(standing=change.effects["standing"])
    outcome = outcomes.get(key=change.effects["outcome"])
    standing = outcome.standing
    if change.before["state"] == item.state != change.after["state"]:
        for name, value in change.effects["demotion"].items():
            setattr(standing, name, value)
    elif outcome.position <= standing.spent_uses:
        standing.spent_successes -= outcome.successes
        standing.spent_uses -= outcome.uses
    standing.successes -= outcome.successes
    standing.uses -= outcome.uses
    outcome.delete()
    outcomes.filter(position__gt=outcome.position).update(position=F("position") - outcome.uses)
    _work_out_deficit(standing)
    standing.save()
    if standing == standing_of(item) and outcomes.filter(position__gte=outcome.position).exists():
        judge(item, standing)


def _overrule(standing: Standing, inferred: Outcome, reported: Tally, via: Via) -> None:
    """A report takes the place of the guess about the same conversation."""
    gained = reported.successes - inferred.successes
    inferred.successes, inferred.via = reported.successes, via
    inferred.save()
    standing.successes += gained
    if inferred.position <= standing.spent_uses:
        standing.spent_successes += gained
    else:
        _work_out_deficit(standing)
    standing.save()


def _work_out_deficit(standing: Standing) -> None:
    standing.deficit = 0
    for outcome in standing.outcomes.filter(position__gt=standing.spent_uses).order_by("position"):
        standing.deficit = cusum.step(standing.deficit, outcome.tally)
