"""Agents, and the switches that say what each of them learns."""

from collections.abc import Mapping

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import InvalidError, NotFoundError
from foundation.hooks import Hook
from foundation.people.models import Agent, all_loops

LONGEST_NAME = 64
_OTHER_SWITCHES = ("strict_playbooks", "pooling", "learns_from_headless")

CREATED = Action("agent.created", gettext_lazy("Added an agent"))
SWITCHED = Action("agent.switched", gettext_lazy("Changed an agent's switches"))


@Hook
def switched(agent: Agent) -> None:
    """An agent's switches changed. Called inside the transaction."""


def loop_switches() -> list[str]:
    return [loop.switch for loop in all_loops()]


def all_switches() -> list[str]:
    return [*loop_switches(), *_OTHER_SWITCHES]


def get_agent(name: str) -> Agent:
    if agent := Agent.objects.filter(name=_checked(name)).first():
        return agent
    known = ", ".join(Agent.objects.order_by("name").values_list("name", flat=True)) or _("none")
    raise NotFoundError(
        _("There is no agent named “%(name)s”. Known agents: %(known)s.")
        % {"name": name, "known": known}
    )


@transaction.atomic
def ensure_agent(*, name: str, actor: Actor, learn: bool = False) -> tuple[Agent, bool]:
    """The agent, and whether it is new. ``learn`` switches on the loops of a new agent only."""
    loops = {str(loop): True for loop in all_loops() if learn}
    agent, created = Agent.objects.get_or_create(name=_checked(name), defaults={"loops": loops})
    if created:
        CREATED.record(actor, agent=agent.pk, learns=learn)
    return agent, created


@transaction.atomic
def set_switches(*, agent: Agent, switches: Mapping[str, bool], actor: Actor) -> None:
    # The loops share a column, so a stale copy would undo somebody else's change.
    agent.refresh_from_db(
        fields=["loops"], from_queryset=Agent.objects.select_for_update(no_key=True)
    )
    changes = {
        name: switches[name]
        for name in all_switches()
        if name in switches and switches[name] != getattr(agent, name)
    }
    if not changes:
        return
    for name, value in changes.items():
        setattr(agent, name, value)
    agent.save(update_fields=["loops", *changes.keys() & _OTHER_SWITCHES])
    SWITCHED.record(actor, person="", item="", agent=agent.pk, **changes)
    switched(agent)


def _checked(name: str) -> str:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InvalidError(_("An agent's name takes 1 to %d printable characters.") % LONGEST_NAME)
    return name
