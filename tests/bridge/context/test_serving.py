import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from bridge.context import usage_log
from bridge.context.models import LastTopic, Serving
from foundation.audit.actors import CLI
from foundation.people import directory
from foundation.people.agents import ensure_agent, set_switches
from foundation.text.embeddings import EmbeddingUnavailableError
from learning.review import automatic, revisions, undo
from learning.review.listing import item_json
from learning.review.models import Item, Scope
from learning.review.states import State
from profiles.tags.actions import set_tags
from tests.bridge.asking import ask, drafted, headings, in_project, made, retire, skill
from tests.helpers import approve, approved, pending, reply, shell


@pytest.fixture
def release(person):
    about = "Use when asked to publish a new version of the package."
    return skill(person, "cut-a-release", about, "# Steps\n1. Run `make dist`.")


def test_with_nothing_approved_the_block_is_empty(person):
    pending(person, "fact", "Lives in Lisbon")
    assert ask(person) == {"text": "", "items": [], "new_task": False, "left_out": []}
    assert ask(None, "anything at all")["text"] == ""


def test_constraints_come_first_and_the_stable_part_is_a_prefix_of_every_block(person, release):
    style = approved(person, "preference", "Keep answers short")
    fact = approved(person, "fact", "Lives in Lisbon")
    habit = approved(person, "preference", "Run the linter before each commit")
    rule = approved(person, "preference", "Never push to main")
    unrelated, fitting = (
        ask(person, "What is the capital of Peru?"),
        ask(person, "Publish version 2"),
    )
    assert fitting["items"] == [rule.pk, fact.pk, style.pk, habit.pk, release.pk]
    assert headings(fitting["text"]) == [
        "Hard constraints",
        "Profile",
        "Style",
        "Ways of working",
        "Skills",
    ]
    assert fitting["text"].startswith(unrelated["text"].removesuffix("</signoff-context>"))
    assert release.pk not in unrelated["items"]
    assert ask(person, "Publish version 2")["text"] == fitting["text"]


def test_only_the_approved_revision_is_served_and_withdrawal_holds_at_once(person):
    item = approved(person, "fact", "Lives in Lisbon")
    edited = item.spec.edited(item.head.payload, "Lives in Porto")
    item = revisions.revise(item=item, payload=edited, actor=CLI)
    assert "Lisbon" in ask(person)["text"]
    assert "Porto" not in ask(person)["text"]
    approve(item)
    assert "Porto" in ask(person)["text"]
    retire(item)
    assert ask(person)["text"] == ""
    undo.undo(actor=CLI)
    assert "Porto" in ask(person)["text"]


def test_an_item_reaches_only_its_own_project_agent_and_person(person, agent):
    shop, blog = in_project(person, "shop"), in_project(person, "blog")
    other = ensure_agent(name="other", actor=CLI)[0]
    rule = approved(person, "preference", "Never use npm", shop)
    own = approved(person, "fact", "Lives in Lisbon", Scope(agent_id=agent.pk))
    assert ask(person, agent=agent, scope=shop)["items"] == [rule.pk, own.pk]
    assert ask(person, agent=agent, scope=blog)["items"] == [own.pk]
    assert ask(person, agent=other)["items"] == ask(person)["items"] == []
    assert ask(directory.ensure_person("ana"), agent=agent, scope=shop)["items"] == []


def test_what_an_agent_learned_across_people_follows_its_own_changes(person, agent):
    assert ask(person, agent=agent)["items"] == []
    shared = approved(directory.pool_of(agent), "lesson", "Look up the booking before a refund.")
    assert ask(person, agent=agent)["items"] == ask(None, agent=agent)["items"] == [shared.pk]
    assert ask(None, "Refund my booking", agent)["items"] == [shared.pk]
    assert not LastTopic.objects.exists()
    retire(shared)
    assert ask(person, agent=agent)["items"] == []


