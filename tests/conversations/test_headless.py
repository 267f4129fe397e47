import pytest

from conversations.formats import own
from conversations.store import store
from foundation.audit.actors import CLI
from foundation.errors import InvalidError
from foundation.jobs.models import Job
from foundation.people.agents import ensure_agent, set_switches
from foundation.people.directory import ensure_person
from tests.conversations.formats.reading import codex, transcripts, user


@pytest.mark.parametrize(("source", "headless"), [("exec", True), ("cli", False), ({}, False)])
def test_codex_exec_is_headless(source, headless):
    prompt = codex("event_msg", type="user_message", message="Sum it up.")
    (found,) = transcripts([codex("session_meta", id="r1", source=source), prompt])
    assert found.headless is headless


def test_the_mark_in_signoffs_own_format_must_be_true_or_false():
    with pytest.raises(InvalidError, match="true or false"):
        own.parse({"headless": "yes", "messages": [user("Hi.")]})


def test_a_conversation_that_was_stored_without_the_mark_gains_it_and_keeps_it(db):
    where = {"person": ensure_person("me"), "agent": ensure_agent(name="bot", actor=CLI)[0]}
    marks = []
    for more in ({}, {"headless": True}, {"messages": [user("And?")]}):
        transcript = own.parse({"id": "c1", "messages": [user("Hi.")], **more})
        conversation = store(transcript=transcript, **where).conversation
        conversation.refresh_from_db()
        marks.append(conversation.transcript().headless)
    assert marks == [False, True, True]


def test_learning_from_headless_runs_is_off_until_switched_on_and_then_catches_up(db):
    agent, _created = ensure_agent(name="bot", actor=CLI, learn=True)
    assert not agent.learns_from_headless
    set_switches(agent=agent, switches={"learns_from_headless": True}, actor=CLI)
    assert Job.objects.filter(name="review.catch_up").exists()
