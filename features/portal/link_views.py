"""Making the link to a person's own page, in the dashboard."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from features.dashboard.people import in_charge_of, is_in_charge
from features.portal.links import new_portal_link
from foundation.accounts.access import Viewer, page
from foundation.people.models import Person
from foundation.web.panels import panel


@panel("my_data", "portal/link.html", order=80)
def offer(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any] | None:
    may = person and not person.pool_of_id and viewer.can_write and is_in_charge(viewer, person)
    return {"person": person} if may else None


@page("POST")
def make(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = in_charge_of(request, viewer)
    link = new_portal_link(person=person, actor=viewer.actor)
    return render(request, "portal/link_page.html", {"person": person, "link": link})
