"""The guards that are in force, and the file from which a connected host's hook reads them."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy

from bridge.connect import hook_access
from bridge.connect.models import Checkout, Connection
from bridge.context import usage_log
from bridge.context.block import bullet
from bridge.guards import files, stops
from bridge.guards.kind import KIND, RULE_KINDS, guards_of
from bridge.guards.matcher import Call, refusal
from bridge.targets.files.textfile import TextFile, explained
from bridge.targets.plan import DeliveryError
from conversations import projects
from conversations.locations import ProjectRef, project_at
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Person, Project
from learning.review.models import Item, Revision
from learning.study.kinds import gist_of

HOSTS = ("claude-code", "codex", "gemini-cli")
_MOST_FOLDERS = 100


def in_force(person: Person, agent_id: str | None) -> list[dict[str, Any]]:
    """Each holds where both it and its rule were approved for."""
    served = Item.objects.served().filter(person=person)
    guards = list(served.filter(kind=KIND).order_by("created_at", "pk"))
    rules, found = served.in_bulk([guard.facet for guard in guards]), []
    for guard in guards:
        if not (guard.approved and (rule := rules.get(guard.facet)) and rule.approved):
            continue
        places = {guard.project_id, rule.project_id} - {None}
        if len(places) < 2 and {guard.scope_agent_id, rule.scope_agent_id} <= {None, agent_id}:
            own = {"id": guard.pk, "project": next(iter(places), ""), "why": _why(rule.approved)}
            found.append(guard.approved.data | own)
    return found


def check(*, person: Person, agent_id: str | None, call: Call, project: Project | None) -> str:
    """What the hook would say to the first try. ``project`` is the one that the call is made in."""
    here = call.place_of(call.folder)

    def project_in(folder: str) -> str:
        return (project.pk if project else "") if folder == here else _project_in(person, folder)

    return refusal(call.breaches(in_force(person, agent_id), project_in))


def write_for(connection: Connection, folder: str = "") -> None:
    """``folder`` is one whose project the hook has asked for.

    The person's lock is held, so that nothing is written after they are forgotten.
    """
    state = hook_access.state_folder_of(connection)
    with transaction.atomic():
        lock(connection.person_id)
        file = TextFile.read(state / files.GUARDS)
        guards = in_force(connection.person, connection.agent_id)
        if guards and state.is_dir():
            is_placed = any(guard["project"] for guard in guards)
            places = _places(connection.person, file, folder) if is_placed else {}
            if (text := json.dumps({"guards": guards, "projects": places})) != file.text:
                file.replace(text, set(), private=True)
        # Disconnecting removes the hook's settings first, and may have overtaken the write.
        if not (guards and state.with_suffix(".json").exists()):
            with explained("remove", file.path):
                file.path.unlink(missing_ok=True)


@job("guards.deliver", gettext_lazy("Hand the guards to the hooks"))
def deliver(run: Job) -> None:
    for connection in Connection.objects.filter(person=run.person_id, host__in=HOSTS):
        write_for(connection)
        stops.collect_from(connection)


def deliver_again() -> None:
    """After a restore, which may know neither the guards in the files nor their connections."""
    for file in hook_access.hooks_folder().glob(f"*/{files.GUARDS}"):
        file.unlink(missing_ok=True)
    for person_id in set(Connection.objects.values_list("person", flat=True)):
        _request(person_id)


def _why(rule: Revision) -> str:
    if rule.kind == "skill":
        return bullet(f"Follow the skill {rule.title}: {gist_of(rule.kind, rule.payload)}")
    return bullet(rule.text)


def _places(person: Person, file: TextFile, asked: str) -> dict[str, str]:
    folders: list[str] = []
    with suppress(ValueError, KeyError, TypeError):
        folders += json.loads(file.text)["projects"]
    folders = [*folders, asked][-_MOST_FOLDERS:]
    roots = [Path(checkout.root).as_posix() for checkout in Checkout.objects.filter(person=person)]
    return {folder: _project_in(person, folder) for folder in (*roots, *folders) if folder}


def _project_in(person: Person, folder: str) -> str:
    project = projects.find_project(person, project_at(Path(folder)))
    return project.pk if project else ""


def _request(person_id: str) -> None:
    if Connection.objects.filter(person=person_id, host__in=HOSTS).exists():
        deliver.enqueue(person_id)


def _request_if_guarded(person_id: str) -> None:
    if Item.objects.served().filter(person=person_id, kind=KIND).exists():
        _request(person_id)


def follow(item: Item, was_served: bool) -> None:
    if item.kind == KIND or (item.kind in RULE_KINDS and was_served and guards_of(item).exists()):
        _request(item.person_id)


def place_ahead(connection: Connection, folder: Path) -> None:
    """So that the hook need not start Signoff to learn the project, while a call waits."""
    if (hook_access.state_folder_of(connection) / files.GUARDS).exists():
        place = Call(str(folder)).place_of(folder.as_posix())
        with suppress(DeliveryError):
            usage_log.in_passing(lambda: write_for(connection, place))


def follow_grant(connection: Connection) -> None:
    _request_if_guarded(connection.person_id)


def follow_place(project: Project, place: ProjectRef) -> None:
    _request_if_guarded(project.person_id)


def follow_merge(into: Project) -> None:
    _request_if_guarded(into.person_id)
