import pytest

from bridge.connect.models import Checkout
from bridge.targets.models import Target
from tests.bridge.files import git, holding, repository, skill_text, tree


@pytest.fixture
def shop(home):
    return repository(home / "shop", AGENTS="Use tabs.\n")


@pytest.fixture
def rule(cli, shop):
    item = cli.json("add", "preference", "Never use npm.", "--project", shop)
    cli.json("approve", item["id"], "--yes")
    return item["id"]


def test_each_connected_host_gets_a_repositorys_items_in_files_that_git_does_not_see(cli, shop):
    before = tree(shop)
    for host in ("claude-code", "codex", "hermes"):
        cli.json("connect", host, "--yes")
    added = [("preference", "Never use npm."), ("skill", skill_text())]
    ids = [cli.json("add", *each, "--project", shop)["id"] for each in added]
    assert tree(shop) == before
    assert "target add" not in cli("approve", *ids, "--yes").output
    assert holding(shop, "use npm") == {".claude/rules/signoff.md"}
    assert {name.partition("/")[0] for name in holding(shop, "Tag it.")} == {".claude", ".agents"}
    assert git(shop, "--no-optional-locks", "status", "--porcelain") == ""
    for host in ("claude-code", "codex"):
        cli.json("disconnect", host)
    assert tree(shop) == before


def test_the_plan_names_the_repositories_also_from_conversations_that_were_stored_before(
    cli, converse, shop, rule
):
    converse("Hello.", cwd=str(shop))
    Checkout.objects.all().delete()
    shown = cli("connect", "claude-code", "--dry-run").stdout
    assert str(shop) in shown and ".claude/rules/signoff.md" in shown
    cli.json("connect", "claude-code", "--yes")
    assert holding(shop, "use npm")


def test_it_can_be_declined_and_a_target_that_is_removed_stays_removed(cli, shop, rule):
    cli.json("connect", "claude-code", "--yes")
    cli.json("connect", "claude-code", "--no-repositories", "--yes")
    cli.json("connect", "claude-code", "--yes")
    assert not holding(shop, "use npm")
    cli.json("connect", "claude-code", "--repositories", "--yes")
    cli.json("target", "remove", Target.objects.exclude(project=None).get().pk)
    cli.json("retire", rule)
    cli.json("undo")
    assert not holding(shop, "use npm")


def test_a_folder_that_is_no_repository_gets_no_files(cli, home):
    (home / "code").mkdir()
    cli.json("connect", "claude-code", "--yes")
    item = cli.json("add", "preference", "Never use npm.", "--project", home / "code")
    cli.json("approve", item["id"], "--yes")
    assert tree(home / "code") == {}


def test_a_repository_that_is_moved_is_not_made_again_and_is_still_cleared(
    cli, converse, run_jobs, home, shop, rule
):
    cli.json("connect", "claude-code", "--yes")
    store = shop.rename(home / "store")
    cli.json("target", "sync")
    assert not shop.exists()
    converse("Hello.", cwd=str(store))
    run_jobs()
    cli.json("retire", rule)
    assert not holding(store, "use npm") and not holding(store, "signoff:begin")
