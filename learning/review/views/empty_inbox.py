"""An inbox with nothing to show says whether more is coming, and notices when it has come."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from conversations.models import Import
from foundation.accounts.access import Viewer, page
from foundation.jobs.models import Job, JobState
from foundation.jobs.progress import Progress
from learning.review import extractors
from learning.review.inbox import waiting
from learning.review.models import Item
from learning.review.views.filters import Filters

_LATEST_IMPORTS = 20


def learning_for(viewer: Viewer) -> Progress:
    imports = viewer.shown(Import.objects.exclude(batch="")).order_by("-created_at")
    unfinished = Job.objects.filter(state__in=[JobState.QUEUED, JobState.RUNNING])
    batches = list(imports.values_list("batch", flat=True)[:_LATEST_IMPORTS])
    jobs = viewer.shown(unfinished.filter(Q(batch__in=batches) | Q(name__in=extractors.names())))
    return Progress.of(jobs)


def pulse_of(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    items = Filters.of(request, viewer).narrow(viewer.shown(Item.objects.all()), waiting=True)
    learning, has_news = learning_for(viewer), waiting(items).exists()
    return {
        "learning": learning,
        "has_news": has_news,
        "state": f"{learning.is_busy:d}{has_news:d}",
    }


@page()
def pulse(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """``was`` is the state that the page was drawn in."""
    now, welcome = pulse_of(request, viewer), "welcome" in request.GET
    has_changed = now["state"] != request.GET.get("was") or (now["has_news"] and not welcome)
    context = {"pulse": now, "has_changed": has_changed, "welcome": welcome}
    response = render(request, "review/pulse.html", context)
    if has_changed:
        response["HX-Trigger"] = "decided"
    return response
