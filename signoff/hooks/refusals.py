"""Which of Signoff's commands an agent may run. A new command is a person's until it is listed.

The before-tool hook asks about a shell line. The command itself asks too, by the variable that
a connected host sets for its agent's shell, which covers scripts and hosts without such a hook.
"""

# ruff: noqa: PTH113, PTH118

import json
import os
from itertools import pairwise

from foundation.text.invocations import invocations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from pathlib import Path

#: For each host, the variable. Claude Code's own is also set in its editor's terminals.
MARKS = {
    "claude-code": "SIGNOFF_IN_CLAUDE_CODE",
    "codex": "CODEX_THREAD_ID",
    "cursor": "CURSOR_AGENT",
    "gemini-cli": "GEMINI_CLI",
    "hermes": "HERMES_SESSION_ID",
    "openclaw": "OPENCLAW_SHELL",
    "opencode": "OPENCODE_PID",
}

_OPEN = {
    *("add", "context", "doctor", "import", "mcp", "outcome", "reindex"),
    *("agent list", "audit verify", "decision record", "decision result", "guard check"),
    *("llm usage", "scenarios built-in", "service status", "target list", "target sync"),
}
_NEEDS = {"search": "search", "study next": "study", "study answer": "study"}
_LAUNCHERS = {"uv", "uvx", "pipx", "poetry", "pdm", "hatch", "pipenv", "pixi"}
_LAUNCH_WORDS = {"run", "tool"}
_TAKE_A_VALUE = {"--from", "--with", "--project", "--directory", "--python", "--spec", "-p"}


def of_arguments(arguments: "Sequence[str]", scopes: "Collection[str]") -> str:
    """Why an agent with these scopes may not run ``signoff ARGUMENTS``, if it may not."""
    names = {" ".join(arguments[:1]), " ".join(arguments[:2])}
    options = [word.partition("=")[0] for word in arguments if word.startswith("-")]
    is_dry = options[:1] == ["--dry-run"] and arguments[0] in ("connect", "study")
    if not arguments or names & _OPEN or options == ["--help"] or is_dry:
        return ""
    scope = next((_NEEDS[name] for name in names if name in _NEEDS), None)
    if scope is None:
        return (
            f"`signoff {arguments[0]}` is for the person to run, in their own terminal or in the "
            "dashboard: an agent may not decide, erase, or read what is not approved. To have "
            "something remembered, propose it with `signoff add KIND TEXT`."
        )
    if scope not in scopes:
        return (
            f"This needs the {scope} scope. The person can grant it: `signoff connect --{scope}`."
        )
    if "--person" in options:
        return "An agent may read only for the person who connected it. Leave out --person."
    here = sum(pair == ("--project", ".") for pair in pairwise(arguments))
    if scope == "study" and "study-all" not in scopes and options.count("--project") > here:
        return "The study scope covers the current project only. Give `--project .`."
    return ""


def of_line(line: str, folder: str, scopes: "Collection[str]") -> str:
    for each in invocations(line, folder):
        arguments = _given_to_signoff(each.words, each.folder) if each.words else None
        if arguments is not None and (reason := of_arguments(arguments, scopes)):
            return reason
    return ""


def scopes_of_caller(hook_files: "Path") -> set[str] | None:
    """None unless a connected host's agent is running this process."""
    hosts = {host for host, mark in MARKS.items() if os.environ.get(mark)}
    grants = (json.loads(path.read_bytes()) for path in hook_files.glob("*.json") if hosts)
    found = [set(grant["scopes"]) for grant in grants if grant.get("host") in hosts]
    return set.intersection(*found) if found else None


def _given_to_signoff(words: list[str], here: str) -> list[str] | None:
    folder, _slash, name = words[0].replace("\\", "/").rpartition("/")
    program = name.removesuffix(".exe")
    if program == "signoff":
        return words[1:]
    if program.rstrip("0123456789.") in ("py", "python", "pypy") and "-m" in words[1:4]:
        module, *arguments = words[words.index("-m") + 1 :] or [""]
        return arguments if module == "signoff" else None
    if program == "run" and os.path.isfile(os.path.join(here, folder, "signoff", "hook.py")):
        # A checkout's own launcher, which with no arguments starts the dashboard.
        return None if words[1:2] == ["test"] else words[1:] or ["serve"]
    if program in _LAUNCHERS or program in ("sh", "bash"):
        for index, word in enumerate(words[1:], 1):
            if not (word[:1] == "-" or word in _LAUNCH_WORDS or words[index - 1] in _TAKE_A_VALUE):
                return _given_to_signoff(words[index:], here)
    return None
