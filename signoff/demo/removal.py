"""However the demo's person is erased, their agent, its pool and their folder go too."""

from contextlib import suppress
from pathlib import Path

from django.db.models import ProtectedError
from django.utils.translation import gettext_lazy as _

from foundation.audit.actors import Actor
from foundation.audit.models import Entry
from foundation.conf import data_folder
from foundation.data_rights import erasure
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people import demo
from foundation.people.models import Agent, Person, Receipt


def folder() -> Path:
    """Where the demo's targets are. No agent reads there."""
    return data_folder() / demo.NAME


def plan(person: Person, receipt: Receipt) -> None:
    invented = demo.invented()
    if invented[:1] == [person]:
        pools = [pool.pk for pool in invented[1:]]
        remove_rest.enqueue(None, receipt=receipt.pk, pools=pools)


def at_once(receipt: Receipt) -> None:
    for waiting in Job.objects.filter(name=remove_rest.name, arguments__receipt=receipt.pk):
        remove_rest.run_now(None, **waiting.arguments)


@job("demo.remove", _("Remove the demo"))
def remove_rest(run: Job, *, receipt: str, pools: list[str]) -> None:
    person = Receipt.objects.get(pk=receipt).person_ref
    asker = Entry.objects.filter(action=erasure.ERASED.name, person_ref=person).latest("pk").actor
    for pool in Person.objects.filter(pk__in=pools):
        erasure.forget(person=pool, actor=Actor.parse(asker))
    # An agent that real people have used stays, as does a folder that anything else was put in.
    with suppress(ProtectedError):
        Agent.objects.filter(name=demo.NAME).delete()
    for path in (*sorted(folder().rglob("*"), reverse=True), folder()):
        with suppress(OSError):
            path.rmdir()
