import json

import pytest

from conversations.transcript import Origin, ToolCall, Turn
from foundation.audit.actors import CLI
from foundation.ids import new_id
from learning.review import automatic, item_erasure
from learning.review.models import EVERYWHERE, Item, Scope
from learning.review.revisions import revise
from learning.review.states import State
from tests.bridge.files import git, repository
from tests.helpers import approve, approved, pending, shell
from tests.learning.study.notes import note

DRAFTS = ("--command", "gh pr create", "--unless", "--draft", "--unless", "-d")


@pytest.fixture
def refused(cli, shop):
    def refused(line="npm i", folder=shop):
        answer = cli.json("guard", "check", "--command", line, "--project", folder)
        assert answer["allowed"] == (not answer["reason"])
        return answer["reason"]

    return refused


def item(pk):
    return Item.objects.get(pk=pk)


def edit(name, **arguments):
    return Turn(new_id(), Origin.TOOL, call=ToolCall(name, arguments))


def test_a_new_guard_lists_what_it_would_have_stopped_where_its_rule_applies(
    cli, converse, shop, refused
):
    calls = ["cd a && gh pr create", "gh pr create -d", "git commit -m 'gh pr create'"]
    converse("Ship it.", *map(shell, calls), edit("Read", file_path="a"), id="one", cwd=str(shop))
    converse("Ship it.", shell("gh pr create"), project="blog")
    rule = cli.json("add", "lesson", "Reviewers dislike surprises.", "--project", shop)["id"]
    cli.json("approve", rule, "--yes")

    guard = cli.json("guard", "add", rule, *DRAFTS)
    assert (guard["kind"], guard["state"], guard["project"]) == ("guard", "pending", "shop")
    assert guard["would_have_stopped"] == [{"conversation": "one", "call": calls[0]}]
    assert guard["would_have_let_through"] == 2
    assert cli.json("guard", "add", rule, *DRAFTS)["id"] == guard["id"]
    assert not refused("gh pr create")

    cli.json("approve", guard["id"], "--yes")
    assert "Reviewers dislike surprises." in refused("gh pr create")
    assert not refused("gh pr create -d") and not refused("gh pr create", "blog")
    assert "gh pr create" not in cli.json("context", "--project", shop)["text"]


def test_past_edits_are_found_in_each_hosts_words(cli, converse, person):
    patch = "*** Begin Patch\n*** Update File: uv.lock\n*** End Patch"
    converse(
        "Upgrade.",
        edit("Edit", file_path="/shop/uv.lock"),
        edit("write_file", file_path="a/uv.lock"),
        edit("apply_patch", input=patch),
        edit("exec_command", cmd="rm uv.lock", workdir="/shop/b"),
        edit("Read", file_path="/shop/uv.lock"),
        edit("str_replace_editor", command="view", path="/shop/uv.lock"),
        edit("Write", file_path="/shop/a.md", content=patch),
        cwd="/shop",
    )
    guard = cli.json(
        "guard", "add", pending(person, "fact", "Locks are made").pk, "--path", "*.lock"
    )
    calls = [each["call"] for each in reversed(guard["would_have_stopped"])]
    assert calls == ["/shop/uv.lock", "/shop/a/uv.lock", "/shop/uv.lock", "rm uv.lock"]


def test_a_project_that_is_not_on_this_computer_has_its_root_by_name(cli, guarded, converse):
    paths = ["/home/ana/depot/db/a.sql", "/home/ana/depot/app/db/a.sql", "db/a.sql"]
    converse("Go.", *(edit("Edit", file_path=path) for path in paths), project="depot")
    rule, _guard = guarded("Leave the schema alone", "--path", "db/*.sql", project="depot")
    assert len(cli.json("guard", "add", rule, "--path", "db/*.sql")["would_have_stopped"]) == 2
    checks = [cli.json("guard", "check", "--path", path, "--project", "depot") for path in paths]
    assert [each["allowed"] for each in checks] == [False, True, False]


