import json

import pytest

from bridge.own_memories import watches
from bridge.targets.actions import add_target
from conversations.transcript import CallStatus, Origin, ToolCall, Turn
from foundation.audit.actors import CLI, SYSTEM
from foundation.errors import ForbiddenError
from foundation.people import directory
from foundation.people.agents import get_agent
from learning.review import item_erasure
from learning.review.models import Item
from learning.review.revisions import revise
from tests.helpers import approve, approved

HERMES = ".hermes/memories/MEMORY.md"
TOPIC = "---\nname: tests\ndescription: How to test\n---\n\n{}\n\n**Why:** see [[slow-ci]].\n"
CODEX = """# Task Group: shop
scope: the cart
applies_to: cwd={}; reuse_rule=this checkout

## Task 1: fix the cart, success

### rollout_summary_files

- rollout_summaries/a.md (cwd=/x)

### keywords

- cart, totals, rounding

## User preferences

- when committing, the user asked: "keep each commit small" -> split the work [Task 1]

# Task Group: general
applies_to: cwd=any

## Reusable knowledge

- The staging host is slow on Mondays.
"""
OPENCLAW_USER = """# USER.md - User Model

Store what lasts here.

- Write one wish a line.

## Directives

Replace the example below with your own.

- Prefer ...

## Related

- [Agent workspace](/concepts/agent-workspace)
"""


def test_nothing_is_read_before_a_person_agrees_or_after_they_stop(home):
    home.write(HERMES, "The shop uses pnpm.")
    with pytest.raises(ForbiddenError):
        watches.watch(person=home.person, host="hermes", actor=SYSTEM)
    assert not Item.objects.exists()
    home.watch("hermes")
    watches.stop(person=home.person, host="hermes", actor=CLI)
    home.write(HERMES, "The shop uses pnpm.\n§\nDeploys go out on Fridays.")
    assert [item.head.text for item in Item.objects.all()] == ["The shop uses pnpm."]


def test_a_new_entry_comes_to_the_inbox_and_earlier_ones_are_held(home):
    home.write(HERMES, "The shop uses pnpm.")
    home.watch("hermes")
    home.write(HERMES, "The shop uses pnpm.\n§\nDeploy on Fridays.\n- Never on Mondays.")
    assert home.inbox() == ["Deploy on Fridays.\n- Never on Mondays."]
    assert (home.item("Deploy").summary, home.item("pnpm").held) == ("Hermes wrote this down", True)


def test_a_claude_code_memory_is_one_card_for_its_project(home):
    home.watch("claude-code")
    home.write(f"{home.claude}/tests.md", TOPIC.format("Run only the nearest tests."))
    home.write(f"{home.claude}/MEMORY.md", "- [Tests](tests.md) — nearest only\n- Port is 8080.\n")
    assert home.inbox() == ["Run only the nearest tests.\n\nWhy: see slow-ci.", "Port is 8080."]
    assert {item.project.name for item in Item.objects.all()} == {"my.shop"}


def test_codexs_index_is_no_entry_and_a_task_group_names_the_project(home):
    home.watch("codex")
    home.write(".codex/memories/MEMORY.md", CODEX.format(home.shop))
    summary = (
        "v1\n\n## General Tips\n\n- Use rg to search.\n\n## What's in Memory\n\n### shop\n\n- a b c"
    )
    home.write(".codex/memories/memory_summary.md", summary)
    assert home.inbox() == [
        'when committing, the user asked: "keep each commit small" -> split the work',
        "The staging host is slow on Mondays.",
        "Use rg to search.",
    ]
    assert (home.item("small").project.name, home.item("staging").project) == ("my.shop", None)


def test_openclaws_template_and_saved_conversations_are_no_entries(home):
    home.watch("openclaw")
    home.write(".openclaw/workspace/USER.md", OPENCLAW_USER)
    home.write(".openclaw/workspace/memory/2026-03-01-cart.md", "user: Fix the cart for me.")
    assert home.inbox() == []
    home.write(".openclaw/workspace/USER.md", OPENCLAW_USER.replace("...", "metric units."))
    home.write(".openclaw/workspace/memory/2026-03-01.md", "- The cart was fixed today.")
    assert home.inbox() == ["Prefer metric units.", "The cart was fixed today."]
    assert home.item("metric").support > home.item("cart").support


def test_what_signoff_delivered_or_the_agent_copied_from_it_makes_no_card(home):
    approved(home.person, "memory", "Deploy on Fridays.")
    add_target(person=home.person, type="hermes", location=str(home.path / ".hermes"), actor=CLI)
    home.watch("hermes", "claude-code")
    home.look()
    assert "Deploy on Fridays." in (home.path / HERMES).read_text()
    home.write(f"{home.claude}/MEMORY.md", "- Deploy on  Fridays.\n")
    assert Item.objects.count() == 1


def test_approving_shares_an_entry_with_the_other_agents_only(home):
    for host, folder in (("hermes", ".hermes"), ("codex", ".codex")):
        add_target(person=home.person, type=host, location=str(home.path / folder), actor=CLI)
    home.watch("codex")
    home.write(".codex/memories/memory_summary.md", "- Use rg to search.")
    assert not (home.path / HERMES).exists()
    approve(home.item("rg"))
    home.run_jobs()
    assert "Use rg to search." in (home.path / HERMES).read_text()
    assert not (home.path / ".codex/AGENTS.md").exists()
    home.write(".codex/memories/memory_summary.md", "")
    assert "Use rg to search." in (home.path / ".codex/AGENTS.md").read_text()


