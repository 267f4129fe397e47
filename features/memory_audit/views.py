from pathlib import Path

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from conversations.models import Conversation
from features.memory_audit import audits, conf, discovery, intake
from features.memory_audit.models import MemoryAudit, MemorySource
from features.memory_audit.report import report
from foundation.accounts.access import Viewer, page
from foundation.errors import ForbiddenError, InvalidError
from foundation.jobs.models import Job, JobState
from foundation.people.models import Person

# The page shows this many rows of each section. The command lists them all.
ROWS = 200


@page()
def memories(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = _own_or_administered(viewer, viewer.subject(request))
    running = MemoryAudit.objects.filter(person=person, finished_at=None).exists()
    jobs = Job.objects.filter(person=person, name=audits.run_audit.name)
    job = jobs.exclude(state=JobState.DONE).order_by("-created_at").first() if running else None
    working = job is not None and job.state != JobState.FAILED
    context = {
        "subject": person,
        "job": job,
        "working": working,
        "report": report(person, viewer.visible(Conversation.objects.all()))
        if person and not working
        else None,
        "found": discovery.usual_places() if viewer.is_admin else [],
        "rows": f":{ROWS}",
        "row_limit": ROWS,
    }
    return render(request, "memories/page.html", context)


@page("POST")
def start(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    paths = [Path(text.strip()) for text in request.POST.getlist("path") if text.strip()]
    if "again" in request.POST:
        sources = MemorySource.objects.filter(person=viewer.subject(request))
        paths = [path for path in (Path(each.path) for each in sources) if path.is_absolute()]
    files = request.FILES.getlist("files")
    if paths and not viewer.is_admin:
        raise ForbiddenError(_("Only an admin can read files on the server. Upload them instead."))
    if any(
        "\0" in str(path) or (not str(path).startswith("~") and not path.is_absolute())
        for path in paths
    ):
        raise InvalidError(_("Give the whole path, such as ~/code/shop."))
    if not paths and not files and {"compare", "again"}.isdisjoint(request.POST):
        raise InvalidError(_("Choose the files to audit."))
    if sum(file.size or 0 for file in files) > conf.MAX_FILE_MB() * 1024 * 1024:
        raise InvalidError(
            _("Upload at most %d MB at once, or use `signoff audit-memory`.") % conf.MAX_FILE_MB()
        )
    person = viewer.subject_to_write(request)
    _own_or_administered(viewer, person)
    uploads = [(file.name or "upload.md", file.read()) for file in files]
    project = request.POST.get("project", "").strip()
    if "/" in project or "\\" in project:
        raise InvalidError(_("Give the project's name, not its folder."))
    audits.start(person=person, actor=viewer.actor, paths=paths, uploads=uploads, project=project)
    return _to_report(viewer, person)


@page("POST")
def remove(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    source = viewer.get(MemorySource.objects.all(), pk)
    _own_or_administered(viewer, source.person)
    if source.is_watched:
        raise InvalidError(_("This file is watched. Stop that first, on the Agents page."))
    intake.remove(source=source, actor=viewer.actor)
    messages.success(request, _("Taken out of the audit. The file itself is unchanged."))
    return _to_report(viewer, source.person)


def _own_or_administered(viewer: Viewer, person: Person | None) -> Person | None:
    """Memory files belong to no one agent, so an agent's reviewer has no share in them."""
    if person is not None and person != viewer.person and not viewer.sees_all:
        raise ForbiddenError(_("Only this person or an admin can see their memory audit."))
    return person


def _to_report(viewer: Viewer, person: Person) -> HttpResponse:
    is_own = person.identifier == viewer.identifier
    return redirect(reverse("memories", query=None if is_own else {"person": person.pk}))
