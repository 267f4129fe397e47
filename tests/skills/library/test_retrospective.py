import pytest

from foundation.audit.actors import CLI
from learning.review import decisions, listing
from learning.review.models import Item
from tests.helpers import approved
from tests.skills.history import agent, harness, sh, talk, task, tool, you

SOURCE = "---\nname: set-up\ndescription: Use to set up.\n---\n1. `npm install`\n2. `./seed.sh`\n"


@pytest.fixture
def skill(person):
    return approved(person, "skill", SOURCE)


def now(item):
    return Item.objects.get(pk=item.pk)


def record(item):
    return listing.item_json(now(item))["retrospective"]


def load():
    return tool("Skill", skill="set-up")


@pytest.mark.parametrize(
    "loading",
    [
        load,
        lambda: harness("Base directory for this skill: /x/.claude/skills/set-up\n\n1. …"),
        lambda: harness("<skill>\n<name>set-up</name>"),
        lambda: sh("sed -n 1,80p .agents/skills/set-up/SKILL.md"),
        lambda: tool("skill_view", name="set-up"),
    ],
)
def test_a_use_is_seen_however_the_host_loads_the_skill(keep, skill, loading):
    conversation = task(loading(), "npm install")
    keep(conversation, conversation)
    seen = record(skill)
    assert (seen["views"], seen["uses"], seen["successes"], seen["revisions"]) == (1, 1, 1, 1)


def test_reading_a_skill_is_a_view_and_editing_it_is_neither(keep, skill):
    path = "skills/set-up/SKILL.md"
    keep(task(tool("Read", file_path=path)), task(tool("Edit", file_path=path), "make a"))
    assert (record(skill)["views"], record(skill)["uses"]) == (1, 0)


def test_uses_from_before_its_approval_are_found(keep, person, run_jobs):
    keep(task(load(), "npm install"))
    skill = approved(person, "skill", SOURCE)
    run_jobs()
    assert record(skill)["uses"] == 1


def test_a_correction_changes_the_step_in_a_revision_that_waits(keep, skill):
    words = you("No, use pnpm instead of npm here")
    keep(
        talk(you("Set up"), load(), sh("npm install"), agent(), words, sh("pnpm install"), agent())
    )
    item = now(skill)
    assert (item.attention, item.approved.text) == ("changed", SOURCE)
    assert item.head.text == SOURCE.replace("npm", "pnpm")
    assert words.text in [piece.quote for piece in item.evidence.all()]
    assert (record(skill)["corrections"], record(skill)["failures"]) == (1, 1)


def test_any_other_correction_becomes_a_note_and_is_offered_once(keep, skill):
    conversation = talk(
        you("Set up"), load(), sh("./seed.sh"), agent(), you("No! Never seed prod.")
    )
    keep(conversation)
    assert now(skill).head.text == SOURCE + "\n## Corrections\n\n- Never seed prod.\n"
    decisions.reject(item=skill, revision=2, actor=CLI)
    conversation.turns.append(agent())
    keep(conversation)
    assert now(skill).attention == ""


def test_a_skill_that_keeps_failing_is_revised_with_the_error_and_its_cure(keep, skill):
    def stumble():
        return task(load(), sh("./seed.sh", error="DB_NAME is not set"), "DB_NAME=dev ./seed.sh")

    keep(stumble())
    assert now(skill).head.number == 1
    keep(stumble())
    assert now(skill).head.text.endswith(
        "## Known problems\n\n- `seed.sh` has failed with “DB_NAME is not set”. "
        "Set `DB_NAME=dev` when you run `seed.sh`.\n"
    )


def test_a_skill_is_flagged_once_it_had_its_chances_and_nobody_picked_it_up(
    keep, skill, monkeypatch
):
    monkeypatch.setenv("SIGNOFF_SKILL_UNUSED_CONVERSATIONS", "2")
    keep(task("ls"))
    assert not record(skill)["never_picked_up"]
    keep(task("ls"))
    assert record(skill)["never_picked_up"]
    keep(task(load()))
    assert not record(skill)["never_picked_up"]
