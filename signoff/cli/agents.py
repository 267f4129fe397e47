from typing import Annotated

import typer

from foundation.audit.actors import CLI
from foundation.people import agents
from foundation.people.models import Agent
from signoff.cli.base import AsJson, command, fail, finish_jobs, show, subcommands

agent = subcommands("agent", "List agents, and set what they learn.")

# The name that a user types, and the column that it sets.
SWITCHES = {name.removeprefix("learns_").replace("_", "-"): name for name in agents.SWITCHES}
_HELP = f"One of: {', '.join(SWITCHES)}. May be repeated."


@command("list", agent)
def list_(as_json: AsJson = False) -> None:
    """List the agents, with the switches that are on."""
    found = list(Agent.objects.order_by("name"))
    show([_shape(one) for one in found], "\n".join(map(_line, found)), as_json)


@command("set", agent)
def set_(
    name: str,
    on: Annotated[list[str] | None, typer.Option(metavar="SWITCH", help=_HELP)] = None,
    off: Annotated[list[str] | None, typer.Option(metavar="SWITCH", help=_HELP)] = None,
    as_json: AsJson = False,
) -> None:
    """Turn an agent's switches on or off. Its earlier conversations are then read again."""
    wanted = dict.fromkeys(on or (), True) | dict.fromkeys(off or (), False)
    if unknown := wanted.keys() - SWITCHES.keys():
        fail(f"There is no switch named “{min(unknown)}”. They are: {', '.join(SWITCHES)}.")
    found = agents.get_agent(name)
    switches = {SWITCHES[switch]: value for switch, value in wanted.items()}
    agents.set_switches(agent=found, switches=switches, actor=CLI)
    finish_jobs("Learning")
    show(_shape(found), _line(found), as_json)


def _shape(found: Agent) -> dict[str, object]:
    return {"name": found.name, **{name: getattr(found, field) for name, field in SWITCHES.items()}}


def _line(found: Agent) -> str:
    switched_on = (name for name, field in SWITCHES.items() if getattr(found, field))
    return f"{found.name}: {', '.join(switched_on) or 'all off'}"