def test_a_rewritten_entry_replaces_the_approved_one_and_a_dropped_one_leaves_the_inbox(home):
    home.watch("claude-code", "hermes")
    home.write(f"{home.claude}/tests.md", TOPIC.format("Run every test."))
    old = approve(home.item("every"))
    home.write(f"{home.claude}/tests.md", TOPIC.format("Run some tests."))
    file = home.write(f"{home.claude}/tests.md", TOPIC.format("Leave testing to CI."))
    assert (len(home.inbox()), list(home.item("to CI").replaces.all())) == (1, [old])
    file.unlink()
    home.look()
    assert (home.inbox(), Item.objects.get().is_served) == ([], True)


def test_an_edited_or_erased_entry_does_not_come_back_when_its_file_grows(home):
    home.watch("hermes")
    home.write(HERMES, "Ana is on leave.\n§\nUse rg.")
    item_erasure.erase(items=[home.item("leave")], actor=CLI)
    item = home.item("rg")
    revise(item=item, payload=item.spec.parse("Use ripgrep."), revision=1, actor=CLI)
    home.write(HERMES, "Ana is on leave.\n§\nUse rg.\n§\nUse fd.")
    assert home.inbox() == ["Use ripgrep.", "Use fd."]


def test_a_pause_holds_entries_back_until_it_ends(home):
    home.watch("hermes")
    directory.set_paused(person=home.person, paused=True, actor=CLI)
    home.write(HERMES, "Use rg.")
    assert home.inbox() == []
    directory.set_paused(person=home.person, paused=False, actor=CLI)
    home.run_jobs()
    assert home.inbox() == ["Use rg."]


def test_the_card_shows_what_was_said_before_and_after_the_entry_was_written(home, converse, web):
    home.watch("hermes")
    converse("Indent with spaces.")
    home.write(HERMES, "Indent with tabs.\n§\nShip small changes.\n§\nThe office has a kettle.")
    call = ToolCall("memory", {"content": "Ship small changes."}, "", CallStatus.OK)
    wrote = Turn("k", Origin.TOOL, call=call)
    converse("That diff was <b>huge</b>", wrote, "Thanks a lot", agent=get_agent("hermes"))
    home.run_jobs()
    tabs, small, kettle = (
        web.get(home.item(words).get_absolute_url()).text for words in ("tabs", "small", "kettle")
    )
    assert "Hermes wrote this down" in tabs
    assert "Contradicted by" in tabs
    assert "<q>Indent with spaces.</q>" in tabs
    assert "<q>That diff was &lt;b&gt;huge&lt;/b&gt;</q>" in small
    assert "Nothing that you typed" in kettle


def test_a_quote_in_an_entry_is_looked_for_in_what_was_typed(home, converse, cli):
    converse("ok, and keep each commit small this time?")
    home.watch("codex")
    home.write(".codex/memories/MEMORY.md", CODEX.format("any"))
    (supported,) = cli.json("audit-memory")["supported"]
    assert supported["evidence"][0]["quote"] == "keep each commit small"


def test_a_file_that_cannot_be_read_is_shown_and_keeps_its_entries(home, web):
    home.watch("hermes")
    home.write(HERMES, "Use rg.")
    home.write(HERMES, "Всегда отвечай кратко".encode("cp1251"))
    assert home.inbox() == ["Use rg."]
    assert "Save it as UTF-8" in web.get("/agents/").text


def test_an_audit_leaves_a_watched_file_to_its_watch(home, cli):
    home.watch("hermes")
    file = home.write(HERMES, "Use rg.")
    file.write_text("Use rg.\n§\nUse fd.")
    cli.json("audit-memory", file)
    home.look()
    assert home.inbox() == ["Use rg.", "Use fd."]


def test_forgetting_ends_the_watch_and_names_the_memory_that_stays(home, cli):
    home.watch("hermes")
    home.write(HERMES, "Ana is on leave.")
    receipt = json.dumps(cli.json("forget", "--yes"))
    home.write(HERMES, "Ana is on leave.\n§\nAna is back.")
    assert "What Hermes wrote in its own memory is still there." in receipt
    assert not Item.objects.exists()


def test_the_agents_page_starts_and_stops_a_watch(home, web):
    (home.path / ".hermes").mkdir()
    assert "~/.hermes/memories/USER.md" in web.get("/agents/").text
    web.post("/agents/hosts/hermes/memory/")
    assert watches.is_watched(home.person, "hermes")
    web.post("/agents/hosts/hermes/memory/", {"stop": ""})
    assert not watches.is_watched(home.person, "hermes")


def test_an_entry_that_the_person_has_said_too_stays_when_the_agent_drops_it(home, converse):
    home.watch("hermes")
    home.write(".hermes/memories/USER.md", "Lives in Lisbon.")
    converse("I live in Lisbon.")
    home.run_jobs()
    home.write(".hermes/memories/USER.md", "")
    assert home.inbox() == ["Lives in Lisbon."]


def test_connecting_watches_only_when_asked_to_and_disconnecting_stops(home, cli):
    assert cli.json("connect", "hermes", "--yes")["memories"] == []
    assert not watches.is_watched(home.person, "hermes")
    assert (
        str(home.path / HERMES) in cli.json("connect", "hermes", "--memories", "--yes")["memories"]
    )
    cli.json("connect", "hermes", "--yes")
    assert watches.is_watched(home.person, "hermes")
    cli.json("disconnect", "hermes")
    assert not watches.is_watched(home.person, "hermes")
    assert "It watches: claude-code" in cli("connect", "gemini-cli", "--memories", "--yes").output


def test_the_connect_page_asks_before_it_watches(home, web):
    assert 'name="memories">' in web.get("/agents/hosts/hermes/").text
    web.post("/agents/hosts/hermes/", {"choices": "", "memories": "on"})
    assert watches.is_watched(home.person, "hermes")
    web.post("/agents/hosts/hermes/", {"choices": ""})
    assert not watches.is_watched(home.person, "hermes")
