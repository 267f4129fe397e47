from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from features.curator import conf, curation
from features.curator.models import CuratorRun
from foundation.accounts.access import Viewer, page
from foundation.errors import NotFoundError
from foundation.web.responses import back, paged


@page("GET", "POST")
def runs(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person, preview = viewer.subject(request), None
    if request.method == "POST":
        if (person := viewer.subject_to_act_for(request)) is None:
            raise NotFoundError(_("Nothing is stored about you."))
        dry_run = request.POST.get("action") == "dry-run"
        run = curation.curate(person=person, dry_run=dry_run, actor=viewer.actor)
        if not dry_run:
            return redirect(request.get_full_path())
        preview = curation.report(run)
    rows = viewer.shown(CuratorRun.objects.select_related("decision", "person"))
    listed = paged(request, rows.order_by("-at"), 20)
    context = {
        "person": person,
        "acts_for": viewer.acts_for(person),
        "preview": preview,
        "page": listed,
        "runs": [(run, curation.report(run)) for run in listed],
        "stale_days": conf.STALE_DAYS(),
        "archive_days": conf.ARCHIVE_DAYS(),
    }
    return render(request, "curator/runs.html", context)


@page("POST")
def roll_back(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    items = curation.roll_back(run=viewer.get(CuratorRun.objects.all(), pk), actor=viewer.actor)
    messages.success(request, _("Undone, for %d items") % len(items))
    return back(request, "curator")
