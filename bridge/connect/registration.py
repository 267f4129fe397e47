"""What each host's settings need so that it uses Signoff: the MCP server, and the hook.

Claude Code, Codex and Gemini CLI run the hook themselves. The others get a plugin that runs it.
"""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bridge.connect import environment
from bridge.connect.environment import PACKAGES, SECRET_SETTINGS
from bridge.targets.host_settings import Addition
from bridge.targets.types import all_types, canonical
from bridge.targets.types.hosts import Host, existing
from bridge.targets.types.openclaw import OpenClaw
from conversations.host_folders import openclaw_settings
from foundation.errors import InvalidError

__all__ = ["SECRET_SETTINGS", "additions_for", "hook_command", "host_named", "hosts"]

_HOSTS = ("claude-code", "codex", "cursor", "gemini-cli", "hermes", "openclaw", "opencode")
#: Seconds for each. A briefing with no server takes one or two, and more on a busy machine.
HOOK_EVENTS = {
    "SessionStart": 60,
    "UserPromptSubmit": 60,
    "PreToolUse": 15,
    "Stop": 15,
    "SessionEnd": 3,
}
_GEMINI_EVENTS = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "Stop": "AfterAgent",
}
_TOOLS = "Bash|PowerShell|Edit|Write|NotebookEdit|apply_patch"
_GEMINI_TOOLS = "^(run_shell_command|replace|write_file)$"
#: Seconds that the MCP server may take to start, for the hosts that allow it less.
_START_UP = 30
#: Hermes would go on without it after 1.5 seconds. This also holds for a server that is dead.
_FIRST_TURN = 10
STUDY_SKILL = "signoff-study"

Additions = dict[Path, list[Addition]]


def hosts() -> list[type[Host]]:
    found = (all_types()[name] for name in _HOSTS)
    return [host for host in found if issubclass(host, Host)]


def host_named(name: str) -> type[Host]:
    for host in hosts():
        if host.name == canonical(name):
            return host
    raise InvalidError(f"There is no host {name!r}. Use one of: {', '.join(_HOSTS)}.")


def additions_for(
    host: type[Host], person: str, hook_file: Path, scopes: Sequence[str] = ()
) -> Additions:
    server, home = _server(host.name, person, scopes), host.home()
    match host.name:
        case "claude-code":
            additions = _for_claude_code(home, server, hook_file)
        case "codex":
            server["startup_timeout_sec"] = _START_UP
            additions = {
                home / "config.toml": [
                    Addition(["mcp_servers", "signoff"], server),
                    Addition(["mcp_optional_startup_grace_ms"], _START_UP * 1000),
                ],
                home / "hooks.json": _hooks(hook_file),
            }
        case "gemini-cli":
            entry = Addition(["mcpServers", "signoff"], server)
            additions = {home / "settings.json": [entry, *_hooks(hook_file, for_gemini=True)]}
        case "hermes":
            additions = _for_hermes(home, server, hook_file)
        case "openclaw":
            additions = _for_openclaw(home, server, hook_file)
        case "opencode":
            additions = _for_opencode(home, server, hook_file)
        case _:
            additions = {home / "mcp.json": [Addition(["mcpServers", "signoff"], server)]}
    if "study" in scopes:
        text = (PACKAGES / "learning" / "study" / "SKILL.md").read_text("utf-8")
        additions[study_skill_of(host)] = _file(text)
    return additions


def study_skill_of(host: type[Host]) -> Path:
    skills = host("", str(host.home())).skills()
    assert skills is not None
    return skills / STUDY_SKILL / "SKILL.md"


def hook_command(hook_file: Path) -> str:
    """Python exits 2 for a missing script, which would block every prompt if Signoff were
    uninstalled while connected."""
    return shlex.join(_hook_words(hook_file)) + " || true"


def _hook_words(hook_file: Path) -> list[str]:
    """Run as a lone script, with no site packages to scan."""
    words = (Path(sys.executable), "-I", "-S", PACKAGES / "signoff" / "hook.py", hook_file)
    return [Path(word).as_posix() for word in words]


