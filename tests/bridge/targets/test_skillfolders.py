import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from bridge.targets.files.skillfolders import plan_skills, purge_skills
from bridge.targets.plan import Entry, State, Topic
from tests.bridge.files import skill_text, tree


def skill(item="a", name="release", body="Tag it.", **more):
    return Entry(item, skill_text(name, body), Topic.SKILLS, **more)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home" / ".agents" / "skills"


@pytest.fixture
def made():
    return set()


@pytest.fixture
def target(runner, root, made):
    return runner(partial(plan_skills, target="t", root=root, made=made))


def test_a_skill_is_written_updated_renamed_and_withdrawn_without_a_trace(target, root):
    for entry in (skill(), skill(body="Tag it twice."), skill(name="ship")):
        assert target.sync(entry) == {"a": State.DELIVERED}
        assert [path.read_text() for path in root.glob("*/SKILL.md")] == [entry.text]
    target.sync()
    assert tree(root.parents[1]) == {}


def test_a_folder_that_signoff_did_not_make_is_never_taken_over(target, root, made):
    (root / "release").mkdir(parents=True)
    assert target.sync(skill()) == {"a": State.BLOCKED}
    target.sync()
    purge_skills(target="t", root=root, made=made)
    assert tree(root) == {"release": None}


def test_another_targets_folder_and_a_persons_copy_are_left_alone(target, runner, root, made):
    other = runner(partial(plan_skills, target="u", root=root, made=made))
    target.sync(skill())
    shutil.copytree(root / "release", root / "my-release")
    assert other.sync(skill("b")) == {"b": State.BLOCKED}
    other.sync()
    assert (root / "release/SKILL.md").exists()
    target.sync()
    assert [path.name for path in root.iterdir()] == ["my-release"]


def test_a_replacement_takes_over_the_name_in_one_run(target, root):
    assert target.sync(skill(), skill("b")) == {"a": State.DELIVERED, "b": State.BLOCKED}
    assert target.sync(skill("b", body="New.")) == {"b": State.DELIVERED}
    assert "New." in (root / "release/SKILL.md").read_text()


@pytest.mark.parametrize("name", ["../out", "a/b", ".", "''", "[1]", "a" * 65, '"a\\nb"'])
def test_a_name_cannot_lead_out_of_the_folder(target, root, name):
    assert target.sync(skill(name=name)) == {"a": State.BLOCKED}
    assert tree(root.parents[1]) == {}


def test_an_edit_is_held_until_it_is_decided_and_reported_when_withdrawn(target, root):
    target.sync(skill())
    file = root / "release/SKILL.md"
    file.write_text(skill(body="Mine.").text)
    states = target.sync(skill(body="Newer."), skill("b", "other"))
    assert states == {"a": State.EDITED, "b": State.DELIVERED}
    assert file.read_text() == target.edits["a"] == skill(body="Mine.").text
    target.release("a")
    target.sync(skill(body="Newer."))
    assert "Newer." in file.read_text()
    file.write_text("Mine again.")
    target.sync()
    assert target.edits["a"] == "Mine again."
    assert not root.exists()


def test_files_that_a_person_added_outlast_withdrawal_but_not_erasure(target, root, made):
    target.sync(skill())
    (root / "release/notes.txt").write_text("Mine.")
    target.sync()
    assert sorted(path.name for path in (root / "release").iterdir()) == [".signoff", "notes.txt"]
    assert target.sync(skill()) == {"a": State.DELIVERED}
    purge_skills(target="t", root=root, made=made)
    assert not root.exists()


def test_a_deleted_skill_stays_deleted(target, root):
    target.sync(skill())
    shutil.rmtree(root / "release")
    for _ in range(3):
        assert target.sync(skill()) == {"a": State.DELETED}


def test_a_skill_is_not_written_over_the_one_that_it_was_read_from(target, root):
    (root / "release").mkdir(parents=True)
    entry = skill(sources={root / "release/SKILL.md"})
    assert target.sync(entry) == {"a": State.BLOCKED}
    (root / "release/SKILL.md").write_text(entry.text)
    assert target.sync(entry) == {"a": State.AT_SOURCE}


class Crash(BaseException):
    pass


@pytest.mark.parametrize("survived", range(10))
def test_a_crash_at_any_rename_is_not_taken_for_an_edit(target, root, monkeypatch, survived):
    calls = iter(range(survived))

    def dying(real):
        def rename(path, to):
            if next(calls, None) is None:
                raise Crash
            return real(path, to)

        return rename

    with monkeypatch.context() as patch, suppress(Crash):
        patch.setattr(Path, "replace", dying(Path.replace))
        patch.setattr(Path, "rename", dying(Path.rename))
        for entries in ([skill()], [skill(body="Two.")], [skill(name="ship")], []):
            target.sync(*entries)
    assert target.sync(skill(name="last")) == {"a": State.DELIVERED}
    assert not target.edits
    target.sync()
    assert tree(root.parents[1]) == {}


@pytest.mark.parametrize(
    "start", ["---\ndescription: Use it for: releases", "\ufeff\n---\ndescription: Use it."]
)
def test_whatever_front_matter_can_be_approved_is_delivered(target, root, start):
    target.sync(skill())
    entry = Entry("a", f"{start}\nname: release\n---\nTag it.\n", Topic.SKILLS)
    assert target.sync(entry) == {"a": State.DELIVERED}
    assert "description: Use it" in (root / "release/SKILL.md").read_text()


@pytest.mark.parametrize("cleared", [True, False])
def test_a_target_takes_over_the_folder_that_a_removed_one_left(
    target, runner, root, made, cleared
):
    target.sync(skill())
    (root / "release/notes.txt").write_text("Mine.")
    if cleared:
        target.sync()
    heir = runner(partial(plan_skills, target="u", root=root, made=made))
    assert heir.sync(skill(body="Newer.")) == {"a": State.DELIVERED}
    assert "Newer." in (root / "release/SKILL.md").read_text()
    heir.sync()
    assert sorted(path.name for path in (root / "release").iterdir()) == [".signoff", "notes.txt"]
