from typing import TYPE_CHECKING, Annotated

import typer

from signoff.cli import choices
from signoff.cli.base import AsJson, command, fail, finish_jobs, show, subcommands

if TYPE_CHECKING:
    from foundation.people.models import Agent

agent = subcommands("agent", "List agents, and set what they learn.")

_HELP = f"Such as {', '.join(choices.SWITCHES)}. May be repeated."


@command("list", agent)
def list_(as_json: AsJson = False) -> None:
    """List the agents, with the switches that are on."""
    from foundation.people.models import Agent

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
    from foundation.audit.actors import CLI
    from foundation.people import agents

    names = _switches()
    wanted = dict.fromkeys(on or (), True) | dict.fromkeys(off or (), False)
    if unknown := wanted.keys() - names.keys():
        fail(f"There is no switch named “{min(unknown)}”. They are: {', '.join(names)}.")
    found = agents.get_agent(name)
    switches = {names[switch]: value for switch, value in wanted.items()}
    agents.set_switches(agent=found, switches=switches, actor=CLI)
    finish_jobs("Learning")
    show(_shape(found), _line(found), as_json)


def _switches() -> dict[str, str]:
    """The name that a user types, and the switch that it sets."""
    from foundation.people import agents

    return {name.removeprefix("learns_").replace("_", "-"): name for name in agents.all_switches()}


def _shape(found: "Agent") -> dict[str, object]:
    return {
        "name": found.name,
        **{name: getattr(found, field) for name, field in _switches().items()},
    }


def _line(found: "Agent") -> str:
    switched_on = (name for name, field in _switches().items() if getattr(found, field))
    return f"{found.name}: {', '.join(switched_on) or 'all off'}"
