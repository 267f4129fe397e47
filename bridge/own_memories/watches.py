"""Giving and taking back the consent to watch a host's own memory."""

from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.own_memories import watcher
from bridge.own_memories.hosts import NOTEBOOKS, notebook_of
from bridge.own_memories.models import Watch
from features.memory_audit.models import MemorySource
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ForbiddenError
from foundation.people import directory
from foundation.people.agents import ensure_agent
from foundation.people.models import Person, Receipt

WATCHED = Action("memory.watched", gettext_lazy("Began to watch an agent's own memory"))
UNWATCHED = Action("memory.unwatched", gettext_lazy("Stopped watching an agent's own memory"))


def places(host: str) -> list[Path]:
    """The patterns of the files that would be read. None, if the host keeps no memory."""
    return NOTEBOOKS[host].places if host in NOTEBOOKS else []


def is_watched(person: Person | None, host: str) -> bool:
    return Watch.objects.filter(person=person, host=host).exists()


@transaction.atomic
def watch(*, person: Person, host: str, actor: Actor) -> Watch:
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can have an agent's memory watched."))
    folder = str(notebook_of(host).folder())
    directory.lock(person.pk)
    found = Watch.objects.filter(person=person, host=host).first()
    if found is None or found.folder != folder:
        stop(person=person, host=host, actor=actor)
        agent, _created = ensure_agent(name=host, actor=actor, learn=True)
        found = Watch.objects.create(person=person, host=host, agent=agent, folder=folder)
        WATCHED.record(actor, person=person.pk, agent=agent.pk)
    watcher.read.enqueue(person.pk)
    return found


@transaction.atomic
def stop(*, person: Person, host: str, actor: Actor) -> bool:
    """What it has found stays, and can still be taken out of its file or put back."""
    directory.lock(person.pk)
    found = Watch.objects.filter(person=person, host=host).first()
    if found:
        MemorySource.objects.filter(person=person, host=host).update(stamp="")
        UNWATCHED.record(actor, person=person.pk, agent=found.agent_id)
        found.delete()
    return found is not None


def name_what_stays(person: Person, receipt: Receipt) -> None:
    sources = MemorySource.objects.filter(person=person).exclude(host="")
    for host in sorted(set(sources.values_list("host", flat=True))):
        receipt.out_of_reach.append(
            _("What %s wrote in its own memory is still there. Delete it in that agent.")
            % NOTEBOOKS[host].label
        )
