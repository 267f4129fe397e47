"""Each skill's record of views, uses, revisions and outcomes, and where it is shown."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest

from conversations.models import Conversation
from conversations.store import in_batches
from foundation.accounts.access import Viewer
from foundation.people.models import Person, learns_any
from foundation.web import panels
from learning.review.models import Item, Revision
from learning.trust.transitions import standings_of
from skills import conf, loops
from skills.library.kind import KIND
from skills.library.models import Sighting

_RECENT = 8
_LISTED = 50


@dataclass(frozen=True)
class Record:
    """``views`` counts the tasks that loaded it, and ``uses`` those that went on to follow it."""

    views: int
    uses: int
    corrections: int
    revisions: int
    successes: int
    failures: int
    never_picked_up: bool

    @property
    def keeps_failing(self) -> bool:
        return self.failures >= conf.REVISE_AFTER_FAILURES() and self.failures > self.successes


def records_of(items: Sequence[Item]) -> dict[str, Record]:
    seen: dict[str, Any] = {}
    revisions: dict[str, int] = {}
    for batch in in_batches(items):
        sightings = Sighting.objects.filter(item__in=batch).values("item")
        counts = sightings.annotate(
            views=Count("pk"),
            uses=Count("pk", filter=Q(used=True)),
            corrections=Count("pk", filter=Q(corrected=True)),
        )
        seen |= {row["item"]: row for row in counts}
        history = Revision.objects.filter(item__in=batch).values_list("item")
        revisions |= dict(history.annotate(Count("pk")))
    standings = standings_of(items)
    records = {}
    for item in items:
        row, tally = seen.get(item.pk, {}), standings[item.pk].tally
        records[item.pk] = Record(
            views=row.get("views", 0),
            uses=row.get("uses", 0),
            corrections=row.get("corrections", 0),
            revisions=revisions.get(item.pk, 0),
            successes=tally.successes,
            failures=tally.failures,
            never_picked_up=not row and not tally.uses and _had_its_chance(item),
        )
    return records


def _had_its_chance(item: Item) -> bool:
    """Only conversations in which its use would have been seen count."""
    if not item.is_served or not item.approved or not item.approved.approved_at:
        return False
    since = Conversation.objects.filter(
        learns_any(loops.SKILLS),
        person=item.person_id,
        tool_calls__gt=0,
        last_at__gt=item.approved.approved_at,
    )
    if item.project_id:
        since = since.filter(project=item.project_id)
    if item.scope_agent_id:
        since = since.filter(agent=item.scope_agent_id)
    return since[conf.UNUSED_CONVERSATIONS() - 1 :].exists()


def describe(items: Sequence[Item], shapes: dict[str, dict[str, Any]], viewer: object) -> None:
    for pk, record in records_of([item for item in items if item.kind == KIND]).items():
        shapes[pk]["retrospective"] = asdict(record)


@panels.panel("item", "skills/retrospective.html", 40)
def retrospective(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.kind != KIND or not item.approved_id:
        return None
    sightings = viewer.visible(Sighting.objects.filter(item=item)).select_related("conversation")
    return {"record": records_of([item])[item.pk], "sightings": sightings.order_by("-at")[:_RECENT]}


@panels.panel("insights", "skills/records.html", 48)
def all_records(
    request: HttpRequest, viewer: Viewer, person: Person | None
) -> dict[str, Any] | None:
    served = viewer.shown(Item.objects.served().filter(kind=KIND))
    items = list(served.order_by("created_at")[:500])
    records = records_of(items)
    rows = sorted(
        ((item, records[item.pk]) for item in items),
        key=lambda row: (not (row[1].never_picked_up or row[1].keeps_failing), -row[1].uses),
    )
    return {"rows": rows[:_LISTED], "others": len(rows[_LISTED:])} if rows else None
