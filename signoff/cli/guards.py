import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from foundation.errors import InvalidError
from signoff.cli.base import AsJson, PersonName, command, counted, show, subcommands
from signoff.cli.choices import ME
from signoff.cli.places import place_given

group = subcommands("guard", "Stop the commands and edits that break a rule.")


@command("add", group)
def add(
    item: Annotated[str, typer.Argument(help="The id of the rule.")],
    words: Annotated[
        str, typer.Option("--command", metavar="WORDS", help="Such as 'git push --force|-f'.")
    ] = "",
    unless: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="A word that makes the command right.")
    ] = None,
    path: Annotated[str, typer.Option(metavar="GLOB", help="What must not be edited.")] = "",
    block: Annotated[bool, typer.Option("--block", help="Refuse a second try too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Propose a guard for a rule, and show the past calls that it would have stopped."""
    from bridge.guards import history
    from bridge.guards.kind import Guard
    from bridge.guards.proposals import propose_guard
    from foundation.audit.actors import CLI
    from learning.review.listing import find_item, item_json

    try:
        guard = Guard.of("", command=words, unless=shlex.join(unless or ()), path=path, block=block)
    except InvalidError as error:
        raise typer.BadParameter(str(error)) from None
    made = propose_guard(rule=find_item(item), guard=guard, actor=CLI)
    replay = history.replay(made.head.payload, history.calls_in(made.person_id, made.head.scope))
    lines = [
        f"{made.pk}  guard  {made.state}  {made.head.title}",
        f"It would have stopped {counted(len(replay.stopped), 'past call')}, "
        f"and let {replay.let_through:,} through.",
        *(f"  {' '.join(call.excerpt.split())[:160]}" for call in replay.stopped),
        *([f"To put it in force: signoff approve {made.pk}"] if made.attention else []),
    ]
    show(item_json(made) | replay.json(), "\n".join(lines), as_json)


@command("check", group)
def check(
    line: Annotated[str, typer.Option("--command", metavar="TEXT", help="A shell line.")] = "",
    path: Annotated[str, typer.Option(metavar="FILE", help="A file to be edited.")] = "",
    project: Annotated[str, typer.Option(metavar="DIR", help="A project's folder or name.")] = ".",
    agent: Annotated[str, typer.Option(help="Include this agent's own guards.")] = "",
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Say whether a guard would stop a call. This changes nothing."""
    from bridge.guards import delivery
    from bridge.guards.matcher import Call
    from conversations.projects import find_project
    from foundation.people import directory
    from foundation.people.agents import get_agent
    from foundation.text.invocations import resolve

    if bool(line) == bool(path):
        raise typer.BadParameter("Give either --command or --path.")
    agent_id, reason = get_agent(agent).pk if agent else None, ""
    if owner := directory.find_person(person):
        place = place_given(owner, project := project.strip() or ".")
        is_folder = project == "~" or "/" in project or os.path.isdir(project)  # noqa: PTH112
        folder = resolve(project, str(Path.cwd()) if is_folder else "/")
        call = Call(folder, line, [path] if path else [], place.name)
        found = find_project(owner, place)
        reason = delivery.check(person=owner, agent_id=agent_id, call=call, project=found)
    show({"allowed": not reason, "reason": reason}, reason or "Allowed.", as_json)
