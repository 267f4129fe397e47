"""What waits for a reviewer, and the short list of it that is today's work."""

from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from learning.review import conf
from learning.review.models import Item

BEST_FIRST = ("-support", "created_at", "id")
ROW_RELATIONS = ("head__project", "person")


def awake(items: QuerySet[Item]) -> QuerySet[Item]:
    """All that waits, with what was read from memory files last."""
    return items.filter(_is_awake()).order_by("held", *BEST_FIRST)


def waiting(items: QuerySet[Item], *, held: bool = False) -> QuerySet[Item]:
    return items.filter(_is_awake(), held=held).order_by(*BEST_FIRST)


def _is_awake() -> Q:
    return ~Q(attention="") & (Q(snoozed_until=None) | Q(snoozed_until__lte=timezone.now()))


def snoozed(items: QuerySet[Item]) -> QuerySet[Item]:
    asleep = items.exclude(attention="").filter(snoozed_until__gt=timezone.now())
    return asleep.order_by("snoozed_until", "id")


@dataclass
class Today:
    """A day's list. It is filled best first and then keeps its order: arrivals join at the end.

    It lives in the reviewer's session, as ids, with one list for each choice of whose data is
    shown. A filter only narrows it, so that no item is under both Today and Later.
    """

    ids: list[str]
    size: int

    @classmethod
    def load(cls, session: MutableMapping[str, Any], whose: str) -> "Today":
        lists = session.get("today", {}).get(timezone.localdate().isoformat(), {})
        kept = lists.get(whose, {"ids": [], "size": conf.TODAY_SIZE()})
        return cls(list(kept["ids"]), kept["size"])

    def save(self, session: MutableMapping[str, Any], whose: str) -> None:
        if self != Today.load(session, whose):
            day = timezone.localdate().isoformat()
            lists = session.get("today", {}).get(day, {})
            session["today"] = {day: {**lists, whose: {"ids": self.ids, "size": self.size}}}

    def still_waiting(self, items: QuerySet[Item]) -> list[Item]:
        rows = waiting(items).filter(pk__in=self.ids).select_related(*ROW_RELATIONS)
        listed = {item.pk: item for item in rows.order_by()}
        if gone := [pk for pk in self.ids if pk not in listed]:
            # An erased item was not reviewed, so it does not use up a place.
            living = set(Item.objects.filter(pk__in=gone).values_list("pk", flat=True))
            self.ids = [pk for pk in self.ids if pk in listed or pk in living]
        return [listed[pk] for pk in self.ids if pk in listed]

    def later(self, items: QuerySet[Item]) -> QuerySet[Item]:
        return waiting(items).exclude(pk__in=self.ids)

    def top_up(self, items: QuerySet[Item]) -> list[Item]:
        """Gives those that joined."""
        if (room := self.size - len(self.ids)) <= 0:
            return []
        arrivals = list(self.later(items).select_related(*ROW_RELATIONS)[:room])
        self.ids += [item.pk for item in arrivals]
        return arrivals

    def take_more(self, items: QuerySet[Item]) -> None:
        self.ids += self.later(items).values_list("pk", flat=True)[: conf.TODAY_SIZE()]
        self.size = max(self.size, len(self.ids))
