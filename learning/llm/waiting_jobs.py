"""Jobs that need the model: waiting for it, and going on when it is back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.errors import ConflictError
from foundation.jobs import runner
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import NotYetError, current_batch
from foundation.jobs.registry import announce
from foundation.people.models import Person
from learning.llm import conf
from learning.llm.errors import BudgetError, NoReplyError, NotAgreedError, UnavailableError

_SHORTEST_WAIT = timedelta(seconds=30)
_LONGEST_WAIT = timedelta(hours=1)


@contextmanager
def when_possible(run: Job) -> Iterator[None]:
    """A pause, an outage or a spent budget postpones the job, with the cause. Faults fail it."""
    if run.person_id and Person.objects.filter(pk=run.person_id, paused=True).exists():
        raise NotYetError(_("It waits while learning is paused for this person."), _LONGEST_WAIT)
    try:
        yield
    except NotAgreedError as error:
        raise NotYetError(str(error), _LONGEST_WAIT) from None
    except BudgetError as error:
        raise NotYetError(str(error), timedelta(seconds=error.retry_after or 0)) from None
    except UnavailableError as error:
        age = timezone.now() - run.created_at
        # Each time-out is charged, so a text that always times out must not be sent for ever.
        if isinstance(error, NoReplyError) and age > timedelta(hours=conf.PATIENCE_HOURS()):
            raise
        backoff = min(max(age, _SHORTEST_WAIT), _LONGEST_WAIT)
        wait = timedelta(seconds=error.retry_after) if error.retry_after else backoff
        raise NotYetError(str(error), wait) from None


def stuck() -> QuerySet[Job]:
    """The model's jobs that have failed or been postponed."""
    postponed = Q(state=JobState.QUEUED, run_after__gt=timezone.now(), batch="")
    waits_for_model = postponed & ~Q(person__paused=True)
    return Job.objects.filter(Q(state=JobState.FAILED) | waits_for_model, queue=Queue.LLM)


def retry_stuck() -> None:
    for job in stuck().order_by("created_at"):
        with suppress(ConflictError):
            runner.retry(job)


def after_pause(person: Person) -> None:
    waiting = Job.objects.filter(person=person, queue=Queue.LLM, state=JobState.QUEUED)
    if waiting.update(run_after=timezone.now(), batch=current_batch.get()):
        transaction.on_commit(lambda: announce(Queue.LLM), robust=True)