def _hooks(hook_file: Path, *, for_gemini: bool = False) -> list[Addition]:
    additions = []
    for event, seconds in HOOK_EVENTS.items():
        timeout = seconds * 1000 if for_gemini else seconds
        hook = {"type": "command", "command": hook_command(hook_file), "timeout": timeout}
        group: dict[str, Any] = {"hooks": [hook]}
        if event == "PreToolUse":
            group = {"matcher": _GEMINI_TOOLS if for_gemini else _TOOLS, **group}
        name = _GEMINI_EVENTS.get(event, event) if for_gemini else event
        additions.append(Addition(["hooks", name], group, append=True))
    return additions


def _for_claude_code(home: Path, server: dict[str, Any], hook_file: Path) -> Additions:
    folder = home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    mark = Addition(["env", "SIGNOFF_IN_CLAUDE_CODE"], "1")
    return {
        home / "settings.json": [*_hooks(hook_file), mark],
        folder / ".claude.json": [Addition(["mcpServers", "signoff"], server)],
    }


def _for_hermes(home: Path, server: dict[str, Any], hook_file: Path) -> Additions:
    folder = home / "plugins" / "signoff"
    return {
        home / "config.yaml": [
            Addition(["mcp_servers", "signoff"], server),
            Addition(["plugins", "enabled"], "signoff", append=True),
            Addition(["mcp_discovery_timeout"], _FIRST_TURN),
        ],
        folder / "plugin.yaml": _file("name: signoff\ndescription: What you approved in Signoff\n"),
        folder / "__init__.py": _plugin("hermes.txt", HOOK_COMMAND=_hook_words(hook_file)),
    }


def _for_openclaw(home: Path, server: dict[str, Any], hook_file: Path) -> Additions:
    folder = home / "extensions" / "signoff"
    manifest = {"id": "signoff", "activation": {"onStartup": True}, "configSchema": {}}
    entry = {"enabled": True, "hooks": {"allowConversationAccess": True, "timeoutMs": 60_000}}
    return {
        folder / "openclaw.plugin.json": _file(json.dumps(manifest) + "\n"),
        folder / "index.mjs": _plugin(
            "openclaw.js", HOOK_COMMAND=_hook_words(hook_file), WORKSPACE=str(OpenClaw.workspace())
        ),
        openclaw_settings(): [
            Addition(
                ["mcp", "servers", "signoff"], server | {"connectionTimeoutMs": _START_UP * 1000}
            ),
            Addition(["plugins", "entries", "signoff"], entry),
        ],
    }


def _for_opencode(home: Path, server: dict[str, Any], hook_file: Path) -> Additions:
    entry = {
        "type": "local",
        "command": [server["command"], *server["args"]],
        "environment": server["env"],
        "timeout": _START_UP * 1000,
    }
    settings = next(iter(existing([home / "opencode.jsonc"])), home / "opencode.json")
    plugin = _plugin("opencode.js", HOOK_COMMAND=_hook_words(hook_file))
    return {settings: [Addition(["mcp", "signoff"], entry)], home / "plugins/signoff.js": plugin}


def _plugin(name: str, **values: object) -> list[Addition]:
    """JSON's strings and lists are spelled alike in JavaScript and in Python."""
    text = Path(__file__).with_name("plugins").joinpath(name).read_text("utf-8")
    for placeholder, value in reversed(values.items()):
        text = text.replace(placeholder, json.dumps(value, ensure_ascii=False), 1)
    return _file(text)


def _file(text: str) -> list[Addition]:
    return [Addition([], text)]


def _server(agent: str, person: str, scopes: Sequence[str]) -> dict[str, Any]:
    arguments = ["mcp", "--agent", agent, "--person", person]
    arguments += [word for scope in scopes for word in ("--scope", scope)]
    if script := shutil.which("signoff", path=sysconfig.get_path("scripts")):
        return {"command": script, "args": arguments, "env": environment.for_data()}
    # -P keeps a project's own ``skills`` package from being imported in place of Signoff's.
    return {
        "command": sys.executable,
        "args": ["-P", "-m", "signoff", *arguments],
        "env": environment.for_data() | {"PYTHONPATH": str(PACKAGES)},
    }
