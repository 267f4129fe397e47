from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.web.posted import uploaded
from foundation.web.responses import back
from learning.review.models import Item
from scenarios import library


@page()
def library_page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    subject = viewer.subject(request)
    on = library.switched_on(subject)
    context = {
        "viewer": viewer,
        "acts_for": viewer.acts_for(subject),
        "person": viewer.chosen_person(request),
        "built_in": [(scenario, on.get(id)) for id, scenario in library.built_in().items()],
    }
    return render(request, "scenarios/library.html", context)


@page("POST")
def import_file(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    name, data = uploaded(request, library.MAX_BYTES)
    person = viewer.subject_to_write(request)
    report = library.import_yaml(person=person, data=data, origin=name, actor=viewer.actor)
    messages.success(request, report.summary)
    if not report.added and not report.revised:
        return back(request, "scenario-library")
    return redirect(f"{reverse('inbox')}?kind=scenario")


@page()
def export_file(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    items = library.current(viewer.subject(request), viewer.visible(Item.objects.all()))
    headers = {"Content-Disposition": 'attachment; filename="scenarios.yaml"'}
    return HttpResponse(library.dump(items), "application/yaml; charset=utf-8", headers=headers)


@page("POST", admin=True)
def switch(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    on = "on" in request.POST
    id = request.POST.get("on" if on else "off", "")
    library.switch(person=viewer.subject_to_write(request), id=id, on=on, actor=viewer.actor)
    messages.success(request, _("Switched on.") if on else _("Switched off."))
    return back(request, "scenario-library")
