from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError
from foundation.web.responses import back, paged
from scenarios.models import Miss, RoleDecision, Stage
from scenarios.reflection import role_decisions, stages

RIGHT = "right"

_MEANINGS = {
    Miss.LOGIC_ERROR: gettext_lazy("the reasoning did not follow from what it knew"),
    Miss.MISSING_DATA: gettext_lazy("something that it could have looked up would have changed it"),
    Miss.EXOGENOUS: gettext_lazy("an outside event that nobody could foresee"),
    Miss.VARIANCE: gettext_lazy("a sound bet that lost"),
}


@page()
def listing(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person, rows = viewer.chosen_person(request), viewer.shown(RoleDecision.objects.all())
    role = request.GET.get("role", "")
    if role.isalnum():
        rows = rows.filter(role_lookup=role)
    counts = dict(rows.values_list("stage").annotate(Count("pk")))
    order = (Stage.ASKING, Stage.REPORTED, Stage.OPEN, Stage.DONE)
    stage = request.GET.get("stage", "")
    if stage not in Stage.values:
        stage = next((stage for stage in order if stage in counts), Stage.ASKING)
    rows = rows.filter(stage=stage).select_related("agent", "person", "lesson__head")
    context = {
        "viewer": viewer,
        "person": person,
        "role": role,
        "stage": stage,
        "stages": [(stage, counts.get(stage, 0)) for stage in order] if counts else [],
        "misses": _MEANINGS.items(),
        "page": paged(
            request, rows.order_by("-check_at" if stage == Stage.DONE else "check_at"), 20
        ),
    }
    return render(request, "scenarios/decisions.html", context)


@page("POST")
def report(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    decision = viewer.get(RoleDecision.objects.all(), pk)
    result = request.POST.get("result", "")
    role_decisions.report_result(decision=decision, result=result, actor=viewer.actor)
    messages.success(request, _("Result recorded. The decision now waits for reflection."))
    return back(request, "decisions")


@page("POST")
def judge(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    decision = viewer.get(RoleDecision.objects.all(), pk)
    verdict = request.POST.get("verdict", "")
    if verdict not in (RIGHT, *Miss.values):
        raise InvalidError(_("Say whether it was right, or what kind of miss it was."))
    decision = stages.conclude(
        decision=decision,
        right=verdict == RIGHT,
        miss=verdict,
        # The field is hidden for the other verdicts, and may still hold what was typed before.
        lesson=request.POST.get("lesson", "") if verdict in stages.AVOIDABLE else "",
        actor=viewer.actor,
    )
    sent = _("Judged. The lesson is in the inbox.")
    messages.success(request, sent if decision.lesson else _("Judged."))
    return back(request, "decisions")
