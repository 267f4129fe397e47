"""Finding and creating people."""

from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.encryption import caches, keys, master
from foundation.encryption.sealing import new_secret
from foundation.errors import ConflictError, InvalidError, NotFoundError
from foundation.hooks import Hook
from foundation.people.models import Agent, Person, Tombstone
from foundation.rows import the_one

LONGEST_IDENTIFIER = 256

STARTED_AGAIN = Action("person.started_again", gettext_lazy("Started again"))
PAUSED = Action("person.paused", gettext_lazy("Paused learning"))
RESUMED = Action("person.resumed", gettext_lazy("Resumed learning"))


class ForgottenError(ConflictError):
    def __init__(self) -> None:
        super().__init__(
            _(
                "This person asked to be forgotten, so nothing is stored about them. They can "
                "press “Start again” on My data, or be named in `signoff import --person`."
            )
        )


@Hook
def talking(agents: QuerySet[Agent], ids: list[QuerySet[Any, Any]]) -> None:
    """Add a query for the ids of the people whom these agents have talked to."""


@Hook
def resumed(person: Person) -> None:
    """Learning about this person is no longer paused."""


def lookup_of(identifier: str) -> str:
    return keys.installation_key().digest("person", identifier)


def find_person(identifier: str) -> Person | None:
    return the_one(Person.objects.filter(lookup=lookup_of(identifier)))


def get_person(identifier: str) -> Person:
    if person := find_person(identifier):
        return person
    raise NotFoundError(_("Nothing is stored about “%s”. Check the spelling.") % identifier)


def is_forgotten(identifier: str) -> bool:
    return Tombstone.objects.filter(lookup=lookup_of(identifier), started_again=False).exists()


def ensure_person(identifier: str) -> Person:
    """The person, made if they are new. Refuses one who is forgotten and has not started again."""
    if person := find_person(identifier):
        return person
    if not identifier.strip() or len(identifier) > LONGEST_IDENTIFIER:
        raise InvalidError(_("A person's name takes 1 to %d characters.") % LONGEST_IDENTIFIER)
    with transaction.atomic():
        if is_forgotten(identifier):
            raise ForgottenError
        return _create(lookup_of(identifier), identifier)


def forgotten_since(identifier: str, moment: datetime) -> bool:
    """Whether or not they have started again."""
    return Tombstone.objects.filter(lookup=lookup_of(identifier), cutoff__gte=moment).exists()


@transaction.atomic
def start_again(*, identifier: str, actor: Actor, asked_at: datetime | None = None) -> Person:
    """``ensure_person`` for a deliberate act, which ends the silence that follows an erasure.

    An act that takes time gives ``asked_at``, and an erasure that came after that stands.
    """
    silent = Tombstone.objects.filter(lookup=lookup_of(identifier), started_again=False)
    if asked_at:
        silent = silent.filter(cutoff__lt=asked_at)
    was_silent = silent.update(started_again=True)
    person = ensure_person(identifier)
    if was_silent:
        STARTED_AGAIN.record(actor, person=person.pk)
    return person


def pool_of(agent: Agent) -> Person:
    """The owner of what this agent learns across its people."""
    lookup = keys.installation_key().digest("pool", agent.pk)
    return Person.objects.filter(lookup=lookup).first() or _create(lookup, agent.name, agent)


def lock(person_id: str, *, whole: bool = False) -> None:
    """Take turns with every other writer for this person, until the transaction ends.

    Limits are counted under this lock, and an erasure either comes first or waits for it.
    ``whole`` also holds off those who only add a row that points at the person, such as a job.
    """
    rows = Person.objects.select_for_update(no_key=not whole).filter(pk=person_id)
    if not list(rows.values_list("pk")):
        raise keys.ErasedError


def raise_version(person_id: str) -> None:
    """Tell every process that what it has cached for this person is out of date."""
    Person.objects.filter(pk=person_id).update(version=F("version") + 1)


@transaction.atomic
def set_paused(*, person: Person, paused: bool, actor: Actor) -> None:
    """While paused, nothing arrives by itself and nothing is extracted."""
    person.paused = paused
    person.save(update_fields=["paused"])
    (PAUSED if paused else RESUMED).record(actor, person=person.pk)
    if not paused:
        resumed(person)


def _create(lookup: str, identifier: str, pool: Agent | None = None) -> Person:
    person = Person(lookup=lookup, identifier=identifier, pool_of=pool)
    try:
        with transaction.atomic():
            person.wrapped_key = master.wrap(new_secret(), person.pk)
            person.save(force_insert=True)
    except IntegrityError:
        return Person.objects.get(lookup=lookup)
    return person


def drop_erased_from_caches() -> None:
    """Run every few seconds by each long-lived process, since another may have erased someone."""
    if cached := caches.cached_people():
        living = Person.objects.filter(pk__in=cached).values_list("pk", flat=True)
        for person_id in cached.difference(living):
            caches.drop(person_id)


def people_of(agents: QuerySet[Agent]) -> Q:
    """Holds for the people whom these agents have talked to."""
    ids: list[QuerySet[Any, Any]] = []
    talking(agents, ids)
    return reduce(or_, (Q(pk__in=each) for each in ids))
