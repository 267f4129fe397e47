from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import Conversation
from foundation.accounts.access import Viewer, page
from foundation.errors import ConflictError, InvalidError
from foundation.people.models import Person, Project
from foundation.web.responses import back
from learning.llm.models import Hold
from learning.review.models import Item
from learning.study import backlog, instructions, leftovers, panels, unread
from learning.study.instructions import Told
from learning.study.ledger import Entry
from learning.study.models import InstructionFile, KeptNote, Leftover

_NOTES_SHOWN = 50
_PROJECTS_SHOWN = 30


@page()
def study(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    is_judging = viewer.shown(Leftover.objects.filter(judged=False)).exists()
    if is_judging and viewer.can_write:
        leftovers.judge.enqueue(None)
    context = {
        **panels.offer_for(request, viewer),
        "is_judging": is_judging,
        "old": leftovers.clearable(viewer.shown(Item.objects.all())),
        "on_own_page": True,
    }
    if (person := viewer.subject(request)) and viewer.sees_whole(person):
        notes = KeptNote.objects.filter(person=person)
        context |= {
            "person": person,
            "waiting": _counted(notes.filter(told=False)),
            "told": _counted(notes.filter(told=True)),
            **_instructions(person),
        }
    return render(request, "study/study.html", context)


@page()
def progress(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return render(request, "study/offer.html", panels.offer_for(request, viewer))


@page("POST")
def give_instructions(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = viewer.subject_to_write(request)
    chosen = request.POST.get("project")
    project_id = viewer.get(Project.objects.filter(person=person), chosen).pk if chosen else None
    documents = [
        instructions.parse(file.name or "", file.read(instructions.LARGEST_BYTES + 1))
        for file in request.FILES.getlist("files")
    ]
    if not documents:
        raise InvalidError(_("Choose a file to upload."))
    instructions.give(
        person_id=person.pk, project_id=project_id, documents=documents, actor=viewer.actor
    )
    leftovers.withdraw_told(person, project_id)
    messages.success(request, _("Saved. What these instructions say is not proposed."))
    return back(request, "study")


@page("POST")
def remove_instructions(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    instructions.remove(file=viewer.get(InstructionFile.objects.all(), pk), actor=viewer.actor)
    return back(request, "study")


@page("POST")
def clear(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    seen = viewer.visible(Item.objects.filter(pk__in=request.POST.get("items", "").split()))
    count = len(leftovers.clear(items=leftovers.clearable(seen), actor=viewer.actor))
    text = ngettext(
        "Cleared %d proposal. Undo brings it back.",
        "Cleared %d proposals. Undo brings them back.",
        count,
    )
    messages.success(request, text % count)
    return redirect("inbox")


@page("POST", admin=True)
def survey(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    backlog.survey.enqueue(None)
    messages.info(request, _("Estimating. If anything is unread, the estimate will appear here."))
    return redirect("jobs")


@page("POST", admin=True)
def release(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    backlog.release(conversations=_as_estimated(request, viewer), actor=viewer.actor)
    return back(request, "study")


@page("POST", admin=True)
def skip(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    is_estimated = "tokens" in request.POST
    chosen = _as_estimated(request, viewer) if is_estimated else backlog.held(Hold.objects.all())
    backlog.skip(conversations=unread.among(chosen), actor=viewer.actor)
    messages.success(request, _("The LLM will not read them."))
    return back(request, "study")


def _as_estimated(request: HttpRequest, viewer: Viewer) -> QuerySet[Conversation]:
    conversations = panels.in_view(request, viewer)
    seen, tokens = request.POST.get("tokens", ""), backlog.estimate(conversations).tokens
    # A conversation that is under way grows a little between the page and the button.
    if not seen.isdecimal() or tokens > 1.1 * int(seen[:15]):
        raise ConflictError(_("The estimate has changed since you saw it. Look at it again."))
    return conversations


def _counted(notes: QuerySet[KeptNote]) -> list[tuple[Entry, int]]:
    rows = notes.annotate(count=Count("quotes__conversation", distinct=True))
    latest = rows.select_related("project").order_by("-count", "-updated_at")[:_NOTES_SHOWN]
    return [(Entry.of(note), note.count) for note in latest]


def _instructions(person: Person) -> dict[str, Any]:
    projects = sorted(Project.objects.filter(person=person), key=lambda one: one.name.casefold())
    found = {
        document.name: document
        for project_id in [None, *(project.pk for project in projects[:_PROJECTS_SHOWN])]
        for document in Told(person.pk, project_id).on_this_computer()
    }
    return {
        "projects": projects,
        "given": InstructionFile.objects.filter(person=person).select_related("project"),
        "found": [document for document in found.values() if not document.skill],
        "skills": sum(bool(document.skill) for document in found.values()),
    }
