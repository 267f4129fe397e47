from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Page
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from learning.accounts.access import Viewer, page
from learning.conversations.models import Conversation
from learning.errors import ConflictError, InvalidError
from learning.review import conf
from learning.review.inbox import ROW_RELATIONS, Today, snoozed, waiting
from learning.review.kinds import listed_kinds
from learning.review.models import Item
from learning.review.revising import OutdatedError
from learning.review.states import LIVE
from learning.review.views.acting import Acted, act, undo_button
from learning.review.views.cards import card
from learning.review.views.editing import Editor
from learning.review.views.filters import Filters
from learning.review.views.pulse import pulse_of
from learning.web.frame import capped
from learning.web.responses import paged

VIEWS = ("today", "later", "snoozed", "held")
EXCERPTS = 3
MERGE_CHOICES = 200


@dataclass
class Listing:
    """The rows beside the card."""

    view: str
    filters: Filters
    today: Today
    later: str = ""
    rows: list[Item] = field(default_factory=list)
    page: Page[Item] | None = None


@page("GET", "POST")
def inbox(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "GET":
        return _show(request, viewer, request.GET.get("item", ""), mode=request.GET.get("mode", ""))
    shown = request.POST.get("item", "")
    if request.POST.get("action") == "more":
        return _show(request, viewer, "", more=True)
    try:
        acted = act(request, viewer)
    except OutdatedError as error:
        return _show(request, viewer, shown, error=error, seen=error.seen)
    except (ConflictError, InvalidError) as error:
        return _show(request, viewer, shown, error=error)
    stays = acted.item and request.POST.get("action") in ("save", "undo")
    chosen = acted.item.pk if acted.item and stays else request.POST.get("then", "")
    if acted.editor or "HX-Request" in request.headers:
        return _show(request, viewer, chosen, acted=acted)
    messages.success(request, acted.message)
    if acted.warning:
        messages.warning(request, acted.warning)
    return redirect(_url(request) + urlencode({"item": chosen}))


def _show(
    request: HttpRequest,
    viewer: Viewer,
    chosen: str,
    *,
    mode: str = "",
    acted: Acted | None = None,
    error: ConflictError | InvalidError | None = None,
    seen: int | None = None,
    more: bool = False,
) -> HttpResponse:
    listing = _listing(request, viewer, more)
    rows = listing.rows
    index = next((n for n, row in enumerate(rows) if row.pk == chosen), None)
    item = rows[index] if index is not None else None
    if item is None and chosen.isalnum():
        item = viewer.visible(Item.objects.exclude(attention="")).filter(pk=chosen).first()
    if item is None and rows:
        index, item = 0, rows[0]
    before, after = (rows[:index], rows[index + 1 :]) if index is not None else ([], rows)
    context: dict[str, Any] = {
        "listing": listing,
        "filters": listing.filters,
        "here": _url(request),
        "kinds": listed_kinds(),
        "later": listing.later,
        "total": len(listing.today.ids),
        "done": len(listing.today.ids) - len(rows),
        "previous": before[-1] if before else None,
        "next": after[0] if after else None,
        "acted": acted,
        "error": error,
        "undo": undo_button(viewer),
        "opened": bool(chosen),
    }
    if item:
        context |= card(viewer, item, excerpts=EXCERPTS, seen=seen)
        context |= _mode(viewer, item, mode, acted)
    elif request.GET.keys() <= {"person"} and not acted and _is_new(viewer):
        return render(request, "review/welcome.html", {"pulse": pulse_of(request, viewer)})
    elif listing.view == "today" and not listing.later:
        context["pulse"] = pulse_of(request, viewer)
    status = error.http_status if error else 422 if acted and acted.editor else 200
    if "HX-Request" not in request.headers:
        return render(request, "review/inbox.html", context, status=status)
    response = render(request, "review/inbox.html#fragment", context, status=status)
    response["HX-Replace-Url"] = context["here"] + (f"item={item.pk}" if item else "")
    if acted:
        response["HX-Trigger"] = "decided"
    return response


def _listing(request: HttpRequest, viewer: Viewer, more: bool) -> Listing:
    filters = Filters.of(request, viewer)
    view = request.GET.get("view", "")
    view = view if view in VIEWS else "today"
    if view == "today" and filters.q:
        view = "found"
    found = filters.narrow(viewer.shown(Item.objects.exclude(attention="")), waiting=True)
    replacing = Item.replaces.through.objects.filter(from_item=OuterRef("pk"))
    items = found.annotate(is_replacement=Exists(replacing))
    name = urlencode({**filters.columns, "import": filters.batch, "person": viewer.whose.choice})
    today = Today.load(request.session, name)
    listing = Listing(view, filters, today)
    if view == "today":
        today.size += conf.TODAY_SIZE() if more else 0
        listing.rows = today.still_waiting(items)
        listing.later = capped(today.later(items))
        if listing.later and (arrivals := today.top_up(items)):
            listing.rows += arrivals
            listing.later = capped(today.later(items))
        today.save(request.session, name)
    else:
        rows = {
            "later": today.later(items),
            "snoozed": snoozed(items),
            "held": waiting(items, held=True),
            "found": waiting(items),
        }[view]
        listing.page = paged(request, rows.select_related(*ROW_RELATIONS))
        listing.rows = list(listing.page)
    return listing


def _mode(viewer: Viewer, item: Item, mode: str, acted: Acted | None) -> dict[str, Any]:
    if acted and acted.editor:
        return {"editor": acted.editor}
    if mode == "edit":
        return {"editor": Editor.of(item.spec, item.person, item)}
    if mode == "merge":
        others = Item.objects.filter(person=item.person_id, kind=item.kind, state__in=LIVE)
        others = viewer.visible(others).exclude(pk=item.pk).select_related("head", "approved")
        return {"merging": True, "others": others.order_by("-created_at")[:MERGE_CHOICES]}
    return {}


def _is_new(viewer: Viewer) -> bool:
    rows = viewer.shown(Conversation.objects.all()), viewer.shown(Item.objects.all())
    return not any(found.exists() for found in rows)


def _url(request: HttpRequest) -> str:
    """The inbox with its filters, ready for one more parameter."""
    kept = {name: value for name, value in request.GET.items() if name not in ("item", "mode")}
    return f"{reverse('inbox')}?{urlencode(kept)}{'&' if kept else ''}"
