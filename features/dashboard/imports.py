from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import uploads
from features.dashboard import import_results
from foundation.accounts import whose
from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError
from foundation.jobs.batches import batch
from foundation.people import directory
from foundation.people.agents import LONGEST_NAME

RECENT_IMPORTS = 10
# For this long, the last import stands above the form for the next.
NEWS = timedelta(hours=1)


@page("GET", "POST")
def imports(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "POST":
        _upload(request, viewer)
        return redirect("import")
    recent = import_results.latest(viewer, RECENT_IMPORTS)
    busy = [result for result in recent if result.is_busy]
    is_news = recent and timezone.now() - recent[0].files[0].created_at < NEWS
    current = [each for each in recent if each in busy or (is_news and each is recent[0])]
    context = {
        "current": current,
        "earlier": [result for result in recent if result not in current],
        "busy": busy,
    }
    if "HX-Request" not in request.headers:
        return render(request, "conversations/import.html", context)
    response = render(request, "conversations/import.html#poll", context)
    if not busy:
        response["HX-Trigger"] = "decided"
    return response


def _upload(request: HttpRequest, viewer: Viewer) -> None:
    files, agent = request.FILES.getlist("files"), request.POST.get("agent", "").strip()
    if not files:
        raise InvalidError(_("Choose a file to upload."))
    if len(agent) > LONGEST_NAME or not agent.isprintable():
        raise InvalidError(_("An agent's name takes 1 to %d printable characters.") % LONGEST_NAME)
    chosen = viewer.chosen_person(request) and viewer.subject_to_act_for(request)
    if viewer.whose.is_demo or (chosen and chosen.pool_of_id):
        # Real conversations are nobody's but the uploader's, whatever was being looked at.
        chosen = None
        whose.choose(request, whose.EVERYONE)
    is_shared = viewer.is_admin and chosen is None
    if is_shared and directory.is_forgotten(viewer.identifier):
        person = None
    else:
        person = chosen or directory.start_again(identifier=viewer.identifier, actor=viewer.actor)
    with batch():
        for file in files:
            uploads.start_upload(
                file=file,
                name=file.name or _("upload"),
                person=person,
                agent=agent,
                trusts_names=is_shared,
                actor=viewer.actor,
            )
