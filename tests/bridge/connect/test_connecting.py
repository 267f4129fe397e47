import json
import tomllib
from dataclasses import asdict

import pytest
import yaml

from bridge.connect import watcher
from bridge.connect.hook_access import hook_file_of
from bridge.connect.models import Connection
from bridge.targets.host_settings import Addition, json_text
from bridge.targets.models import Target
from conversations.models import Conversation
from foundation.people.models import Agent
from foundation.tokens.models import Token
from tests.bridge.files import holding, seed, skill_text, tree
from tests.helpers import approved

SETTINGS = {
    "claude-code": (".claude.json", '{\n  "numStartups": 3,\n  "key": "hush-hush"\n}', json.loads),
    "codex": (".codex/config.toml", '# Mine\nkey = "hush-hush"\n', tomllib.loads),
    "cursor": (".cursor/mcp.json", '{"mcpServers": {"a": {"key": "hush-hush"}}}\n', json.loads),
    "gemini-cli": (
        ".gemini/settings.json",
        '{\n\t// Mine\n\t"key": "hush-hush"\n}\n',
        json_text.load,
    ),
    "hermes": (".hermes/config.yaml", "# Mine\nkey: hush-hush\n", yaml.safe_load),
    "openclaw": (".openclaw/openclaw.json", "{key: 'hush-hush',}\n", json_text.load),
    "opencode": (".config/opencode/opencode.jsonc", '{"key": "hush-hush"} // Mine', json_text.load),
}


@pytest.fixture
def tick(run_jobs):
    def tick():
        watcher.watch.enqueue(None)
        run_jobs()
        return sum(conversation.typed_turns for conversation in Conversation.objects.all())

    return tick


@pytest.mark.parametrize(
    ("host", "has_settings"),
    [*((host, True) for host in SETTINGS), ("claude-code", False), ("hermes", False)],
)
def test_connecting_registers_everything_and_disconnecting_gives_back_the_bytes(
    cli, person, home, host, has_settings
):
    name, text, load = SETTINGS[host]
    if has_settings:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    if host == "openclaw":
        seed(home / ".openclaw/workspace")
    before = tree(home)
    approved(person, "fact", "Lives in Lisbon.")
    approved(person, "skill", skill_text())
    shown = cli("connect", host, "--yes")
    assert shown.exit_code == 0, shown.output
    assert str(home / name) in shown.stdout and "hush-hush" not in shown.output
    settings = load((home / name).read_text())
    servers = settings.get("mcpServers") or settings.get("mcp_servers") or settings["mcp"]
    server = servers.get("servers", servers)["signoff"]
    assert server.get("args", server["command"])[-5:] == ["mcp", "--agent", host, "--person", "me"]
    assert holding(home, "Lisbon") and holding(home, "Tag it.")
    assert Agent.objects.get(name=host).learns_profile
    connected = tree(home)
    cli.json("connect", host, "--yes")
    assert tree(home) == connected
    assert cli.json("disconnect", host)["disconnected"]
    assert tree(home) == before
    assert not Target.objects.exists() and not Token.objects.filter(revoked_at=None).exists()


def test_nothing_changes_or_is_read_until_the_plan_is_confirmed(cli, home, say):
    say(home, "I live in Lisbon.")
    before = tree(home)
    assert not cli.json("connect", "claude-code", "--dry-run")["connected"]
    declined = cli("connect", "claude-code", input="n\n")
    assert declined.exit_code == 1 and "UserPromptSubmit" in declined.stdout
    assert tree(home) == before
    assert not (Conversation.objects.exists() or Agent.objects.exists())


def test_connecting_again_takes_out_the_deny_rules_of_the_first_version(cli, home):
    cli.json("connect", "claude-code", "--yes")
    path, connection = home / ".claude/settings.json", Connection.objects.get()
    now, rule = path.read_text(), Addition(["permissions", "deny"], "Bash(*/run user*)", True)
    path.write_text(json_text.add(now, rule))
    connection.additions[str(path)].append(asdict(rule))
    connection.options = {}
    connection.save()
    cli.json("connect", "claude-code", "--yes")
    assert path.read_text() == now


def test_search_and_study_are_offered_granted_and_taken_back(cli, home):
    def granted():
        arguments = json.loads((home / ".claude.json").read_text())["mcpServers"]["signoff"]["args"]
        return arguments[arguments.index("me") + 2 :: 2]

    skill = home / ".claude/skills/signoff-study/SKILL.md"
    assert "--search, --study" in cli("connect", "claude-code", "--yes").stdout
    assert granted() == [] and not skill.exists()
    cli("connect", "claude-code", input="y\nn\ny\n")
    assert granted() == ["study"] and "name: signoff-study" in skill.read_text()
    cli.json("connect", "claude-code", "--search", "--study-all", "--yes")
    assert granted() == ["search", "study", "study-all"]
    cli.json("connect", "claude-code", "--no-study", "--yes")
    assert granted() == ["search"] and not skill.parent.exists()
    cli.json("connect", "claude-code", "--study", "--yes")
    cli.json("disconnect", "claude-code")
    assert tree(home) == {}


