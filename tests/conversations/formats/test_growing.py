import io
import json

import pytest

from conversations import formats
from conversations.formats.growing import GrowingLogs
from conversations.transcript import CallStatus, Problem


def line(number, role, content):
    message = {"role": role, "content": content}
    record = {"type": role, "uuid": f"uuid-{number:016}", "sessionId": "s", "message": message}
    return json.dumps(record).encode() + b"\n"


ASKED = line(1, "user", "Run the tests.")
CALLED = line(2, "assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {}}])
ANSWERED = line(3, "user", [{"type": "tool_result", "tool_use_id": "t", "content": "12 passed"}])
THANKED = line(4, "user", "Thanks.")


@pytest.fixture
def read():
    logs = GrowingLogs()
    return lambda *lines: list(logs.read(io.BytesIO(b"".join(lines)), "log"))


def test_only_what_was_added_is_read_and_a_call_still_gets_its_result(read):
    assert len(read(ASKED, CALLED)[0].turns) == 2
    assert read(ASKED, CALLED) == []
    [added] = read(ASKED, CALLED, ANSWERED, THANKED)
    [whole] = formats.read(io.BytesIO(ASKED + CALLED + ANSWERED + THANKED), "log")
    assert (added.id, added.turns) == (whole.id, whole.turns[1:])
    assert added.turns[0].call.status is CallStatus.OK


@pytest.mark.parametrize("rewritten", [(THANKED,), (THANKED, ASKED, CALLED)])
def test_a_log_that_was_rewritten_is_read_whole(read, rewritten):
    read(ASKED, CALLED)
    assert len(read(*rewritten)[0].turns) == len(rewritten)


def test_a_line_that_is_half_written_is_reported_and_later_read(read):
    read(ASKED)
    found = read(ASKED, THANKED[:30])
    assert [each.line for each in found if isinstance(each, Problem)] == [2]
    assert read(ASKED, THANKED)[0].turns[-1].text == "Thanks."


def test_what_was_not_all_taken_is_read_again():
    logs = GrowingLogs()
    list(logs.read(io.BytesIO(ASKED), "log"))
    next(logs.read(io.BytesIO(ASKED + THANKED), "log"))
    assert next(logs.read(io.BytesIO(ASKED + THANKED), "log")).turns[-1].text == "Thanks."
