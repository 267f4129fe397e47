"""What a person can do with targets. The CLI, the Agents page and ``connect`` all call these."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.targets.files.textfile import resolved
from bridge.targets.jobs import deliver, request_sync
from bridge.targets.locks import target_lock
from bridge.targets.models import Delivery, Edit, MadePaths, Target
from bridge.targets.plan import DeliveryError, State
from bridge.targets.synchronizer import sync
from bridge.targets.types import all_types, type_named
from bridge.targets.types.base import Destination, Options
from bridge.targets.types.hosts import Host
from conversations.locations import project_at
from conversations.projects import ensure_project, find_project
from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.encryption.keystores import key_file
from foundation.errors import ConflictError, ForbiddenError, InvalidError
from foundation.people.directory import lock
from foundation.people.models import Agent, Person, Project

ADDED = Action("target.added", gettext_lazy("Added a target"))
CHANGED = Action("target.changed", gettext_lazy("Changed a target"))
REMOVED = Action("target.removed", gettext_lazy("Removed a target"))
RESTORED = Action("delivery.restored", gettext_lazy("Put the approved text back in a file"))


def prepared(
    type: str, location: str, *, in_project: bool = False, options: Options | None = None
) -> Destination:
    """The destination that such a target would have. Nothing is stored or written."""
    kind, options = type_named(type), dict(options or {})
    if unknown := sorted(options.keys() - kind.accepts):
        raise InvalidError(
            _("A %(type)s target has no option “%(option)s”. Leave it out.")
            % {"type": kind.name, "option": unknown[0]}
        )
    destination = kind("", location, options, in_project, MadePaths())
    destination.prepare()
    if destination.editable and resolved(key_file()) in _real_places(destination):
        raise InvalidError(_("That file holds Signoff's master key. Choose another."))
    if in_project and destination.editable:
        _check_not_global(destination)
    return destination


def add_target(
    *,
    person: Person,
    type: str,
    location: str,
    actor: Actor,
    project: Project | None = None,
    agent: Agent | None = None,
    everywhere: bool = False,
    options: Options | None = None,
) -> tuple[Target, bool]:
    """The target, and whether it is new. Adding one again only adds to its options."""
    _check_actor(actor)
    destination = prepared(type, location, in_project=project is not None, options=options)
    place = str(resolved(Path(destination.location))) if destination.editable else location
    is_host = isinstance(destination, Host)
    # A host's files have one reader, so there is one target for them, which is that agent's.
    reader = agent.pk if agent and not is_host else ""
    lookup = person.sealing_key().digest("target", destination.name, place, reader)
    with transaction.atomic():
        lock(person.pk)
        if project and destination.editable:
            _check_not_another_projects(person, project, destination)
        target = Target.objects.filter(person=person, lookup=lookup).first()
        everywhere = everywhere or project is None
        scopes = {project}
        if project is None and isinstance(destination, Host) and destination.works_in_place:
            project = ensure_project(person, project_at(destination.path))
            scopes.add(project)
        if target and target.project not in scopes:
            raise ConflictError(
                _("%(place)s is a target already, with another scope. Remove %(id)s first.")
                % {"place": destination.address, "id": target.pk}
            )
        # One that a connection added by itself becomes the person's own.
        created = target is None or bool(target.options.pop("private", False))
        if target and created:
            target.connections.clear()
        target = target or Target(person=person, type=destination.name, lookup=lookup)
        own = Agent.objects.filter(name=destination.name).first() if is_host else None
        target.agent = agent or target.agent or own
        given = {name: destination.options[name] for name in options or ()}
        if documents := target.options.get("documents"):
            given["documents"] = documents | given.get("documents", {})
        target.location = destination.location
        target.options = destination.options | target.options | given
        target.project, target.everywhere = project, everywhere
        target.save()
        (ADDED if created else CHANGED).record(
            actor, person=person.pk, target=target.pk, type=target.type
        )
        deliver.enqueue(person.pk, target=target.pk)
    return target, created


def add_private_target(
    *, type: str, root: Path, project: Project, agent: Agent, moved: Target | None = None
) -> Target | None:
    """For a connection whose person agreed to it. None if the place has a target already.

    ``moved`` is the target that the repository had in its former place.
    """
    destination = prepared(type, str(root), in_project=True)
    _check_not_another_projects(project.person, project, destination)
    lookup = project.sealing_key().digest("target", type, str(resolved(root)), "")
    if Target.objects.filter(person=project.person_id, lookup=lookup).exists():
        return None
    target = moved or Target(person_id=project.person_id, type=type, project=project, agent=agent)
    target.lookup, target.location, target.everywhere = lookup, destination.location, False
    # With no anchor, since a repository may be deleted for good with the folder that it is in.
    target.options = {"private": True}
    target.save()
    (CHANGED if moved else ADDED).record(
        SYSTEM, person=target.person_id, target=target.pk, type=type
    )
    return target


@transaction.atomic
def set_documents(*, target: Target, documents: Mapping[str, str], actor: Actor) -> None:
    """Replace a target's extra documents. Items move out of one that is dropped."""
    _check_actor(actor)
    checked = prepared(target.type, target.location, options={"documents": dict(documents)})
    lock(target.person_id)
    target.options = target.options | {"documents": checked.options["documents"]}
    target.save(update_fields=["options"])
    CHANGED.record(actor, person=target.person_id, target=target.pk, type=target.type)
    deliver.enqueue(target.person_id, target=target.pk)


