import shutil
from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from bridge.targets import actions, jobs, synchronizer
from bridge.targets.files.textfile import TextFile
from bridge.targets.models import Delivery, Edit, Target
from conversations.locations import project_named
from conversations.projects import ensure_project, merge_projects
from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.audit.models import Entry
from foundation.errors import ConflictError, ForbiddenError, InvalidError
from foundation.jobs.models import Job, JobState
from foundation.people import directory
from learning.review import decisions, proposals, revisions, undo
from learning.review.drafts import Draft
from learning.review.models import Item, Scope
from tests.bridge.files import edit, holding, line_with, skill_text, tree
from tests.helpers import approve, approved, pending, race


@pytest.fixture
def check(run_jobs):
    def check():
        jobs.check.enqueue(None)
        run_jobs(may_fail=True)

    return check


def project(person, name):
    return ensure_project(person, project_named(name))


def reword(item, text):
    item = Item.objects.get(pk=item.pk)
    return revisions.revise(item=item, payload=item.spec.edited(item.head.payload, text), actor=CLI)


def test_only_the_approved_revision_is_written_and_retiring_restores_the_bytes(
    add, person, notes, decide, run_jobs, tmp_path
):
    before = tree(tmp_path)
    add("markdown", notes)
    add("skills", tmp_path / "new" / "skills")
    fact = pending(person, "fact", "Lives in Lisbon.")
    skill = pending(person, "skill", skill_text())
    run_jobs()
    assert tree(tmp_path) == before
    for item in (fact, skill):
        decide(decisions.approve, item)
    reword(fact, "Lives in Porto.")
    run_jobs()
    assert holding(tmp_path, "Lisbon") == {"work/AGENTS.md"}
    assert holding(tmp_path, "Tag it.") == {"new/skills/release/SKILL.md"}
    assert not holding(tmp_path, "Porto")
    decide(decisions.approve, fact)
    assert holding(tmp_path, "Porto") and not holding(tmp_path, "Lisbon")
    for item in (fact, skill):
        decide(decisions.retire, item)
    assert tree(tmp_path) == before
    undo.undo(actor=CLI)
    run_jobs()
    assert holding(tmp_path, "Tag it.")
    actions_logged = set(Entry.objects.filter(item_ref=fact.pk).values_list("action", flat=True))
    assert {"delivery.written", "delivery.withdrawn"} <= actions_logged


def test_an_item_reaches_only_the_targets_of_its_person_project_and_agent(
    add, serve, person, agent, tmp_path
):
    shop, blog = project(person, "shop"), project(person, "blog")
    add("markdown", tmp_path / "global.md")
    add("markdown", tmp_path / "shop.md", project=shop)
    add("markdown", tmp_path / "blog.md", project=blog, everywhere=True)
    add("markdown", tmp_path / "agent.md", agent=agent)
    add("markdown", tmp_path / "ana.md", person=directory.ensure_person("ana"), agent=agent)
    serve("fact", "Lives in Lisbon.")
    serve("preference", "Run make lint first.", Scope(project_id=shop.pk))
    serve("preference", "Answer in haiku.", Scope(agent_id=agent.pk))
    serve("lesson", "Ask for the booking code.", person=directory.pool_of(agent))
    assert holding(tmp_path, "Lisbon") == {"global.md", "blog.md", "agent.md"}
    assert holding(tmp_path, "make lint") == {"shop.md"}
    assert holding(tmp_path, "haiku") == {"agent.md"}
    assert holding(tmp_path, "booking code") == {"agent.md", "ana.md"}


def test_narrowing_a_scope_or_merging_projects_moves_the_item(
    add, serve, person, run_jobs, tmp_path
):
    shop, fork = project(person, "shop"), project(person, "fork")
    add("markdown", tmp_path / "global.md")
    add("markdown", tmp_path / "shop.md", project=shop)
    item = serve("preference", "Run make lint first.")
    narrow = Scope(None, fork.pk)
    item = revisions.revise(item=item, payload=item.head.payload, scope=narrow, actor=CLI)
    decisions.approve(item=item, revision=2, actor=CLI)
    run_jobs()
    assert not holding(tmp_path, "make lint")
    merge_projects(project=fork, into=shop, actor=CLI)
    run_jobs()
    assert holding(tmp_path, "make lint") == {"shop.md"}


