import json
import subprocess

import pytest

from bridge.connect.hook_access import hook_file_of, remove
from bridge.connect.registration import hook_command
from tests.bridge.files import repository


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return repository(tmp_path / "shop")


@pytest.fixture
def guarded(cli, shop):
    """``guarded("Never use npm", "--command", "npm")`` gives the ids of a rule and its guard."""

    def guarded(text, *options, project=shop):
        rule = cli.json("add", "preference", text, "--project", project)["id"]
        guard = cli.json("guard", "add", rule, *options)["id"]
        cli.json("approve", guard, rule, "--yes")
        return rule, guard

    return guarded


@pytest.fixture
def hook(cli, shop):
    """Runs Claude Code's installed hook before a call, and gives the reason if it is refused."""
    cli.json("connect", "claude-code", "--yes")
    file = hook_file_of("me")

    def hook(command="", conversation="s1", folder=shop, **given):
        event = {"hook_event_name": "PreToolUse", "session_id": conversation, "cwd": str(folder)}
        event["tool_input"] = given or {"command": command}
        done = subprocess.run(
            hook_command(file), shell=True, input=json.dumps(event), capture_output=True, text=True
        )
        assert done.stderr == ""
        output = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        return output.get("permissionDecisionReason", "")

    hook.settings, hook.folder = file, file.with_suffix("")
    yield hook
    remove(file)
