from typing import Any

from django.http import HttpRequest

from foundation.accounts.access import Viewer
from foundation.web import panels
from learning.review.drafts import Source
from learning.review.models import Item
from learning.review.states import State
from learning.trust.transitions import claim_of
from scenarios.backtests.views import ConventionsForm
from scenarios.methodologies.lint import lint
from scenarios.models import Backtest, Matched, RoleDecision

_LISTED_BACKTESTS = 10


@panels.panel("card", "scenarios/matches.html", order=10)
def _matches(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.kind != "scenario":
        return None
    later = Matched.objects.filter(item=item, founding=False)
    latest = viewer.visible(later).select_related("request").order_by("-request__at")[:3]
    return {"count": later.count(), "latest": latest, "pending": item.state == State.PENDING}


@panels.panel("card", "scenarios/complaints.html", order=10)
def _complaints(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.kind != "methodology":
        return None
    own = viewer.visible(Item.objects.filter(person=item.person_id))
    return {"complaints": lint(own, about=item), "item": item}


@panels.panel("methodologies", "scenarios/complaints.html")
def _all_complaints(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any]:
    own = viewer.visible(Item.objects.filter(person=viewer.subject(request)))
    return {"complaints": lint(own)}


@panels.panel("card", "scenarios/missed.html", order=5)
def _missed(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.source != Source.DECISION:
        return None
    return {"decisions": viewer.visible(RoleDecision.objects.filter(lesson=item))[:3]}


@panels.panel("item", "scenarios/backtests.html", order=21)
def _backtests(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.kind != "methodology":
        return None
    runs = Backtest.objects.filter(item=item, claim=claim_of(item)).defer("row_keys")
    return {
        "item": item,
        "rule": (item.approved or item.head).payload,
        "runs": runs.order_by("-at")[:_LISTED_BACKTESTS],
        "form": ConventionsForm() if viewer.can_write else None,
    }
