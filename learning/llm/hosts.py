"""The ready settings: how to run an agent's own program as a bare model, and what it prints.

Each runs in the person's own home, and so finds its login by itself. Signoff never opens it.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.llm.process import Finished, Shell
from learning.llm.providers import Reply, Request, count_tokens, input_tokens


class HostError(Exception):
    """``said`` is the program's own wording, and ``status`` the provider's HTTP status."""

    def __init__(self, said: str, status: int | None = None) -> None:
        super().__init__()
        self.said, self.status = re.sub(r"(?m)^WARNING: .*\n", "", said), status


@dataclass(frozen=True, slots=True)
class Call:
    """``files`` is a folder outside the one in which the program runs."""

    shell: Shell
    program: str
    options: list[str]
    request: Request
    files: Path

    def written(self, name: str, text: str) -> str:
        (self.files / name).write_text(text, encoding="utf-8")
        return str(self.files / name)

    def output_of(self, *arguments: str) -> str:
        finished = self.shell.run([self.program, *arguments])
        if finished.status:
            raise HostError(finished.errors)
        return finished.output

    def send(self, switches: tuple[str, ...], *arguments: str) -> Finished:
        """Signoff's arguments follow the person's own, and so prevail."""
        own = [word for word in self.options if word not in (*switches, "-")]
        return self.shell.run([self.program, *switches, *own, *arguments], self.request.user)


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    label: str
    program: str
    ask: Callable[[Call], Reply]


def _claude_code(call: Call) -> Reply:
    # --bare would drop the login, and --json-schema would add a tool.
    finished = call.send(
        ("-p", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"),
        *("--disable-slash-commands", "--tools", "", "--output-format", "json"),
        *("--system-prompt-file", call.written("system.md", call.request.system)),
    )
    result = next((e for e in _events(finished.output) if e.get("type") == "result"), None)
    if result is None:
        raise HostError(finished.errors or finished.output)
    text, usage = str(result.get("result", "")), result.get("usage")
    if result.get("stop_reason") == "refusal":
        return Reply("", refused=True)
    if finished.status or result.get("is_error"):
        raise HostError(text or finished.errors, result.get("api_error_status"))
    cut_off = result.get("stop_reason") == "max_tokens"
    return Reply(text, cut_off, False, input_tokens(usage), count_tokens(usage, "output_tokens"))


_CODEX_SETTINGS = {
    "approval_policy": "never",
    "sandbox_mode": "read-only",
    "web_search": "disabled",
    "notify": [],
    "developer_instructions": "",
    "project_doc_max_bytes": 0,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "analytics.enabled": False,
}
# A model's entry in the catalogue grants tools of its own, whatever the settings say.
_CODEX_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
}
# The features by which it signs in and reaches its provider. Every other one is switched off.
_CODEX_NEEDS = re.compile(r"auth_storage|system_proxy|agent_identity")


def _codex(call: Call) -> Reply:
    catalogue = next(_events(call.output_of("debug", "models", "--bundled")), {})
    models = [model | _CODEX_NO_TOOLS for model in catalogue.get("models", ())]
    settings = _CODEX_SETTINGS | {
        "model_instructions_file": call.written("system.md", call.request.system),
        "model_catalog_json": call.written("models.json", json.dumps({"models": models})),
    }
    lines = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    features = [
        f"--disable={row[0]}"
        for row in _rows(call.output_of("features", "list"))
        if row[-1] == "true" and "removed" not in row and not _CODEX_NEEDS.search(row[0])
    ]
    # MCP servers can only be switched off by name. The table, unlike --json, hides their keys.
    servers = (
        f"{json.dumps(row[0], ensure_ascii=False)}={{enabled=false}}"
        for row in _rows(call.output_of("mcp", "list", *features))
        if "enabled" in row[1:]
    )
    lines.append(f"mcp_servers={{{','.join(servers)}}}")
    finished = call.send(
        ("exec", "--ephemeral", "--json", "--skip-git-repo-check", "--ignore-rules"),
        *features,
        *(word for line in lines for word in ("-c", line)),
        *("--output-schema", call.written("schema.json", json.dumps(call.request.schema)), "-"),
    )
    text = ""
    for event in _events(finished.output):
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                text = said
            case {"type": "turn.completed", "usage": usage}:
                spent = count_tokens(usage, "input_tokens"), count_tokens(usage, "output_tokens")
                return Reply(text, False, False, *spent)
            case {"type": "turn.failed", "error": {"message": str(said)}}:
                status = re.search(r"status:? (\d{3})\b", said)
                raise HostError(said, int(status[1]) if status else None)
    raise HostError(finished.errors)


def _events(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            value = json.loads(line)
            yield from (v for v in (value if type(value) is list else [value]) if type(v) is dict)


def _rows(table: str) -> list[list[str]]:
    return [re.split(r" {2,}", line.strip()) for line in table.splitlines()]


HOSTS = (
    Host("claude-code", "Claude Code", "claude", _claude_code),
    Host("codex", "Codex", "codex", _codex),
)
