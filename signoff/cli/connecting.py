import sys
from typing import Annotated, Any

import typer

from bridge.connect import connecting
from bridge.connect.registration import host_named, hosts
from learning.audit.actors import CLI
from learning.people import directory
from learning.people.models import ME
from signoff.cli.base import (
    AsJson,
    PersonName,
    Yes,
    command,
    confirm,
    finish_jobs,
    note,
    printable,
    show,
)
from signoff.cli.targets import mention_all_missing_targets

HostName = Annotated[
    str, typer.Argument(metavar="HOST", help=", ".join(host.name for host in hosts()))
]


@command("connect")
def connect(
    host: HostName,
    project: Annotated[
        list[str] | None, typer.Option(metavar="DIR", help="Also write this project's items in it.")
    ] = None,
    no_watch: Annotated[bool, typer.Option("--no-watch", help="Don't read its history.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    person: PersonName = ME,
    yes: Yes = False,
    as_json: AsJson = False,
    watch: Annotated[bool, typer.Option("--watch", help="Read it, after --no-watch.")] = False,
) -> None:
    """Deliver to an agent, give it the MCP server, and learn from its history."""
    plan = connecting.plan_connection(
        host=host_named(host),
        identifier=person,
        projects=project or (),
        watch=False if no_watch else watch or None,
    )
    if dry_run:
        show(_shape(plan) | {"connected": False}, _described(plan), as_json)
        return
    print(printable(_described(plan)), file=sys.stderr if as_json else sys.stdout, flush=True)
    confirm(f"Connect {plan.host.label}?", yes)
    connection = connecting.connect(plan=plan, actor=CLI)
    finish_jobs("Reading its history")
    skipped = [
        each for file in connection.files.filter(has_problems=True) for each in file.problems
    ]
    for problem in skipped:
        note(f"Skipped {problem['path']}: {problem['reason']}")
    text = f"Connected. Restart {plan.host.label}, and keep `signoff serve` running."
    show(_shape(plan) | {"connected": True, "skipped": skipped}, text, as_json)
    mention_all_missing_targets(connection.person)


@command("disconnect")
def disconnect(
    host: HostName,
    force: Annotated[bool, typer.Option("--force", help="Even if something stays.")] = False,
    person: PersonName = ME,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,
    as_json: AsJson = False,
) -> None:
    """Take back all that `connect` added. What was learned stays in Signoff."""
    found = host_named(host)
    connection = connecting.connection_of(directory.find_person(person), found)
    left = (
        connecting.disconnect(connection=connection, actor=CLI, force=force) if connection else []
    )
    lines = [f"{found.label} is {'disconnected' if connection else 'not connected'}."]
    lines += [f"Left behind: {cause}" for cause in left]
    shape = {"host": found.name, "disconnected": bool(connection), "left_behind": left}
    show(shape, "\n".join(lines), as_json)


def _shape(plan: connecting.Plan) -> dict[str, Any]:
    return {
        "host": plan.host.name,
        "places": plan.places,
        "settings": [
            {
                "path": str(rewrite.path),
                "adds": [{"keys": each.keys, "value": each.value} for each in rewrite.added],
            }
            for rewrite in plan.rewrites
        ],
        "watches": str(plan.history_folder) if plan.history_folder else None,
        "notes": plan.notes,
    }


def _described(plan: connecting.Plan) -> str:
    lines = ["Approved items will be written to:", *(f"  {place}" for place in plan.places)]
    for rewrite in (rewrite for rewrite in plan.rewrites if rewrite.changes):
        lines += [f"This will be added to {rewrite.path}:"]
        lines += [f"  + {line.text}" for line in rewrite.lines]
    if plan.history_folder:
        lines += [f"The conversations in {plan.history_folder} will be read, now and as they grow."]
    return "\n".join(lines + plan.notes)
