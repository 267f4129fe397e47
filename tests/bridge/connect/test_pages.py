import pytest
from django.urls import reverse

from bridge.connect.models import Connection
from bridge.targets.actions import add_target
from bridge.targets.models import Delivery, Target
from conversations.models import Conversation
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people.directory import ensure_person
from foundation.people.models import Agent, Person
from tests.bridge.files import edit, holding, tree
from tests.helpers import approved, pending


def add(web, type, location):
    return web.post(reverse("target-add"), {"type": type, "location": location}, follow=True)


def test_a_host_is_previewed_connected_and_disconnected_in_the_browser(web, person, home, run_jobs):
    approved(person, "fact", "Lives in Lisbon.")
    url = reverse("connect", args=["claude-code"])
    assert "PreToolUse" in web.get(url).text
    assert tree(home) == {}
    assert "Watching" in web.post(url, {"watch": "on"}, follow=True).text
    run_jobs()
    assert holding(home, "Lisbon") == {".claude/CLAUDE.md"}
    web.post(reverse("disconnect", args=[Connection.objects.get().pk]))
    assert tree(home) == {}


def test_the_first_page_offers_histories_and_reads_one_only_when_asked(web, home, say, run_jobs):
    say(home, "I live in Lisbon.")
    assert "1 history file in ~/.claude" in web.get(reverse("inbox")).text
    run_jobs()
    assert not Conversation.objects.exists()
    web.post(reverse("import-found", args=["claude-code"]))
    run_jobs()
    assert Conversation.objects.count() == 1


def test_a_card_shows_the_change_at_each_place_and_writes_nothing(web, person, home, run_jobs):
    item = pending(person, "preference", "Never write <b>bold</b>.")
    assert "No target takes it" in web.get(item.get_absolute_url()).text
    add(web, "markdown", "~/a.md")
    add(web, "openclaw", "~/workspace")
    panel = web.get(reverse("item-writes", args=[item.pk])).text
    assert "~/a.md" in panel and "~/workspace/" in panel
    assert "+</span><span>- Never write &lt;b&gt;bold&lt;/b&gt;." in panel
    assert tree(home) == {}


def test_an_item_says_where_it_went_and_a_failure_has_a_cause_and_a_retry(
    web, person, home, run_jobs
):
    path = home / "a.md"
    path.write_text("Mine.\n")
    add(web, "markdown", path)
    path.chmod(0o444)
    item = approved(person, "fact", "Lives in Lisbon.")
    run_jobs(may_fail=True)
    retry = reverse("target-retry", args=[Target.objects.get().pk])
    for url in (item.get_absolute_url(), reverse("agents")):
        assert "is read-only" in web.get(url).text and retry in web.get(url).text
    path.chmod(0o644)
    web.post(retry)
    assert ">Delivered<" in web.get(item.get_absolute_url()).text
    edit(path, "Lisbon", "Porto")
    web.post(retry)
    assert "Edited there" in web.get(reverse("agents")).text
    web.post(reverse("delivery-restore", args=[Delivery.objects.get().pk]))
    assert "Lisbon" in path.read_text()
    assert "Kept as revision 2" in web.get(item.get_absolute_url()).text


@pytest.mark.parametrize(("location", "cause"), [("a.md", "whole path"), ("~", "is not a file")])
def test_a_wrong_path_comes_back_to_the_form(web, home, location, cause):
    response = add(web, "markdown", location)
    assert response.status_code == 422 and cause in response.text


def test_documents_are_added_and_dropped_on_the_targets_page(web, home):
    add(web, "openclaw", "~/workspace")
    url = reverse("target-documents", args=[Target.objects.get().pk])
    added = web.post(url, {"path": "TRIPS.md", "purpose": "travel"}, follow=True)
    assert "~/workspace/TRIPS.md" in added.text
    assert "TRIPS.md" not in web.post(url, {"drop": "TRIPS.md"}, follow=True).text


def test_loops_are_switched_and_learning_is_paused(web, person, agent):
    web.post(reverse("agent-switches", args=[agent.pk]), {"learns_skills": "on"})
    agent = Agent.objects.get()
    assert (agent.learns_skills, agent.learns_profile) == (True, False)
    web.post(reverse("agents-pause"))
    assert Person.objects.get().paused
    web.post(reverse("agents-pause"), {"resume": ""})
    assert not Person.objects.get().paused


def test_a_member_sets_no_path_and_sees_no_one_elses_target(web, sign_in, agent, home):
    add(web, "markdown", "~/private.md")
    target = Target.objects.get()
    member = sign_in("ana", Role.MEMBER)
    assert "private.md" not in member.get(reverse("agents")).text
    assert add(member, "markdown", "~/b.md").status_code == 403
    assert member.post(reverse("connect", args=["codex"])).status_code == 403
    assert member.get(reverse("target", args=[target.pk])).status_code == 404
    assert member.post(reverse("agent-switches", args=[agent.pk])).status_code == 404


def test_a_card_shows_nothing_of_another_persons_block_in_a_shared_file(
    web, person, home, run_jobs
):
    ana = ensure_person("ana")
    approved(ana, "fact", "Lives in Oslo.")
    add_target(person=ana, type="markdown", location="~/team.md", actor=CLI)
    run_jobs()
    add(web, "markdown", "~/team.md")
    item = pending(person, "fact", "Lives in Lisbon.")
    panel = web.get(reverse("item-writes", args=[item.pk])).text
    assert "Lisbon" in panel and "in Oslo" not in panel


def test_a_history_stays_unread_after_adding_a_project_or_repairing(web, cli, home, say, run_jobs):
    say(home, "I live in Lisbon.")
    (home / "shop").mkdir()
    url = reverse("connect", args=["claude-code"])
    assert 'name="watch" checked' in web.get(url).text
    added = web.post(url, {"project": "~/shop", "preview": ""})
    assert "~/shop/" in added.text and 'name="watch">' in added.text
    assert not Connection.objects.exists()
    web.post(url, {"project": "~/shop"})
    assert 'name="watch">' in web.get(url).text
    cli.json("connect", "claude-code", "--yes")
    run_jobs()
    assert not Conversation.objects.exists()
    cli.json("connect", "claude-code", "--watch", "--yes")
    assert Conversation.objects.exists()


def test_search_and_the_study_skill_are_granted_in_the_browser(web, home):
    url = reverse("connect", args=["codex"])
    assert 'name="study">' in web.get(url).text
    web.post(url, {"choices": "", "search": "on", "study": "on"})
    assert Connection.objects.get().choices.scopes == ["search", "study"]
    assert (home / ".agents/skills/signoff-study/SKILL.md").exists()
    assert 'name="study" checked' in web.get(url).text
