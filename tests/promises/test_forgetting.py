"""Forgotten means gone, whatever else is going on."""

import json
import re
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from conversations import importer, removal
from conversations.models import Conversation, Import, UploadChunk
from features.portal.links import new_portal_link
from foundation.audit.actors import CLI
from foundation.data_rights import erasure, receipts
from foundation.jobs.models import Job, JobState
from foundation.people import directory
from foundation.people.models import Person, Receipt
from foundation.tokens.actions import create_token
from tests.promises.browsing import browser_of, line, press, upload

ANA, ZED = line("ana", "I live in Oslo."), line("zed", "I live in Lisbon.")
ZED_LATER = line("zed", "I keep bees.")


def forget(name):
    return erasure.forget(person=directory.ensure_person(name), actor=CLI)


def stored():
    return sorted((row.person.identifier, row.source_id) for row in Conversation.objects.all())


@pytest.fixture
def file(tmp_path):
    def file(*lines):
        (tmp_path / "team.jsonl").write_text("".join(lines))
        return tmp_path / "team.jsonl"

    return file


@pytest.fixture
def meanwhile(monkeypatch):
    """``meanwhile(action)`` runs it when the next import has stored its first conversation."""
    read = importer.formats.read

    def meanwhile(action):
        def interrupted(stream, name):
            monkeypatch.setattr(importer.formats, "read", read)
            found = read(stream, name)
            yield next(found)
            action()
            yield from found

        monkeypatch.setattr(importer.formats, "read", interrupted)

    return meanwhile


@pytest.mark.parametrize("lines", [(ANA, ZED), (ZED, ANA, ZED_LATER)], ids=["last", "both ends"])
def test_an_import_under_way_skips_whoever_is_forgotten(cli, file, meanwhile, lines):
    meanwhile(lambda: forget("zed"))
    result = cli.json("import", file(*lines))
    assert stored() == [("ana", "I live in Oslo.")]
    assert directory.is_forgotten("zed")
    assert ["forgotten" in skipped["reason"] for skipped in result["skipped"]] == [True]


def test_starting_again_does_not_let_an_older_import_through(cli, file, meanwhile):
    meanwhile(lambda: (forget("me"), directory.start_again(identifier="me", actor=CLI)))
    cli.json("import", file(ANA, line("me", "I live in Lisbon.")))
    assert stored() == [("ana", "I live in Oslo.")]


def test_an_erasure_beats_the_import_that_named_the_person_before_it(cli, file, meanwhile):
    meanwhile(lambda: forget("zed"))
    cli.json("import", file(ZED, ZED_LATER), "--person", "zed")
    assert (stored(), directory.is_forgotten("zed")) == ([], True)


def test_a_team_file_brings_back_neither_a_customer_nor_its_uploader(web, run_jobs):
    forget("zed"), forget("me")
    upload(web, ZED, ANA)
    run_jobs()
    assert stored() == [("ana", "I live in Oslo.")]
    assert directory.is_forgotten("zed") and directory.is_forgotten("me")
    page = web.get("/conversations/import/").text
    assert "1 conversation is of a person who asked to be forgotten" in page
    assert "zed" not in json.dumps(Import.objects.get().report)


def test_a_team_file_brings_back_nothing_old_of_someone_who_started_again(cli, file):
    cli.json("import", file(ZED, ANA))
    forget("zed")
    directory.start_again(identifier="zed", actor=CLI)
    removal.delete_conversation(conversation=Conversation.objects.get(), actor=CLI)
    result = cli.json("import", file(ZED, ANA, ZED_LATER))
    assert stored() == [("zed", "I keep bees.")]
    assert result["skipped"][0]["reason"].startswith("2 conversations")


def test_they_come_back_by_their_own_upload_or_by_being_named(web, cli, file, run_jobs):
    forget("zed"), forget("me")
    upload(web, line("", "I row."))
    run_jobs()
    cli.json("import", file(ZED), "--person", "zed")
    assert stored() == [("me", "I row."), ("zed", "I live in Lisbon.")]
    record = Import.objects.get()
    assert (record.person.identifier, record.label) == ("me", "team.jsonl")