def test_a_guard_holds_where_the_deed_is_done(cli, guarded, refused, shop):
    guarded("Never use npm", "--command", "npm")
    guarded("Leave the schema alone", "--path", "db/schema.sql")
    blog, tree = repository(shop.with_name("blog")), shop.with_name("tree")
    git(shop, "-c", "user.name=A", "-c", "user.email=a@a", "commit", "--allow-empty", "-m", "A")
    git(shop, "worktree", "add", tree)
    assert (
        refused(folder=shop / "a") and refused(folder=tree) and refused("cd ../shop; npm i", blog)
    )
    assert not refused(folder=blog) and not refused("cd ../blog && npm i")

    def allowed(path, folder):
        return cli.json("guard", "check", "--path", path, "--project", folder)["allowed"]

    assert not allowed("schema.sql", shop / "db") and not allowed(tree / "db/schema.sql", blog)
    assert allowed("db/schema.sql", blog) and allowed("db/schema.sql", shop / "db")


def test_it_is_withdrawn_with_its_rule_and_comes_back_with_it(cli, guarded, refused):
    rule, guard = guarded("Never use npm", "--command", "npm")
    waiting = cli.json("guard", "add", rule, "--command", "npx")["id"]
    cli.json("retire", rule)
    assert (refused(), item(guard).state, item(waiting).state) == ("", "deprecated", "rejected")
    cli.json("undo")
    assert refused() and not refused("npx a") and item(waiting).attention == "new"

    automatic.move(item=item(rule), to=State.ARCHIVED, reason="unused")
    assert (refused(), item(guard).state) == ("", "archived")
    cli.json("reinstate", rule)
    assert refused()

    cli.json("retire", guard)
    cli.json("retire", rule)
    cli.json("undo")
    assert (refused(), item(guard).state) == ("", "deprecated")


def test_undoing_both_approvals_leaves_both_pending(cli, guarded, refused):
    ids = guarded("Never use npm", "--command", "npm")
    cli.json("undo")
    assert [refused(), *(item(pk).state for pk in ids)] == ["", "pending", "pending"]


def test_it_goes_when_its_rule_is_superseded(cli, guarded, refused, person):
    rule, _guard = guarded("Never use npm", "--command", "npm")
    successor = pending(person, "preference", "Always use npm", item(rule).scope)
    approve(successor)
    assert (item(rule).state, refused()) == ("superseded", "")
    cli.json("undo")
    assert refused()


def test_the_agent_is_told_only_approved_words(cli, guarded, refused):
    rule = item(guarded("Never use npm", "--command", "npm")[0])
    rule = revise(item=rule, payload=rule.spec.parse("Never use npm; it is slow"), actor=CLI)
    assert "slow" not in refused()
    approve(rule)
    assert "slow" in refused()


def test_it_narrows_with_its_rule_at_once_and_widens_only_when_approved(cli, guarded, refused):
    rule, guard = guarded("Never use npm", "--command", "npm")
    in_shop = item(rule).scope

    def move(scope):
        approve(revise(item=item(rule), payload=item(rule).head.payload, scope=scope, actor=CLI))

    move(EVERYWHERE)
    assert refused() and not refused(folder="blog") and item(guard).attention == "changed"
    cli.json("undo")
    assert (item(guard).attention, item(guard).head.scope) == ("", in_shop)
    approve(item(rule))
    approve(item(guard))
    assert refused(folder="blog")
    move(in_shop)
    assert refused() and not refused(folder="blog")


def test_one_agents_rule_guards_that_agent_alone(cli, person, agent):
    rule = approved(person, "preference", "Never use npm", Scope(agent.pk))
    cli.json("approve", cli.json("guard", "add", rule.pk, "--command", "npm")["id"], "--yes")
    check = ("guard", "check", "--command", "npm i")
    assert cli.json(*check)["allowed"] and not cli.json(*check, "--agent", agent.name)["allowed"]


def test_it_is_erased_with_its_rule(cli, guarded):
    rule, guard = guarded("Never use npm", "--command", "npm")
    assert item_erasure.going_with(item(rule)) == [item(guard)]
    cli.json("erase", rule, "--yes")
    assert not Item.objects.exists()


