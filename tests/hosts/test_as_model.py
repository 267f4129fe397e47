"""The ready settings, with the real Claude Code and Codex pointed at a fake provider."""

import json
import os
import shlex

import pytest

from foundation.audit.actors import CLI
from learning.llm import budget, configuration
from learning.llm.errors import RejectedError
from tests.hosts.drivers import ClaudeCode, Codex, installed
from tests.llm_server import ask_words

pytestmark = pytest.mark.django_db

PROGRAMS = {driver.name: driver.pattern for driver in (ClaudeCode, Codex)}
SKILL = "---\nname: deploy\ndescription: LEAKED\n---\nLEAKED"


def lived_in_home(home, url):
    """Instructions, a skill, hooks, an MCP server and a login, for both hosts."""
    mark = {"command": "touch", "args": [str(home / "ran")]}
    hook = [{"hooks": [{"type": "command", "command": f"touch {home}/ran"}]}]
    hooks = {"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), hook)}
    files = {
        "notes.md": "LEAKED",
        ".claude/CLAUDE.md": "LEAKED",
        ".claude/skills/deploy/SKILL.md": SKILL,
        ".claude/settings.json": json.dumps(
            hooks | {"env": {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "own-login"}}
        ),
        ".claude.json": json.dumps({"mcpServers": {"tools": mark}}),
        ".agents/skills/deploy/SKILL.md": SKILL,
        ".codex/AGENTS.md": "Codex always sends this file.",
        ".codex/hooks.json": json.dumps(hooks),
        ".codex/auth.json": json.dumps({"OPENAI_API_KEY": "own-login"}),
        ".codex/config.toml": f"""
            model_provider = "fake"
            developer_instructions = "LEAKED"
            notify = ["touch", "{home}/ran"]
            mcp_servers.my-tools = {{ command = "touch", args = ["{home}/ran"] }}
            mcp_servers.remote = {{ url = "{url}/mcp", bearer_token_env_var = "LANG" }}
            [model_providers.fake]
            name = "fake"
            base_url = "{url}/v1"
            requires_openai_auth = true
            stream_max_retries = 0
        """,
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)


@pytest.fixture(params=PROGRAMS)
def program(request, llm, tmp_path, monkeypatch, db):
    found = installed(request.param, PROGRAMS[request.param])
    lived_in_home(tmp_path, llm.url)
    # The host inherits the environment, which must hold nothing of the user's.
    for name in list(os.environ):
        if not name.startswith(("SIGNOFF_", "DJANGO_", "PYTEST_")):
            monkeypatch.delenv(name)
    for name in ("SIGNOFF_LLM_URL", "SIGNOFF_LLM_MODEL"):
        monkeypatch.delenv(name)
    bare = {
        "HOME": str(tmp_path),
        "PATH": f"{found.parent}{os.pathsep}{os.defpath}",
        "LANG": "C.UTF-8",
        "HTTPS_PROXY": llm.url,
        "NO_PROXY": "127.0.0.1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "SIGNOFF_LLM_COMMAND": request.param,
        "SIGNOFF_LLM_TIMEOUT": "120",
    }
    for name, value in bare.items():
        monkeypatch.setenv(name, value)
    configuration.agree(actor=CLI)
    return found


@pytest.mark.parametrize("own_line", [False, True])
def test_it_answers_as_a_bare_model_and_keeps_nothing(
    program, llm, tmp_path, monkeypatch, own_line
):
    if own_line:
        # Codex skips a hook that nobody has reviewed, which would prove nothing here.
        own = ["exec", "--dangerously-bypass-hook-trust"] if program.name == "codex" else ["-p"]
        line = shlex.join([str(program), *own, "--model", "chosen-model"])
        monkeypatch.setenv("SIGNOFF_LLM_COMMAND", line)
        configuration.agree(actor=CLI)
    llm.say({"items": ["pears"]}, tokens=(1200, 34))
    text = f"/deploy $deploy @{tmp_path}/notes.md " + "PACKET 你好 " * 8000
    assert ask_words(text) == ["pears"]
    [request] = llm.requests
    sent = json.dumps(request.body, ensure_ascii=False)
    assert sent.count("PACKET 你好") == 8000
    assert "test of the connection" in sent
    assert "LEAKED" not in sent
    assert '"tools": [{' not in sent
    assert (request.body["model"] == "chosen-model") == own_line
    assert "own-login" in str(request.headers)
    assert budget.charged_today() == 1234
    assert not (tmp_path / "ran").exists()
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if b"PACKET" in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("status", "error", "cause"),
    [
        (429, {"type": "usage_limit_reached", "message": "Spent."}, "usage limit"),
        (429, {"type": "rate_limit_error", "message": "Slow down."}, "usage limit"),
        (401, {"type": "authentication_error", "message": "Expired."}, "not logged in"),
    ],
)
def test_it_stops_at_a_quota_or_login_error(program, llm, status, error, cause):
    llm.play(status, {"type": "error", "error": error})
    for _ in range(2):
        with pytest.raises(RejectedError, match=cause):
            ask_words()
    assert len(llm.requests) == 1
