"""Where each agent host keeps its files, as its own environment variables decide."""

import os
import sys
from pathlib import Path

# For each host: the variable that names its folder, and that folder's usual place at home.
_FOLDERS = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude"),
    "codex": ("CODEX_HOME", ".codex"),
    "cursor": ("", ".cursor"),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent"),
}

#: All that are read here, which a service that is started at login has to be given.
VARIABLES = (
    *(variable for variable, _default in _FOLDERS.values() if variable),
    *("GEMINI_CLI_HOME", "HERMES_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "OPENCODE_DB"),
    *("OPENCLAW_HOME", "OPENCLAW_PROFILE", "OPENCLAW_STATE_DIR"),
    *("OPENCLAW_CONFIG_PATH", "OPENCLAW_WORKSPACE_DIR"),
)


def home_of(host: str) -> Path:
    """The folder of a host's settings. For all but OpenCode, its history is there too."""
    match host:
        case "gemini-cli":
            return (_path("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
        case "hermes":
            return _path("HERMES_HOME") or _usual_hermes()
        case "openclaw":
            return _openclaw_path("OPENCLAW_STATE_DIR") or _usual_openclaw()
        case "opencode":
            return (_path("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    variable, default = _FOLDERS[host]
    return _path(variable) or Path.home() / default


def opencode_database() -> Path:
    data = (_path("XDG_DATA_HOME") or Path.home() / ".local/share") / "opencode"
    return data / (_value("OPENCODE_DB") or "opencode.db")


def openclaw_settings() -> Path:
    return _openclaw_path("OPENCLAW_CONFIG_PATH") or home_of("openclaw") / "openclaw.json"


def openclaw_workspace(configured: str = "") -> Path:
    """``configured`` is ``agents.defaults.workspace`` from its settings, which comes first."""
    if (chosen := _at_openclaw_home(configured)).is_absolute():
        return chosen
    folder = _openclaw_path("OPENCLAW_STATE_DIR") or _openclaw_profile()
    return _path("OPENCLAW_WORKSPACE_DIR") or folder / "workspace"


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _path(variable: str) -> Path | None:
    return Path(value).expanduser().absolute() if (value := _value(variable)) else None


def _usual_hermes() -> Path:
    if sys.platform == "win32":
        return (_path("LOCALAPPDATA") or Path.home() / "AppData/Local") / "hermes"
    return Path.home() / ".hermes"


def _at_openclaw_home(path: str) -> Path:
    """To OpenClaw, ``~`` is OPENCLAW_HOME."""
    first, *rest = Path(path).parts or ("",)
    return (_path("OPENCLAW_HOME") or Path.home()).joinpath(*rest) if first == "~" else Path(path)


def _openclaw_path(variable: str) -> Path | None:
    return _at_openclaw_home(value).absolute() if (value := _value(variable)) else None


def _openclaw_profile() -> Path:
    profile = _value("OPENCLAW_PROFILE")
    suffix = "" if profile.lower() in ("", "default") else f"-{profile}"
    return _at_openclaw_home(f"~/.openclaw{suffix}")


def _usual_openclaw() -> Path:
    """``--profile`` moves everything. The variable alone moves only the workspace."""
    folders = (_openclaw_profile(), _at_openclaw_home("~/.openclaw"))
    in_use = (
        folder
        for folder in folders
        if (folder / "agents").exists() or (folder / "openclaw.json").exists()
    )
    return next(in_use, folders[0])