def test_a_projects_target_cannot_be_a_global_file_or_another_projects(
    add, person, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    shop, blog = project(person, "shop"), project(person, "blog")
    for type, place in (("markdown", "~/.claude/CLAUDE.md"), ("skills", "~/.agents/skills")):
        with pytest.raises(InvalidError, match="in every project"):
            add(type, place, project=shop)
    add("claude-code", tmp_path / "blog", project=blog)
    with pytest.raises(ConflictError, match="belongs to the project blog"):
        add("markdown", tmp_path / "blog" / ".claude/rules/signoff.md", project=shop)


def test_an_agent_cannot_add_a_target(person, agent, notes):
    with pytest.raises(ForbiddenError):
        actions.add_target(
            person=person, type="markdown", location=str(notes), actor=Actor(ActorKind.AGENT)
        )


def test_an_audited_entry_goes_everywhere_but_where_it_came_from(add, person, notes, decide):
    add("markdown", notes)
    add("markdown", notes.with_name("other.md"))
    payload = pending(directory.ensure_person("ana"), "fact", "Lives in Lisbon.").head.payload
    draft = Draft(kind="fact", payload=payload, source="memory", origin=str(notes))
    decide(decisions.approve, proposals.propose(person=person, draft=draft).item)
    assert holding(notes.parent, "Lisbon") == {"other.md"}


@pytest.mark.parametrize(
    ("decision", "town"), [(decisions.approve, "Porto"), (decisions.reject, "Lisbon")]
)
def test_an_edit_comes_to_the_inbox_once_and_holds_back_only_its_item(
    add, serve, decide, check, notes, decision, town
):
    add("markdown", notes)
    add("markdown", notes.with_name("other.md"))
    fact, rule = serve("fact", "Lives in Lisbon."), serve("preference", "Never use npm.")
    edit(notes, "Lisbon", "Porto")
    check()
    decide(decisions.retire, rule)
    serve("preference", "Keep answers short.")
    fact = Item.objects.get(pk=fact.pk)
    assert (fact.attention, fact.head.number) == ("changed", 2)
    assert "Porto" in fact.head.text and "Lisbon" in fact.approved.text
    assert holding(notes.parent, "Porto") == {"AGENTS.md"}
    assert not holding(notes.parent, "npm") and len(holding(notes.parent, "short")) == 2
    decide(decision, fact)
    assert holding(notes.parent, town) == {"AGENTS.md", "other.md"}
    assert set(Delivery.objects.filter(item_ref=fact.pk).values_list("state")) == {("delivered",)}


def test_an_edit_that_was_turned_down_before_is_still_not_overwritten(
    add, serve, decide, check, notes
):
    add("markdown", notes)
    fact = serve("fact", "Lives in Lisbon.")
    for _ in range(2):
        edit(notes, "Lisbon", "Porto")
        check()
        check()
        assert "Porto" in notes.read_text()
        decide(decisions.reject, fact)


def test_an_unseen_edit_stays_in_the_history_of_an_item_that_is_withdrawn(
    add, serve, decide, notes, tmp_path
):
    add("markdown", notes)
    add("skills", tmp_path / "skills")
    items = serve("fact", "Lives in Lisbon."), serve("skill", skill_text())
    edit(notes, "Lisbon", "Porto")
    edit(tmp_path / "skills/release/SKILL.md", "Tag it", "Tag it in Porto")
    for item in items:
        assert decide(decisions.retire, item).state == "deprecated"
        assert "Porto" in item.revisions.get(number=2).text
    assert tree(tmp_path) == {"work": None, "work/AGENTS.md": b"# Mine\n"}


def test_an_edit_that_cannot_be_a_revision_is_kept_until_it_is_given_up(
    add, serve, check, run_jobs, notes
):
    add("markdown", notes)
    serve("fact", "Lives in Lisbon.")
    edit(notes, "Lisbon", "a long " * 100)
    check()
    serve("preference", "Never use npm.")
    assert "512" in Edit.objects.get().problem
    assert "a long" in notes.read_text()
    actions.restore_delivery(delivery=Delivery.objects.get(state="edited"), actor=CLI)
    run_jobs()
    assert "Lisbon" in notes.read_text()
    assert "a long" in Edit.objects.get().text


def test_one_persons_edit_of_a_shared_item_stays_theirs(add, serve, check, agent, notes):
    add("markdown", notes, agent=agent)
    item = serve("lesson", "Ask for the code.", person=directory.pool_of(agent))
    edit(notes, "the code", "Ana's code")
    check()
    assert item.revisions.count() == 1
    assert "Ana's" in notes.read_text() and "Ana's" in Edit.objects.get().text


def test_a_deleted_line_proposes_retirement_and_can_be_written_again(
    add, serve, decide, check, run_jobs, notes
):
    add("markdown", notes)
    fact = serve("fact", "Lives in Lisbon.")
    edit(notes, line_with(notes, "Lisbon"), "")
    check()
    assert Item.objects.get(pk=fact.pk).attention == "retire"
    assert decide(decisions.reject, fact).attention == ""
    assert notes.read_text() == "# Mine\n"
    actions.restore_delivery(delivery=Delivery.objects.get(), actor=CLI)
    run_jobs()
    assert "Lisbon" in notes.read_text()


def test_a_failure_keeps_the_decision_shows_its_cause_and_is_retried(add, serve, check, notes):
    target = add("markdown", notes)
    notes.chmod(0o444)
    assert serve("fact", "Lives in Lisbon.").state == "active"
    serve("preference", "Never use npm.")
    assert "read-only" in Target.objects.get().error
    assert "read-only" in Job.objects.get(state=JobState.FAILED).note
    notes.chmod(0o644)
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        check()
    assert "Lisbon" in notes.read_text()
    assert Target.objects.get(pk=target.pk).error == ""
    assert not Job.objects.filter(state=JobState.FAILED).exists()


def test_a_folder_that_is_gone_is_not_made_again(add, serve, notes):
    target = add("markdown", notes)
    shutil.rmtree(notes.parent)
    serve("fact", "Lives in Lisbon.")
    assert not notes.parent.exists()
    assert "can't be reached" in Target.objects.get(pk=target.pk).error


def test_a_crash_between_the_write_and_the_commit_is_no_edit_and_leaves_nothing(
    add, person, decide, notes, monkeypatch, tmp_path
):
    before = tree(tmp_path)
    targets = add("markdown", notes), add("skills", tmp_path / "skills")
    items = approved(person, "fact", "Lives in Lisbon."), approved(person, "skill", skill_text())
    with monkeypatch.context() as patch:
        patch.setattr(synchronizer._Run, "_record", lambda *_: 1 / 0)
        for target in targets:
            with pytest.raises(ZeroDivisionError):
                synchronizer.sync(target)
    assert holding(tmp_path, "Lisbon") and holding(tmp_path, "Tag it")
    approve(reword(items[0], "Lives in Porto."))
    for item in reversed(items):
        decide(decisions.retire, item)
    assert tree(tmp_path) == before
    assert not Edit.objects.exists()


def test_a_save_between_the_read_and_the_write_is_kept(add, serve, notes, monkeypatch):
    add("markdown", notes)
    replace = TextFile.replace

    def save_first(*arguments):
        monkeypatch.setattr(TextFile, "replace", replace)
        notes.write_text("# Saved\n")
        replace(*arguments)

    monkeypatch.setattr(TextFile, "replace", save_first)
    serve("fact", "Lives in Lisbon.")
    assert notes.read_text().startswith("# Saved\n") and "Lisbon" in notes.read_text()


@pytest.mark.django_db(transaction=True)
def test_people_who_share_a_file_can_deliver_at_once(add, tmp_path):
    path, names = tmp_path / "new" / "TEAM.md", ["ana", "bo", "cy", "di", "ed", "flo"]
    people = [directory.ensure_person(name) for name in names]
    targets = [add("markdown", path, person=person) for person in people]
    for name, person in zip(names, people, strict=True):
        approved(person, "preference", f"Sign as {name}.")
    race(*(lambda target=target: actions.sync_now(target) for target in targets))
    assert all(f"Sign as {name}." in path.read_text() for name in names)
    race(*(lambda t=target: actions.remove_target(target=t, actor=CLI) for target in targets))
    assert tree(tmp_path) == {}


def test_the_command_adds_lists_and_removes_a_target(cli, person, notes, tmp_path):
    approved(person, "fact", "Lives in Lisbon.")
    item = approved(person, "preference", "Always " + "test and " * 40 + "ship.")
    target = cli.json("target", "add", "markdown", notes, "--limit", 300)
    assert (target["path"], target["counts"]) == (str(notes), {"delivered": 1, "no_room": 1})
    assert target["left_out"][0]["item"] == item.pk
    assert cli.json("target", "add", "markdown", notes)["id"] == target["id"]
    assert "300 characters" in cli("target", "list").stdout
    assert cli.json("items", "--kind", "fact")[0]["deliveries"][0]["state"] == "delivered"
    notes.chmod(0o444)
    assert cli("target", "remove", target["id"]).exit_code == 1
    notes.chmod(0o644)
    assert cli.json("target", "remove", target["id"])["cleared"]
    assert notes.read_text() == "# Mine\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["notion", "{}"], "Use one of: "),
        (["markdown", "{}"], "is not a file"),
        (["skills", "{}/AGENTS.md"], "is not a folder"),
        (["markdown", "{}/AGENTS.md/x.md"], "is a file"),
        (["markdown", "{}/" + "x" * 300], "Can't use"),
        (["markdown", ""], "Give the path"),
        (["webhook", "ftp://localhost/x"], "needs a URL"),
        (["skills", "{}", "--limit", "5"], "no option"),
        (["openclaw", "{}", "--document", "../x.md=food"], "inside"),
    ],
)
def test_a_target_that_cannot_work_is_refused_with_the_cause(cli, notes, arguments, cause):
    result = cli("target", "add", *(word.format(notes.parent) for word in arguments))
    assert (result.exit_code, cause in result.stderr) == (1, True), result.output
    assert not Target.objects.exists()


def test_check_now_tells_of_this_moment_even_if_a_worker_takes_the_job(
    add, serve, notes, web, monkeypatch
):
    def checked():
        return web.post(reverse("target-retry", args=[target.pk]), follow=True).text

    target, item = add("markdown", notes), serve("preference", "Use tabs.")
    monkeypatch.setattr("foundation.jobs.runner._claim", lambda job: False)
    assert "The target is up to date." in checked()
    reword(item, "Use wide tabs.")
    assert "1 edit waits for approval in the inbox" in checked()
    notes.write_text(notes.read_text().replace("tabs", "spaces"))
    assert "1 item there is not as it was approved" in checked()
