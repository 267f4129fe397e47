import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from conversations.models import Import
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.jobs import runner
from foundation.jobs.models import Job, JobState
from foundation.people import directory
from foundation.people.agents import loop_switches, set_switches
from learning.review.models import Item
from tests.helpers import approve, eventually, pending

GERMAN = "Bitte antworte mir von jetzt an immer kurz, und schreibe die Tests nicht zuerst."


def chat(*typed, **fields):
    messages = [{"role": "user", "content": text} for text in typed]
    content = json.dumps({"id": typed[0], "agent": "helper", "messages": messages, **fields})
    return SimpleUploadedFile("chat.json", content.encode())


@pytest.fixture
def upload(web, run_jobs):
    """Gives the part of the page that says what came of these files."""

    def upload(*files):
        web.post("/conversations/import/", {"files": files})
        run_jobs()
        page = web.get("/conversations/import/").text
        return page.partition('id="current"')[2].partition("Import more")[0]

    return upload


@pytest.mark.parametrize(
    ("typed", "fields", "reason"),
    [
        ("Rename the module.", {}, "A model also finds"),
        ("Rename the module.", {}, "only 1 conversation so far"),
        (GERMAN, {}, "in another language"),
        ("I live in Lisbon.", {"headless": True}, "A script ran these"),
    ],
)
def test_an_import_that_proposes_nothing_says_why(upload, typed, fields, reason):
    result = upload(chat(typed, **fields))
    assert "Nothing was proposed" in result
    assert reason in result


def test_it_names_the_switch_or_the_pause_that_kept_it_from_learning(upload, person, agent):
    set_switches(agent=agent, switches=dict.fromkeys(loop_switches(), False), actor=CLI)
    directory.set_paused(person=person, paused=True, actor=CLI)
    result = upload(chat("I live in Lisbon."))
    assert "Learning is paused" in result
    assert "switched off for “helper”" in result


def test_only_the_new_turns_of_a_grown_conversation_count_as_this_imports(upload, web):
    upload(chat("I live in Lisbon."))
    result = upload(chat("I live in Lisbon.", "I'm allergic to peanuts."), chat("I have two cats."))
    assert "2 proposals wait for you" in result
    inbox = web.get("/", {"import": Import.objects.latest("created_at").batch}).text
    assert ("peanuts" in inbox, "cats" in inbox, "Lives in" in inbox) == (True, True, False)
    for item in Item.objects.all():
        approve(item)
    assert "evidence for 2 items" in web.get("/conversations/import/").text


def test_learning_that_failed_is_shown_with_its_cause(web, run_jobs):
    web.post("/conversations/import/", {"files": chat("I live in Lisbon.")})
    runner.run_next(Job.objects.filter(name="conversations.import"))
    job = Job.objects.get(name="review.extract")
    job.state, job.attempts, job.note = JobState.FAILED, 1, "The disk is full."
    job.save()
    run_jobs()
    page = web.get("/conversations/import/").text
    assert "The disk is full." in page
    assert f"{job.pk}/retry/" in page


def test_the_miners_do_not_wait_for_more_once_an_upload_is_read(web, monkeypatch):
    monkeypatch.setenv("SIGNOFF_MINING_DELAY_SECONDS", "280")
    web.post("/conversations/import/", {"files": chat("Rename the module.")})
    mined = Job.objects.filter(name="skills.mine", state=JobState.DONE)
    eventually(lambda: not runner.run_next(Job.objects.all()) and mined.exists())


def test_an_upload_is_never_added_to_the_demo(upload, web):
    demo = directory.ensure_person("demo")
    assert "The demo" in web.get("/", headers={"Accept": "text/html"}).text
    assert "1 proposal waits" in upload(chat("I live in Lisbon."))
    assert Item.objects.get().person != demo


def test_a_person_alone_keeps_their_pools_in_view_after_a_link_that_names_them(web, person, agent):
    pending(directory.pool_of(agent), "lesson", "Seed the database first.")
    web.get("/", {"person": person.pk}, headers={"Accept": "text/html"})
    assert "Seed the database first" in web.get("/").text


def test_a_choice_never_shows_more_than_the_role_may_see(sign_in, converse, agent, run_jobs):
    ana = directory.ensure_person("ana")
    converse("I live in Lisbon.", person=ana)
    run_jobs()
    client = sign_in("rex", Role.REVIEWER, [agent])
    client.get("/", {"person": ana.pk}, headers={"Accept": "text/html"})
    assert "Data about ana" in client.get("/my-data/").text
    client.post("/my-data/forget/", {"confirm": "forget"})
    assert directory.find_person("ana")

    sign_in("rex", Role.MEMBER)
    assert "Lisbon" not in client.get("/").text
    assert "Data about ana" not in client.get("/my-data/").text
    assert client.get("/my-data/", {"person": ana.pk}).status_code == 404