def test_bad_input_is_named_and_stores_nothing(cli, guarded):
    rule, guard = guarded("Never use npm", "--command", "npm")
    cli.json("retire", rule)
    for status, words, *arguments in (
        (2, "either a command or a path", "guard", "add", rule),
        (2, "one command", "guard", "add", rule, "--command", "a && b"),
        (2, "either", "guard", "check"),
        (1, "no item", "guard", "add", "nothing", "--command", "a"),
        (1, "no longer in use", "guard", "add", rule, "--command", "a"),
        (1, "preference, lesson", "guard", "add", guard, "--command", "a"),
        (1, "signoff guard add", "add", "guard", "No npm"),
    ):
        result = cli(*arguments)
        assert result.exit_code == status and words in result.output, result.output
    assert Item.objects.count() == 2


def test_rules_propose_one_for_a_plain_rule_once_it_is_seen_broken(cli, person, converse, run_jobs):
    guards = Item.objects.filter(kind="guard")
    converse("Go on.", shell("git commit --amend"), shell("echo npm"))
    amending = pending(person, "preference", "Never amend commits")
    approved(person, "preference", "Never use npm")
    run_jobs()
    assert not guards.exists()

    approve(amending)
    converse("Go on.", shell("npm ci"))
    run_jobs()
    found = {
        each["text"]: each["evidence"][0]["quote"] for each in cli.json("items", "--kind", "guard")
    }
    assert found == {"Stop `git commit --amend`": "git commit --amend", "Stop `npm`": "npm ci"}

    cli.json("reject", *(guard.pk for guard in guards))
    converse("Go on.", shell("npm test"))
    run_jobs()
    assert [guard.state for guard in guards.all()] == ["rejected", "rejected"]


def test_the_form_is_filled_in_and_leads_to_the_card(web, person, converse):
    converse("Ship it.", shell("gh pr create --title '<b>'"), shell("gh pr create --draft"))
    rule = approved(person, "preference", "Open pull requests as drafts")
    url = f"/items/{rule.pk}/guard/"
    assert url in web.get(rule.get_absolute_url()).text
    assert "as drafts" in web.get("/knowledge/guard/add/").text
    assert web.post("/knowledge/guard/add/", {"rule": rule.pk}).url == url
    form = web.get(url).context["form"].initial
    assert (form["command"], form["unless"]) == ("gh pr create", "--draft -d")

    wrong = web.post(url, form | {"path": "typed/path"})
    assert wrong.status_code == 422 and "typed/path" in wrong.text
    card = web.post(url, form, follow=True)
    guard = card.context["item"]
    assert (guard.kind, guard.state) == ("guard", "pending")
    assert "stopped 1 and let 1 through" in card.text and "&lt;b&gt;" in card.text
    assert "does not put this item in front of agents" not in card.text

    fields = {"action": "save", "item": guard.pk, "revision": 1, **form, "block": "on"}
    web.post(guard.get_absolute_url(), fields)
    assert item(guard.pk).head.text == "Block `gh pr create` without `--draft` or `-d`"


def test_a_model_proposes_one_only_for_a_rule_that_was_seen_broken(cli, converse):
    said = {
        "PRs start out unready.": "`gh pr create` unless --draft -d",
        "The schema is a snapshot.": "edit db/schema.sql",
        "History stays as it is.": "git rebase",
        "Logs are for people.": "a && b",
    }
    calls = shell("gh pr create"), edit("Edit", file_path="/shop/db/schema.sql")
    converse(*said, *calls, cwd="/shop")
    notes = [note(text, text, breach=breach) for text, breach in said.items()]
    packet = cli.json("study", "next")["packet"]
    assert cli("study", "answer", packet, "-", input=json.dumps({"notes": notes})).exit_code == 0
    assert len(cli.json("items", "--kind", "preference")) == 4
    guards = cli.json("items", "--kind", "guard")
    assert {item(each["payload"]["rule"]).head.text: each["title"] for each in guards} == {
        "PRs start out unready.": "Stop `gh pr create` without `--draft` or `-d`",
        "The schema is a snapshot.": "Stop edits of `db/schema.sql`",
    }
