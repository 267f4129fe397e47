"""Giving each repository on this computer that has items a target for each connected host."""

import os
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy

from bridge.connect.models import Checkout, Connection
from bridge.connect.registration import host_named
from bridge.targets import actions
from bridge.targets.jobs import deliver
from bridge.targets.locks import target_lock
from bridge.targets.types.hosts import Host
from conversations import projects
from conversations.locations import ProjectRef, project_at
from conversations.models import Conversation
from foundation.errors import SignoffError
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Person, Project
from learning.review.models import Item


def places_in(host: type[Host], root: Path) -> list[str]:
    """Where such a target would write. Some hosts have no such place."""
    return [] if host.works_in_place else host("", str(root), {"private": True}, True).places()


def roots_of(person: Person | None) -> list[Path]:
    """Those that would get a target now. This stores nothing."""
    found = {Path(checkout.root) for checkout in _with_items(person)}
    found |= {root for place in _places_talked_in(person) if (root := _root_of(place))}
    return sorted(root for root in found if _is_repository(root))


def look_back(person: Person) -> None:
    """Call this on connecting, for the conversations that version 0.1.0 stored."""
    for place in _places_talked_in(person):
        if project := projects.find_project(person, place):
            note_checkout(project, place)
    adopt.enqueue(person.pk)


@job("connect.adopt", gettext_lazy("Deliver to the repositories that have items"))
def adopt(run: Job) -> None:
    """A repository is adopted once, so that a target which the person removes stays removed."""
    connections = Connection.objects.filter(person=run.person_id).select_related("person", "agent")
    for connection in (each for each in connections if each.choices.repositories):
        for checkout in _with_items(connection.person).exclude(connections=connection):
            # A place that can't be a project's target is left to the hooks.
            with suppress(SignoffError):
                _adopt(connection, checkout)


def _adopt(connection: Connection, checkout: Checkout) -> None:
    host, root, project = host_named(connection.host), Path(checkout.root), checkout.project
    is_still = projects.find_project(connection.person, project_at(root)) == project
    if not (is_still and _is_repository(root) and places_in(host, root)):
        return
    others = connection.targets.filter(project=project)
    # A repository that was moved took its files along, which only their own target can withdraw.
    moved = next((t for t in others if not _is_repository(Path(t.location))), None)
    with target_lock(moved.pk if moved else checkout.pk), transaction.atomic():
        lock(connection.person_id)
        if not any(c.choices.repositories for c in Connection.objects.filter(pk=connection.pk)):
            return
        target = actions.add_private_target(
            type=host.name, root=root, project=project, agent=connection.agent, moved=moved
        )
        if target:
            connection.targets.add(target)
            deliver.enqueue(target.person_id, target=target.pk)
        checkout.connections.add(connection)


def _with_items(person: Person | None) -> QuerySet[Checkout]:
    having = Item.objects.filter(person=person).exclude(project=None).values("project")
    return Checkout.objects.filter(person=person, project__in=having).select_related("project")


def _places_talked_in(person: Person | None) -> list[ProjectRef]:
    having = Item.objects.filter(person=person).exclude(project=None).values("project")
    folders = {each.cwd for each in Conversation.objects.filter(person=person, project__in=having)}
    # A path from someone's file must not make Windows call on a network share.
    local = (
        each for each in folders if Path(each).is_absolute() and each[:2] not in ("//", "\\\\")
    )
    return [project_at(Path(folder)) for folder in local]


def _root_of(place: ProjectRef) -> Path | None:
    keys = (key.partition(":") for key in (place.key, *place.aliases))
    return next((Path(path) for by, _colon, path in keys if by == "root"), None)


def _is_repository(root: Path) -> bool:
    """Hosts load rules from the folders above too, so any other folder is left to the hooks."""
    return os.path.exists(root / ".git") and root != Path.home()  # noqa: PTH110 (can't raise)


def _request(person_id: str) -> None:
    if Connection.objects.filter(person=person_id).exists():
        adopt.enqueue(person_id)


def note_checkout(project: Project, place: ProjectRef) -> None:
    if root := _root_of(place):
        lookup = project.sealing_key().digest("checkout", project.pk, str(root))
        fields = {"project": project, "root": str(root)}
        if Checkout.objects.get_or_create(fields, person_id=project.person_id, lookup=lookup)[1]:
            _request(project.person_id)


def follow(item: Item, was_served: bool) -> None:
    if item.project_id:
        _request(item.person_id)


def tell(item: Item, hosts: set[str]) -> None:
    connections = Connection.objects.filter(person=item.person_id)
    hosts.update(each.host for each in connections if each.tells(item))
