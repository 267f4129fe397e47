"""The engine knows no kind, so a new one needs only its own module."""

import ast
import json
import re
import runpy
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest
import time_machine

from foundation.audit.actors import CLI
from foundation.people.agents import loop_switches, set_switches
from foundation.people.models import Agent, Loop, all_loops
from learning.review.kinds import KINDS
from tests.helpers import ROOT

ENGINE = ("foundation", "conversations", "learning", "features")
# The same words in another sense: the agent hosts' own folders of skills, and a plain request.
OTHER_SENSES = {
    ("conversations/formats/openai_chat.py", "request"),
    ("learning/trust/uses.py", "request"),
    ("features/memory_audit/discovery.py", "skills"),
    ("learning/study/instructions.py", "skills"),
    ("learning/study/views.py", "skills"),
}


def foreign_names():
    """Of the loops, and of the kinds that the engine does not define."""
    kinds = {name for name, kind in KINDS.items() if not kind.__module__.startswith(ENGINE)}
    return kinds | set(all_loops())


def named_in(source):
    """As a string, as the first part of a job's name, or as a switch."""
    names = "|".join(foreign_names())
    nodes = ast.walk(ast.parse(source))
    strings = (node.value for node in nodes if isinstance(node, ast.Constant))
    found = [re.fullmatch(rf"({names})(?:\.(?!md|include_)[\w.]+)?", str(text)) for text in strings]
    switches = re.findall(rf"(?:learns_|Loop\.)({names})\b", source, re.IGNORECASE)
    return {match[1] for match in found if match} | set(map(str.lower, switches))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("item.kind == 'fact'", "fact"),
        ("rows.filter(agent__learns_lessons=True)", "lessons"),
        ("agent.learns(Loop.REFLECTION)", "reflection"),
        ("job('profile.llm')", "profile"),
    ],
)
def test_a_name_would_be_noticed(source, name):
    assert named_in(source) == {name}


def test_the_engine_names_no_kind_and_no_loop():
    found = {
        (file.relative_to(ROOT).as_posix(), name)
        for package in ENGINE
        for file in (ROOT / package).rglob("*.py")
        if "migrations" not in file.parts
        for name in named_in(file.read_text("utf-8"))
    }
    assert found - OTHER_SENSES == set()


def test_the_engines_prompts_offer_no_kind_by_name():
    prompts = [file for package in ENGINE for file in (ROOT / package).rglob("*.txt")]
    kinds = "|".join(foreign_names() & KINDS.keys())
    assert len(prompts) > 3
    assert [
        file.name
        for file in prompts
        if re.search(rf'(?:"|\ba )(?:{kinds})\b', file.read_text("utf-8"))
    ] == []


@pytest.fixture
def seventh_kind():
    with patch.dict(KINDS), patch.dict("foundation.people.models._LOOPS"):
        runpy.run_path(str(Path(__file__).with_name("seventh_kind.py")))
        yield
    del Loop.GLOSSARY, Agent.learns_glossary


def test_a_seventh_kind_gets_its_switch(agent, seventh_kind, cli, web):
    assert cli.json("agent", "list")[0]["glossary"] is False
    assert "Words and their meanings" in web.get("/agents/").text
    web.post(f"/agents/{agent.pk}/switches/", {"learns_glossary": "on"})
    assert cli("agent", "list").stdout == "helper: glossary\n"
    assert cli.json("agent", "set", "helper", "--off", "glossary")["glossary"] is False


@time_machine.travel(datetime(2026, 3, 11, 12, tzinfo=UTC))
def test_a_seventh_kind_is_studied_and_has_its_place_in_the_dream(
    seventh_kind, agent, converse, cli, run_jobs
):
    only_its_own = dict.fromkeys(loop_switches(), False) | {"learns_glossary": True}
    set_switches(agent=agent, switches=only_its_own, actor=CLI)
    said = "Around here a drop means the weekly release."
    converse(said)
    run_jobs()
    packet = cli.json("study", "next")
    assert '"term" (what a word means in this project)' in packet["prompt"]
    note = {
        "kind": "term",
        "text": "drop means the weekly release",
        "stated": True,
        "quotes": [said],
    }
    cli("study", "answer", packet["packet"], "-", input=json.dumps({"notes": [note]}))
    cli.json("dream")
    (digest,) = cli.json("items", "--kind", "digest")
    assert digest["text"].endswith("Vocabulary:\n- drop means the weekly release")


def test_a_seventh_kind_takes_its_entries_in_the_memory_audit(seventh_kind, cli, tmp_path):
    (file := tmp_path / "CLAUDE.md").write_text(
        "- Drop means the release.\n- Keep commits small.\n"
    )
    cli.json("audit-memory", file)
    assert {item["kind"]: item["text"] for item in cli.json("items")} == {
        "term": "Drop means the release.",
        "memory": "Keep commits small.",
    }


def test_a_switch_that_somebody_else_set_meanwhile_is_kept(agent):
    set_switches(agent=Agent.objects.get(), switches={"learns_skills": False}, actor=CLI)
    set_switches(agent=agent, switches={"learns_lessons": False}, actor=CLI)
    assert set(Agent.objects.get().loops) == {"profile", "scenarios", "reflection"}
