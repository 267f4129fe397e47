import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from conversations import projects, removal, uploads
from conversations.locations import ProjectRef, project_named
from conversations.models import Conversation, StoredTurn, UploadChunk
from conversations.store import PausedError
from conversations.transcript import CallStatus, Origin, ToolCall, Turn
from foundation.audit.actors import CLI
from foundation.people import directory
from learning.review.models import Item
from tests.helpers import shell

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2


def typed(key, text, sender=""):
    return Turn(key, Origin.TYPED, text, sender=sender)


def texts(conversation):
    return [turn.text for turn in conversation.read_turns()]


def test_a_longer_copy_adds_only_its_new_turns(converse):
    converse(typed("1", "one"), id="c")
    assert texts(converse(typed("1", "one"), typed("2", "two"), id="c")) == ["one", "two"]
    assert Conversation.objects.get().typed_turns == 2


@pytest.mark.parametrize(
    "block",
    [
        "<signoff-context>\n- Lives in Oslo\n</signoff-context>",
        "<!-- signoff:begin a1 first -->\n- Lives in Oslo\n<!-- signoff:end a1 -->",
    ],
)
def test_what_signoff_served_is_not_stored_again(converse, block):
    call = ToolCall(name="Edit", arguments={"old": block}, output=block, status=CallStatus.OK)
    asked = "What does <signoff-context> mean?"
    stored = converse(typed("1", f"{block}\n{asked}"), Turn("2", Origin.TOOL, "", call=call))
    assert "Oslo" not in f"{stored.title} {stored.read_turns()}"
    assert texts(stored)[0].endswith(asked)


def test_a_fork_does_not_store_the_turns_that_it_replays(converse):
    converse(typed("1", "one"), id="parent")
    assert converse(typed("1", "one"), id="mere copy") is None
    assert texts(converse(typed("1", "one"), typed("2", "two"), id="fork")) == ["two"]


def test_a_result_that_arrives_later_is_filled_in(converse):
    call = shell("make", status=CallStatus.UNKNOWN)
    converse(call, id="c")
    failed = replace(call, call=replace(call.call, output="no rule", status=CallStatus.FAILED))
    conversation = converse(failed, id="c")
    assert conversation.read_turns()[0].call.output == "no rule"
    assert (conversation.tool_calls, conversation.tool_errors) == (1, 1)


def test_secrets_are_masked_everywhere_and_long_output_keeps_its_ends(converse):
    output = "first " + "x " * 990 + TOKEN + " y" * 40_000 + " last"
    arguments = {"env": [{"value": TOKEN}], "password": "Tr0ub4dor&3xyz"}
    call = Turn("c", Origin.TOOL, call=ToolCall("run", arguments, output))
    conversation = converse(f"use {TOKEN}", call)
    kept = json.dumps([row.body for row in StoredTurn.objects.all()]) + conversation.title
    assert "ghp_a1B2" not in kept
    assert "Tr0ub4dor" not in kept
    clipped = conversation.read_turns()[1].call.output
    assert clipped.startswith("first") and clipped.endswith("last") and len(clipped) < 4200


def test_another_senders_words_are_not_the_persons(converse, run_jobs):
    converse(typed("1", "I live in Oslo.", "Bo"), typed("2", "I live in Lisbon.", "Me"))
    run_jobs()
    assert ["Lisbon" in item.head.text for item in Item.objects.all()] == [True]


def test_while_paused_nothing_arrives_by_itself_and_nothing_is_learned(person, converse, run_jobs):
    directory.set_paused(person=person, paused=True, actor=CLI)
    with pytest.raises(PausedError):
        converse("Hello", by_hand=False)
    converse("I live in Lisbon.")
    run_jobs()
    assert not Item.objects.exists()
    directory.set_paused(person=person, paused=False, actor=CLI)
    run_jobs()
    assert Item.objects.count() == 1


def test_deleting_a_conversation_withdraws_what_rested_on_it_alone(converse, run_jobs):
    said = typed("1", "I live in Lisbon."), typed("2", "I am a nurse.")
    first = converse(*said, id="first")
    converse("I am a nurse.")
    run_jobs()
    removal.delete_conversation(conversation=first, actor=CLI)
    assert [(i.conversation_count, "nurse" in i.head.text) for i in Item.objects.all()] == [
        (1, True)
    ]
    assert converse(*said, id="first", by_hand=False) is None


def test_a_name_joins_its_remote_but_two_remotes_stay_apart(person):
    def remote(owner):
        return ProjectRef(f"remote:host/{owner}/api", "api", ("name:api",))

    named = projects.ensure_project(person, project_named("api"))
    assert projects.ensure_project(person, remote("a")) == named
    assert projects.ensure_project(person, remote("b")) != named


def test_merged_projects_share_their_conversations_and_names(person, converse, web):
    first, second = converse("a", project="shop").project, converse("b", project="store").project
    web.post("/conversations/projects/", {"project": first.pk, "into": second.pk})
    assert {row.project for row in Conversation.objects.all()} == {second}
    assert projects.find_project(person, project_named("shop")) == second


def test_an_upload_is_imported_by_a_job_which_names_the_bad_line(web, run_jobs, monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 16)
    line = json.dumps({"id": "c1", "messages": [{"role": "user", "content": "I live in Lisbon."}]})
    content = f"{line}\n{{broken\n{line.replace('c1', 'c2')}\n".encode()
    web.post("/conversations/import/", {"files": SimpleUploadedFile("chats.jsonl", content)})
    assert "Read 0" in web.get("/conversations/import/").text
    run_jobs()
    page = web.get("/conversations/import/").text
    assert "New conversations: 2" in page
    assert "chats.jsonl</code>: line 2" in page
    assert not UploadChunk.objects.exists()


def test_a_conversations_page_shows_markup_as_text(web, converse):
    conversation = converse("<script>alert(1)</script>", shell("ls", "<b>out</b>"))
    page = web.get(f"/conversations/{conversation.pk}/").text
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page and "<b>out" not in page
