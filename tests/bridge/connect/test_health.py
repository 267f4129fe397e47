import json
import os
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from bridge.connect.health import remarks_on
from bridge.connect.hook_access import state_folder_of
from bridge.connect.models import Connection
from tests.bridge.files import edit


def said(*, concerns):
    remarks = remarks_on(Connection.objects.get())
    return " ".join(remark.text for remark in remarks if remark.is_concern is concerns)


@pytest.fixture
def fact(cli):
    cli.json("approve", cli.json("add", "fact", "Lives in Lisbon.")["id"], "--yes")


def test_it_says_what_was_read_what_is_unread_and_why(cli, web, home, say):
    cli.json("connect", "claude-code", "--yes")
    assert "No conversation has been read. It holds no history." in said(concerns=True)
    say(home, "First.")
    assert "1 file has unread turns. Nothing is running" in said(concerns=True)
    cli.json("pause")
    assert "Learning is paused" in said(concerns=True)
    cli.json("resume")
    assert said(concerns=True) == "" and "was last read" in said(concerns=False)
    assert "was last read" in web.get("/agents/").text


def test_it_notices_hooks_that_do_not_fire_and_settings_that_were_changed(cli, home, say):
    cli.json("connect", "claude-code", "--yes")
    assert "not fired yet" in said(concerns=False)
    say(home, "First.", at=(timezone.now() + timedelta(minutes=5)).isoformat())
    cli.json("connect", "claude-code", "--yes")
    assert "did not fire in its last conversation" in said(concerns=True)
    edit(home / ".claude/settings.json", '"SessionStart"', '"Other"')
    assert "`signoff connect claude-code` again" in said(concerns=True)


def test_it_notices_that_codex_does_not_trust_the_hooks(cli, home):
    assert any("trust" in note for note in cli.json("connect", "codex", "--yes")["notes"])
    hooks = home / ".codex/hooks.json"
    events = ("session_start", "user_prompt_submit", "pre_tool_use", "stop", "session_end")
    for event in events:
        assert "trust" in said(concerns=True)
        with hooks.with_name("config.toml").open("a") as settings:
            print(f'[hooks.state."{hooks}:{event}:0:0"]\ntrusted_hash = "x"', file=settings)
    (state_folder_of(Connection.objects.get()) / "fired").touch()
    assert "trust" not in said(concerns=True) and "last fired" in said(concerns=False)


def test_it_notices_a_delivered_file_that_the_host_does_not_load(cli, home, fact):
    cli.json("connect", "gemini-cli", "--no-watch", "--yes")
    assert "It loads ~/.gemini/GEMINI.md" in said(concerns=False)
    path = home / ".gemini/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"context": {"fileName": "A.md"}}))
    assert "does not load ~/.gemini/GEMINI.md" in said(concerns=True)
    cli.json("target", "sync")
    assert said(concerns=True) == "" and "It loads ~/.gemini/A.md" in said(concerns=False)


def test_a_database_that_was_only_closed_after_its_reading_is_not_unread(cli, home):
    (home / ".hermes").mkdir(exist_ok=True)
    (database := home / ".hermes/state.db").write_bytes(b"")
    cli.json("connect", "hermes", "--yes")
    for seconds, is_unread in ((2, False), (600, True)):
        os.utime(database, (time.time() + seconds,) * 2)
        assert ("unread turns" in said(concerns=True)) == is_unread