def remove_target(*, target: Target, actor: Actor, force: bool = False) -> bool:
    """Withdraw everything, then drop the target. False if ``force`` left something behind."""
    _check_actor(actor)
    with target_lock(target.pk):
        try:
            if target.deliveries.exists():
                sync(target, empty=True)
            clean = True
        except DeliveryError as error:
            if not force:
                raise ConflictError(
                    _("The target stays, since what it holds could not be taken back. %s") % error
                ) from error
            clean = False
        with transaction.atomic():
            lock(target.person_id)
            REMOVED.record(actor, person=target.person_id, target=target.pk, clean=clean)
            # Its own run clears its old failure, and another target may take over what it held.
            request_sync(Target.objects.filter(person=target.person_id))
            target.delete()
    return clean


def sync_now(target: Target) -> Target:
    """A person's Retry. The target that is returned says how it went."""
    asked, same = timezone.now(), Target.objects.filter(pk=target.pk)
    deliver.enqueue(target.person_id, target=target.pk)
    deliver.run_now(target.person_id, target=target.pk)
    # If a worker took the job first, the row may still tell of the run before.
    with target_lock(target.pk), suppress(DeliveryError):
        if behind := same.exclude(synced_at__gte=asked).first():
            sync(behind)
    return same.first() or target


@transaction.atomic
def restore_delivery(*, delivery: Delivery, actor: Actor) -> None:
    """Write the approved text where a person had changed or deleted it. An edit stays on record."""
    _check_actor(actor)
    lock(delivery.person_id)
    rows = Delivery.objects.filter(pk=delivery.pk)
    Edit.objects.filter(pk__in=rows.values("edit")).update(given_up=True)
    rows.filter(state=State.DELETED).update(state=State.WAITING)
    RESTORED.record(
        actor, person=delivery.person_id, item=delivery.item_ref, target=delivery.target_id
    )
    deliver.enqueue(delivery.person_id, target=delivery.target_id)


def _check_actor(actor: Actor) -> None:
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can change where items are delivered."))


def _real_places(destination: Destination) -> set[Path]:
    return {resolved(Path(place)) for place in destination.places()}


def _check_not_global(destination: Destination) -> None:
    """OpenClaw is left out: a workspace can be one project's."""
    hosts = [kind for kind in all_types().values() if issubclass(kind, Host)]
    for host in (host for host in hosts if host.name != "openclaw"):
        shared = _real_places(host("", str(host.home()))) | {resolved(host.home() / "rules")}
        for place in _real_places(destination):
            if any(place.is_relative_to(path) for path in shared):
                raise InvalidError(
                    _(
                        "%(host)s reads %(place)s in every project, so one project's items can't "
                        "go there. Choose a place inside the project."
                    )
                    % {"host": host.label, "place": place}
                )


def _check_not_another_projects(person: Person, project: Project, destination: Destination) -> None:
    others = Target.objects.filter(person=person).exclude(project=None).exclude(project=project)
    owners = [
        other.project
        for other in others.select_related("project")
        if _real_places(other.destination) & _real_places(destination)
    ]
    repository = project_at(Path(destination.location))
    if not repository.key.startswith("name:"):
        owners.append(find_project(person, repository))
    if owner := next((owner for owner in owners if owner not in (None, project)), None):
        raise ConflictError(
            _(
                "%(place)s belongs to the project %(owner)s. Choose another place, or merge the "
                "two projects if they are one."
            )
            % {"place": destination.address, "owner": owner.name}
        )
