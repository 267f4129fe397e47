"""Telling apart a person's projects that have one name, as an editor does with its tabs."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from foundation.encryption.keys import ErasedError
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Project


def where_is(project: Project) -> str:
    """Its remote or repository, else the folder of its latest conversation, if that is known."""
    if project.place:
        return project.place
    latest = Conversation.objects.filter(project=project).order_by("-last_at").first()
    return latest.cwd.replace("\\", "/") if latest else ""


def tell_apart(person_id: str) -> None:
    """Call it with the person's lock, when a project has come, gone, moved or been renamed."""
    by_name: dict[str, list[Project]] = defaultdict(list)
    for project in Project.objects.filter(person=person_id).order_by("pk"):
        by_name[project.name.casefold()].append(project)
    for projects in by_name.values():
        marks = _marks([where_is(each) for each in projects]) if projects[1:] else [""]
        for project, mark in zip(projects, marks, strict=True):
            if project.mark != mark:
                project.mark = mark
                project.save(update_fields=["mark"])


def _marks(places: Sequence[str]) -> list[str]:
    """For each, the fewest parts above its name that no other has. Failing that, a number."""
    above = [[part for part in place.split("/") if part][:-1] for place in places]
    marks = []
    for parts in above:
        depths = range(1, len(parts) + 1)
        own = (n for n in depths if sum(other[-n:] == parts[-n:] for other in above) == 1)
        marks.append("/".join(parts[-next(own, 1) :]))
    counts = Counter(marks)
    return [mark if counts[mark] == 1 else f"{mark} {n}".strip() for n, mark in enumerate(marks, 1)]


@job("projects.tell_apart", _("Tell projects with one name apart"))
def _after_upgrade(run: Job) -> None:
    several = Project.objects.values("person").annotate(count=Count("pk")).filter(count__gt=1)
    for person_id in list(several.values_list("person", flat=True)):
        try:
            with transaction.atomic():
                lock(person_id)
                tell_apart(person_id)
        except ErasedError:
            continue
