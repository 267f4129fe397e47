import hashlib
from pathlib import Path

import pytest

from conversations.locations import history_of, name_for_folder_hash, project_at, project_of
from conversations.transcript import Transcript


def project(**clues):
    return project_of(Transcript("c1", "test", **clues))


def repository(folder, remote=""):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n' if remote else "")
    return folder


@pytest.mark.parametrize(
    "folder",
    [
        "/Users/ana/code/shop/",
        "/Users/ana/code/shop/.worktrees/ana/fix-login/cmd",
        "/Users/ana/code/shop/.claude/worktrees/brave-otter",
        "/Users/ana/code/shop.worktrees/fix",
        "/Users/ana/code/shop-worktrees/fix",
        "/Users/ana/.codex/worktrees/1a2b/shop",
        "/Users/ana/.cursor/worktrees/shop/abc",
        "/Users/ana/conductor/workspaces/shop/lisbon",
        "/home/ana/worktrees/shop/fix",
        "C:\\Users\\ana\\Shop\\.worktrees\\1",
    ],
)
def test_the_worktrees_of_a_repository_that_is_not_here_are_one_project(folder):
    assert project(cwd=folder).key == project_at(Path(folder)).key == project(project="shop").key


@pytest.mark.parametrize(
    "remote",
    [
        "git@example.com:Acme/shop.git",
        "https://ana:hunter2@example.com/acme/shop",
        "ssh://git@example.com:2222/acme/shop.git/",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(remote, tmp_path):
    recorded = project(cwd="/elsewhere/checkout", git_remote=remote)
    assert (recorded.key, recorded.name) == ("remote:example.com/acme/shop", "shop")
    assert project_at(repository(tmp_path / "clone", remote)) == recorded
    assert "name:checkout" in recorded.aliases


def test_subfolders_and_worktrees_on_disk_fold_into_their_repository(tmp_path):
    main, linked = repository(tmp_path / "shop"), tmp_path / "fix-login"
    linked.mkdir()
    (linked / ".git").write_text(f"gitdir: {main}/.git/worktrees/fix-login\n")
    places = (linked, main / "src", main / ".worktrees/removed")
    assert {project(cwd=str(place)) for place in places} == {project_at(main)}


def test_two_repositories_with_one_name_stay_apart(tmp_path):
    assert project_at(repository(tmp_path / "a/app")) != project_at(repository(tmp_path / "b/app"))


def test_a_home_folder_kept_in_git_does_not_swallow_its_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert project_at(repository(tmp_path) / "notes").key == "name:notes"


def test_a_folder_known_only_by_its_hash_is_found_again(tmp_path):
    name = name_for_folder_hash(hashlib.sha256(str(tmp_path).encode()).hexdigest())
    assert project(project=name).key in project_at(tmp_path).aliases


def test_a_conversation_with_no_clue_has_no_project():
    assert project() is None


def test_an_agents_history_follows_its_own_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    assert history_of("codex").folder == tmp_path
    assert history_of("cursor") is None
