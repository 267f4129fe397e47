from itertools import pairwise

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.audit.log import ACTIONS
from foundation.audit.models import Entry
from foundation.errors import ForbiddenError
from foundation.people.models import Agent
from foundation.web.posted import check_typed
from learning.review import item_erasure, shares
from learning.review.kinds import kind_named
from learning.review.models import Item
from learning.review.revisions import OutdatedError
from learning.review.states import ENDED
from learning.review.views.actions import act, undo_button
from learning.review.views.cards import card, changes_between
from learning.review.views.editor import Editor
from learning.review.views.erasure_preview import Going, check_named

EXCERPTS = 30
ENTRIES = 30


@page("GET", "POST")
def item(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    editor, outdated = None, None
    if request.method == "POST":
        try:
            acted = act(request, viewer)
        except OutdatedError as error:
            outdated = error
        else:
            if (editor := acted.editor) is None:
                messages.success(request, acted.message)
                if acted.warning:
                    messages.warning(request, acted.warning)
                return redirect("item", pk)
    found = viewer.get(Item.objects.select_related("head", "approved", "person", "project"), pk)
    if editor is None and request.GET.get("mode") == "edit":
        editor = Editor.of(kind_named(found.kind), found.person, found)
    revisions = list(found.revisions.order_by("-number"))
    entries = Entry.objects.filter(item_ref=found.pk, action__startswith="item.")
    seen = outdated.seen if outdated else editor.seen if editor else None
    context = {
        **card(viewer, found, excerpts=EXCERPTS, seen=seen),
        "editor": editor,
        "error": outdated,
        "undo": undo_button(viewer, item=found),
        "going": Going.of(viewer, item_erasure.going_with(found)) if viewer.can_write else None,
        "pools": _pools_for(viewer, found),
        "current_facet": found.spec.facets.get(found.spec.facet(found.current.payload), ""),
        "ended": found.state in ENDED,
        "revisions": [
            (new, changes_between(old, new)) for new, old in pairwise([*revisions, None]) if new
        ],
        "entries": [
            (entry, ACTIONS.get(entry.action)) for entry in entries.order_by("-pk")[:ENTRIES]
        ],
        "successors": viewer.visible(
            found.replacements.exclude(approved=None).select_related("head")
        ),
    }
    status = 409 if outdated else editor.status if editor else 200
    return render(request, "review/item.html", context, status=status)


@page()
def decided(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    found = viewer.visible(Item.objects.filter(pk=pk)).first()
    return render(request, "review/decided.html", {"decided": found})


@page("POST")
def erase(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    found = viewer.get(Item.objects.all(), pk)
    check_typed(request, _("erase"))
    listing = found.kind if found.spec.order is not None else None
    with transaction.atomic():
        check_named(request, found.person_id, lambda: item_erasure.going_with(found))
        item_erasure.erase(items=[found], actor=viewer.actor)
    messages.success(request, _("It is erased."))
    return redirect("kind", listing) if listing else redirect("inbox")


@page("POST")
def share(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    found = viewer.get(Item.objects.all(), pk)
    agents = {agent.pk: agent for agent in _pools_for(viewer, found)}
    if (agent := agents.get(request.POST.get("agent", ""))) is None:
        raise ForbiddenError(_("Only a reviewer of a pooling agent can share with it."))
    copy = shares.share(item=found, agent=agent, actor=viewer.actor)
    messages.success(request, _("Check this copy for personal details, then approve it."))
    return redirect(copy)


def _pools_for(viewer: Viewer, item: Item) -> list[Agent]:
    is_shareable = item.is_served and item.spec.procedural and not item.person.pool_of_id
    return list(viewer.agents().filter(pooling=True)) if is_shareable and viewer.can_write else []
