from typing import Any

from django.db.models import Q
from django.http import HttpRequest

from conversations.models import Conversation
from conversations.turn_text import text_of
from features.memory_audit.models import MemoryLink, Verdict
from foundation.accounts.access import Viewer
from foundation.web import panels
from learning.review.drafts import Source
from learning.review.models import Item

_SHOWN = 8


@panels.panel("card", "memories/card.html", 5)
def audited(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    """What the audit found about an entry, where the person decides on it."""
    if item.source != Source.MEMORY:
        return None
    links = MemoryLink.objects.filter(Q(item=item) | Q(other=item)).order_by("-verdict")
    visible = viewer.visible(Conversation.objects.all())
    links = links.filter(Q(turn=None) | Q(turn__conversation__in=visible))
    rows = []
    for link in links.select_related("item__head", "other__head", "turn")[:_SHOWN]:
        other = link.item if link.other_id == item.pk else link.other
        quote = text_of(link.turn.value())[link.start : link.end] if link.turn else ""
        rows.append({"verdict": link.verdict, "other": other, "turn": link.turn, "quote": quote})
    # What came before an entry is shown only where those words say no more about it.
    judged = {row["turn"] for row in rows if row["verdict"] != Verdict.PRECEDES}
    return {
        "entries": item.memory_entries.select_related("source")[:_SHOWN],
        "links": [r for r in rows if r["verdict"] != Verdict.PRECEDES or r["turn"] not in judged],
        "is_written": bool(item.agent_id),
        "is_heard": any(row["turn"] for row in rows),
    }
