from django.contrib import messages
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from learning.accounts.access import Viewer, page
from learning.conversations import projects, removal, uploads
from learning.conversations.models import Conversation, Import
from learning.conversations.showing import shown_whole
from learning.errors import InvalidError
from learning.jobs.models import Job, JobState
from learning.people import directory
from learning.people.agents import LONGEST_NAME
from learning.people.models import Project
from learning.review.erasing import resting_on
from learning.review.views.going import Going, check_named
from learning.web.confirming import check_typed
from learning.web.responses import paged

RECENT_IMPORTS = 20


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
        "agents": viewer.agents().order_by("name"),
        "projects": _projects_of(request, viewer),
    }
    return render(request, "conversations/list.html", context)


@page()
def conversation(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    found = viewer.get(Conversation.objects.select_related("agent", "project", "person"), pk)
    turns = [shown_whole(turn) for turn in found.read_turns()]
    going = Going.of(viewer, resting_on(found)) if viewer.can_write else None
    context = {"conversation": found, "turns": turns, "going": going}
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


@page("GET", "POST")
def imports(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "POST":
        _upload(request, viewer)
        return redirect("import")
    recent = list(viewer.shown(Import.objects.order_by("-created_at"))[:RECENT_IMPORTS])
    jobs = viewer.visible(Job.objects.filter(name=uploads.run_import.name, state=JobState.FAILED))
    failures = {job.arguments["id"]: job for job in jobs}
    context = {
        "imports": [(record, failures.get(record.pk)) for record in recent],
        "busy": any(not row.finished_at and row.pk not in failures for row in recent),
    }
    fragment = "#recent" if "HX-Request" in request.headers else ""
    return render(request, f"conversations/import.html{fragment}", context)


@page("GET", "POST")
def project_list(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method == "POST":
        project = viewer.get(Project.objects.all(), request.POST.get("project", ""))
        into = viewer.get(Project.objects.all(), request.POST.get("into", ""))
        projects.merge_projects(project=project, into=into, actor=viewer.actor)
        messages.success(request, _("Merged into “%s”") % into.name)
        return redirect(request.get_full_path())
    return render(
        request, "conversations/projects.html", {"projects": _projects_of(request, viewer)}
    )


def _projects_of(request: HttpRequest, viewer: Viewer) -> list[Project]:
    counts = Conversation.objects.filter(project=OuterRef("pk")).values("project")
    rows = viewer.visible(Project.objects.filter(person=viewer.subject(request))).annotate(
        conversations=Subquery(counts.annotate(count=Count("pk")).values("count"))
    )
    return sorted(rows, key=lambda project: project.name.casefold())


def _upload(request: HttpRequest, viewer: Viewer) -> None:
    files, agent = request.FILES.getlist("files"), request.POST.get("agent", "").strip()
    if not files:
        raise InvalidError(_("Choose a file to upload."))
    if len(agent) > LONGEST_NAME or not agent.isprintable():
        raise InvalidError(_("An agent's name takes 1 to %d printable characters.") % LONGEST_NAME)
    chosen = viewer.chosen_person(request) and viewer.subject_to_act_for(request)
    is_shared = viewer.is_admin and chosen is None
    if is_shared and directory.is_forgotten(viewer.identifier):
        person = None
    else:
        person = chosen or directory.start_again(identifier=viewer.identifier, actor=viewer.actor)
    for file in files:
        uploads.start_upload(
            file=file,
            name=file.name or _("upload"),
            person=person,
            agent=agent,
            trusts_names=is_shared,
            actor=viewer.actor,
        )
