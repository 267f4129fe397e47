import json
import subprocess
import sys

import pytest

from bridge.callers import authenticate_agent
from bridge.connect.briefing import BriefingRequest, brief
from bridge.connect.catch_up import request_everything
from bridge.guards.delivery import deliver_again
from bridge.guards.models import Stop
from conversations.removal import blank, delete_conversation
from conversations.transcript import CallStatus
from foundation.audit.actors import CLI
from foundation.people.models import Agent, Person
from learning.review.models import Item
from signoff import hook as script
from signoff.hooks.tool_use import ToolUse, objection
from tests.bridge.files import holding, repository
from tests.helpers import shell
from tests.signoff.live import commands

RULE = "Open pull requests as drafts"
DRAFTS = (RULE, "--command", "gh pr create", "--unless", "--draft")


@pytest.fixture
def sequels(run_jobs):
    def collected():
        request_everything()
        run_jobs()
        return [(stop.sequel, stop.next_call) for stop in Stop.objects.order_by("at")]

    return collected


def test_it_reminds_once_and_records_what_the_agent_did_next(hook, guarded, sequels, web):
    rule, guard = guarded(*DRAFTS)
    assert RULE in hook("gh pr create") and not hook("ls") and not hook("gh pr create --draft")
    assert hook("gh pr create") and not hook("cd a && gh pr create") and not hook("gh pr create")
    assert hook("gh pr create", "s2") and not hook("", "s2", file_path="/a.md")
    assert hook("gh pr create -t a", "s2")
    assert sequels() == [
        ("corrected", "gh pr create --draft"),
        ("overrode", "cd a && gh pr create"),
        ("other", "/a.md"),
        ("", ""),
    ]
    assert not holding(hook.folder, "gh pr create -t a")
    for pk in (rule, guard):
        page = web.get(f"/items/{pk}/").text
        assert "gh pr create -t a" in page and "Overrode it: 1" in page


def test_a_block_always_refuses_and_several_reminders_come_as_one(hook, guarded, sequels, shop):
    guarded("Leave the lock file alone", "--path", "*.lock", "--block")
    guarded("Never use npm", "--command", "npm")
    guarded(*DRAFTS)
    assert all("lock file" in hook(file_path=str(shop / "uv.lock")) for _try in range(2))
    reason = hook("npm test && gh pr create", "s2")
    assert (
        RULE in reason and "Never use npm" in reason and not hook("npm test && gh pr create", "s2")
    )
    assert [sequel for sequel, _call in sequels()] == ["retried", "", "overrode", "overrode"]


def test_three_overrides_in_a_row_return_it_to_the_inbox(hook, guarded, sequels, cli):
    _rule, guard = guarded(*DRAFTS)

    def waits_after(*endings):
        for ending in endings:
            line = f"gh pr create -t {Stop.objects.count()}"
            assert hook(line) and not hook(line + ending)
            sequels()
        return bool(cli.json("items", "--waiting"))

    assert not waits_after("", "", " --draft", "", "") and waits_after("")
    cli.json("approve", guard, "--yes")
    assert Item.objects.get(pk=guard).is_served and not waits_after("")


@pytest.mark.parametrize("ending", ["retire", "erase", "disconnect", "forget"])
def test_nothing_of_it_is_left_in_the_hooks_files(hook, guarded, cli, ending):
    rule, _guard = guarded(*DRAFTS)
    assert hook("gh pr create") and holding(hook.folder, RULE)
    assert {path.stat().st_mode & 0o77 for path in hook.folder.iterdir()} == {0}
    cli.json(
        ending, *{"disconnect": ["claude-code"], "forget": ["--yes"]}.get(ending, [rule, "--yes"])
    )
    assert not hook("gh pr create", "s2")
    assert not holding(hook.folder.parent, RULE) and not holding(hook.folder.parent, "pr create")
    assert Stop.objects.exists() == (ending in ("retire", "disconnect"))


def test_a_stop_keeps_no_secret_and_goes_with_its_conversation(hook, guarded, sequels, converse):
    guarded(*DRAFTS)
    reason = hook("GH_TOKEN=ghp_" + "a1B2c3" * 6 + " gh pr create -t heron")
    stopped = shell("gh pr create", reason, CallStatus.FAILED)
    talk = converse("Go.", stopped, id="s1", agent=Agent.objects.get(name="claude-code"))
    assert sequels() and "a1B2c3" not in Stop.objects.get().call
    assert RULE not in talk.read_turns()[1].call.output
    blank(conversation=talk, quotes=["heron"])
    assert "heron" not in Stop.objects.get().call
    assert hook("gh pr create -t unread")
    delete_conversation(conversation=talk, actor=CLI)
    assert not Stop.objects.exists()


def test_it_guards_but_records_nothing_while_the_person_has_paused(hook, guarded, sequels):
    guarded(*DRAFTS)
    Person.objects.update(paused=True)
    assert hook("gh pr create") and sequels() == []


def test_a_fault_of_its_own_lets_the_call_through(hook, guarded, sequels, run_jobs):
    guarded(*DRAFTS, "--block")
    (hook.folder / "stop-1").write_text("{")
    for damage in ("", "[]", '{"guards": [{}]}'):
        (hook.folder / "guards.json").write_text(damage)
        assert not hook("gh pr create")
    deliver_again()
    run_jobs()
    assert hook("gh pr create") and len(sequels()) == 1


def test_it_loads_nothing_heavy_even_to_stop_a_call(hook, guarded, shop):
    guarded(*DRAFTS)
    event = {"hook_event_name": "BeforeTool", "cwd": str(shop)}
    event["tool_input"] = {"command": "git commit --signoff && gh pr create"}
    command = [
        sys.executable,
        "-I",
        "-S",
        "-X",
        "importtime",
        script.__file__,
        hook.settings,
    ]
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True)
    assert json.loads(done.stdout)["decision"] == "deny"
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"django", "typing", "pathlib", "dataclasses", "subprocess"}


def test_a_conversations_start_tells_it_the_project_of_the_folder(hook, guarded, shop):
    guarded(*DRAFTS, project="notes")
    notes, token = shop.with_name("notes"), json.loads(hook.settings.read_text())["token"]
    brief(authenticate_agent(token), BriefingRequest(conversation="s1", folder=str(notes)))
    assert RULE in hook("gh pr create", folder=notes)


def test_with_no_server_it_asks_once_about_a_folder_that_is_new_to_it(installation, monkeypatch):
    [rule] = commands(installation, ["add", "preference", RULE, "--project", "shop"])
    [guard] = commands(installation, ["guard", "add", rule["id"], *DRAFTS[1:]])
    approve = ["approve", rule["id"], guard["id"], "--yes"]
    commands(installation, approve, ["connect", "codex", "--yes"])
    [file] = (installation.data / "hooks").glob("*.json")
    event = {"cwd": str(repository(installation.home / "shop"))}
    event["tool_input"] = {"command": "gh pr create"}
    monkeypatch.setattr("os.environ", installation.env)
    for conversation, seconds in (("s1", 300), ("s2", 0)):
        monkeypatch.setattr("signoff.hooks.launcher._PLACING_SECONDS", seconds)
        use = ToolUse(event | {"session_id": conversation})
        assert RULE in objection(use, json.loads(file.read_text()))
