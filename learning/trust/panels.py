from typing import Any

from django.db.models import Sum
from django.http import HttpRequest

from foundation.accounts.access import Viewer
from foundation.ids import new_id
from foundation.web import panels
from learning.review.models import Item
from learning.review.states import Attention
from learning.trust import conf
from learning.trust.chart import chart, height_of
from learning.trust.explanation import explain
from learning.trust.models import Outcome, Via
from learning.trust.transitions import standing_of
from learning.trust.wilson import Tally

_PLOTTED = 40


@panels.panel("item", "trust/panel.html", order=20)
def _on_item_page(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if not item.spec.is_read:
        return None
    standing = standing_of(item)
    outcomes = Outcome.objects.filter(standing=standing.pk)
    sums = (
        outcomes.values("via").annotate(won=Sum("successes"), counted=Sum("uses")).order_by("via")
    )
    by_source = {Via(row["via"]): Tally(row["won"], row["counted"]) for row in sums}
    past = by_source.get(Via.BACKTEST, Tally())
    live = Tally(standing.successes - past.successes, standing.uses - past.uses)
    latest = list(outcomes.exclude(via=Via.BACKTEST).order_by("-position")[:_PLOTTED])
    return {
        "item": item,
        "sentence": explain(item, standing),
        "chart": chart(latest[::-1], live) if latest else None,
        "live": live,
        "past": past,
        "gate_y": height_of(conf.GATE_BOUND()),
        "sources": [(via.label, tally) for via, tally in by_source.items()],
        "total": standing.tally,
        "gate": conf.GATE_BOUND(),
        "can_rate": viewer.can_write and item.approved_id,
        "key": new_id(),
    }


@panels.panel("card", "trust/card.html", order=10)
def _on_card(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    return {"sentence": explain(item)} if item.attention == Attention.GRADUATE else None
