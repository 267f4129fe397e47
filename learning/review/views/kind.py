from typing import Any

from django.contrib import messages
from django.db.models import Count, Prefetch
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.errors import ConflictError, InvalidError
from foundation.web.responses import paged
from learning.review.drafts import Draft, Source
from learning.review.kinds import KINDS, Kind
from learning.review.models import Evidence, Item
from learning.review.proposals import Result, propose
from learning.review.states import LIVE, State
from learning.review.views.actions import act, undo_button
from learning.review.views.editor import Editor
from learning.review.views.filters import Filters


@page("GET", "POST")
def listing(request: HttpRequest, viewer: Viewer, name: str) -> HttpResponse:
    kind = _kind(name)
    if request.method == "POST":
        acted = act(request, viewer)
        messages.success(request, acted.message)
        if acted.warning:
            messages.warning(request, acted.warning)
        return redirect(request.get_full_path())
    filters = Filters.of(request, viewer, kind.name)
    items = filters.narrow(viewer.shown(Item.objects.all()))
    counts = dict(items.values_list("state").annotate(Count("pk")))
    state = request.GET.get("state", "")
    rows = items.filter(state__in=[state] if state in State.values else LIVE)
    rows = rows.select_related("head", "approved", "person", "project", "scope_agent")
    if kind.quotes_person:
        first = viewer.visible(Evidence.objects.select_related("turn")).order_by("created_at")[:1]
        rows = rows.prefetch_related(Prefetch("evidence", first, to_attr="first_evidence"))
    context = {
        "kind": kind,
        "filters": filters,
        "can_add": viewer.acts_for(filters.person),
        "state": state,
        "undo": undo_button(viewer, kind=kind.name),
        "states": [
            (value, label, counts[value]) for value, label in State.choices if value in counts
        ],
        "live": sum(counts.get(value, 0) for value in LIVE),
        "page": paged(request, rows.order_by("-created_at", "pk")),
        "is_filtered": bool(counts or filters.q or filters.facet),
    }
    return render(request, "review/kind.html", context)


@page("GET", "POST")
def add(request: HttpRequest, viewer: Viewer, name: str) -> HttpResponse:
    kind, person = _kind(name), viewer.subject_to_act_for(request)
    editor = Editor.of(kind, person, data=request.POST if request.method == "POST" else None)
    context = {"kind": kind, "editor": editor, "person": person}
    if (result := editor.result()) is None:
        return render(request, "review/add.html", context, status=editor.status)
    draft = Draft(kind=kind.name, payload=result[0], scope=result[1], source=Source.HAND)
    try:
        proposed = propose(person=viewer.subject_to_write(request), draft=draft, actor=viewer.actor)
    except (ConflictError, InvalidError) as error:
        editor.form.add_error(None, str(error))
        return render(request, "review/add.html", context, status=error.http_status)
    if proposed.result is Result.CREATED:
        messages.success(request, _("Added. Check what it will write, then approve it."))
    else:
        messages.warning(request, _("This is here already."))
    return redirect(proposed.item or "inbox")


def _kind(name: str) -> Kind[Any]:
    if name not in KINDS:
        raise Http404
    return KINDS[name]
