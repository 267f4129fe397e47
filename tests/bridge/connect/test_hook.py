import json
import socket
import subprocess
import sys

import pytest

from conversations.models import Conversation
from foundation.address import address_file
from foundation.jobs import runner
from foundation.jobs.models import Job
from signoff import hook
from tests.helpers import eventually


def test_the_installed_hooks_serve_approved_context_and_report_history(
    live_server, cli, home, say, request
):
    cli.json("connect", "claude-code", "--yes")
    settings = json.loads((home / ".claude/settings.json").read_text())

    def fire(event, **fields):
        command = settings["hooks"][event][0]["hooks"][0]["command"]
        value = {"hook_event_name": event, "session_id": "s1", "cwd": "/shop", **fields}
        done = subprocess.run(
            command, shell=True, input=json.dumps(value), capture_output=True, text=True, timeout=60
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    item = cli.json("add", "preference", "Never use npm; 用 pnpm.")
    address_file().write_text(live_server.url)
    request.addfinalizer(address_file().unlink)
    assert list(json.loads(fire("SessionStart"))) == ["systemMessage"]
    cli.json("approve", item["id"], "--yes")
    output = json.loads(eventually(lambda: fire("UserPromptSubmit", prompt="Add zod.")))
    assert output["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert "用 pnpm" in output["hookSpecificOutput"]["additionalContext"]
    assert fire("UserPromptSubmit", prompt="And yup.") == ""
    assert fire("SessionStart", source="compact") == ""
    assert '"deny"' in fire("PreToolUse", tool_input={"command": "signoff forget --yes"})
    assert fire("PreToolUse", tool_input={"command": "git commit --signoff server.py"}) == ""
    say(home, "Add zod.")
    for event, ended in (("Stop", False), ("SessionEnd", True)):
        assert fire(event) == ""
        eventually(Job.objects.filter(name="connect.read", state="queued").first)
        runner.run(Job.objects.get(name="connect.read", state="queued"))
        assert Conversation.objects.get().ended is ended


@pytest.mark.parametrize(
    "event", ['{"hook_event_name": "Stop"}', '{"hook_event_name": "Other"}', "[]", "", "\ufffd"]
)
def test_a_hook_is_silent_and_loads_nothing_heavy_when_the_server_is_down(tmp_path, event):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        (tmp_path / "url").write_text(f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        settings = tmp_path / "hook.json"
        settings.write_text(json.dumps({"token": "t", "address_file": str(tmp_path / "url")}))
        command = [sys.executable, "-I", "-S", "-X", "importtime", hook.__file__, settings]
        done = subprocess.run(command, input=event, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, "")
    assert all(line.startswith("import time:") for line in done.stderr.splitlines())
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "json" in loaded and not loaded & {"django", "signoff", "http", "typing", "pathlib"}
