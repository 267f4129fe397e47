from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Page
from django.db.models import Count, Exists, Min, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from conversations.models import Conversation
from foundation.accounts.access import Viewer, page
from foundation.errors import ConflictError, InvalidError
from foundation.web.responses import capped, paged
from learning.review.inbox import ROW_RELATIONS, Today, awake, snoozed, waiting
from learning.review.kinds import kind_named, listed_kinds
from learning.review.models import Item
from learning.review.revisions import OutdatedError
from learning.review.states import LIVE
from learning.review.views.actions import Acted, act, undo_button
from learning.review.views.cards import card
from learning.review.views.editor import Editor
from learning.review.views.empty_inbox import pulse_of
from learning.review.views.filters import Filters

VIEWS = ("today", "later", "snoozed", "held", "found")
EXCERPTS = 3
MERGE_CHOICES = 200


@dataclass
class Listing:
    """The rows beside the card."""

    view: str
    filters: Filters
    # All that passes the filters, in whichever list.
    items: QuerySet[Item]
    total: int
    done: int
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
    editor = acted.editor if acted else None
    if acted and editor:
        # It may have left the inbox, by a decision in another tab.
        item, seen = acted.item, editor.seen
    elif item is None and chosen.isalnum():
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
        "total": listing.total,
        "done": listing.done,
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
    else:
        context |= _elsewhere(listing)
        if listing.view in ("today", "found") and not listing.later:
            context["pulse"] = pulse_of(request, viewer)
    status = error.http_status if error else editor.status if editor else 200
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
    if view not in VIEWS or (view == "today" and filters.q):
        view = "found" if filters.is_narrowing else "today"
    replacing = Item.replaces.through.objects.filter(from_item=OuterRef("pk"))
    whole = viewer.shown(Item.objects.exclude(attention="")).annotate(
        is_replacement=Exists(replacing)
    )
    items = filters.narrow(whole, waiting=True)
    today = Today.load(request.session, viewer.whose.choice)
    if more:
        today.take_more(items)
    # Whichever list is opened first, Today is filled before Later is counted.
    left = today.still_waiting(whole) + today.top_up(whole)
    today.save(request.session, viewer.whose.choice)
    listing = Listing(view, filters, items, len(today.ids), len(today.ids) - len(left))
    if view == "today":
        listing.rows = today.still_waiting(items) if filters.is_narrowing else left
        listing.later = capped(today.later(items))
    else:
        rows = {
            "later": today.later(items),
            "snoozed": snoozed(items),
            "held": waiting(items, held=True),
            "found": awake(items),
        }[view]
        listing.page = paged(request, rows.select_related(*ROW_RELATIONS))
        listing.rows = list(listing.page)
    return listing


def _elsewhere(listing: Listing) -> dict[str, Any]:
    """What an empty list would leave a person to guess at."""
    asleep = snoozed(listing.items).aggregate(count=Count("pk"), first=Min("snoozed_until"))
    return {"asleep": asleep, "held": capped(waiting(listing.items, held=True))}


def _mode(viewer: Viewer, item: Item, mode: str, acted: Acted | None) -> dict[str, Any]:
    if acted and acted.editor:
        return {"editor": acted.editor}
    if mode == "edit":
        return {"editor": Editor.of(kind_named(item.kind), item.person, item)}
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
