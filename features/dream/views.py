from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from features.dream import auto_release, conf
from features.dream.kinds import DigestKind
from features.dream.models import Report
from features.dream.reports import Line, Move, lines_of
from features.dream.runs import dream_soon
from foundation.accounts.access import Viewer, page
from foundation.errors import ForbiddenError, InvalidError
from foundation.jobs.models import Job, JobState
from foundation.people.models import Person
from foundation.web.responses import back, paged
from learning.llm.ask import is_configured
from learning.review import audit_actions, decisions
from learning.review.models import Item
from learning.review.states import State

_DIGESTS_LISTED = 10


@page()
def dreams(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = viewer.subject(request)
    reports = viewer.shown(Report.objects.select_related("person"))
    digests = viewer.shown(Item.objects.filter(kind=DigestKind.name))
    jobs = viewer.visible(Job.objects.filter(person=person, name=dream_soon.name))
    context = {
        "person": person,
        "page": paged(request, reports.order_by("-at"), 20),
        "digests": digests.select_related("head", "project", "person").order_by(
            "-facet", "-created_at"
        )[:_DIGESTS_LISTED],
        "dreaming": jobs.filter(state__in=[JobState.QUEUED, JobState.RUNNING]).exists(),
        "failed": jobs.filter(state=JobState.FAILED).first(),
        "standing": bool(person and auto_release.is_standing(person.pk)),
        "acts_for": viewer.acts_for(person),
        "may_decide": _may_decide(viewer, person),
        "digest_at": "" if conf.DIGEST_AT.is_off else conf.DIGEST_AT(),
        "consolidate_at": "" if conf.CONSOLIDATE_AT.is_off else conf.CONSOLIDATE_AT(),
        "zone": timezone.get_default_timezone_name(),
        "has_llm": is_configured(),
    }
    return render(request, "dream/dreams.html", context)


@page("POST")
def dream_now(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if (person := viewer.subject_to_act_for(request)) is None:
        raise InvalidError(_("There is nothing to dream about yet. Import some conversations."))
    dream_soon.enqueue(person.pk, actor=str(viewer.actor))
    return back(request, "dreams")


@page("POST")
def release(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person, on = viewer.subject_to_write(request), request.POST.get("on") == "yes"
    if not _may_decide(viewer, person):
        raise ForbiddenError(_("Only this person or an admin can make that decision."))
    auto_release.set_standing(person=person, on=on, actor=viewer.actor)
    messages.success(
        request,
        _("New digests will be released without review.")
        if on
        else _("Digests will wait for you."),
    )
    return back(request, "dreams")


@page()
def report(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    found = viewer.get(Report.objects.all(), pk)
    lines = _lines(viewer, found)
    context = {"report": found, "lines": lines, "noise": _pending_noise(lines)}
    return render(request, "dream/report.html", context)


@page("POST")
def drop_noise(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    noise = _pending_noise(_lines(viewer, viewer.get(Report.objects.all(), pk)))
    shown = request.POST.getlist("seen")
    seen = [(item, item.head.number) for item in noise if f"{item.pk}:{item.head.number}" in shown]
    bulk = decisions.decide_many(
        decide=decisions.reject, action=audit_actions.REJECTED, seen=seen, actor=viewer.actor
    )
    count = len(bulk.done)
    messages.success(request, ngettext("Rejected %d item.", "Rejected %d items.", count) % count)
    return back(request, "dreams")


def _may_decide(viewer: Viewer, person: Person | None) -> bool:
    return viewer.can_write and (viewer.is_admin or person == viewer.person)


def _lines(viewer: Viewer, report: Report) -> list[Line]:
    return lines_of(report, viewer.visible(Item.objects.all()))


def _pending_noise(lines: list[Line]) -> list[Item]:
    noise = (line.item for line in lines if line.move is Move.NOISE)
    return [item for item in noise if item.state == State.PENDING]
