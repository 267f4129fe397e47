from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from conversations import removal
from conversations.display import shown_whole
from conversations.models import TURNS_ON_A_PAGE, Conversation
from features.dashboard.projects import projects_of
from foundation.accounts.access import Viewer, page
from foundation.web.posted import check_typed
from foundation.web.responses import paged
from learning.review.item_erasure import resting_on
from learning.review.models import Evidence, Item
from learning.review.proposals import WITHDRAWN
from learning.review.views.erasure_preview import Going, check_named


@page()
def conversations(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = viewer.chosen_person(request)
    chosen = {name: request.GET.get(name, "") for name in ("agent", "project")}
    rows = viewer.shown(Conversation.objects.select_related("agent", "project", "person"))
    rows = rows.filter(**{name: value for name, value in chosen.items() if value.isalnum()})
    context = {
        "page": paged(request, rows.order_by("-last_at", "pk")),
        "person": person,
        "chosen": chosen,
        "agents": viewer.shown_agents(),
        "projects": projects_of(request, viewer),
    }
    return render(request, "conversations/list.html", context)


@page()
def conversation(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    found = viewer.get(Conversation.objects.select_related("agent", "project", "person"), pk)
    pages = Paginator(found.turns.order_by("position"), TURNS_ON_A_PAGE)
    wanted = request.GET.get("turn", "")
    asked = found.turns.filter(pk=wanted).first() if wanted.isalnum() else None
    number = request.GET.get("page") or (asked.position // TURNS_ON_A_PAGE + 1 if asked else 1)
    listed = pages.get_page(number)
    going = Going.of(viewer, resting_on(found)) if viewer.can_write else None
    context = {
        "conversation": found,
        "page": listed,
        "turns": [shown_whole(row.value()) for row in listed],
        "learned": _learned_from(viewer, found),
        "going": going,
    }
    return render(request, "conversations/detail.html", context)


@page("POST")
def delete(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    found = viewer.get(Conversation.objects.all(), pk)
    check_typed(request, _("erase"))
    with transaction.atomic():
        check_named(request, found.person_id, lambda: resting_on(found))
        removal.delete_conversation(conversation=found, actor=viewer.actor)
    messages.success(request, _("The conversation is erased, with whatever rested on it alone."))
    return redirect("conversations")


def _learned_from(viewer: Viewer, conversation: Conversation) -> list[Evidence]:
    """The first piece of evidence that it gave to each item."""
    items = viewer.visible(Item.objects.exclude(state_reason=WITHDRAWN))
    pieces = Evidence.objects.filter(conversation=conversation, item__in=items)
    first = pieces.filter(item=OuterRef("item")).order_by("turn__position").values("pk")[:1]
    related = ("turn", "item__head", "item__approved")
    rows = pieces.filter(pk=Subquery(first)).select_related(*related)
    return list(rows.order_by("turn__position", "item__created_at"))
