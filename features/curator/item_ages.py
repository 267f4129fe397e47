"""How long each item has gone unused, counted in days on which its use could have been seen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, TruncDate
from django.utils.timezone import localdate

from conversations.models import Conversation, StoredTurn
from conversations.transcript import Origin
from features.curator.models import LastHandout
from foundation.audit.models import Entry
from foundation.people.models import Person
from learning.review import audit_actions
from learning.review.drafts import Source
from learning.review.kinds import KINDS
from learning.review.models import Item, Scope
from learning.review.states import State
from learning.trust.models import Handout, Outcome, Use, Via

_FRESH_STARTS = (
    audit_actions.APPROVED,
    audit_actions.RESTORED,
    audit_actions.UNDONE,
    audit_actions.UNPINNED,
)
_NOT_LEARNED = (Source.HAND, Source.MEMORY, Source.BUILT_IN)


@dataclass(frozen=True)
class Age:
    item: Item
    last_used: datetime | None
    unused_days: int


def ageing_items() -> QuerySet[Item]:
    kinds = [name for name, kind in KINDS.items() if kind.ages]
    items = Item.objects.filter(kind__in=kinds, state__in=[State.ACTIVE, State.STALE], pinned=False)
    return items.exclude(source__in=_NOT_LEARNED)


def conversations_of(owner: Person) -> QuerySet[Conversation]:
    if owner.pool_of_id:
        return Conversation.objects.filter(agent=owner.pool_of_id)
    return Conversation.objects.filter(person=owner)


def stirred_since(moment: datetime) -> Q:
    """Items age by days of work and revive by use, so a silent person's items need no look."""
    signs = (
        Conversation.objects.filter(updated_at__gt=moment),
        Handout.objects.filter(at__gt=moment),
        Outcome.objects.filter(at__gt=moment),
    )
    stirred = Q(person__pool_of__isnull=False)
    for rows in signs:
        stirred |= Q(person__in=rows.values("person"))
    return stirred


def ages(owner: Person) -> list[Age]:
    rows = ageing_items().filter(person=owner).select_related("approved", "head")
    items = [
        item for item in rows if item.approved and item.spec.reaches_agents(item.approved.payload)
    ]
    if not items:
        return []
    used, started = _last_uses(owner, items), _fresh_starts(items)
    since = {
        item: max(started.get(item.pk, item.created_at), used.get(item.pk, item.created_at))
        for item in items
    }
    earliest = min(since.values())
    days = {
        group: _watched_days(owner, *group, earliest)
        for group in {(item.scope, item.spec.use_shows_in_turns) for item in items}
    }
    return [
        Age(
            item,
            used.get(item.pk),
            sum(
                localdate(since[item]) < day <= localdate()
                for day in days[item.scope, item.spec.use_shows_in_turns]
            ),
        )
        for item in items
    ]


def remember_handouts(owner: Person) -> None:
    """Call this inside a transaction that holds the owner's lock."""
    handed = _handed_out(owner)
    for pk in ageing_items().filter(person=owner).values_list("pk", flat=True):
        if pk in handed:
            LastHandout.objects.update_or_create(
                item_id=pk, defaults={"person": owner, "at": handed[pk]}
            )


def _handed_out(owner: Person) -> dict[str, datetime]:
    whose = Q(agent=owner.pool_of_id) if owner.pool_of_id else Q(person=owner)
    handouts = Handout.objects.filter(whose).order_by("at").values_list("items", "at")
    return {pk: at for ids, at in handouts.iterator() for pk in ids}


def _last_uses(owner: Person, items: Sequence[Item]) -> dict[str, datetime]:
    outcomes = Outcome.objects.filter(standing__item__in=items, conversation=None)
    sightings: list[Iterable[tuple[str, datetime]]] = [
        _handed_out(owner).items(),
        LastHandout.objects.filter(person=owner).values_list("item", "at"),
        Use.objects.filter(item__in=items)
        .values_list("item")
        .annotate(Max("conversation__last_at")),
        outcomes.exclude(via=Via.BACKTEST).values_list("standing__item").annotate(Max("at")),
    ]
    return dict(sorted((pair for found in sightings for pair in found), key=lambda pair: pair[1]))


def _fresh_starts(items: Sequence[Item]) -> dict[str, datetime]:
    """A person's approval or restoring starts the count again."""
    entries = Entry.objects.filter(
        item_ref__in=[item.pk for item in items], action__in=[a.name for a in _FRESH_STARTS]
    )
    return dict(entries.values_list("item_ref").annotate(Max("at")))


def _watched_days(owner: Person, scope: Scope, in_turns: bool, since: datetime) -> set[date]:
    """Days with a conversation in the scope that would have shown a use.

    One that was given a context by Signoff does. So does one with tool calls, for a kind whose
    use shows in turns. What an agent reads from a file by itself leaves no trace.
    """
    places = {"agent": scope.agent_id, "project": scope.project_id}
    conversations = conversations_of(owner).filter(
        last_at__gt=since, **{name: pk for name, pk in places.items() if pk}
    )
    watched = Q(Exists(Use.objects.filter(conversation=OuterRef("pk"))))
    conversations = conversations.filter((watched | Q(tool_calls__gt=0)) if in_turns else watched)
    turns = StoredTurn.objects.filter(conversation__in=conversations, origin=Origin.TYPED)
    day = TruncDate(Coalesce("at", "conversation__last_at"))
    return set(turns.annotate(day=day).values_list("day", flat=True).distinct())