def test_the_profile_keeps_to_2000_characters_and_says_what_it_left_out(person):
    facts = [approved(person, "fact", f"note {n}: " + f"word{n} " * 30) for n in range(14)]
    shape = ask(person)
    assert 1700 < len(shape["text"]) <= 2000
    assert sorted(shape["items"] + shape["left_out"]) == sorted(fact.pk for fact in facts)
    assert f"{len(shape['left_out'])} from Profile" in shape["text"]
    for fact in facts:
        assert (fact.head.text in shape["text"]) == (fact.pk in shape["items"])


def test_a_skill_is_given_whole_for_a_request_and_only_named_otherwise(person, release):
    assert "  > 1. Run `make dist`." in ask(person, "Please publish the package")["text"]
    listed = ask(person)["text"]
    assert "cut-a-release" in listed
    assert "make dist" not in listed


def test_a_long_skill_is_named_and_leaves_room_for_lessons(person):
    long = skill(person, "rotate-keys", "Rotate the signing keys.", "1. Check a key.\n" * 420)
    lesson = approved(person, "lesson", "Before you rotate the signing keys, " + "wait. " * 200)
    shape = ask(person, "rotate the signing keys")
    assert shape["items"] == [long.pk, lesson.pk]
    assert f"(id {long.pk})" in shape["text"]


def test_without_the_model_and_in_chinese_words_decide(person, release, monkeypatch):
    def missing(texts):
        raise EmbeddingUnavailableError("It is not here.")

    monkeypatch.setattr("bridge.context.gist.embed", missing)
    backup = skill(person, "backup", "备份数据库并检查结果")
    assert ask(person, "cut the release for tomorrow's demo")["items"] == [release.pk]
    assert ask(person, "帮我备份数据库")["items"] == [backup.pk]
    assert ask(person, "今天天气怎么样")["items"] == []


def test_five_lessons_are_served_the_fitting_one_first_and_never_a_wish(person):
    shop = in_project(person, "shop")
    cache = approved(person, "lesson", "Set GOCACHE when the Go build cache is denied.", shop)
    for tool in ("black", "eslint", "helm", "terraform", "webpack", "cargo"):
        made(person, "lesson", shop, lesson=f"Pass --quiet to {tool}.", pattern=[tool])
    wish = made(person, "lesson", shop, type="wish", lesson="A way to clear the Go build cache.")
    items = ask(person, "go build says that its cache is denied", scope=shop)["items"]
    assert (len(items), items[0]) == (5, cache.pk)
    assert wish.pk not in items


def test_a_roles_lesson_is_served_only_in_that_role(person):
    lesson = made(person, "lesson", lesson="Check the volume first.", role="trader")
    assert ask(person)["items"] == ask(person, role="editor")["items"] == []
    assert ask(person, "anything new?", role="Trader")["items"] == [lesson.pk]


def test_a_playbook_brings_its_skills_and_follows_the_agents_switch(person, agent, release):
    scenario = made(
        person,
        "scenario",
        description="Refund a customer's order",
        keywords=["refund"],
        skills=["cut-a-release"],
        playbook=["Look up the order"],
    )
    shape = ask(person, "Please refund the order of this customer", agent)
    assert shape["items"] == [release.pk, scenario.pk]
    assert "Required steps" in shape["text"]
    set_switches(agent=agent, switches={"strict_playbooks": False}, actor=CLI)
    assert "Advice" in ask(person, "Please refund the order of this customer", agent)["text"]


def test_an_unproven_rule_is_served_only_on_request(person):
    rule = approved(person, "methodology", "A flaky test passes on a rerun")
    assert ask(person)["items"] == []
    assert ask(person, unproven=True)["items"] == [rule.pk]


def test_an_entry_of_a_memory_file_is_served_once_approved(person):
    entry = made(person, "memory", text="Use tabs\nin Makefiles")
    assert ask(person)["items"] == [entry.pk]


