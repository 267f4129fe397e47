import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from signoff.hooks import launcher
from tests.helpers import eventually
from tests.signoff.live import commands


@pytest.fixture
def fire(installation):
    installation.env["SIGNOFF_MINING_DELAY_SECONDS"] = "0.5"
    commands(installation, ["connect", "gemini-cli", "--yes"])
    settings = json.loads((installation.home / ".gemini/settings.json").read_text())

    def fire(event, env=None, **fields):
        done = subprocess.run(
            settings["hooks"][event][0]["hooks"][0]["command"],
            shell=True,
            input=json.dumps({"hook_event_name": event, "session_id": "s1", **fields}),
            env=installation.env | (env or {}),
            capture_output=True,
            text=True,
        )
        return json.loads(done.stdout or "{}")

    return fire


def test_a_hook_briefs_and_tells_the_person_what_waits(installation, fire):
    item, _other = commands(
        installation, ["add", "fact", "Lives in Lisbon"], ["add", "fact", "Has a cat"]
    )
    with launcher.lock_file(installation.data / "hooks").open("ab") as lock:
        assert launcher.claim(lock)
        notice = "Signoff: 2 proposals wait for you. Run `signoff serve` to review."
        assert fire("SessionStart") == {"systemMessage": notice}
        assert fire("BeforeAgent", prompt="Hello.") == {}
        commands(installation, ["approve", item["id"], "--yes"])
        output = fire("BeforeAgent", prompt="Hello.")["hookSpecificOutput"]
    assert output["hookEventName"] == "BeforeAgent" and "Lisbon" in output["additionalContext"]
    assert fire("BeforeTool", tool_input={"command": "signoff undo"})["decision"] == "deny"


def test_signoffs_own_model_calls_start_nothing(installation, fire):
    for event in ("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"):
        assert fire(event, {"SIGNOFF_OWN_CALL": "1"}) == {}
    installation.env["SIGNOFF_OWN_CALL"] = "1"
    assert installation.run("mcp", "--agent", "gemini-cli").returncode == 0
    assert list((installation.data / "hooks").glob("catch-up*")) == []
    del installation.env["SIGNOFF_OWN_CALL"]
    installation.run("mcp", "--agent", "gemini-cli")
    assert launcher.lock_file(installation.data / "hooks").exists()
    eventually(lambda: not launcher.wish_file(installation.data / "hooks").exists())


def test_many_hooks_at_once_start_one_catch_up(tmp_path, monkeypatch):
    started, stop = tmp_path / "started", tmp_path / "stop"
    program = f"echo one >> {started}; until [ -e {stop} ]; do sleep 0.05; done"
    monkeypatch.setattr(launcher, "_PROGRAM", ("sh", "-c", program))
    settings = {"state": str(tmp_path / "state"), "needs": [], "environment": {}}
    with ThreadPoolExecutor(12) as threads:
        list(threads.map(launcher.catch_up, [settings] * 12))
    stop.touch()
    with launcher.lock_file(tmp_path).open("ab") as lock:
        eventually(lambda: launcher.claim(lock))
    assert started.read_text() == "one\n"


def test_the_mcp_server_lists_what_it_may_do_before_it_loads_django(installation):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "tests", "version": "1"}
    installation.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with (installation.home / "imports").open("w") as imports:
        server = installation.start(
            "mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=imports
        )
    for number, (method, params) in enumerate((("initialize", hello), ("tools/list", {}))):
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        print(json.dumps(request), file=server.stdin, flush=True)
        answer = json.loads(server.stdout.readline())
    server.stdin.close()
    names = {tool["name"] for tool in answer["result"]["tools"]}
    assert "propose" in names and not names & {"search_conversations", "study_next"}
    loaded = (installation.home / "imports").read_text()
    assert "mcp.server" in loaded and "django" not in loaded
