from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.jobs import presence, runner
from foundation.jobs.models import Job, JobState
from foundation.jobs.queue import HANDLERS
from foundation.web.responses import back, paged


@page()
def jobs(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    visible = viewer.shown(Job.objects.all())
    counts = dict(visible.values_list("state").annotate(Count("pk")))
    state = request.GET.get("state", "")
    rows = visible.filter(state=state) if state in JobState.values else visible
    listed = paged(request, rows.select_related("person").order_by("-created_at"))
    context = {
        "page": listed,
        "rows": [(job, HANDLERS.get(job.name)) for job in listed],
        "state": state,
        "states": [(value, label, counts.get(value, 0)) for value, label in JobState.choices],
        "busy": JobState.RUNNING in counts or JobState.QUEUED in counts,
        "unattended": runner.due(visible).exclude(queue__in=presence.attended_queues()).exists(),
    }
    fragment = "#jobs" if "HX-Request" in request.headers else ""
    return render(request, f"jobs/list.html{fragment}", context)


@page("POST")
def retry(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    runner.retry(viewer.get(Job.objects.all(), pk))
    messages.success(request, _("It will run again now."))
    return back(request, "jobs")


@page("POST")
def dismiss(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    runner.dismiss(viewer.get(Job.objects.all(), pk))
    return back(request, "jobs")
