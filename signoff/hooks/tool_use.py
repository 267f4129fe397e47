"""A tool call that a host is about to make, and the checks that may stop it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ToolUse:
    """``command`` is a shell line, and ``paths`` are the files that an edit would change."""

    def __init__(self, event: "dict[str, Any]") -> None:
        given = event.get("tool_input") or {}
        self.folder: str = event.get("cwd") or ""
        self.command: str = ""
        self.paths: list[str] = [
            given[key] for key in ("file_path", "notebook_path") if key in given
        ]
        if event.get("tool_name") == "apply_patch":
            heads = (line.partition(": ") for line in given.get("command", "").splitlines())
            self.paths = [path for head, _colon, path in heads if head.startswith("*** ") and path]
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


_CHECKS = (_signoffs_own_commands,)
