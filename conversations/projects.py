"""Finding the stored project for a place, and merging two that are one."""

import re
from pathlib import Path

from django.db import transaction
from django.db.models import ManyToOneRel
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.locations import BIRTHMARK, ProjectRef, project_at, project_named
from conversations.namesakes import tell_apart
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import InvalidError
from foundation.hooks import Hook
from foundation.people.directory import lock, raise_version
from foundation.people.models import Person, Project, ProjectKey

_STRENGTHS = {"name": 0, "born": 1, "root": 1, "remote": 2}
_HASH_NAME = re.compile(r"folder-[0-9a-f]{12}")

MERGED = Action("project.merged", gettext_lazy("Merged two projects"))


@Hook
def merged(into: Project) -> None:
    """Inside the transaction: every row that pointed to another project now points to this one."""


@Hook
def located(project: Project, place: ProjectRef) -> None:
    """Inside the transaction: this place was found to be that project's, perhaps not newly."""


def place_of(name_or_folder: str) -> ProjectRef:
    """What a user means by ``--project``: a folder if it looks like one, else a name."""
    is_folder = name_or_folder in (".", "..", "~") or any(mark in name_or_folder for mark in "/\\")
    return project_at(Path(name_or_folder)) if is_folder else project_named(name_or_folder)


def find_project(person: Person, place: ProjectRef) -> Project | None:
    """Two places share a project through a weaker key only if nothing stronger tells them apart."""
    digests = [_digest(person, key) for key in (place.key, *place.aliases)]
    keys = list(
        ProjectKey.objects.filter(person=person, digest__in=digests).select_related("project")
    )
    own = {key.digest: key.project for key in keys if not key.is_alias}
    if digests[0] in own:
        return own[digests[0]]
    # A repository with no remote is the same one wherever it has been moved to.
    marks = {_digest(person, key) for key in place.aliases if key.startswith(BIRTHMARK)}
    for project in (key.project for key in keys if key.digest in marks):
        if not project.keys.filter(strength=_STRENGTHS["remote"]).exists():
            return project
    for project in (own[digest] for digest in digests[1:] if digest in own):
        if not project.keys.filter(strength__gte=_strength(place.key)).exists():
            return project
    aliased = {key.project for key in keys if key.digest == digests[0]}
    return aliased.pop() if len(aliased) == 1 else None


@transaction.atomic
def ensure_project(person: Person, place: ProjectRef) -> Project:
    lock(person.pk)
    return find_or_make_project(person, place)


def find_or_make_project(person: Person, place: ProjectRef) -> Project:
    """Call this under the person's lock."""
    project = find_project(person, place) or Project(person=person, name=place.name)
    known = dict(ProjectKey.objects.filter(project=project.pk).values_list("digest", "strength"))
    name = place.name if _HASH_NAME.fullmatch(project.name) else project.name
    # A stronger key says better where it is. Of two that are as strong, the first stays.
    strongest = max(known.values(), default=0)
    is_better = _strength(place.key) >= max(strongest + bool(project.place), 1)
    where = place.key.partition(":")[2] if is_better else project.place
    if not known or (name, where) != (project.name, project.place):
        project.name, project.place = name, where
        project.save()
        tell_apart(person.pk)
    ProjectKey.objects.bulk_create(
        ProjectKey(
            person=person,
            project=project,
            digest=digest,
            strength=_strength(key),
            is_alias=key != place.key,
        )
        for key in (place.key, *place.aliases)
        if (digest := _digest(person, key)) not in known
    )
    located(project, place)
    return project


@transaction.atomic
def merge_projects(*, project: Project, into: Project, actor: Actor) -> None:
    if project == into or project.person_id != into.person_id:
        raise InvalidError(_("Choose another project of the same person."))
    lock(into.person_id)
    for relation in Project._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            column = relation.field.name
            relation.field.model._base_manager.filter(**{column: project}).update(**{column: into})
    MERGED.record(actor, person=into.person_id, project=project.pk, into=into.pk)
    project.delete()
    tell_apart(into.person_id)
    into.refresh_from_db()
    raise_version(into.person_id)
    merged(into)


def _digest(person: Person, key: str) -> str:
    return person.sealing_key().digest("project", key)


def _strength(key: str) -> int:
    return _STRENGTHS[key.partition(":")[0]]
