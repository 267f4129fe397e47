"""What each host's settings need so that it uses Signoff: the MCP server, hooks and deny rules."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from bridge.connect.settings import Addition
from bridge.targets.types import all_types, canonical
from bridge.targets.types.hosts import ClaudeCode, Host
from learning.conf import data_folder
from learning.errors import InvalidError

# The file, from the host's own folder, and the keys under which it lists MCP servers.
_SERVERS = {
    "claude-code": (".claude.json", ["mcpServers"]),
    "codex": ("config.toml", ["mcp_servers"]),
    "cursor": ("mcp.json", ["mcpServers"]),
    "gemini-cli": ("settings.json", ["mcpServers"]),
    "hermes": ("config.yaml", ["mcp_servers"]),
    "openclaw": ("openclaw.json", ["mcp", "servers"]),
}
# Seconds for each. Claude Code gives SessionEnd 1.5 unless a hook asks for more.
HOOK_EVENTS = {"SessionStart": 10, "UserPromptSubmit": 10, "Stop": 5, "SessionEnd": 2}
#: Commands that approve, bring an approval back, or hand out a way to sign in and approve.
APPROVING = (
    "approve",
    "trial",
    "reinstate",
    "undo",
    "scenarios enable",
    "link",
    "token",
    "user",
    "disconnect",
)
# Denied only under Signoff's own name, since many projects have a ``./run serve`` of their own.
_APPROVING_COMMON = ("restore", "serve")
# These can hold passwords, which don't belong in an agent's settings.
SECRET_SETTINGS = ("SIGNOFF_MASTER_KEY", "SIGNOFF_DATABASE_URL", "SIGNOFF_REDIS_URL")
_PACKAGES = Path(__file__).parents[2]


def hosts() -> list[type[Host]]:
    found = (all_types()[name] for name in _SERVERS)
    return [host for host in found if issubclass(host, Host)]


def host_named(name: str) -> type[Host]:
    for host in hosts():
        if host.name == canonical(name):
            return host
    raise InvalidError(f"There is no host {name!r}. Use one of: {', '.join(_SERVERS)}.")


def additions_for(host: type[Host], person: str, hook_file: Path) -> dict[Path, list[Addition]]:
    name, keys = _SERVERS[host.name]
    server = Addition([*keys, "signoff"], _server(host.name, person))
    if host is not ClaudeCode:
        return {host.home() / name: [server]}
    folder = host.home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return {host.home() / "settings.json": _hooks(hook_file) + _denials(), folder / name: [server]}


def hook_command(hook_file: Path) -> str:
    """Run as a lone script, with no site packages to scan. Python exits 2 for a missing script,
    which would block every prompt if Signoff were uninstalled while connected."""
    words = (Path(sys.executable), "-I", "-S", _PACKAGES / "signoff" / "hook.py", hook_file)
    return shlex.join(Path(word).as_posix() for word in words) + " || true"


def _hooks(hook_file: Path) -> list[Addition]:
    hook = {"type": "command", "command": hook_command(hook_file)}
    return [
        Addition(["hooks", event], {"hooks": [hook | {"timeout": seconds}]}, append=True)
        for event, seconds in HOOK_EVENTS.items()
    ]


def _denials() -> list[Addition]:
    """The leading wildcard covers a whole path, ``uvx`` and ``python -m``."""
    rules = [
        "Bash(signoff approve:*)",
        *(f"Bash(*signoff {command}*)" for command in APPROVING + _APPROVING_COMMON),
        *(f"Bash(*/run {command}*)" for command in APPROVING),
    ]
    return [Addition(["permissions", "deny"], rule, append=True) for rule in rules]


def _server(agent: str, person: str) -> dict[str, Any]:
    environment = {"SIGNOFF_HOME": str(data_folder())}
    if key_file := os.environ.get("SIGNOFF_MASTER_KEY_FILE"):
        environment["SIGNOFF_MASTER_KEY_FILE"] = str(Path(key_file).expanduser().absolute())
    arguments = ["mcp", "--agent", agent, "--person", person]
    if script := shutil.which("signoff", path=sysconfig.get_path("scripts")):
        return {"command": script, "args": arguments, "env": environment}
    # -P keeps a project's own ``skills`` package from being imported in place of Signoff's.
    return {
        "command": sys.executable,
        "args": ["-P", "-m", "signoff", *arguments],
        "env": environment | {"PYTHONPATH": str(_PACKAGES)},
    }
