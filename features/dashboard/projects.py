from dataclasses import dataclass

from django.contrib import messages
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from conversations import projects
from conversations.models import Conversation
from conversations.namesakes import where_is
from foundation.accounts.access import Viewer, page
from foundation.people.models import Project
from learning.review.models import Item
from learning.review.states import LIVE


@dataclass(frozen=True)
class _Row:
    project: Project
    place: str
    items: int
    conversations: int = 0
    last_at: object = None


@page("GET", "POST")
def project_list(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "POST":
        project = viewer.get(Project.objects.all(), request.POST.get("project", ""))
        into = viewer.get(Project.objects.all(), request.POST.get("into", ""))
        projects.merge_projects(project=project, into=into, actor=viewer.actor)
        messages.success(request, _("Merged into “%s”") % into.label)
        return redirect("projects")
    rows = _rows(request, viewer)
    pair = [rows.get(request.GET.get(name, "")) for name in ("project", "into")]
    context = {"rows": rows.values(), "pair": pair if all(pair) else None}
    return render(request, "conversations/projects.html", context)


def projects_of(request: HttpRequest, viewer: Viewer) -> list[Project]:
    rows = viewer.visible(Project.objects.filter(person=viewer.subject(request)))
    return sorted(rows, key=lambda project: project.label.casefold())


def _rows(request: HttpRequest, viewer: Viewer) -> dict[str, _Row]:
    theirs = {"person": viewer.subject(request)}
    held = Conversation.objects.filter(**theirs).values_list("project")
    talks = {pk: rest for pk, *rest in held.annotate(Count("pk"), Max("last_at"))}
    live = Item.objects.filter(state__in=LIVE, **theirs)
    items = dict(live.values_list("project").annotate(Count("pk")))
    return {
        each.pk: _Row(each, where_is(each), items.get(each.pk, 0), *talks.get(each.pk, ()))
        for each in projects_of(request, viewer)
    }
