from pathlib import Path

import pytest

from conversations import host_folders
from conversations.locations import history_of


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in host_folders.VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


@pytest.mark.parametrize(
    ("host", "variables", "folder"),
    [
        ("gemini-cli", {"GEMINI_CLI_HOME": "/g"}, "/g/.gemini"),
        ("hermes", {"HERMES_HOME": " "}, "~/.hermes"),
        ("openclaw", {"OPENCLAW_HOME": "~/svc"}, "~/svc/.openclaw"),
        ("openclaw", {"OPENCLAW_HOME": "/o", "OPENCLAW_PROFILE": "work"}, "/o/.openclaw-work"),
        ("openclaw", {"OPENCLAW_PROFILE": "Default"}, "~/.openclaw"),
        ("openclaw", {"OPENCLAW_HOME": "/o", "OPENCLAW_STATE_DIR": "~/state"}, "/o/state"),
        ("openclaw", {"OPENCLAW_CONFIG_PATH": "/etc/claw.json"}, "~/.openclaw"),
        ("opencode", {}, "~/.local/share/opencode"),
        ("opencode", {"XDG_DATA_HOME": "/data"}, "/data/opencode"),
        ("opencode", {"OPENCODE_DB": "/data/mine.db"}, "/data"),
    ],
)
def test_a_history_is_where_the_hosts_variables_put_it(host, variables, folder, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert history_of(host).folder == Path(folder).expanduser()


def test_hermes_has_a_folder_of_its_own_on_windows(monkeypatch):
    monkeypatch.setattr(host_folders.sys, "platform", "win32")
    monkeypatch.setenv("LOCALAPPDATA", "/local")
    assert host_folders.home_of("hermes") == Path("/local/hermes")


def test_the_profile_variable_alone_moves_only_openclaws_workspace(home, monkeypatch):
    (home / ".openclaw/agents").mkdir(parents=True)
    monkeypatch.setenv("OPENCLAW_PROFILE", "work")
    assert host_folders.openclaw_settings() == home / ".openclaw/openclaw.json"
    assert host_folders.openclaw_workspace() == home / ".openclaw-work/workspace"


def test_openclaws_settings_outrank_the_variable_for_its_workspace(home, monkeypatch):
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", "/moved")
    assert host_folders.openclaw_workspace() == Path("/moved")
    assert host_folders.openclaw_workspace("~/clawd") == home / "clawd"
