from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from features.dream import conf
from features.dream.hooks import syncing
from features.dream.models import Report
from foundation.audit.actors import CLI
from foundation.errors import SetupError
from foundation.jobs import runner, threads
from foundation.jobs.models import Job, Queue
from foundation.people import directory
from learning.review.models import Item
from tests.helpers import approved


@pytest.fixture(params=["job thread", "Celery beat"])
def wait_until(request, db, clock, monkeypatch):
    """Moves the clock to a day of March, and lets the runner do what has come due."""

    def step():
        if request.param == "job thread":
            threads._keep_time(Queue.values)
            while any(map(threads._work, Queue.values)):
                pass
            return
        from signoff import celery

        # Closing it would end the test's transaction.
        monkeypatch.setattr(celery, "connection", Mock())
        monkeypatch.setattr(celery, "wake", lambda queue: True)
        for entry in celery.app.conf.beat_schedule.values():
            celery.app.tasks[entry["task"]].apply(throw=True)
        while runner.due().exists():
            for queue in Queue.values:
                celery.work.apply((queue,), throw=True)

    def wait_until(day, hour, minute=0):
        clock.move_to(datetime(2026, 3, day, hour, minute, tzinfo=UTC))
        step()
        clock.shift(timedelta(minutes=3))
        step()
        assert [(job.name, job.note) for job in Job.objects.filter(state="failed")] == []

    wait_until(11, 12)
    return wait_until


def digested():
    return sorted(Item.objects.filter(kind="digest").values_list("facet", flat=True))


def test_the_folders_are_synced_and_the_day_digested_at_eleven(wait_until, converse, monkeypatch):
    monkeypatch.setattr(syncing, "_listeners", [lambda: converse("Fix the checkout rounding.")])
    wait_until(11, 22, 50)
    assert digested() == []
    wait_until(11, 23)
    assert digested() == ["2026-03-11"]


def test_items_are_consolidated_at_two_unless_nothing_has_changed(wait_until, person):
    approved(person, "preference", "Answer in French.")
    runs = Report.objects.filter(phase="consolidate")
    wait_until(12, 1, 50)
    assert runs.count() == 0
    wait_until(12, 2)
    assert runs.count() == 1
    wait_until(13, 2)
    assert runs.count() == 1


def test_runs_that_were_slept_through_happen_once_on_waking(wait_until, converse, person):
    converse("Fix the checkout rounding.")
    approved(person, "preference", "Answer in French.")
    wait_until(15, 9)
    wait_until(15, 10)
    assert digested() == ["2026-03-11"]
    assert sorted(Report.objects.values_list("phase", flat=True)) == ["consolidate", "digest"]


def test_a_day_that_ended_in_a_pause_is_digested_on_resuming(wait_until, converse, person):
    converse("Fix the checkout rounding.")
    directory.set_paused(person=person, paused=True, actor=CLI)
    wait_until(11, 23)
    wait_until(25, 23)
    assert digested() == []
    directory.set_paused(person=person, paused=False, actor=CLI)
    wait_until(25, 23, 10)
    assert digested() == ["2026-03-11"]


def test_the_time_and_the_zone_are_settings(wait_until, converse, monkeypatch, settings):
    monkeypatch.setenv("SIGNOFF_DREAM_DIGEST_AT", "21:30")
    settings.TIME_ZONE = "Asia/Tokyo"
    wait_until(11, 16)
    converse("Fix the checkout rounding.")
    wait_until(12, 12, 20)
    assert digested() == []
    wait_until(12, 12, 30)
    assert digested() == ["2026-03-12"]


def test_either_half_can_be_switched_off(wait_until, converse, person, monkeypatch):
    monkeypatch.setenv("SIGNOFF_DREAM_DIGEST_AT", "off")
    monkeypatch.setenv("SIGNOFF_DREAM_CONSOLIDATE_AT", "OFF")
    converse("I live in Lisbon.")
    wait_until(12, 3)
    assert not Report.objects.exists()


@pytest.mark.parametrize("value", ["25:00", "11pm", "23"])
def test_a_wrong_time_is_refused(monkeypatch, value):
    monkeypatch.setenv("SIGNOFF_DREAM_DIGEST_AT", value)
    with pytest.raises(SetupError, match="such as 23:00"):
        conf.DIGEST_AT()
