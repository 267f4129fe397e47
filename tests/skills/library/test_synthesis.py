import pytest
import skills_ref

from conversations import projects, removal
from conversations.models import Conversation
from foundation.audit.actors import CLI
from foundation.errors import ConflictError
from foundation.jobs.models import Job
from foundation.people import agents, directory
from foundation.people.models import Project
from learning.review import decisions, item_erasure, revisions
from learning.review.models import Item
from skills.lessons import jobs as lessons
from tests.helpers import approve, pending, store_conversation
from tests.skills.history import task

ROUTINE = ("make fmt", "make lint", "make test")


def times(count, *steps):
    return [task(*(steps or ROUTINE)) for _ in range(count)]


def skills():
    return list(Item.objects.filter(kind="skill").order_by("created_at"))


def test_a_routine_is_proposed_at_its_third_conversation_and_only_once(keep):
    keep(*times(2))
    assert skills() == []
    keep(*times(1))
    keep(*times(1))
    (skill,) = skills()
    assert (skill.state, skill.project.name, skill.facet) == ("pending", "shop", "synthesized")
    assert (skill.head.number, skill.conversation_count) == (1, 4)
    assert "make lint" in " ".join(piece.quote for piece in skill.evidence.all())


def test_projects_count_apart_until_they_are_merged(keep, run_jobs):
    keep(*times(2))
    keep(*times(1), project="shop-copy")
    assert skills() == []
    one, other = Project.objects.all()
    projects.merge_projects(project=one, into=other, actor=CLI)
    run_jobs()
    assert len(skills()) == 1


def test_nothing_is_mined_with_the_loop_off(keep, agent):
    agents.set_switches(agent=agent, switches={"learns_skills": False}, actor=CLI)
    keep(*times(3))
    assert skills() == []


@pytest.mark.parametrize("end", ["reject", "erase"])
def test_a_skill_that_was_turned_down_does_not_come_back(keep, end):
    keep(*times(3))
    if end == "reject":
        decisions.reject(item=skills()[0], revision=1, actor=CLI)
    else:
        item_erasure.erase(items=skills(), actor=CLI)
    keep(*times(1))
    assert [skill for skill in skills() if skill.state == "pending"] == []


def test_a_longer_routine_revises_the_skill_and_the_approved_text_stays_served(keep):
    keep(*times(3))
    approve(skills()[0])
    keep(*times(3, *ROUTINE, "make build"))
    (skill,) = skills()
    assert "make build" in skill.head.text and "make build" not in skill.approved.text
    assert skill.head.payload.name == skill.approved.payload.name


def test_a_persons_edit_is_not_written_over(keep):
    keep(*times(3))
    (skill,) = skills()
    payload = skill.spec.edited(skill.head.payload, "Just run make all.")
    revisions.revise(item=skill, payload=payload, actor=CLI)
    keep(*times(3, *ROUTINE, "make build"))
    assert [each.head.payload.parsed.body.strip() for each in skills()] == ["Just run make all."]


def test_the_limit_is_reported_and_what_waited_is_proposed_once_there_is_room(keep, monkeypatch):
    monkeypatch.setenv("SIGNOFF_SKILL_LIMIT", "1")
    keep(*times(3), *times(3, "./pack.sh", "./ship.sh"))
    (first,) = skills()
    assert any("the limit" in job.note for job in Job.objects.filter(name="skills.mine"))
    decisions.reject(item=first, revision=1, actor=CLI)
    keep(task("ls"), project="other")
    assert len(skills()) == 2


def test_an_edit_that_grants_tools_to_a_synthesized_skill_cannot_be_approved(keep):
    keep(*times(3))
    (skill,) = skills()
    text = skill.head.text.replace("metadata:", "allowed-tools: Read\nmetadata:")
    skill = revisions.revise(
        item=skill, payload=skill.spec.edited(skill.head.payload, text), actor=CLI
    )
    with pytest.raises(ConflictError, match="allowed-tools"):
        approve(skill)


def test_deleting_its_conversations_withdraws_a_skill(keep):
    for conversation in [keep(each) for each in times(3)]:
        removal.delete_conversation(conversation=conversation, actor=CLI)
    assert skills() == []


def test_across_people_it_is_people_who_count(keep, agent):
    agents.set_switches(agent=agent, switches={"pooling": True}, actor=CLI)
    pooled = Item.objects.filter(kind="skill", person__pool_of=agent)
    for name, count in [("ana", 2), ("ben", 2)]:
        keep(*times(count), person=directory.ensure_person(name))
    assert not pooled.exists()
    keep(*times(1), person=directory.ensure_person("cy"))
    assert pooled.count() == 1


def test_a_pool_gets_the_skill_and_not_its_steps_whichever_job_comes_first(keep, agent, run_jobs):
    agents.set_switches(agent=agent, switches={"pooling": True}, actor=CLI)
    for name in ("ana", "ana", "ben", "ben"):
        keep(*times(1), person=directory.ensure_person(name))
    cy = directory.ensure_person("cy")
    store_conversation(times(1)[0].turns, cy, agent, project="shop")
    lessons.read.run_now(cy.pk, conversation=Conversation.objects.get(person=cy).pk)
    lessons.pool.run_now(directory.pool_of(agent).pk)
    run_jobs()
    assert [item.kind for item in Item.objects.filter(person__pool_of=agent)] == ["skill"]


def test_plain_words_or_a_whole_file_can_be_added(cli, tmp_path):
    text = cli.json("add", "skill", "To cut a release: bump the version, then tag it.")["text"]
    (tmp_path / "cut-release").mkdir()
    (tmp_path / "cut-release" / "SKILL.md").write_text(text)
    assert skills_ref.validate(tmp_path / "cut-release") == []
    assert cli.json("add", "skill", text.replace("\n", "\r\n"))["text"] == text
    assert len(skills()) == 1
    refused = cli("add", "skill", text.replace("cut-release", "../up"))
    assert refused.exit_code == 1 and "Try up" in refused.output


def test_every_published_skill_can_be_held_as_it_is(person, shared_data):
    from skills.library.kind import SkillKind

    texts = [path.read_text() for path in (shared_data / "skills").rglob("*.md")]
    assert len(texts) > 100
    assert [SkillKind().parse(text).source for text in texts] == texts


def test_the_preview_loads_nothing_and_runs_nothing(person):
    body = "# A\n![x](https://example.com/p.png) <script>1</script> [a](javascript:1) [b](/out)"
    html = pending(person, "skill", body).head.payload.preview
    assert "<h4>A</h4>" in html
    assert not any(part in html for part in ("<img", "<script", 'href="javascript', 'href="/'))
