from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from features.curator import curation
from features.curator.models import CuratorRun
from foundation.audit.actors import CLI
from foundation.jobs import threads
from foundation.jobs.models import Job, Queue, Schedule
from foundation.jobs.queue import HANDLERS
from learning.review import decisions
from learning.review.models import Item, Scope
from learning.trust import uses
from tests.helpers import approved, eventually, shell


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now().replace(hour=12, minute=10)) as traveller:
        yield traveller


@pytest.fixture
def learned(person, converse, clock):
    def learned(kind="skill", text="Release the shop\n\nRun make release"):
        item = approved(
            person, kind, text, Scope(project_id=converse("Hi", project="shop").project_id)
        )
        Item.objects.filter(pk=item.pk).update(source="mined")
        return item

    return learned


@pytest.fixture
def work(converse, clock, monkeypatch):
    monkeypatch.setenv("SIGNOFF_STALE_DAYS", "3")
    monkeypatch.setenv("SIGNOFF_ARCHIVE_DAYS", "6")

    def work(days, project="shop", calls=True):
        for _ in range(days):
            clock.shift(timedelta(days=1))
            conversation = converse("Fix it", *([shell("ls")] * calls), project=project)
        return conversation

    return work


def curated(person, item):
    curation.curate(person=person)
    item.refresh_from_db()
    return item.state


def test_the_defaults_are_14_and_60_days():
    assert (curation.conf.STALE_DAYS(), curation.conf.ARCHIVE_DAYS()) == (14, 60)


def test_an_unused_skill_goes_stale_and_is_then_archived(person, learned, work):
    item = learned()
    states = []
    for _ in range(6):
        work(1)
        states.append(curated(person, item))
    assert states == ["active", "active", "stale", "stale", "stale", "archived"]


def test_days_away_in_other_projects_or_out_of_sight_do_not_count(person, learned, work, clock):
    item = learned()
    clock.shift(timedelta(days=100))
    work(3, project="blog")
    work(3, calls=False)
    assert curated(person, item) == "active"


def test_use_revives_it_and_starts_the_count_again(person, learned, work):
    item = learned()
    work(3)
    assert curated(person, item) == "stale"
    uses.note_use(item=item, conversation=work(1), position=0)
    work(2)
    assert curated(person, item) == "active"


def test_a_handout_is_a_use_even_after_it_is_cleared_out(person, agent, learned, work):
    item = learned()
    work(2)
    uses.note_handout(person=person, agent=agent, item_ids=[item.pk], request="release")
    curation.curate(person=person)
    uses.Handout.objects.all().delete()
    work(2)
    assert curated(person, item) == "active"


def test_pinned_and_hand_written_items_facts_and_preferences_never_age(person, learned, work):
    decisions.pin(item=learned(), revision=1, actor=CLI)
    learned("fact", "Is a nurse")
    learned("preference", "Use tabs.")
    approved(person, "skill", "Tidy the blog\n\nRun make tidy")
    work(7)
    assert curation.curate(person=person).examined == 0
    assert set(Item.objects.values_list("state", flat=True)) == {"active"}


def test_a_dry_run_changes_nothing_and_a_run_rolls_back_as_one(person, learned, work, cli, web):
    items = learned(), learned(text="Tidy the blog\n\nRun make tidy")
    work(6)
    assert cli.json("curate", "--dry-run")["archived"] == 2
    assert "Nothing was changed" in web.post("/curator/", {"action": "dry-run"}).text
    assert not CuratorRun.objects.exists()
    run = cli.json("curate")["id"]
    assert Item.objects.filter(state="archived").count() == 2
    web.post(f"/curator/{run}/roll-back/")
    assert [curated(person, item) for item in items] == ["active", "active"]


@pytest.mark.django_db(transaction=True)
def test_the_job_thread_curates_hourly_once_the_person_is_idle(learned, work, clock, converse):
    item = learned()
    work(3)
    Job.objects.all().delete()
    Schedule.objects.create(name="curator.hourly", last_due=timezone.now() - timedelta(hours=2))
    waiting = Job.objects.filter(name="curator.run", state="queued")
    with threads.running([Queue.DEFAULT]):
        eventually(lambda: any("quiet" in job.note for job in waiting.all()))
        assert Item.objects.get(pk=item.pk).state == "active"
        clock.shift(timedelta(minutes=6))
        eventually(lambda: Item.objects.get(pk=item.pk).state == "stale")


def test_the_hourly_look_passes_over_people_who_have_been_silent(learned, work, clock):
    def is_looked_at():
        Job.objects.filter(name="curator.run").delete()
        HANDLERS["curator.hourly"].enqueue(None)
        HANDLERS["curator.hourly"].run_now(None)
        return Job.objects.filter(name="curator.run").exists()

    learned()
    clock.shift(timedelta(hours=3))
    assert is_looked_at()
    assert not is_looked_at()
    work(1)
    clock.shift(timedelta(days=2))
    assert is_looked_at()
