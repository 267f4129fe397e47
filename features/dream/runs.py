"""The dream's runs: at night for everyone whom it concerns, and by hand for one person."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from django.db import transaction
from django.db.models import F, Max, Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Conversation
from features.dream import conf
from features.dream.digests import digestible, start_of, write_digests
from features.dream.hooks import syncing
from features.dream.models import Dreamer, Phase, Report
from features.dream.reports import Log
from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.encryption.keys import ErasedError
from foundation.errors import ConflictError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.jobs.schedules import daily
from foundation.notify.outbox import Event, notify
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.llm.ask import is_configured
from learning.llm.waiting_jobs import when_possible

DREAMED = Action("dream.ran", gettext_lazy("Ran the dream"))

# Time for the extractors to read what the sync brought, so that the digest can list it.
_EXTRACTING = timedelta(minutes=2)
# Noise comes with age, so even items that have not changed are looked at this often.
_LOOK_AGAIN = timedelta(days=7)


def dream(*, person: Person, phase: Phase, days: Sequence[date], actor: Actor) -> Report:
    from features.dream.consolidation import consolidate

    if person.paused:
        raise ConflictError(_("Learning is paused for this person. Resume it on My data."))
    log = Log(use_llm=is_configured())
    if phase != Phase.CONSOLIDATE:
        for day in days:
            write_digests(person, day, log)
    if phase != Phase.DIGEST:
        consolidate(person, log)
    with transaction.atomic():
        lock(person.pk)
        if phase != Phase.DIGEST and not log.troubles:
            done = {"consolidated_version": person.version, "consolidated_at": timezone.now()}
            Dreamer.objects.update_or_create(person=person, defaults=done)
        report = Report.objects.create(
            person=person,
            phase=phase,
            conversations_read=log.counts["conversations"],
            items_read=log.counts["items"],
            groups_found=log.counts["groups"],
            entries=log.entries,
            troubles=log.troubles,
        )
        DREAMED.record(actor, person=person.pk, phase=phase.value, proposed=len(log.entries))
    return report


def dream_now(*, person: Person, actor: Actor, day: date | None = None) -> Report:
    """Both halves. With no day given: yesterday and today, or else the last day with any talk."""
    today = timezone.localdate()
    days = [day] if day else [today - timedelta(1), today]
    last = digestible().filter(person=person).aggregate(last=Max("last_at"))["last"]
    if day is None and last and last < start_of(days[0]):
        days = [timezone.localdate(last)]
    report = dream(person=person, phase=Phase.BOTH, days=days, actor=actor)
    notify(Event.DREAM, proposals=len(report.entries))
    return report


@job("dream.now", gettext_lazy("Dream"), queue=Queue.LLM)
def dream_soon(run: Job, *, actor: str) -> str:
    with when_possible(run):
        syncing()
        report = dream_now(person=Person.objects.get(pk=run.person_id), actor=Actor.parse(actor))
    return _("Made %d proposals.") % len(report.entries)


@daily(conf.DIGEST_AT.at)
@job("dream.sync", gettext_lazy("Sync the watched folders for the digest"), queue=Queue.EXTRACT)
def sync(run: Job) -> str | None:
    if conf.DIGEST_AT.is_off:
        return _("Digests are switched off.")
    # A run that was slept through is for the day on which it was due.
    now = timezone.localtime()
    day = now.date() - timedelta(now.time() < conf.DIGEST_AT.at())
    try:
        syncing()
    finally:
        _digest.enqueue(None, settle=_EXTRACTING.total_seconds(), day=day.isoformat())
    return None


@job("dream.digest", gettext_lazy("Write the day's digests"), queue=Queue.LLM)
def _digest(run: Job, *, day: str) -> str:
    last_day = date.fromisoformat(day)
    # Back to the run before, whose day is read again for what was said after it.
    before = (
        Report.objects.filter(phase=Phase.DIGEST).aggregate(at=Max("at"))["at"]
        or Person.objects.aggregate(at=Min("created_at"))["at"]
    )
    count = min(conf.CATCH_UP_DAYS(), max(1, (last_day - timezone.localdate(before)).days + 1))
    days = [last_day - timedelta(back) for back in range(count, -1, -1)]
    paused = Conversation.objects.filter(person__paused=True, last_at__gte=start_of(days[0]))
    for person_id in set(paused.values_list("person", flat=True)):
        _digest_later.enqueue(person_id, days=[each.isoformat() for each in days])
    active = digestible().filter(last_at__gte=start_of(days[0])).values("person")
    return _for_each(run, Person.objects.filter(pk__in=active), Phase.DIGEST, days)


@job("dream.digest_later", gettext_lazy("Write the day's digests"), queue=Queue.LLM)
def _digest_later(run: Job, *, days: list[str]) -> str:
    """For a person who was paused when they were due."""
    with when_possible(run):
        person = Person.objects.filter(pk=run.person_id)
        return _for_each(run, person, Phase.DIGEST, [*map(date.fromisoformat, days)])


@daily(conf.CONSOLIDATE_AT.at)
@job("dream.consolidate", gettext_lazy("Consolidate what was learned"), queue=Queue.LLM)
def consolidate_all(run: Job) -> str:
    now = timezone.now()
    Report.objects.filter(at__lt=now - timedelta(conf.KEEP_DAYS())).delete()
    if conf.CONSOLIDATE_AT.is_off:
        return _("Consolidation is switched off.")
    current = Q(
        dreamer__consolidated_version=F("version"), dreamer__consolidated_at__gt=now - _LOOK_AGAIN
    )
    people = Person.objects.filter(version__gt=0).exclude(pk__in=Person.objects.filter(current))
    return _for_each(run, people, Phase.CONSOLIDATE, ())


def _for_each(run: Job, people: QuerySet[Person], phase: Phase, days: Sequence[date]) -> str:
    ids = list(people.values_list("pk", flat=True))
    proposals = 0
    for done, pk in enumerate(ids, 1):
        with suppress(ErasedError):
            for person in Person.objects.filter(pk=pk, paused=False):
                proposals += len(dream(person=person, phase=phase, days=days, actor=SYSTEM).entries)
        run.progress(done, len(ids))
    if ids:
        notify(Event.DREAM, proposals=proposals)
    return _("Made %d proposals.") % proposals
