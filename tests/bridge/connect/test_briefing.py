import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from bridge.connect.hook_access import hook_file_of
from foundation.audit.actors import CLI
from learning.review import item_erasure
from learning.review.models import Item
from tests.bridge.files import edit, git, repository, skill_text


@pytest.fixture
def shop(home):
    return repository(home / "shop")


@pytest.fixture
def approve(cli):
    def approve(*words):
        item = cli.json("add", *words)
        cli.json("approve", item["id"], "--yes")
        return item["id"]

    return approve


@pytest.fixture
def connected(cli, client, shop):
    """``connected(host)`` gives a function that asks as its hook does."""

    def connected(host):
        cli.json("connect", host, "--yes")
        token = json.loads(hook_file_of("me", host).read_text())["token"]

        def ask(moment, part="text", **fields):
            body = {"conversation": "c1", "folder": str(shop), "moment": moment, **fields}
            headers = {"Authorization": f"Bearer {token}"}
            return client.post(
                "/api/v1/briefing", body, "application/json", headers=headers
            ).json()[part]

        return ask

    return connected


def test_what_the_hosts_files_hold_is_not_told_and_the_rest_is_told_once(connected, approve, shop):
    ask = connected("codex")
    approve("fact", "Lives in Lisbon.")
    approve("skill", skill_text(), "--project", shop)
    approve("preference", "Never use npm.", "--project", shop)
    approve("preference", "Never post on Sundays.", "--project", "blog")
    text = ask("start")
    assert [word in text for word in ("npm", "Lisbon", "release", "Sundays")] == [1, 0, 0, 0]
    assert [ask("prompt", query="Use npm to release"), ask("resume"), ask("prompt")] == [""] * 3
    assert ask("start") == text == ask("prompt", conversation="c2")


def test_a_conversation_under_way_is_told_only_what_changed(cli, connected, approve, home):
    ask = connected("claude-code")
    old, _kept = approve("fact", "Lives in Lisbon."), approve("fact", "Works as a nurse.")
    assert ask("start") == ""
    cli.json("retire", old)
    approve("preference", "Never use npm.")
    new, _heading, withdrawn = ask("prompt").partition("No longer approved")
    assert "npm" in new and "Lisbon" in withdrawn and "nurse" not in new + withdrawn
    assert ask("prompt") == ""


def test_an_edit_is_told_once_it_is_approved_and_an_erasure_is_not_quoted(
    cli, connected, approve, home
):
    ask = connected("claude-code")
    item = approve("fact", "Lives in Lisbon.")
    ask("start")
    edit(home / ".claude/CLAUDE.md", "Lisbon", "Porto")
    cli.json("target", "sync")
    assert ask("prompt") == ""
    cli.json("approve", item, "--yes")
    new, _heading, withdrawn = ask("prompt").partition("No longer approved")
    assert "Porto" in new and "Lisbon" in withdrawn
    item_erasure.erase(items=[Item.objects.get(pk=item)], actor=CLI)
    text = ask("prompt")
    assert "No longer approved" in text and "Porto" not in text


def test_a_worktree_gets_what_lies_in_the_main_checkouts_files(connected, approve, home, shop):
    ask = connected("claude-code")
    approve("preference", "Never use npm.", "--project", shop)
    approve("skill", skill_text(), "--project", shop)
    git(shop, "worktree", "add", home / "branch")
    assert ask("start") == ""
    text = ask("start", folder=str(home / "branch"))
    assert "npm" in text and "release: Use it" in text


def test_the_hook_does_not_bring_back_what_was_deleted_or_what_hermes_blocks(
    cli, connected, approve, home
):
    ask, memory = connected("hermes"), home / ".hermes/memories/USER.md"
    approve("fact", "Lives in Lisbon.")
    approve("preference", "Always check in with me before deleting files.")
    memory.write_text("")
    cli.json("target", "sync")
    assert ask("start") == ""


def test_what_finds_no_room_comes_when_a_request_calls_for_it(
    connected, approve, shop, monkeypatch
):
    monkeypatch.setenv("SIGNOFF_CONTEXT_CHARS", "1000")
    ask = connected("codex")
    for subject in ("invoice printer", "warehouse scanner"):
        approve(
            "lesson",
            f"Restart the {subject} first. " + f"Mind the {subject}. " * 15,
            "--project",
            shop,
        )
    text = ask("start")
    assert "invoice" in text and "warehouse" not in text and ask("prompt") == ""
    assert "warehouse" in ask("prompt", query="Restart the warehouse scanner")


def test_the_person_hears_of_waiting_proposals_once_a_day_whichever_host_starts(cli, connected):
    claude, codex = connected("claude-code"), connected("codex")
    assert claude("start", "notice", attended=True) == ""
    cli.json("add", "fact", "Lives in Lisbon.")
    assert claude("start", "notice") == claude("prompt", "notice", attended=True) == ""
    assert "1 proposal waits for you. Open http" in claude("start", "notice", attended=True)
    assert claude("start", "notice", attended=True) == codex("start", "notice", attended=True) == ""
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        assert "1 proposal" in codex("start", "notice", attended=True)


def test_an_answer_that_did_not_arrive_is_given_again(connected, approve):
    ask = connected("claude-code")
    ask("start")
    approve("fact", "Lives in Lisbon.")
    assert "Lisbon" in ask("prompt") and "Lisbon" in ask("prompt", missed=True)
    assert ask("prompt") == ""
