import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from signoff.cli import choices
from signoff.cli.base import (
    AsJson,
    PersonName,
    Yes,
    agrees,
    command,
    confirm,
    finish_jobs,
    note,
    printable,
    show,
)
from signoff.cli.choices import ME
from signoff.cli.targets import mention_all_missing_targets

if TYPE_CHECKING:
    from bridge.connect import connections

HostName = Annotated[str, typer.Argument(metavar="HOST", help=", ".join(choices.HOSTS))]


# What `connect` asks about, if no flag has answered.
_OFFERS = {
    "search": "Let {host} search your past conversations?",
    "study": "Add the signoff-study skill, with which {host} reads your conversations in the "
    "current project and proposes what to remember?",
    "memories": "Watch what {host} writes in its own memory, and bring each entry to the inbox?",
}


def _switch(name: str, help: str) -> Any:
    return typer.Option(f"--{name}/--no-{name}", help=help, show_default=False)


@command("connect")
def connect(
    host: HostName,
    project: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR", help="Write this project's items in its shared files too."),
    ] = None,
    no_watch: Annotated[bool, typer.Option("--no-watch", help="Don't read its history.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    person: PersonName = ME,
    yes: Yes = False,
    as_json: AsJson = False,
    watch: Annotated[bool, typer.Option("--watch", help="Read it, after --no-watch.")] = False,
    repositories: Annotated[
        bool | None, _switch("repositories", "Write each repository's items in it. The default.")
    ] = None,
    search: Annotated[bool | None, _switch("search", "Let it search past conversations.")] = None,
    study: Annotated[bool | None, _switch("study", "Let it study the current project.")] = None,
    study_all: Annotated[bool | None, _switch("study-all", "Let it study every project.")] = None,
    memories: Annotated[
        bool | None, _switch("memories", "Review what it writes in its own memory.")
    ] = None,
) -> None:
    """Deliver to an agent, give it the MCP server, and learn from its history."""
    from bridge.connect import connections
    from bridge.connect.registration import host_named
    from foundation.audit.actors import CLI

    found = host_named(host)
    given = {"repositories": repositories, "search": search, "study_all": study_all}
    given |= {"study": study_all or study, "memories": memories}
    chosen = {name: value for name, value in given.items() if value is not None}

    def planned() -> connections.Plan:
        return connections.plan_connection(
            host=found,
            identifier=person,
            projects=project or (),
            watch=False if no_watch else watch or None,
            chosen=chosen,
        )

    plan = planned()
    if dry_run:
        show(_shape(plan) | {"connected": False}, _described(plan), as_json)
        return
    print(printable(_described(plan)), file=sys.stderr if as_json else sys.stdout, flush=True)
    confirm(f"Connect {found.label}?", yes)
    for name in _unanswered(plan, chosen) if not yes else ():
        chosen[name] = agrees(_OFFERS[name].format(host=found.label))
    connection = connections.connect(plan=(plan := planned()), actor=CLI)
    finish_jobs("Reading its history")
    skipped = [
        each for file in connection.files.filter(has_problems=True) for each in file.problems
    ]
    for problem in skipped:
        note(f"Skipped {problem['path']}: {problem['reason']}")
    lines = [f"Connected. Restart {found.label}. `signoff doctor` says how it is going."]
    if flags := [f"--{name}" for name in _unanswered(plan, chosen)]:
        lines += [f"Not granted, unless you connect again with them: {', '.join(flags)}."]
    show(_shape(plan) | {"connected": True, "skipped": skipped}, "\n".join(lines), as_json)
    mention_all_missing_targets(connection.person)


def _unanswered(plan: "connections.Plan", chosen: dict[str, bool]) -> list[str]:
    offers = [name for name in _OFFERS if name != "memories" or plan.memories]
    return [name for name in offers if name not in chosen and not getattr(plan.choices, name)]


@command("disconnect")
def disconnect(
    host: HostName,
    force: Annotated[bool, typer.Option("--force", help="Even if something stays.")] = False,
    person: PersonName = ME,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,
    as_json: AsJson = False,
) -> None:
    """Take back all that `connect` added. What was learned stays in Signoff."""
    from bridge.connect import connections
    from bridge.connect.registration import host_named
    from foundation.audit.actors import CLI
    from foundation.people import directory

    found = host_named(host)
    connection = connections.connection_of(directory.find_person(person), found)
    left = (
        connections.disconnect(connection=connection, actor=CLI, force=force) if connection else []
    )
    lines = [f"{found.label} is {'disconnected' if connection else 'not connected'}."]
    lines += [f"Left behind: {cause}" for cause in left]
    shape = {"host": found.name, "disconnected": bool(connection), "left_behind": left}
    show(shape, "\n".join(lines), as_json)


def _shape(plan: "connections.Plan") -> dict[str, Any]:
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
        "in_each_repository": plan.in_each_repository if plan.choices.repositories else [],
        "repositories": list(map(str, plan.repositories)),
        "scopes": plan.choices.scopes,
        "memories": list(map(str, plan.memories)) if plan.choices.memories else [],
        "notes": plan.notes,
    }


def _described(plan: "connections.Plan") -> str:
    lines = ["Approved items will be written to:", *(f"  {place}" for place in plan.places)]
    if plan.choices.repositories and plan.in_each_repository:
        lines += ["A repository's own items will be written inside it, unseen by git, to:"]
        lines += [f"  {place}" for place in (*plan.in_each_repository, ".git/info/exclude")]
        lines += [f"  So far that is {root}" for root in plan.repositories]
    for rewrite in (rewrite for rewrite in plan.rewrites if rewrite.changes):
        if not rewrite.added:
            lines += [f"What Signoff added will be taken out of {rewrite.path}."]
        elif rewrite.is_whole:
            lines += [f"Signoff will write a file of its own: {rewrite.path}"]
        else:
            lines += [f"This will be added to {rewrite.path}:"]
            lines += [f"  + {line.text}" for line in rewrite.lines]
    if plan.history_folder:
        lines += [f"The conversations in {plan.history_folder} will be read, now and as they grow."]
    if plan.choices.memories:
        lines += ["Its own memory will be read, and each new entry brought to the inbox:"]
        lines += [f"  {place}" for place in plan.memories]
    return "\n".join(lines + plan.notes)
