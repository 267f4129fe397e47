"""Connecting a host, and taking all of it back: by ``disconnect``, or as part of an erasure."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.connect import environment, hook_access, registration, repositories
from bridge.connect.choices import Choices
from bridge.connect.hook_access import grant, hook_file_of, revoke
from bridge.connect.models import Connection
from bridge.connect.watcher import request_reading
from bridge.own_memories import watches
from bridge.own_memories.hosts import notebook_of
from bridge.targets import actions, cleanup
from bridge.targets.host_settings import Addition
from bridge.targets.host_settings.files import Rewrite, plan_rewrite
from bridge.targets.locks import files_lock
from bridge.targets.models import MadePaths
from bridge.targets.plan import ChangedMeanwhileError, DeliveryError
from bridge.targets.types.base import Destination, absolute
from bridge.targets.types.hosts import Codex, Host
from conversations.locations import history_of, project_at
from conversations.projects import ensure_project
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ForbiddenError, InvalidError, SignoffError
from foundation.people import directory
from foundation.people.agents import ensure_agent
from foundation.people.models import Agent, Person, Receipt

TRIES = 5

CONNECTED = Action("host.connected", gettext_lazy("Connected an agent host"))
DISCONNECTED = Action("host.disconnected", gettext_lazy("Disconnected an agent host"))

Recorded = Mapping[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Plan:
    """What ``connect`` would do. ``projects`` are the roots that the person named, and
    ``repositories`` the others that would get files now."""

    host: type[Host]
    identifier: str
    projects: list[Path]
    destinations: list[Destination]
    rewrites: list[Rewrite]
    history_folder: Path | None
    notes: list[str]
    choices: Choices = field(default_factory=Choices)
    repositories: list[Path] = field(default_factory=list)

    @property
    def in_each_repository(self) -> list[str]:
        """The places that it would write to there, from the root."""
        places = repositories.places_in(self.host, root := Path.home() / "project")
        return [Path(place).relative_to(root).as_posix() for place in places]

    @property
    def memories(self) -> list[Path]:
        """The files that the host writes for itself, which may be watched."""
        return watches.places(self.host.name)

    @property
    def places(self) -> list[str]:
        return [place for destination in self.destinations for place in destination.places()]


def connection_of(person: Person | None, host: type[Host]) -> Connection | None:
    return Connection.objects.filter(person=person, host=host.name).first()


def plan_connection(
    *,
    host: type[Host],
    identifier: str,
    projects: Sequence[str] = (),
    watch: bool | None = None,
    chosen: Mapping[str, bool] | None = None,
) -> Plan:
    """Reads the host's settings, and changes nothing. Connecting again repairs and adds.

    ``chosen`` gives fields of ``Choices``. What is not chosen stays as it was; a new one watches.
    """
    if directory.is_forgotten(identifier):
        raise directory.ForgottenError
    roots = [absolute(folder) for folder in projects]
    if missing := [root for root in roots if not root.is_dir()]:
        raise InvalidError(_("There is no folder %s. Give the root of a project.") % missing[0])
    destinations = [
        actions.prepared(host.name, str(host.home())),
        *(actions.prepared(host.name, str(root), in_project=True) for root in roots),
    ]
    person = directory.find_person(identifier)
    connection = connection_of(person, host)
    choices = Choices(**(connection.options if connection else {}))
    # A memory can also be watched with no connection, so its watch is what counts.
    choices = replace(choices, memories=watches.is_watched(person, host.name))
    choices = replace(choices, **(chosen or {}))
    if choices.memories:
        notebook_of(host.name)
    rewrites = _rewrites(host, identifier, connection.additions if connection else {}, choices)
    history = history_of(host.name)
    if watch is None:
        watch = connection is None or bool(connection.history_folder)
    folder = history.folder if history and watch else None
    writes_there = choices.repositories and repositories.places_in(host, Path.home())
    others = [root for root in repositories.roots_of(person) if writes_there and root not in roots]
    notes = _notes(host)
    return Plan(host, identifier, roots, destinations, rewrites, folder, notes, choices, others)


def is_out_of_date(connection: Connection) -> bool:
    """Whether connecting again would add anything to the host's settings."""
    host, identifier = registration.host_named(connection.host), connection.person.identifier
    hook_file = hook_file_of(identifier, host.name)
    wanted = registration.additions_for(host, identifier, hook_file, connection.choices.scopes)
    try:
        return any(plan_rewrite(path, remove=(), add=each).changes for path, each in wanted.items())
    except DeliveryError:
        # An entry of another version is in the way. A file that is broken raises again.
        return bool(_rewrites(host, identifier, connection.additions, connection.choices))


def trust_note() -> str:
    return _(
        "Codex skips a hook until you trust it. Start `codex`, and trust Signoff's hooks when it "
        "asks, or under /hooks. Until then, a project's rules reach it only over MCP."
    )


