from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError, SignoffError
from foundation.jobs.models import Job, JobState
from foundation.people.models import Person
from foundation.web.responses import paged
from learning.review.kinds import KINDS
from learning.review.states import State
from learning.study import repeats
from learning.study.kinds import Studied
from learning.study.models import Repeat


@page("GET", "POST")
def repeats_page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = viewer.subject(request)
    person = person if viewer.sees_whole(person) else None
    rows, context, status = Repeat.objects.filter(person=person), dict[str, Any](), 200
    at = request.GET.get("at")
    if request.method == "POST":
        try:
            context["done"], at = _act(request, viewer, rows), request.POST.get("then")
        except SignoffError as error:
            context = {"error": str(error), "typed": request.POST.get("text", "")}
            at, status = request.POST.get("repeat"), error.http_status
    listing = paged(request, repeats.open_ones(rows))
    shown = repeats.listed(list(listing))
    undecided = [row for row in shown if not row.repeat.settled]
    place = next((n for n, row in enumerate(undecided) if row.repeat.pk == at), 0)
    context |= {
        "page": listing,
        "rows": shown,
        "current": next(iter(undecided[place:]), None),
        "next": next(iter(undecided[place + 1 :]), None),
        "previous": undecided[place - 1] if place else None,
        "has_history": person is not None,
        **_progress(person, may_ask=viewer.can_write and "waiting" not in request.GET),
    }
    fragment = "#workspace" if "HX-Request" in request.headers else ""
    return render(request, f"study/repeats.html{fragment}", context, status=status)


def _act(request: HttpRequest, viewer: Viewer, rows: QuerySet[Repeat]) -> str:
    viewer.subject_to_act_for(request)
    repeat = viewer.get(rows, request.POST.get("repeat", ""))
    if request.POST.get("action") == "dismiss":
        repeats.dismiss(repeat=repeat, actor=viewer.actor)
        return _("Dismissed. It will not be listed again.")
    if request.POST.get("action") != "adopt":
        raise InvalidError(_("Choose whether to make it a rule or to dismiss it."))
    item = repeats.adopt(
        repeat=repeat,
        kind=next(k.name for k in KINDS.values() if isinstance(k, Studied) and k.is_rule),
        text=request.POST.get("text", ""),
        everywhere=request.POST.get("scope") == "everywhere",
        actor=viewer.actor,
    )
    if item.state == State.PENDING:
        return _("“%s” needs a closer look, and waits in the inbox.") % item.head.title
    return _("“%s” is now a rule.") % item.head.title


def _progress(person: Person | None, *, may_ask: bool) -> dict[str, Any]:
    """Looking is what asks for the comparison. A failed one is not asked for again by itself."""
    own = Job.objects.filter(name=repeats.refresh.name, person=person)
    if person and may_ask and repeats.is_outdated(person):
        repeats.refresh.enqueue(person.pk)
    job = own.order_by("-created_at").first() if person else None
    return {"job": job, "is_working": job and job.state in (JobState.QUEUED, JobState.RUNNING)}
