import json
import shutil
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from conversations.models import Conversation
from conversations.removal import blank, delete_conversation
from conversations.transcript import CallStatus, Origin, ToolCall, Turn
from features.search import indexer, vectors
from features.search.engine import search
from features.search.models import Segment, Synopsis
from features.search.versions import LOADED
from foundation.audit.actors import CLI
from foundation.data_rights.erasure import forget
from foundation.jobs import runner, schedules
from foundation.jobs.models import Job
from foundation.people.directory import ensure_person
from foundation.text.embeddings import DEFAULT_MODEL
from foundation.text.model_files import locate
from learning.review.models import Item
from tests.helpers import reply

PET, BY_MEANING = "My labrador keeps chewing the sofa.", "dog destroying furniture"


def test_nothing_in_the_index_is_stored_in_the_clear(converse, run_jobs, by_meaning):
    converse("Zanzibar itinerary.")
    run_jobs()
    for model, fields in ((Segment, ["keywords", "vectors"]), (Synopsis, ["text", "topics"])):
        row = model.objects.get()
        for field in fields:
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT {field} FROM {model._meta.db_table}")
                stored = bytes(cursor.fetchone()[0])
            plain = model._meta.get_field(field).encode(getattr(row, field))
            assert len(plain) > 16
            assert plain[-16:] not in stored


@time_machine.travel("2026-03-11T12:00Z", tick=False)
def test_a_growing_conversation_is_indexed_as_if_it_had_come_whole(converse, find):
    def call(output, status):
        return Turn("2", Origin.TOOL, call=ToolCall("Bash", {"command": "make"}, output, status))

    asked = Turn("1", Origin.TYPED, "Build the parser.")
    converse(asked, call("", CallStatus.UNKNOWN), id="c")
    assert find("segfault") == []
    grown = converse(asked, call("segfault", CallStatus.FAILED), reply("Use valgrind."), id="c")
    assert find("segfault") == find("valgrind") == find("parser") == ["c"]
    in_steps = Segment.objects.get().keywords
    indexer.rebuild(grown)
    assert Segment.objects.get().keywords == in_steps


def test_a_deleted_conversation_leaves_an_index_that_is_in_memory(converse, find):
    gone = converse("Zanzibar trip.", id="gone")
    converse("Lisbon trip.", id="kept")
    assert len(find("trip")) == 2
    delete_conversation(conversation=gone, actor=CLI)
    assert find("trip") == ["kept"]
    assert LOADED.get(gone.person_id).index.keys == [Conversation.objects.get().pk]


def test_blanked_words_leave_the_index_and_the_summary(converse, find):
    conversation = converse("I live in Zanzibar. Plan the sprint.", id="c")
    assert find("zanzibar") == ["c"]
    blank(conversation=conversation, quotes=["I live in Zanzibar."])
    synopsis = Synopsis.objects.get()
    assert (find("zanzibar"), find("sprint")) == ([], ["c"])
    assert "zanzibar" not in f"{synopsis.text} {synopsis.topics}".lower()


def test_erasure_empties_the_index_in_memory(converse, find, person):
    converse("Zanzibar trip.")
    assert find("trip")
    forget(person=person, actor=CLI)
    assert LOADED.get(person.pk) is None
    assert find("trip") == []


def test_memory_is_bounded(converse, find, person, monkeypatch):
    monkeypatch.setenv("SIGNOFF_SEARCH_CACHE_MB", "0")
    other = ensure_person("ana")
    converse("A trip.")
    converse("A trip.", person=other)
    assert find("trip") and find("trip", person=other)
    assert LOADED.people() == {other.pk}


def test_meaning_is_searched_once_the_job_has_run(converse, find, run_jobs, by_meaning):
    converse(PET, id="pet")
    assert find(BY_MEANING) == []
    run_jobs()
    assert find(BY_MEANING) == ["pet"]


def test_only_new_turns_are_embedded(converse, run_jobs, by_meaning, monkeypatch):
    converse(PET, id="pet")
    run_jobs()
    seen, embed = [], vectors.embed
    monkeypatch.setattr(vectors, "embed", lambda texts: seen.extend(texts) or embed(texts))
    converse("And my shoes.", id="pet")
    run_jobs()
    assert seen == ["And my shoes."]


def test_a_command_leaves_a_long_backlog_to_the_background(
    converse, run_jobs, cli, by_meaning, monkeypatch
):
    monkeypatch.setenv("SIGNOFF_SEARCH_COMMAND_SECONDS", "0")
    converse(PET, id="pet", started_at=timezone.now() - timedelta(days=9))
    run_jobs()
    assert vectors.waiting().get().conversation.source_id == "pet"
    # What comes after it is embedded all the same, as far as there is time.
    converse("File the tax return.")
    run_jobs()
    assert vectors.waiting().get().conversation.source_id == "pet"
    assert Job.objects.get(name="search.embed").state == "queued"
    assert "signoff reindex" in cli("search", "sofa").stderr
    assert cli.json("reindex") == {"embedded": 1}
    assert cli.json("search", BY_MEANING)[0]["conversation"] == "pet"


@pytest.mark.parametrize(("turns", "left"), [(3, 0), (30, 1)])
def test_an_import_embeds_only_what_it_can_expect_to_finish(
    cli, by_meaning, monkeypatch, tmp_path, turns, left
):
    monkeypatch.setattr(vectors, "_BYTES_A_SECOND", 50)
    messages = [{"role": "user", "content": f"{PET} Day {n}."} for n in range(turns)]
    (tmp_path / "chat.json").write_text(json.dumps({"messages": messages}))
    said = cli("import", tmp_path / "chat.json").stderr
    assert (vectors.waiting().count(), "signoff reindex" in said) == (left, bool(left))


def test_changing_the_model_re_indexes_in_the_background(
    converse, find, run_jobs, by_meaning, monkeypatch, tmp_path
):
    converse(PET, id="pet")
    run_jobs()
    assert find(BY_MEANING) == ["pet"]
    for path in locate(DEFAULT_MODEL):
        shutil.copy(path, tmp_path)
    monkeypatch.setenv("SIGNOFF_EMBEDDING_MODEL", str(tmp_path))
    assert (find(BY_MEANING), find("sofa")) == ([], ["pet"])
    assert runner.run_next(Job.objects.filter(name="search.embed"))
    assert find(BY_MEANING) == ["pet"]


def test_without_the_model_words_are_searched_and_the_job_says_why(
    converse, person, by_meaning, monkeypatch, tmp_path
):
    monkeypatch.setenv("SIGNOFF_EMBEDDING_MODEL", str(tmp_path))
    converse(PET)
    runner.run_next(Job.objects.filter(name="search.embed"))
    found = search(person=person, query="sofa")
    assert (len(found.results), found.waiting) == (1, 1)
    job = Job.objects.get(name="search.embed")
    assert "tokenizer.json" in job.note
    assert job.run_after > timezone.now()


@pytest.mark.parametrize(("days", "left"), [("", {"old", "new"}), ("30", {"new"})])
def test_retention_deletes_on_schedule(converse, find, run_jobs, monkeypatch, days, left):
    monkeypatch.setenv("SIGNOFF_RETENTION_DAYS", days)
    converse("I live in Lisbon. Plan the trip.", id="old")
    run_jobs()
    assert Item.objects.exists()
    schedules.tick()
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        converse("Plan the trip.", id="new")
        schedules.tick()
        runner.run_next(Job.objects.filter(name="search.retention"))
    assert set(find("trip")) == left
    assert Item.objects.exists() == ("old" in left)