def connect(*, plan: Plan, actor: Actor) -> Connection:
    """If a settings file can't be written, a new connection is undone whole."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can connect an agent."))
    with transaction.atomic():
        person = directory.ensure_person(plan.identifier)
        directory.lock(person.pk)
        agent, _created = ensure_agent(name=plan.host.name, actor=actor, learn=True)
        connection, is_new = Connection.objects.get_or_create(
            person=person, host=plan.host.name, defaults={"agent": agent}
        )
        _add_targets(connection, plan, actor)
    connection.options = asdict(plan.choices)
    try:
        _register(connection, plan, actor)
    except SignoffError:
        if is_new:
            disconnect(connection=connection, actor=actor, force=True)
        raise
    with transaction.atomic():
        directory.lock(person.pk)
        connection.history_folder = str(plan.history_folder or "")
        connection.save(update_fields=["history_folder", "options"])
        repositories.look_back(person)
        CONNECTED.record(actor, person=person.pk, agent=agent.pk, watched=bool(plan.history_folder))
        request_reading(Connection.objects.filter(pk=connection.pk))
        choose = watches.watch if plan.choices.memories else watches.stop
        choose(person=person, host=plan.host.name, actor=actor)
    if not plan.choices.repositories:
        for target in (t for t in connection.targets.all() if t.options.get("private")):
            actions.remove_target(target=target, actor=actor)
        connection.checkouts.clear()
    return connection


def disconnect(*, connection: Connection, actor: Actor, force: bool = False) -> list[str]:
    """What was learned stays. With ``force``, returns what could not be taken back."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can disconnect an agent."))
    left = []
    hook_access.leaving(connection)
    try:
        _take_back(_trace_of(connection))
    except DeliveryError as error:
        if not force:
            raise
        left.append(str(error))
    # No repository is adopted from here on, so that no target is left behind.
    connection.options = connection.options and connection.options | {"repositories": False}
    with transaction.atomic():
        directory.lock(connection.person_id)
        connection.save(update_fields=["options"])
    for target in connection.targets.all():
        if not actions.remove_target(target=target, actor=actor, force=force):
            left.append(target.error)
    with transaction.atomic():
        revoke(connection, actor)
        watches.stop(person=connection.person, host=connection.host, actor=actor)
        DISCONNECTED.record(actor, person=connection.person_id, agent=connection.agent_id)
        connection.delete()
    return left


def _add_targets(connection: Connection, plan: Plan, actor: Actor) -> None:
    """A target that the person had added by hand stays theirs."""
    person = connection.person
    for root in (None, *plan.projects):
        target, created = actions.add_target(
            person=person,
            type=plan.host.name,
            location=str(root or plan.host.home()),
            project=ensure_project(person, project_at(root)) if root else None,
            agent=connection.agent,
            actor=actor,
        )
        if created:
            connection.targets.add(target)


def _register(connection: Connection, plan: Plan, actor: Actor) -> None:
    grant(connection, actor)
    for tries_left in reversed(range(TRIES)):
        try:
            with files_lock():
                recorded = connection.additions
                for rewrite in _rewrites(plan.host, plan.identifier, recorded, plan.choices):
                    _write(connection, rewrite)
            return
        except ChangedMeanwhileError:
            if not tries_left:
                raise


def _write(connection: Connection, rewrite: Rewrite) -> None:
    """Noted before it is written, beside what it replaces, since taking back what is not there
    does no harm and forgetting what is there does."""
    path, added = str(rewrite.path), [asdict(addition) for addition in rewrite.added]
    earlier = connection.additions.get(path, [])
    _record(connection, path, earlier + [each for each in added if each not in earlier])
    rewrite.write(MadePaths())
    _record(connection, path, added)


@transaction.atomic
def _record(connection: Connection, path: str, additions: list[dict[str, Any]]) -> None:
    directory.lock(connection.person_id)
    connection.additions = connection.additions | {path: additions}
    connection.save(update_fields=["additions"])


def _rewrites(
    host: type[Host], identifier: str, recorded: Recorded, choices: Choices
) -> list[Rewrite]:
    hook_file = hook_file_of(identifier, host.name)
    wanted = registration.additions_for(host, identifier, hook_file, choices.scopes)
    return [
        plan_rewrite(path, remove=_additions(recorded, path), add=wanted.get(path, ()))
        for path in dict.fromkeys([*wanted, *map(Path, recorded)])
    ]


def _additions(recorded: Recorded, path: Path) -> list[Addition]:
    return [Addition(**fields) for fields in recorded.get(str(path), ())]


def _notes(host: type[Host]) -> list[str]:
    agent = Agent.objects.filter(name=host.name).first()
    notes = []
    if agent is None:
        notes.append(_("Every learning loop is switched on for the new agent %s.") % host.name)
    elif not agent.is_learning:
        notes.append(_("This agent's learning loops are off. Switch them on on the Agents page."))
    if history_of(host.name) is None:
        notes.append(_("Signoff can't read this host's history, so nothing is watched."))
    if secrets := environment.secrets_in_use():
        notes.append(
            _("The MCP server also needs %s, which Signoff does not copy into a settings file.")
            % ", ".join(secrets)
        )
    if host is Codex:
        notes.append(trust_note())
    return notes


def _trace_of(connection: Connection) -> dict[str, Any]:
    hook_file = hook_file_of(connection.person.identifier, connection.host)
    return {"additions": connection.additions, "hook_file": str(hook_file)}


def _take_back(trace: dict[str, Any]) -> None:
    errors = []
    for path in map(Path, trace["additions"]):
        try:
            with files_lock():
                plan_rewrite(path, remove=_additions(trace["additions"], path)).write(MadePaths())
        except DeliveryError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    if trace["hook_file"]:
        hook_access.remove(Path(trace["hook_file"]))


cleanup.CLEANERS["connection"] = _take_back


def plan_erasure(person: Person, receipt: Receipt) -> None:
    """The settings name the person, and would go on calling for them."""
    for connection in Connection.objects.filter(person=person):
        label = _("Disconnecting %s.") % registration.host_named(connection.host).label
        cleanup.schedule(receipt, "connection", label, _trace_of(connection))
