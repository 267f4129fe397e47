from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from conversations.models import Conversation
from foundation.accounts.access import Viewer
from foundation.web import panels
from learning.followup import jobs, not_sticking, records, rules, significance
from learning.followup.models import Mention, Rule
from learning.followup.routes import Reach
from learning.review.models import Item
from learning.review.states import Attention

_DRAWN = 60
_QUOTED = 40


def latest_first(mentions: QuerySet[Mention]) -> QuerySet[Mention]:
    related = ("turn", "conversation__project", "conversation__agent")
    return mentions.select_related(*related).order_by("-conversation__started_at", "turn__position")


@panels.panel("item", "followup/panel.html", order=10)
def _on_item_page(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    rule = Rule.objects.filter(item=item).first()
    if rule is None or item.approved_id is None:
        # An item that an earlier release approved has no record until it is looked for.
        if viewer.can_write and rules.items_of(item.person_id).contains(item):
            jobs.read.enqueue(item.person_id)
        return None
    rule.item = item
    (record,) = records.records([rule], viewer.visible(Conversation.objects.all()))
    mentions = list(latest_first(viewer.visible(rule.mentions.all()))[:_QUOTED])
    quoted = {mention.conversation_id: mention for mention in mentions[::-1] if not mention.wrong}
    return {
        "record": record,
        "enough": significance.ENOUGH,
        "sides": [
            [(point, quoted.get(point.conversation.pk)) for point in points[-_DRAWN:]]
            for points in (record.before, record.since)
        ],
        "is_cut": max(len(record.before), len(record.since)) > _DRAWN,
        "drawn": _DRAWN,
        "since": [one for one in mentions if one.conversation.started_at >= record.at],
        "before": [one for one in mentions if one.conversation.started_at < record.at],
        "is_working": jobs.is_working(item.person_id),
    }


@panels.panel("card_first", "followup/card.html")
def _on_card(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.attention != Attention.NOT_STICKING:
        return None
    if (rule := Rule.objects.filter(item=item).first()) is None:
        return None
    rule.item = item
    behind = viewer.visible(not_sticking.behind(rule, rule.raised_from or rule.since))
    causes = not_sticking.causes(rule, item, list(latest_first(behind)[:_QUOTED]))
    return {
        "item": item,
        "causes": [
            (cause.value, len({one.conversation_id for one in causes[cause]}), causes[cause])
            for cause in Reach
            if cause in causes
        ],
    }


def said_again(
    items: Sequence[Item], shapes: dict[str, dict[str, Any]], viewer: Viewer | None
) -> None:
    said = defaultdict[str | None, list[dict[str, str]]](list)
    if approved := [item for item in items if item.approved_id]:
        rows = Mention.objects.filter(rule__item__in=approved, again=True, wrong=False)
        rows = (viewer.visible(rows) if viewer else rows).select_related(
            "rule", "turn", "conversation"
        )
        for one in rows.order_by("conversation__started_at", "turn__position"):
            shape = {"conversation": one.conversation.source_id, "quote": one.words}
            said[one.rule.item_id].append(shape)
    for item in items:
        shapes[item.pk]["said_again"] = said[item.pk]
