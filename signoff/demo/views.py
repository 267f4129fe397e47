from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from foundation.accounts import whose
from foundation.accounts.access import Viewer, page
from foundation.data_rights import erasure
from foundation.jobs.models import Job, JobState
from foundation.people import directory
from foundation.web.panels import panel
from signoff.demo import loader


@page("GET", "POST", admin=True)
def demo(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "POST":
        whose.choose(request, loader.start(actor=viewer.actor).pk)
        return redirect("demo")
    person = directory.find_person(loader.NAME)
    unfinished = Job.objects.filter(person=person, name=loader.load.name)
    if running := unfinished.filter(state__in=[JobState.QUEUED, JobState.RUNNING]).first():
        response = render(request, "demo/loading.html", {"job": running})
        response["Refresh"] = "1"
        return response
    return redirect("jobs" if unfinished.filter(state=JobState.FAILED).exists() else "inbox")


@page("POST", admin=True)
def remove(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    erasure.forget(person=directory.get_person(loader.NAME), actor=viewer.actor)
    whose.choose(request, whose.EVERYONE)
    messages.success(request, _("The demo is removed."))
    return redirect("inbox")


@panel("whose", "demo/whose.html")
def while_shown(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    return {} if viewer.is_admin and viewer.whose.is_demo else None


@panel("welcome_end", "demo/panel.html")
@panel("settings", "demo/panel.html", order=90)
def offer(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    return {"loaded": directory.find_person(loader.NAME)} if viewer.is_admin else None
