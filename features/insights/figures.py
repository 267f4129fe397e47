from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from features.dream.digests import SOURCE as DREAMED
from learning.review.drafts import Source
from learning.review.inbox import waiting
from learning.review.models import Item
from learning.review.states import SERVED, State
from learning.study.ledger import SOURCE as BY_MODEL
from learning.study.repeats import SOURCE as FROM_REPEATS
from learning.trust.models import Use

LISTED = 5


@dataclass(frozen=True)
class Period:
    start: date
    proposed: int
    approved: int
    rejected: int


@dataclass(frozen=True)
class Rate:
    name: str
    proposed: int
    approved: int
    rejected: int

    @property
    def percent(self) -> int | None:
        """Of those that have been decided."""
        decided = self.approved + self.rejected
        return round(100 * self.approved / decided) if decided else None


def over_time(items: QuerySet[Item], periods: int, days_each: int) -> list[Period]:
    """Decisions as they stand: one that was undone is not counted."""
    first = timezone.localdate() - timedelta(days=periods * days_each - 1)

    def counted(rows: QuerySet[Item], when: str) -> Counter[int]:
        days = rows.annotate(day=TruncDate(when)).filter(day__gte=first).values_list("day")
        counts: Counter[int] = Counter()
        for day, count in days.annotate(Count("pk")):
            counts[(day - first).days // days_each] += count
        return counts

    proposed, approved = counted(items, "created_at"), counted(items, "approved__approved_at")
    rejected = counted(items.filter(state=State.REJECTED), "state_since")
    return [
        Period(first + timedelta(days=n * days_each), proposed[n], approved[n], rejected[n])
        for n in range(periods)
    ]


def rates(items: QuerySet[Item], by: str) -> list[Rate]:
    rejected = Q(state=State.REJECTED)
    rows = items.values_list(by).annotate(
        all=Count("pk"),
        kept=Count("pk", filter=Q(approved__isnull=False) & ~rejected),
        dropped=Count("pk", filter=rejected),
    )
    return [Rate(*row) for row in rows.order_by("-all", by)]


def by_origin(items: QuerySet[Item]) -> list[Rate]:
    """Extractors are many, and their names mean nothing to a person. All are the same to them."""
    labels = {
        BY_MODEL: _("A model's study"),
        FROM_REPEATS: _("What you keep saying"),
        DREAMED: _("Dreams"),
        Source.HAND: _("Added by hand"),
        Source.AGENT: _("Proposed by an agent"),
        Source.MEMORY: _("Agents' own memories"),
        Source.BUILT_IN: _("Built in"),
        Source.DECISION: _("Recorded decisions"),
        Source.SHARED: _("Shared by a reviewer"),
    }
    sums = defaultdict[str, Counter[str]](Counter)
    for rate in rates(items, "source"):
        label = labels.get(rate.name) or _("Found with no model")
        sums[label].update(proposed=rate.proposed, approved=rate.approved, rejected=rate.rejected)
    found = (Rate(label, **counts) for label, counts in sums.items())
    return sorted(found, key=lambda rate: -rate.proposed)


def queue_age(items: QuerySet[Item]) -> list[tuple[str, int]]:
    now, queue = timezone.now(), waiting(items)
    within = [
        queue.filter(head__created_at__gt=now - timedelta(days)).count() for days in (1, 7, 30)
    ]
    return [
        (_("Under a day"), within[0]),
        (_("1 to 7 days"), within[1] - within[0]),
        (_("7 to 30 days"), within[2] - within[1]),
        (_("Over 30 days"), queue.count() - within[2]),
    ]


def by_use(items: QuerySet[Item]) -> tuple[list[Item], list[Item]]:
    """The most and the least used of what is served, each with its ``used_in`` conversations."""
    uses = (
        Use.objects.filter(item=OuterRef("pk")).values("item").annotate(n=Count("pk")).values("n")
    )
    served = items.filter(state__in=SERVED).select_related("head")
    counted = served.annotate(used_in=Coalesce(Subquery(uses, output_field=IntegerField()), 0))
    most = list(counted.filter(used_in__gt=0).order_by("-used_in", "pk")[:LISTED])
    rest = counted.exclude(pk__in=[item.pk for item in most])
    return [*most], [*rest.order_by("used_in", "state_since")[:LISTED]]
