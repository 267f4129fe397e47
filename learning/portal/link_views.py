"""Making the link to a person's own page, in the dashboard."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from learning.accounts.access import Viewer, page
from learning.people.models import Person
from learning.people.views import in_charge_of, is_in_charge
from learning.portal.links import new_portal_link
from learning.web.panels import panel


@panel("my_data", "portal/link.html", order=80)
def offer(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any] | None:
    may = person and not person.pool_of_id and viewer.can_write and is_in_charge(viewer, person)
    return {"person": person} if may else None


@page("POST")
def make(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = in_charge_of(request, viewer)
    link = new_portal_link(person=person, actor=viewer.actor)
    return render(request, "portal/link_page.html", {"person": person, "link": link})
