import pytest

from conversations.formats import own
from conversations.transcript import Origin
from foundation.errors import InvalidError
from tests.conversations.formats.reading import (
    assistant,
    calls,
    problems,
    said,
    statuses,
    tool,
    transcripts,
    turns,
    typed,
    user,
)

HISTORY = [user("yes"), assistant("Sure?"), user("yes"), assistant("Done.")]


def posted(*messages, **fields):
    return [{"id": "c1", "messages": list(messages), **fields}]


def test_the_fields_around_the_messages_are_read():
    fields = {"person": "ana", "agent": "helper", "project": "shop", "outcome": "success"}
    found = own.parse(posted(user("hi"), started_at="2026-03-01T10:00:00+01:00", **fields)[0])
    assert (found.id, found.person, found.agent, found.project) == ("c1", "ana", "helper", "shop")
    assert (found.succeeded, found.started_at.isoformat()) == (True, "2026-03-01T09:00:00+00:00")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({}, "messages"),
        ({"messages": ["hi"]}, "Message 1"),
        ({"messages": [user("a"), {"role": "robot"}]}, "Message 2"),
        ({"messages": [user("")]}, "no text"),
        ({"messages": [user("a")], "outcome": "great"}, "outcome"),
        ({"messages": [user("a")], "started_at": "soon"}, "started_at"),
        ({"messages": [user("a")], "person": ["ana"]}, "person"),
    ],
)
def test_a_bad_conversation_is_refused_with_its_cause(value, cause):
    with pytest.raises(InvalidError, match=cause):
        own.parse(value)


def test_in_a_file_a_bad_message_is_reported_and_the_rest_is_kept():
    file = posted(user("a"), {"role": "robot"}, user("b"))
    assert typed(file) == ["a", "b"]
    assert "Message 2" in problems(file)[0].reason


def test_posting_the_whole_history_again_or_only_the_new_messages_both_work():
    first = posted({"role": "system", "content": "It is 9:00."}, *HISTORY[:2])
    again = posted({"role": "system", "content": "It is 9:05."}, *HISTORY)
    assert typed(first, again) == ["yes", "yes"]
    assert typed(first, posted(user("and then?"))) == ["yes", "and then?"]


def test_the_same_words_in_another_conversation_are_another_turn():
    assert typed(posted(user("hi", id="m1")), posted(user("hi", id="m1"), id="c2")) == ["hi", "hi"]


def test_runs_of_one_task_get_ids_that_differ_and_stay_the_same():
    runs = [{"task_id": 1, "trial": n, "reward": float(n), "traj": HISTORY} for n in (0, 1)]
    first, second = transcripts(runs)
    assert first.id != second.id
    assert (first.succeeded, second.succeeded) == (False, True)
    assert [each.id for each in transcripts(runs[::-1])] == [second.id, first.id]


def test_a_repeated_call_id_pairs_with_the_nearest_open_call():
    file = posted(
        *(assistant("", ("x", "lost")), user("again")),
        *(assistant("", ("x", "first"), ("x", "second")), tool("x", "1"), tool("x", "Error: 2")),
    )
    assert [(call.name, call.output) for call in calls(file)] == [
        ("lost", ""),
        ("first", "1"),
        ("second", "Error: 2"),
    ]
    assert statuses(file) == ["unknown", "ok", "failed"]


def test_a_simulators_stop_signal_is_not_typed():
    assert typed(posted(user("Thanks! ###STOP###"), user("###STOP###"))) == ["Thanks!"]


def test_a_request_log_is_one_conversation_per_history_even_when_interleaved_and_growing():
    def request(number, *messages):
        response = {"id": f"r{number}", "choices": [{"message": assistant("Sure?")}]}
        return {"request": {"messages": list(messages)}, "response": response}

    log = [request(1, user("yes")), request(2, user("other")), request(3, *HISTORY[:3])]
    assert len(transcripts(log)) == 2
    assert sorted(typed(log[:2], log)) == ["other", "yes", "yes"]


def test_bare_lists_of_messages_are_a_conversation_each():
    assert len(transcripts([HISTORY, [user("other")]])) == 2
    assert typed(HISTORY) == ["yes", "yes"]


def test_senders_are_named_only_where_there_are_several():
    alone = posted(user("a", name="ana"))
    shared = posted(user("a", name="ana"), user("b", name="bo"), user("c"))
    assert [turn.sender for turn in turns(alone)] == [""]
    assert [turn.sender for turn in turns(shared)] == ["ana", "bo", "(unnamed sender)"]


def test_documents_are_pasted_and_images_and_reasoning_are_dropped():
    document = {"type": "document", "source": {"type": "text", "data": "I am a nurse."}}
    image = {"type": "image", "source": {"media_type": "image/png", "data": "QUJD" * 50}}
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "QUJD"}
    file = posted(
        user([document, image, {"type": "text", "text": "Sum up."}]), assistant([thought])
    )
    assert (said(Origin.PASTED, file), typed(file)) == (["I am a nurse."], ["Sum up."])
    assert len(turns(file)) == 2
