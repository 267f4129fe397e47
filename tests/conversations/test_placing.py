import hashlib
import io
import shutil
import subprocess
from pathlib import Path

import pytest

from conversations.importer import Importer
from conversations.locations import name_for_folder_hash, project_at, project_named
from conversations.models import Conversation, StoredTurn
from conversations.projects import ensure_project, find_project
from foundation.audit.actors import CLI
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import KINDS
from learning.review.models import Scope
from learning.review.proposals import propose
from tests.conversations.formats.reading import claude, codex, lines


def git(folder, *arguments):
    settings = ["-c", "user.name=a", "-c", "user.email=a@example.test"]
    settings += ["-c", "protocol.file.allow=always"]
    subprocess.run(["git", "-C", folder, *settings, *arguments], check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def prompts(*folders):
    return [claude("user", f"Prompt {n}.", cwd=str(each)) for n, each in enumerate(folders)]


def places(log):
    """The conversation's project, and then each turn's."""
    Importer(CLI).read_stream(io.BytesIO(lines(log)), "log")
    whole = Conversation.objects.get().project
    turns = StoredTurn.objects.order_by("position")
    return [whole.name, *((turn.project or whole).name for turn in turns)]


@pytest.mark.parametrize("as_it_grows", [False, True])
def test_a_conversation_from_a_parent_folder_belongs_to_the_repository_it_enters(
    db, tmp_path, as_it_grows
):
    shop, blog = repository(tmp_path / "code/shop"), repository(tmp_path / "code/blog")
    log = prompts(shop.parent, shop, shop / "src", blog, shop.parent)
    for count in range(1, len(log)) if as_it_grows else ():
        places(log[:count])
    assert places(log) == ["shop", "code", "shop", "shop", "blog", "code"]


def test_a_submodule_is_a_project_of_its_own_and_a_scratch_folder_is_not(db, tmp_path):
    shop = repository(tmp_path / "shop")
    git(shop, "submodule", "add", repository(tmp_path / "upstream"), "theme")
    log = prompts(shop, shop / "theme", tmp_path, tmp_path / "gone")
    assert places(log) == ["shop", "shop", "theme", "shop", "shop"]


def test_another_machines_folders_are_placed_by_their_paths(db):
    home = "/Users/ana"
    log = prompts(
        home, f"{home}/shop", f"{home}/shop/web", f"{home}/shop/.worktrees/fix", f"{home}/blog"
    )
    assert places(log) == ["shop", "ana", "shop", "shop", "shop", "blog"]


def test_a_folder_beside_another_machines_project_is_not_taken_for_a_second(db):
    log = prompts("/Users/ana/shop/web", "/Users/ana/shop", "/tmp/x", "/Users/ana/fix-login")
    assert places(log) == ["web"] * 5


def test_codex_names_the_folder_of_each_turn(db, tmp_path):
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    log = [codex("session_meta", id="r1", cwd=str(shop))]
    for folder in (shop, blog):
        log.append(codex("turn_context", cwd=str(folder)))
        log.append(codex("event_msg", type="user_message", message=f"In {folder.name}."))
    assert places(log) == ["shop", "shop", "blog"]


def test_an_item_is_for_the_repository_where_its_words_were_typed(person, tmp_path):
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    places(prompts(shop, blog))
    conversation = Conversation.objects.get()
    first, second = (Citation(turn.id) for turn in conversation.read_turns())

    def project_for(text, *citations):
        payload, scope = KINDS["memory"].parse(text), Scope(project_id=conversation.project_id)
        draft = Draft(kind="memory", payload=payload, source="t", citations=citations, scope=scope)
        return propose(person=person, draft=draft).item.project.name

    assert project_for("One.", first) == project_for("Both.", first, second) == "shop"
    assert project_for("Two.", second) == "blog"


def test_a_repository_with_no_remote_is_known_after_a_move_and_its_copy_is_not(person, tmp_path):
    project = ensure_project(person, project_at(repository(tmp_path / "shop")))
    moved = (tmp_path / "shop").rename(tmp_path / "store")
    assert find_project(person, project_at(moved)) == project
    assert find_project(person, project_at(shutil.copytree(moved, tmp_path / "copy"))) is None


def test_a_project_that_was_named_by_a_hash_takes_its_folders_name(person, tmp_path):
    shop = repository(tmp_path / "shop")
    hashed = name_for_folder_hash(hashlib.sha256(bytes(shop)).hexdigest())
    earlier = ensure_project(person, project_named(hashed))
    assert places(prompts(shop)) == ["shop", "shop"]
    assert find_project(person, project_at(Path(shop))) == earlier
