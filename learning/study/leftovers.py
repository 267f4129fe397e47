"""Proposals that today's reading would not make, which can be cleared from the inbox at once."""

from collections.abc import Callable

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.models import Person
from learning.review.changes import deciding
from learning.review.models import Item
from learning.review.states import State
from learning.study import ledger
from learning.study.instructions import Told
from learning.study.kinds import studied_kinds
from learning.study.likeness import Likeness
from learning.study.models import Leftover

CLEARED = Action("study.cleared", _("Cleared old proposals"))

StillFound = Callable[[Item], bool]
_BY_SOURCE: dict[str, StillFound] = {}


def still_found(source: str) -> Callable[[StillFound], StillFound]:
    """Register how to tell whether today's rules would propose an item from this source."""

    def register(check: StillFound) -> StillFound:
        _BY_SOURCE[source] = check
        return check

    return register


@job("study.leftovers", _("Judge old proposals by today's rules"), queue=Queue.EXTRACT)
def judge(run: Job) -> None:
    told: dict[tuple[str, str | None], Told] = {}
    likeness = Likeness()
    for row in Leftover.objects.filter(judged=False).select_related("item__head", "item__person"):
        item, own = row.item, Leftover.objects.filter(pk=row.pk)
        place = (item.person_id, _learned_in(item))
        here = told.setdefault(place, Told(*place))
        is_new = not here.holds(item.kind, item.head.payload, item.source, likeness)
        is_found = _BY_SOURCE.get(item.source, lambda item: True)
        if not ledger.is_untouched(item) or (is_new and is_found(item)):
            own.delete()
        else:
            own.update(judged=True)


def clearable(items: QuerySet[Item]) -> list[Item]:
    # One that a model has reworded since is today's.
    old = items.filter(leftover__judged=True, state=State.PENDING).exclude(source=ledger.SOURCE)
    ordered = old.select_related("head").order_by("person", "created_at")
    return [item for item in ordered if ledger.is_untouched(item)]


def clear(*, items: list[Item], actor: Actor) -> list[Item]:
    """One decision, undone as one."""
    with deciding(actor, CLEARED) as step:
        return [item for item in items if ledger.withdraw(item, actor, step)]


def withdraw_told(person: Person, project_id: str | None) -> None:
    """After instructions were given: what they say, and was proposed before, leaves the inbox."""
    items = Item.objects.filter(person=person, state=State.PENDING, kind__in=studied_kinds())
    told: dict[str | None, Told] = {}
    likeness = Likeness()
    for item in items.select_related("head"):
        if project_id in (None, learned_in := _learned_in(item)):
            here = told.setdefault(learned_in, Told(person.pk, learned_in))
            if here.holds(item.kind, item.head.payload, item.source, likeness):
                ledger.withdraw(item)


def _learned_in(item: Item) -> str | None:
    return item.project_id or item.evidence.values_list("conversation__project", flat=True).first()
