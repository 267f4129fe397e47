from typing import Annotated

import typer

from signoff.cli.base import AsJson, PersonName, command, note, show
from signoff.cli.choices import ME
from signoff.cli.places import place_given


@command("context")
def context(
    query: Annotated[str, typer.Option(help="The request, to choose what fits it.")] = "",
    project: Annotated[str, typer.Option(help="A project's folder or name.")] = "",
    person: PersonName = ME,
    agent: Annotated[str, typer.Option(help="Serve it to this agent, with its own items.")] = "",
    conversation: Annotated[str, typer.Option(help="The id of the conversation it is for.")] = "",
    role: Annotated[str, typer.Option(help="Include this role's lessons.")] = "",
    unproven: Annotated[bool, typer.Option("--unproven", help="Include unproven rules.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the block of approved items that an agent is given."""
    from bridge.context.composer import Request, serve
    from conversations.projects import find_project
    from foundation.audit.actors import CLI, Actor, ActorKind
    from foundation.people import directory
    from foundation.people.agents import get_agent

    owner, served = directory.find_person(person), get_agent(agent) if agent else None
    place = find_project(owner, place_given(owner, project)) if owner and project.strip() else None
    request = Request(
        person=owner,
        agent=served,
        project_id=place.pk if place else None,
        query=query,
        conversation=conversation,
        role=role,
        unproven=unproven,
    )
    shape = serve(request, Actor(ActorKind.AGENT, served.pk) if served else CLI).json()
    if not shape["text"] and not as_json:
        note("Nothing approved applies here. `signoff items` lists what there is.")
    show(shape, shape["text"], as_json)
