"""A message past the limit is cut and reported, and costs nothing else."""

import io
import json

import pytest

from conversations import formats
from conversations.importer import Importer
from conversations.models import Conversation
from conversations.transcript import Problem
from foundation.audit.actors import CLI

SETTING = "SIGNOFF_IMPORT_MAX_MESSAGE_MB"
LONG = 'A "quoted" path\\name, an emoji 🙂 and a line.\n' * 60_000


@pytest.fixture(autouse=True)
def _small_limit(monkeypatch):
    monkeypatch.setenv(SETTING, "1")


def chat(name, content, role="user"):
    call = {"id": "t", "function": {"name": "read", "arguments": "{}"}}
    before = [{"role": "user", "content": "Before."}, {"role": "assistant", "tool_calls": [call]}]
    long = {"role": role, "tool_call_id": "t", "content": content}
    return {"id": name, "messages": [*before, long, {"role": "user", "content": "After."}]}


@pytest.mark.parametrize("role", ["user", "tool"])
@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        lambda chats: json.dumps(chats, indent=1, ensure_ascii=False),
        lambda chats: json.dumps({"conversations": chats}),
        lambda chats: "\n".join(map(json.dumps, chats)),
    ],
)
def test_the_rest_of_its_conversation_and_of_its_file_is_read(written, role):
    data = written([chat("a", "Short."), chat("b", LONG, role), chat("c", "Short.")]).encode()
    found = formats.read(io.BytesIO(data), "file")
    first, cut, last, problem = sorted(found, key=lambda each: isinstance(each, Problem))
    assert (first.id, cut.id, last.id) == ("a", "b", "c")
    assert "1 MB" in problem.reason and SETTING in problem.reason
    before, *_between, long, after = cut.turns
    kept, _mark, note = (long.text or long.call.output).partition(" [... ")
    assert (before.text, after.text, note) == ("Before.", "After.", "the rest was left out ...]")
    assert len(kept) > 50_000 and LONG.startswith(kept)


@pytest.mark.parametrize("end", ["", "\\", "\\u00", "\\uZZ\n", "\n"])
def test_one_that_never_ends_costs_only_its_line(end):
    whole = json.dumps(chat("a", "Short.")) + "\n"
    data = whole + '{"messages": "' + "word " * 600_000 + end + (whole if "\n" in end else "")
    found = list(formats.read(io.BytesIO(data.encode()), "file"))
    assert [each.line for each in found if isinstance(each, Problem)] == [2]
    assert len(found) == 2 + ("\n" in end)


@pytest.mark.parametrize("shift", range(12))
def test_it_is_cut_wherever_a_read_ends_among_its_escapes(shift):
    data = json.dumps(chat("a", "." * shift + "🙂" * 300_000)).encode()
    cut, problem = formats.read(io.BytesIO(data), "file")
    assert SETTING in problem.reason
    assert 1000 < cut.turns[2].text.count("🙂") < 10_000


def test_a_large_picture_is_no_loss():
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 2**22}}
    [found] = formats.read(io.BytesIO(json.dumps(chat("a", [picture, "Look."])).encode()), "file")
    assert found.turns[2].text == "Look."


def test_one_of_many_short_blocks_is_cut_when_it_is_stored(db):
    importer = Importer(actor=CLI)
    data = json.dumps(chat("a", [{"type": "text", "text": "." * 100_000}] * 12)).encode()
    importer.read_stream(io.BytesIO(data), "file")
    assert SETTING in importer.report.skipped[0]["reason"]
    assert 2**20 < len(Conversation.objects.get().read_turns()[2].text) < 2**20 + 100


def test_one_that_is_posted_is_cut_and_the_answer_says_so(client, cli):
    token = cli.json("token", "create", "--agent", "helper")["token"]
    headers = {"Authorization": f"Bearer {token}"}
    answers = [
        client.post("/api/v1/conversations", body, "application/json", headers=headers).json()
        for body in (chat("a", LONG), chat("b", "Short."))
    ]
    assert [answer["turns"] for answer in answers] == [4, 4]
    assert SETTING in answers[0]["skipped"][0] and answers[1]["skipped"] == []
