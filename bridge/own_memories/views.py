from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from bridge.own_memories import panels, removals, watches
from bridge.own_memories.hosts import notebook_of
from foundation.accounts.access import Viewer, page
from foundation.errors import ForbiddenError, SignoffError
from foundation.web.responses import back
from learning.review.models import Item


@page("POST")
def watch(request: HttpRequest, viewer: Viewer, host: str) -> HttpResponse:
    label, person = notebook_of(host).label, viewer.subject_to_write(request)
    if "stop" in request.POST and viewer.acts_for(person):
        watches.stop(person=person, host=host, actor=viewer.actor)
        messages.success(request, _("The memory of %s is no longer watched.") % label)
    elif viewer.is_admin:
        viewer.check_real()
        watches.watch(person=person, host=host, actor=viewer.actor)
        messages.success(request, _("What %s writes down now comes to the inbox.") % label)
    else:
        raise ForbiddenError(_("Only an admin can have files on the server watched."))
    return back(request, "agents")


@page("POST")
def entry(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    item = viewer.get(Item.objects.all(), pk)
    if not viewer.acts_for(item.person):
        raise ForbiddenError(_("Only this person or an admin can change their agent's memory."))
    change = removals.put_back if "put_back" in request.POST else removals.take_out
    if "HX-Request" not in request.headers:
        change(item=item, actor=viewer.actor)
        return redirect(item)
    error = ""
    try:
        change(item=item, actor=viewer.actor)
    except SignoffError as cause:
        error = str(cause)
    context = {"error": error, "has_key": "has_key" in request.POST}
    return render(request, "notebooks/offer.html", (panels.offer(viewer, item) or {}) | context)
