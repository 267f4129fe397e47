import pytest

from conversations import tasks
from conversations.transcript import Origin, ToolCall, Turn


def talk(*texts):
    origins = [Origin.TYPED, Origin.AGENT]
    return [Turn(str(n), origins[n % 2], text) for n, text in enumerate(texts)]


def test_follow_ups_stay_with_their_request_and_a_new_subject_starts_a_task():
    turns = talk(
        "Add pagination to the orders endpoint",
        "Added.",
        "no, use cursors rather than offsets",
        "Done. Which page size do you want?",
        "Fifty rows normally, configurable per client",
        "Set.",
        "Write release notes covering version seven",
        "Written.",
    )
    assert [len(task.typed) for task in tasks.split(turns)] == [3, 1]


def test_a_shell_tools_programs_count_as_distinct_tools():
    calls = [ToolCall("Bash", {"command": "make a && git status; make b"}), ToolCall("Read")]
    task = tasks.Task([Turn(call.name, Origin.TOOL, call=call) for call in calls])
    assert task.tools == {"make", "git", "Read"}


@pytest.mark.parametrize(
    ("name", "arguments", "line"),
    [
        ("Bash", {"command": "ls"}, "ls"),
        ("exec_command", {"cmd": "ls -l"}, "ls -l"),
        ("shell", {"command": ["bash", "-lc", "ls | wc"]}, "ls | wc"),
        ("shell", {"command": ["rg", "a b"]}, "rg 'a b'"),
        ("run_shell_command", {"command": "ls"}, "ls"),
        ("str_replace_editor", {"command": "view"}, None),
        ("Bash", {"command": 7}, None),
    ],
)
def test_the_command_line_is_found_for_any_agents_shell_tool(name, arguments, line):
    assert tasks.command_of(ToolCall(name, arguments)) == line
