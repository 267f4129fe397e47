from dataclasses import replace

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from conversations.models import Conversation
from foundation.accounts.access import Viewer, page
from foundation.accounts.whose import MINE, named_in
from foundation.audit.actors import Actor
from foundation.data_rights import erasure, receipts
from foundation.data_rights.export import export
from foundation.errors import ForbiddenError, NotFoundError
from foundation.people import directory
from foundation.people.models import Person, Receipt
from foundation.web.posted import check_typed
from foundation.web.responses import back, paged
from learning.review.kinds import listed_kinds
from learning.review.models import Item


@page()
def my_data(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = viewer.subject(request)
    items = viewer.visible(Item.objects.filter(person=person))
    counts = dict(items.values_list("kind").annotate(Count("pk")))
    forgotten = person is None and directory.is_forgotten(viewer.identifier)
    context = {
        "person": person,
        "is_own": person == viewer.person,
        "in_charge": is_in_charge(viewer, person),
        "forgotten": forgotten,
        "receipt": receipts.last_receipt(viewer.identifier) if forgotten else None,
        "conversations": viewer.visible(Conversation.objects.filter(person=person)).count(),
        "kinds": [(kind, counts.get(kind.name, 0)) for kind in listed_kinds()],
    }
    return render(request, "people/my_data.html", context)


@page()
def people(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Names are sealed, so a person is found by their exact identifier."""
    rows = viewer.people().order_by("-created_at")
    if name := request.GET.get("q", "").strip():
        rows = rows.filter(lookup=directory.lookup_of(name))
    listed = paged(request, rows)
    theirs = {"person__in": [person.pk for person in listed]}
    talks = viewer.visible(Conversation.objects.filter(**theirs))
    waiting = viewer.visible(Item.objects.filter(**theirs).exclude(attention=""))
    talked, waits = (
        dict(found.values_list("person").annotate(Count("pk"))) for found in (talks, waiting)
    )
    table = [(person, talked.get(person.pk, 0), waits.get(person.pk, 0)) for person in listed]
    return render(request, "people/people.html", {"page": listed, "rows": table, "q": name})


@page()
def download(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return export_response(in_charge_of(request, viewer), viewer.actor)


def export_response(person: Person, actor: Actor) -> HttpResponse:
    data = export(person=person, actor=actor)
    response = JsonResponse(data, json_dumps_params={"indent": 1, "ensure_ascii": False})
    response["Content-Disposition"] = 'attachment; filename="signoff-export.json"'
    return response


@page("POST")
def pause(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    paused = request.POST.get("paused") == "yes"
    directory.set_paused(person=in_charge_of(request, viewer), paused=paused, actor=viewer.actor)
    messages.success(request, _("Learning is paused.") if paused else _("Learning goes on."))
    return back(request, "my-data")


@page("POST")
def forget(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if not named_in(request):
        # Nobody is erased for being the one who happens to be shown.
        viewer = replace(viewer, choice=MINE)
    try:
        person = in_charge_of(request, viewer)
    except NotFoundError:
        if earlier := _receipt_for_repeat(request, viewer):
            return redirect("receipt", earlier.pk)
        raise
    check_typed(request, _("forget"))
    return redirect("receipt", erasure.forget(person=person, actor=viewer.actor).pk)


@page("POST")
def start_again(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    directory.start_again(identifier=viewer.identifier, actor=viewer.actor)
    messages.success(request, _("Signoff may learn about you again, from now on."))
    return redirect("my-data")


@page()
def receipt(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    """Its unguessable id is the permission: a receipt is about nobody who still exists."""
    found = get_object_or_404(Receipt, pk=pk)
    is_own = viewer.person is None and found == receipts.last_receipt(viewer.identifier)
    return receipt_response(request, found, "people/receipt.html", is_own=is_own)


def receipt_response(
    request: HttpRequest, found: Receipt, template: str, **context: object
) -> HttpResponse:
    if "download" in request.GET:
        return JsonResponse(receipts.receipt_json(found), json_dumps_params={"indent": 1})
    return render(request, template, receipt_context(found) | context)


def receipt_context(found: Receipt) -> dict[str, object]:
    headline = {
        "conversations": _("Conversations"),
        "turns": _("Turns"),
        "items": _("Items"),
        "jobs": _("Jobs"),
        "tokens": _("Tokens"),
        "delivered_files": _("Delivered files"),
    }
    totals = [(label, found.counts.get(name, 0)) for name, label in headline.items()]
    return {"receipt": found, "totals": totals, "counts": found.counts.items()}


def _receipt_for_repeat(request: HttpRequest, viewer: Viewer) -> Receipt | None:
    """The form was sent twice, and the first time erased the person whom it names."""
    own = receipts.last_receipt(viewer.identifier)
    pk = named_in(request)
    if not pk or (own and own.person_ref == pk):
        return own
    return receipts.receipt_of(pk) if viewer.is_admin and pk.isalnum() else None


def is_in_charge(viewer: Viewer, person: Person | None) -> bool:
    return viewer.is_admin or person == viewer.person


def in_charge_of(request: HttpRequest, viewer: Viewer) -> Person:
    person = viewer.subject(request)
    if person is None:
        raise NotFoundError(_("Nothing is stored about you."))
    if not is_in_charge(viewer, person):
        raise ForbiddenError(_("Only that person or an admin can do this."))
    return person
