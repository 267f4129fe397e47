"""A tool call that a host is about to make, and the checks that may stop it."""
# ruff: noqa: PTH110, PTH118

import os

from bridge.guards import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ToolUse:
    """``command`` is a shell line, and ``paths`` are the files that an edit would change."""

    def __init__(self, event: "dict[str, Any]") -> None:
        given = event.get("tool_input") or {}
        self.conversation: str = event.get("session_id") or ""
        self.folder: str = event.get("cwd") or ""
        if inner := given.get("dir_path") or given.get("workdir"):
            self.folder = os.path.join(self.folder, inner)
        self.command: str = ""
        self.paths: list[str] = [
            given[key] for key in ("file_path", "notebook_path") if key in given
        ]
        if event.get("tool_name") == "apply_patch":
            from foundation.text.invocations import patched

            self.paths = patched(given.get("command", ""))
        else:
            self.command = given.get("command") or ""


def objection(use: ToolUse, settings: "dict[str, Any]") -> str:
    """Why the call must not be made, if it must not. Each check imports only what it needs."""
    return next(filter(None, (check(use, settings) for check in _CHECKS)), "")


def _signoffs_own_commands(use: ToolUse, settings: "dict[str, Any]") -> str:
    if "signoff" not in use.command and "/run" not in use.command:
        return ""
    from signoff.hooks.refusals import of_line

    return of_line(use.command, use.folder, settings.get("scopes", ()))


def _the_persons_guards(use: ToolUse, settings: "dict[str, Any]") -> str:
    if "state" not in settings or not os.path.exists(os.path.join(settings["state"], files.GUARDS)):
        return ""
    from bridge.guards.matcher import Call
    from signoff.hooks import guards

    return guards.objection(Call(use.folder, use.command, use.paths), use.conversation, settings)


_CHECKS = (_signoffs_own_commands, _the_persons_guards)