def test_a_new_task_brings_the_released_digests(person):
    digest = made(person, "digest", day=timezone.localdate(), body="Moved billing to Stripe.")
    drafted(person, "digest", day=timezone.localdate(), body="Not released.")
    first = ask(person, "Fix the failing login test in the auth module")
    second = ask(person, "Add a unit test for the login timeout in auth")
    third = ask(person, "Suggest a recipe for banana bread")
    assert [each["new_task"] for each in (first, second, third)] == [False, False, True]
    assert (second["items"], third["items"]) == ([], [digest.pk])


def test_each_conversation_has_a_topic_of_its_own(person):
    login, bread = "Fix the login form's validation", "Suggest a recipe for banana bread"
    turns = [(login, "a"), (bread, "b"), (login, "a"), (bread, "b"), (bread, "a")]
    found = [ask(person, query, conversation=name)["new_task"] for query, name in turns]
    assert found == [True, True, False, False, True]


def test_while_paused_items_are_served_and_no_topic_is_kept(person):
    fact = approved(person, "fact", "Lives in Lisbon")
    directory.set_paused(person=person, paused=True, actor=CLI)
    assert ask(person, "Plan a weekend in Rome")["items"] == [fact.pk]
    assert not LastTopic.objects.exists()


def test_a_stale_skill_ranks_last_and_a_request_for_it_revives_it(person, release):
    other = skill(person, "tidy-imports", "Sort and prune Python imports.")
    automatic.move(item=other, to=State.STALE, reason="unused")
    assert ask(person)["items"] == [release.pk, other.pk]
    assert Item.objects.get(pk=other.pk).state == State.STALE
    ask(person, "sort the imports")
    assert Item.objects.get(pk=other.pk).state == State.ACTIVE


def test_what_was_served_is_recorded_and_gets_the_conversations_outcome(
    person, agent, release, converse, run_jobs, web
):
    named = skill(person, "tidy-imports", "Sort and prune Python imports.")
    ask(person, agent=agent, conversation="c1")
    ask(person, "Publish the package", agent, conversation="c1")
    converse("Publish the package", shell("make dist"), reply("Done."), id="c1", succeeded=True)
    run_jobs()
    assert (item_json(release)["trust"]["uses"], item_json(named)["trust"]["uses"]) == (1, 0)
    assert Serving.objects.get(item=release).recipient == f"agent:{agent.pk}"
    assert "helper" in web.get(release.get_absolute_url()).text.partition("Served in a context")[2]


def test_a_context_is_served_even_when_it_cannot_be_recorded(person, monkeypatch, caplog):
    def full(*arguments):
        raise OperationalError("database or disk is full")

    fact = approved(person, "fact", "Lives in Lisbon")
    monkeypatch.setattr(usage_log, "note_servings", full)
    assert ask(person)["items"] == [fact.pk]
    assert "not recorded" in caplog.text


@pytest.mark.django_db(transaction=True)
@pytest.mark.only_on("sqlite")
def test_a_context_is_served_while_another_process_holds_the_write_lock(person, monkeypatch):
    fact = approved(person, "fact", "Lives in Lisbon")
    monkeypatch.setattr(usage_log, "_LOCK_WAIT_MILLISECONDS", 1)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        assert ask(person)["items"] == [fact.pk]
    assert not Serving.objects.exists()


def test_the_command_serves_by_a_projects_folder(cli, person, tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    (tmp_path / "shop" / "src").mkdir()
    rule = approved(person, "preference", "Never use npm", in_project(person, f"{tmp_path}/shop"))
    set_tags(person=person, values={"units": "metric"}, actor=CLI)
    assert cli.json("context", "--project", tmp_path / "shop" / "src")["items"] == [rule.pk]
    assert cli.json("context", "--project", tmp_path)["items"] == []
    assert "- units: metric" in cli("context").stdout
    assert cli.json("context", "--person", "nobody")["text"] == ""
    assert directory.find_person("nobody") is None