def test_a_shared_upload_goes_on_and_the_receipt_waits_for_its_raw_file(web, meanwhile, run_jobs):
    at_first = []
    meanwhile(lambda: at_first.append(receipts.receipt_json(forget("zed"))))
    upload(web, ZED, ZED_LATER, ANA)
    run_jobs()
    assert stored() == [("ana", "I live in Oslo.")]
    assert "uploaded file" in " ".join(at_first[0]["outstanding"])
    assert not UploadChunk.objects.exists()
    assert Receipt.objects.get().outstanding == {}


def test_a_failed_upload_is_deleted_and_cannot_be_retried(web, run_jobs):
    upload(web, ZED, ANA)
    Job.objects.filter(name="conversations.import").update(state=JobState.FAILED)
    receipt = forget("zed")
    assert (UploadChunk.objects.count(), receipt.outstanding) == (0, {})
    page = web.get("/conversations/import/").text
    assert "Upload it again" in page and "Retry" not in page


def test_an_upload_that_was_cut_off_while_it_arrived_is_deleted_too(web, run_jobs):
    upload(web, ZED)
    Job.objects.all().delete()
    Import.objects.update(size=0)
    assert "uploads" in forget("zed").outstanding
    with time_machine.travel(timezone.now() + timedelta(minutes=10)):
        run_jobs()
    assert (UploadChunk.objects.count(), Receipt.objects.get().outstanding) == (0, {})


@pytest.fixture
def member(web, run_jobs):
    """Ana has uploaded a conversation and made a token, and has then asked to be forgotten."""
    ana = browser_of("ana@example.com")
    upload(ana, ANA)
    run_jobs()
    user = User.objects.get(username="ana@example.com")
    ana.secret = create_token(actor=CLI, user=user)[1]
    ana.receipt = press(ana, ana.get("/my-data/"), "Forget me", confirm="forget")
    return ana


def test_forgetting_a_member_ends_her_token_and_takes_her_name_from_the_log(member, web):
    headers = {"Authorization": f"Bearer {member.secret}"}
    assert Client().get("/api/v1/items", headers=headers).status_code == 401
    assert "Erased a person" in web.get("/audit/").text
    for url in ("/audit/", "/audit/?format=csv"):
        assert "ana@example.com" not in web.get(url).text
    assert "Its tokens are deleted" in member.receipt.text
    assert Receipt.objects.get().counts["tokens"] == 1


def test_she_can_delete_her_login_and_so_can_an_admin(member, web):
    press(member, member.receipt, "Delete my login", confirm="delete")
    assert member.get("/").status_code == 302
    browser_of("bo")
    page = web.get(f"/people/users/{User.objects.get(username='bo').pk}/")
    press(web, page, "Delete this login", confirm="delete")
    assert [user.username for user in User.objects.all()] == ["me"]
    assert "A deleted user" in web.get("/audit/").text
    own = web.post(f"/people/users/{User.objects.get().pk}/delete/", {"confirm": "delete"})
    assert "only admin" in own.text


@pytest.mark.parametrize("whose", ["me", "ana"])
def test_forget_me_pressed_twice_gives_the_receipt_twice(web, whose):
    page = web.get(f"/my-data/?person={directory.ensure_person(whose).pk}")
    answers = [press(web, page, "Forget", confirm="forget") for _ in range(2)]
    assert all(Receipt.objects.get().pk in answer.text for answer in answers)


def test_the_loser_of_two_erasures_at_once_gets_the_same_receipt(person):
    rival = Person.objects.get(pk=person.pk)
    assert erasure.forget(person=person, actor=CLI) == erasure.forget(person=rival, actor=CLI)


def test_a_receipt_from_the_portal_can_be_reloaded_and_downloaded(client, person):
    page = client.get(new_portal_link(person=person, actor=CLI).url)
    first, second = (press(client, page, "Forget me", confirm="forget") for _ in range(2))
    receipt = Receipt.objects.get().pk
    assert receipt in first.text and receipt in second.text
    with time_machine.travel(timezone.now() + timedelta(days=30)):
        link = re.search(r'href="([^"]+)\?download"', first.text)[1]
        assert receipt in client.get(link).text
        assert client.get(f"{link}?download").json()["id"] == receipt
