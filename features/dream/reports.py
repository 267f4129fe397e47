"""What a run did, as it is gathered and as it is shown."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from features.dream.hooks import routing
from features.dream.models import Report
from learning.review.models import Item


class Move(models.TextChoices):
    DIGEST = "digest", _("Digest")
    MERGE = "merge", _("Merge")
    GENERALISE = "generalise", _("Generalisation")
    CONFLICT = "conflict", _("Conflict")
    NOISE = "noise", _("Noise")


@dataclass
class Log:
    counts: Counter[str] = field(default_factory=Counter)
    entries: list[dict[str, Any]] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)
    # After one failure the run goes on without the LLM, and does not wait for it again.
    use_llm: bool = False

    def add(self, move: Move, item: Item, *others: Item, drops: bool = False) -> None:
        """``item`` would replace the others, or with ``drops`` would yield to them."""
        self.entries.append(
            {
                "move": move.value,
                "item": item.pk,
                "others": [other.pk for other in others],
                "drops": drops,
            }
        )

    def trouble(self, error: Exception) -> None:
        if str(error) not in self.troubles:
            self.troubles.append(str(error))


@dataclass(frozen=True)
class Line:
    move: Move
    item: Item
    others: list[Item]
    drops: bool
    documents: list[str]


def lines_of(report: Report, among: models.QuerySet[Item]) -> list[Line]:
    """Items that have been erased since are left out."""
    ids = {pk for entry in report.entries for pk in (entry["item"], *entry["others"])}
    items = among.select_related("head", "project").in_bulk(ids)
    lines = []
    for entry in report.entries:
        if item := items.get(entry["item"]):
            places: list[str] = []
            routing(item, places)
            others = [items[pk] for pk in entry["others"] if pk in items]
            lines.append(Line(Move(entry["move"]), item, others, entry["drops"], places))
    return lines


def report_json(report: Report) -> dict[str, Any]:
    return {
        "id": report.pk,
        "at": report.at.isoformat(),
        "phase": report.phase,
        "read": {"conversations": report.conversations_read, "items": report.items_read},
        "groups": report.groups_found,
        "proposed": dict(Counter(entry["move"] for entry in report.entries)),
        "proposals": [
            {
                "type": line.move.value,
                "action": "drop" if line.drops else "add",
                "item": line.item.pk,
                "text": line.item.head.text,
                "others": [other.pk for other in line.others],
                "documents": line.documents,
            }
            for line in lines_of(report, Item.objects.all())
        ],
        "troubles": report.troubles,
    }
