"""No real service manager is run: the only programs on PATH are stand-ins that note their calls."""

import json
import plistlib
import shlex
import subprocess
from xml.etree import ElementTree

import pytest

from signoff.service import managers

STAND_IN = """#!/bin/sh
echo "$*" >> "$HOME/calls"
[ -z "$REFUSAL" ] || { echo "$REFUSAL" >&2; exit 1; }
echo "$ANSWER"
"""
RUNNING = {
    managers.Systemd: "active",
    managers.Launchd: "state = running",
    managers.TaskScheduler: '"Signoff","Wird ausgeführt","267009"',
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "A & B's 100% $HOME"
    (programs := tmp_path / "bin").mkdir()
    home.mkdir()
    for manager in RUNNING:
        (programs / manager.program).write_text(STAND_IN)
        (programs / manager.program).chmod(0o755)
    for name, value in {"PATH": programs, "HOME": home, "SIGNOFF_HOME": home / "data"}.items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture
def use(home, monkeypatch):
    def use(manager):
        monkeypatch.setattr(managers, "for_this_platform", manager)
        return manager()

    return use


@pytest.mark.parametrize("kind", RUNNING)
def test_the_service_is_installed_reported_and_removed(cli, home, use, kind, monkeypatch):
    file = use(kind).file()
    assert cli.json("service", "status")["installed"] is False
    assert cli.json("service", "install")["file"] == str(file)
    assert file.is_relative_to(home)
    monkeypatch.setenv("ANSWER", RUNNING[kind])
    assert cli.json("service", "status")["running"] is True
    monkeypatch.setenv("REFUSAL", "inactive")
    assert cli.json("service", "status")["running"] is False

    assert cli.json("service", "uninstall")["removed"] is True
    assert [path.name for path in home.rglob("*") if path.is_file()] == ["calls"]
    assert cli.json("service", "uninstall")["removed"] is False


def test_the_unit_runs_signoff_with_the_settings_and_holds_no_secret(cli, home, use, monkeypatch):
    unit = use(managers.Systemd).file()
    monkeypatch.setenv("SIGNOFF_LLM_KEY", "sk-private")
    cli.json("service", "install", "--port", 9000)
    assert "--user enable signoff.service" in (home / "calls").read_text()
    assert "sk-private" not in unit.read_text()
    settings = home / "data" / "service.json"
    assert json.loads(settings.read_text())["SIGNOFF_LLM_KEY"] == "sk-private"
    assert settings.stat().st_mode & 0o077 == 0

    line = unit.read_text().partition("ExecStart=")[2].splitlines()[0]
    program, *arguments = shlex.split(line.replace("%%", "%"))
    assert arguments[3:] == ["serve", "--no-link", "--port", "9000"]
    command = [program.removeprefix(":"), *arguments[:3], "items"]
    settings.write_text(json.dumps({"SIGNOFF_TIME_ZONE": "from the file"}))
    assert "'from the file'" in subprocess.run(command, capture_output=True, text=True).stderr


def test_the_service_keeps_the_way_to_the_models_and_the_agents(cli, home, use, monkeypatch):
    use(managers.Systemd)
    names = ("HF_ENDPOINT", "HF_HUB_CACHE", "HTTPS_PROXY", "no_proxy", "GEMINI_CLI_HOME")
    for name in names:
        monkeypatch.setenv(name, "somewhere")
    cli.json("service", "install")
    assert json.loads((home / "data" / "service.json").read_text()).keys() >= set(names)


def test_the_property_list_and_the_task_are_well_formed(cli, home, use):
    agent = use(managers.Launchd).file()
    cli.json("service", "install")
    job = plistlib.loads(agent.read_bytes())
    assert job["RunAtLoad"]
    assert str(home / "data" / "service.json") in job["ProgramArguments"]

    task = use(managers.TaskScheduler).file()
    cli.json("service", "install")
    root = ElementTree.parse(task).getroot()
    assert root.find(".//{*}LogonTrigger") is not None
    assert f'"{home / "data" / "service.json"}" serve' in root.find(".//{*}Arguments").text


def test_an_install_that_fails_says_why_and_leaves_nothing(cli, use, monkeypatch, tmp_path):
    unit = use(managers.Systemd).file()
    monkeypatch.setenv("REFUSAL", "Failed to connect to bus")
    assert "Failed to connect to bus" in cli("service", "install").stderr
    (tmp_path / "bin" / "systemctl").unlink()
    assert "systemctl was not found" in cli("service", "install").stderr
    monkeypatch.setenv("SIGNOFF_MASTER_KEY", "a key that the service must not write down")
    assert "SIGNOFF_MASTER_KEY_FILE" in cli("service", "install").stderr
    assert not unit.exists()
