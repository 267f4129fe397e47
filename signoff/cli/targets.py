from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foundation.errors import InvalidError, NotFoundError
from signoff.cli import choices
from signoff.cli.base import AsJson, PersonName, command, finish_jobs, note, show, subcommands
from signoff.cli.choices import ME
from signoff.cli.places import place_given

if TYPE_CHECKING:
    from bridge.targets.models import Target
    from foundation.people.models import Person
    from learning.review.models import Item

group = subcommands("target", "Choose where approved items are written.")

TargetId = Annotated[str, typer.Argument(metavar="ID", help="As `signoff target list` gives it.")]
Documents = Annotated[
    list[str] | None,
    typer.Option("--document", metavar="PATH=PURPOSE", help="An extra OpenClaw document."),
]


@command("add", group)
def add(
    type: Annotated[str, typer.Argument(help=", ".join(sorted(choices.TARGET_TYPES)))],
    path: Annotated[str, typer.Argument(help="A file, a folder or, for a webhook, a URL.")],
    project: Annotated[str, typer.Option(help="Hold this project's items: a name or folder.")] = "",
    agent: Annotated[str, typer.Option(help="Also hold the items of this agent alone.")] = "",
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="With --project: also what applies everywhere.")
    ] = False,
    limit: Annotated[int, typer.Option(min=0, help="Most characters in a markdown file.")] = 0,
    document: Documents = None,
    digests: Annotated[bool, typer.Option("--digests", help="MemPalace: also digests.")] = False,
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Add a target, and deliver to it what is approved already."""
    from bridge.targets import actions
    from bridge.targets.models import Target
    from bridge.targets.status import target_json
    from conversations.projects import ensure_project
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from foundation.people.agents import ensure_agent

    given = {"limit": limit, "documents": documents_from(document), "digests": digests}
    options = {name: value for name, value in given.items() if value}
    # Checked first, so that a mistake leaves no person, project or agent behind.
    actions.prepared(type, path, in_project=bool(project), options=options)
    owner = directory.ensure_person(person)
    reader, is_new = ensure_agent(name=agent, actor=CLI) if agent else (None, False)
    target, _created = actions.add_target(
        person=owner,
        type=type,
        location=path,
        project=ensure_project(owner, place_given(owner, project)) if project else None,
        agent=reader,
        everywhere=everywhere,
        options=options,
        actor=CLI,
    )
    finish_jobs()
    shape = target_json(Target.objects.get(pk=target.pk))
    text = describe(shape)
    if secret := target.options.get("secret"):
        shape["secret"], text = secret, f"{text}\n  Events are signed with {secret}"
    show(shape, text, as_json)
    mention_all_missing_targets(owner)
    if is_new:
        note(f"The agent {agent} is new, and learns nothing until its loops are switched on.")


@command("list", group)
def list_(person: PersonName = ME, as_json: AsJson = False) -> None:
    """List targets with their health, and what each has left out."""
    from bridge.targets.models import Target
    from foundation.people import directory

    owner = directory.find_person(person)
    _show(list(Target.objects.filter(person=owner).order_by("created_at")), as_json)
    mention_all_missing_targets(owner)


@command("sync", group)
def sync(person: PersonName = ME, as_json: AsJson = False) -> None:
    """Look for hand edits, and retry failed deliveries and erasures, now."""
    from bridge.targets import actions, cleanup
    from bridge.targets.models import Cleanup, Target
    from foundation.people import directory

    for outstanding in Cleanup.objects.all():
        cleanup.retry(outstanding)
    targets = Target.objects.filter(person=directory.find_person(person)).order_by("created_at")
    for target in targets:
        actions.sync_now(target)
    finish_jobs()
    _show(list(targets.all()), as_json)
    waiting = list(Cleanup.objects.all())
    for outstanding in waiting:
        note(f"Still outstanding: {outstanding.label} {outstanding.error}")
    if waiting or any(target.failures for target in targets.all()):
        raise typer.Exit(1)


@command("remove", group)
def remove(
    id: TargetId,
    force: Annotated[bool, typer.Option("--force", help="Even if it can't be cleared.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take back what a target holds, and remove it."""
    from bridge.targets import actions
    from bridge.targets.models import Target
    from foundation.audit.actors import CLI

    target = Target.objects.filter(pk=id).first() if id.isalnum() else None
    if target is None:
        raise NotFoundError(f"There is no target “{id}”. `signoff target list` lists them.")
    address = target.destination.address
    clean = actions.remove_target(target=target, actor=CLI, force=force)
    text = f"Removed. {'Nothing' if clean else 'What it held'} is left in {address}."
    show({"id": id, "cleared": clean}, text, as_json)


def documents_from(pairs: list[str] | None) -> dict[str, str]:
    if wrong := [pair for pair in pairs or () if "=" not in pair]:
        raise InvalidError(f"Give the document as PATH=PURPOSE, such as {wrong[0]}=travel.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def describe(shape: dict[str, Any]) -> str:
    from bridge.targets.plan import State

    scope = [f"{name} {shape[name]}" for name in ("project", "agent") if shape[name]]
    delivered = shape["counts"].get(State.DELIVERED, 0)
    lines = [
        f"{shape['id']}  {shape['type']}  {', '.join([*scope, f'{delivered} delivered'])}",
        *(f"  {place}" for place in shape["places"]),
        *(f"  Left out {entry['item']}: {entry['reason']}" for entry in shape["left_out"]),
        *([f"  Failing: {shape['error']}"] if shape["error"] else []),
    ]
    return "\n".join(lines)


def _show(targets: "list[Target]", as_json: bool) -> None:
    from bridge.targets.status import target_json

    shapes = [target_json(target) for target in targets]
    text = "\n".join(map(describe, shapes)) or "No targets. `signoff target add` makes one."
    show(shapes, text, as_json)


def mention_missing_targets(items: "Iterable[Item]") -> None:
    from bridge.targets.suggestions import commands_for

    if commands := commands_for(items):
        note("Some approved items are in no file that your agent reads. To write them, run:")
        note("\n".join(f"  {each}" for each in commands))


def mention_all_missing_targets(person: "Person | None") -> None:
    from learning.review.models import Item

    items = Item.objects.filter(person=person).served().exclude(project=None)
    mention_missing_targets(items.select_related("head"))
