"""A curator's run: planned from the items' ages, and applied or rolled back as one."""

from datetime import timedelta
from typing import Any

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from features.curator import conf, item_ages
from features.curator.models import CuratorRun
from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError
from foundation.jobs import schedules
from foundation.jobs.models import Job, JobState
from foundation.jobs.queue import NotYetError, job
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.review import automatic, undo
from learning.review.changes import deciding
from learning.review.models import Item
from learning.review.states import State

CURATED = Action("curator.ran", gettext_lazy("Ran the curator"))

# A conversation's uses are found by a job, a while after it arrives.
_OVERLAP = timedelta(hours=1)


def curate(*, person: Person, dry_run: bool = False, actor: Actor = SYSTEM) -> CuratorRun:
    """The report is kept unless it is of a dry run, or of an hourly one that changed nothing."""
    with deciding(SYSTEM, CURATED) as step:
        lock(person.pk)
        ages = item_ages.ages(person)
        moves = [(age, to) for age in ages if (to := _due_state(age)) != age.item.state]
        run = CuratorRun(person=person, examined=len(ages), moves=[_noted(*move) for move in moves])
        if dry_run:
            return run
        item_ages.remember_handouts(person)
        for age, to in moves:
            reason = "used" if to == State.ACTIVE else "unused"
            automatic.move(item=age.item, to=to, reason=reason, within=step)
        if moves or actor.is_person:
            run.decision = step.decision
            run.save()
            CURATED.record(actor, person=person.pk, examined=len(ages), moved=len(moves))
    return run


def roll_back(*, run: CuratorRun, actor: Actor) -> list[Item]:
    if not run.can_roll_back:
        raise ConflictError(_("That run changed nothing, or has been rolled back already."))
    return undo.undo(actor=actor, decision=run.decision)


def report(run: CuratorRun) -> dict[str, Any]:
    """Titles are looked up now, so that an erased item leaves none behind."""
    items = Item.objects.select_related("head").in_bulk([move["item"] for move in run.moves])
    moves = [
        {**move, "title": items[move["item"]].current.title}
        for move in run.moves
        if move["item"] in items
    ]
    return {
        "id": None if run._state.adding else run.pk,
        "at": run.at.isoformat(),
        "examined": run.examined,
        "stale": sum(move["to"] == State.STALE for move in moves),
        "archived": sum(move["to"] == State.ARCHIVED for move in moves),
        "revived": sum(move["to"] == State.ACTIVE for move in moves),
        "changes": moves,
    }


def _due_state(age: item_ages.Age) -> State:
    item = age.item
    if age.unused_days >= conf.ARCHIVE_DAYS():
        return State.ARCHIVED
    if age.unused_days >= conf.STALE_DAYS():
        return State.STALE
    return State.ACTIVE if age.last_used else State(item.state)


def _noted(age: item_ages.Age, to: State) -> dict[str, Any]:
    item = age.item
    return {
        "item": item.pk,
        "kind": item.kind,
        "from": item.state,
        "to": to.value,
        "unused_days": age.unused_days,
    }


@schedules.every(timedelta(hours=1))
@job("curator.hourly", gettext_lazy("Look for items to curate"))
def _hourly(run: Job) -> None:
    items = item_ages.ageing_items().filter(person__paused=False)
    earlier = Job.objects.filter(name=run.name, state=JobState.DONE)
    if last := earlier.aggregate(at=Max("created_at"))["at"]:
        items = items.filter(item_ages.stirred_since(last - _OVERLAP))
    for person_id in set(items.values_list("person", flat=True)):
        _curate_when_idle.enqueue(person_id)


@job("curator.run", gettext_lazy("Curate unused items"))
def _curate_when_idle(run: Job) -> None:
    if (person := run.person) is None:
        return
    idle = timedelta(minutes=conf.IDLE_MINUTES())
    is_busy = (
        item_ages.conversations_of(person).filter(updated_at__gt=timezone.now() - idle).exists()
    )
    # An agent with thousands of people is never idle, so its pool does not wait.
    if is_busy and not person.pool_of_id:
        raise NotYetError(_("Waiting for a quiet moment."), idle)
    curate(person=person)