def test_the_hosts_variables_say_where_its_files_are(cli, person, home, monkeypatch):
    approved(person, "fact", "Lives in Lisbon.")
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "g"))
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(home / "claw.json"))
    cli.json("connect", "gemini-cli", "--yes")
    cli.json("connect", "openclaw", "--yes")
    assert holding(home, "Lisbon") == {"g/.gemini/GEMINI.md"}
    assert holding(home, '"--agent"') == {"g/.gemini/settings.json", "claw.json"}


def test_disconnecting_keeps_what_the_person_had_and_what_they_added_since(cli, home):
    path = home / ".claude/settings.json"
    path.parent.mkdir()
    own = {"permissions": {"deny": ["Bash(signoff approve:*)"]}}
    path.write_text(json.dumps(own))
    mine = cli.json("target", "add", "claude-code", path.parent, "--agent", "claude-code")
    cli.json("connect", "claude-code", "--yes")
    settings = json.loads(path.read_text())
    hook = {"hooks": [{"type": "command", "command": "say done"}]}
    settings["hooks"]["Stop"].append(hook)
    path.write_text(json.dumps(settings | {"model": "big"}, indent=4))
    cli.json("disconnect", "claude-code")
    assert json.loads(path.read_text()) == own | {"hooks": {"Stop": [hook]}, "model": "big"}
    assert Target.objects.get().pk == mine["id"]


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        ('{"mcpServers": ', 0o644, "not valid JSON"),
        ('{"mcpServers": {"signoff": {"url": "x"}}}', 0o644, "already has"),
        ("{}", 0o444, "read-only"),
    ],
)
def test_settings_that_cannot_be_changed_leave_nothing_half_connected(
    cli, person, home, text, mode, cause
):
    approved(person, "fact", "Lives in Lisbon.")
    (home / ".claude.json").write_text(text)
    (home / ".claude.json").chmod(mode)
    result = cli("connect", "claude-code", "--yes")
    assert result.exit_code == 1 and cause in result.stderr
    assert tree(home) == {".claude.json": text.encode()}
    assert not (Connection.objects.exists() or Target.objects.exists())


def test_a_project_gets_its_own_items_in_its_own_folder(cli, home):
    for name in ("shop", "blog"):
        (home / name / ".git").mkdir(parents=True)
        cli.json("connect", "claude-code", "--project", home / name, "--yes")
    item = cli.json("add", "preference", "Never use npm.", "--project", home / "shop")
    cli.json("approve", item["id"], "--yes")
    assert holding(home, "npm") == {"shop/.claude/rules/signoff.md"}
    cli.json("disconnect", "claude-code")
    assert not holding(home, "npm")


def test_history_is_read_as_it_grows_but_not_while_paused_or_disconnected(cli, home, say, tick):
    say(home, "First.")
    assert tick() == 0
    cli.json("connect", "claude-code", "--yes")
    assert Conversation.objects.get().agent.name == "claude-code"
    say(home, "Second.")
    assert tick() == 2
    cli.json("pause")
    say(home, "Third.", "s2")
    assert tick() == 2
    cli.json("resume")
    assert tick() == 3
    cli.json("disconnect", "claude-code")
    say(home, "Fourth.")
    assert tick() == 3


def test_history_is_left_unread_on_request(cli, home, say, tick):
    say(home, "First.")
    cli.json("connect", "claude-code", "--no-watch", "--yes")
    assert tick() == 0


def test_a_file_that_cannot_be_read_is_named_with_its_cause(cli, web, home, say):
    say(home, "First.").with_name("broken.jsonl").write_text("Not a transcript.")
    [skipped] = cli.json("connect", "claude-code", "--yes")["skipped"]
    assert skipped["path"].endswith("broken.jsonl")
    assert "broken.jsonl" in web.get("/agents/").text


def test_forgetting_disconnects_and_old_conversations_do_not_return(cli, home, say, tick):
    say(home, "I live in Lisbon.")
    before = tree(home)
    cli.json("connect", "claude-code", "--yes")
    assert cli.json("forget", "--yes")["outstanding"] == []
    assert tree(home) == before
    assert not hook_file_of("me").exists()
    assert "forgotten" in cli("connect", "claude-code", "--yes").stderr
    fresh = home / "fresh.json"
    fresh.write_text(json.dumps({"id": "c", "messages": [{"role": "user", "content": "Hello."}]}))
    cli.json("import", fresh)
    cli.json("connect", "claude-code", "--yes")
    say(home, "New.", at="2099-01-01T00:00:00Z")
    assert tick() == 2
