from datetime import UTC, datetime, time, timedelta

import pytest
import time_machine
from django.db import transaction
from django.utils import timezone

from foundation.errors import InvalidError
from foundation.jobs import batches, presence, runner, schedules, threads
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import HANDLERS, NotYetError, job
from tests.helpers import eventually, race

pytestmark = pytest.mark.django_db


@pytest.fixture
def errand(monkeypatch):
    """A job that notes its runs, and raises what is in ``errand.faults``."""
    runs, faults = [], []

    def work(run, **arguments):
        runs.append(arguments)
        if faults:
            raise faults.pop(0)

    handler = job("test.errand", "Errand", attempts=3)(work)
    handler.__dict__.update(runs=runs, faults=faults)
    monkeypatch.setattr(schedules, "SCHEDULES", {})
    yield handler
    del HANDLERS["test.errand"]


def run_due():
    while runner.run_next(Job.objects.all()):
        pass


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def test_a_job_vanishes_with_the_transaction_that_asked_for_it(errand):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        errand.enqueue(None)
        _ = 1 / 0
    assert not Job.objects.exists()


def test_the_same_job_waits_once(errand):
    for n in (1, 1, 2):
        errand.enqueue(None, n=n)
    run_due()
    assert sorted(run["n"] for run in errand.runs) == [1, 2]


def test_a_job_asked_for_while_it_runs_is_run_again_afterwards(errand):
    errand.enqueue(None)
    Job.objects.update(state=JobState.RUNNING)
    errand.enqueue(None)
    assert not runner.run_next(Job.objects.all())
    Job.objects.filter(state=JobState.RUNNING).update(state=JobState.DONE)
    assert runner.run_next(Job.objects.all())


def test_a_fault_is_retried_later_and_at_last_shown_with_its_cause(errand, web, caplog):
    errand.faults.extend(OSError("disk said Lisbon") for _ in range(3))
    errand.enqueue(None)
    run_due()
    assert len(errand.runs) == 1
    for hours in (1, 2, 3):
        with later(hours=hours):
            run_due()
    failed = Job.objects.get()
    assert (len(errand.runs), failed.state) == (3, JobState.FAILED)
    assert "disk said Lisbon" in web.get("/jobs/").text
    assert "OSError" in caplog.text
    assert "Lisbon" not in caplog.text

    web.post(f"/jobs/{failed.pk}/retry/")
    run_due()
    assert Job.objects.get().state == JobState.DONE


def test_an_error_meant_for_a_person_is_not_retried(errand):
    errand.faults.append(InvalidError("No such folder."))
    errand.enqueue(None)
    run_due()
    assert (Job.objects.get().state, Job.objects.get().note) == ("failed", "No such folder.")


def test_waiting_uses_up_no_attempts(errand):
    errand.faults.extend(NotYetError("No budget.", timedelta(minutes=1)) for _ in range(5))
    errand.enqueue(None)
    for hours in range(6):
        with later(hours=hours):
            run_due()
    assert Job.objects.get().state == JobState.DONE


def test_the_job_of_a_dead_process_is_run_again(errand):
    errand.enqueue(None)
    lease_until = timezone.now() + timedelta(seconds=30)
    Job.objects.update(state=JobState.RUNNING, attempts=1, lease="x", lease_until=lease_until)
    schedules.tick()
    run_due()
    assert errand.runs == []
    with later(minutes=1):
        schedules.tick()
        run_due()
    assert errand.runs == [{}]


def test_a_command_finishes_its_own_jobs_and_no_others(errand):
    errand.enqueue(None, n="another's")
    with batches.batch() as mine:
        errand.enqueue(None, settle=600, n="settling")
        errand.enqueue(None, at=timezone.now() + timedelta(days=1), n="tomorrow")
        mine.finish()
    assert errand.runs == [{"n": "settling"}]


def test_a_daily_job_keeps_local_time_and_a_missed_one_happens_once(errand, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    schedules.daily(lambda: time(23))(errand)
    for moment, runs in [
        ((1, 14, 0), 0),
        ((1, 14, 59), 0),
        ((1, 15, 0), 1),
        ((9, 3, 0), 2),
        ((9, 4, 0), 2),
    ]:
        with time_machine.travel(datetime(2030, 3, *moment, tzinfo=UTC)):
            schedules.tick()
            run_due()
        assert len(errand.runs) == runs


@pytest.mark.django_db(transaction=True)
def test_rival_runners_run_each_job_once(errand):
    for n in range(20):
        errand.enqueue(None, n=n)
    assert race(run_due, run_due, run_due) == [None] * 3
    assert sorted(run["n"] for run in errand.runs) == list(range(20))


@pytest.mark.django_db(transaction=True)
def test_the_servers_threads_run_jobs_and_say_that_they_do(errand):
    with threads.running(Queue.values):
        eventually(lambda: presence.attended_queues() == set(Queue.values))
        with batches.batch() as mine:
            errand.enqueue(None, settle=600)
            mine.finish()
        assert errand.runs == [{}]
    assert presence.attended_queues() == set()
