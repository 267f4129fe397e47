import pytest
import yaml

from bridge.targets import actions
from bridge.targets.status import target_json
from conversations.locations import project_named
from conversations.projects import ensure_project
from foundation.audit.actors import CLI
from foundation.encryption.keystores import key_file
from foundation.errors import InvalidError
from learning.review import decisions, proposals
from learning.review.drafts import Draft
from learning.review.kinds import kind_named
from learning.review.models import Scope
from tests.bridge.files import edit, holding, seed, skill_text, tree
from tests.helpers import approved

HOSTS = {
    "claude-code": (
        ".claude/CLAUDE.md",
        ".claude/skills",
        ".claude/rules/signoff.md",
        ".claude/skills",
    ),
    "opencode": (
        ".config/opencode/AGENTS.md",
        ".config/opencode/skills",
        "AGENTS.md",
        ".agents/skills",
    ),
    "codex": (".codex/AGENTS.md", ".agents/skills", "AGENTS.md", ".agents/skills"),
    "gemini-cli": (".gemini/GEMINI.md", ".gemini/skills", "GEMINI.md", ".gemini/skills"),
    "cursor": (".cursor/rules/signoff.mdc", ".cursor/skills") * 2,
    "hermes": (".hermes/memories/USER.md", ".hermes/skills", "AGENTS.md", None),
    "openclaw": (
        ".openclaw/workspace/MEMORY.md",
        ".openclaw/workspace/skills",
        "AGENTS.md",
        "skills",
    ),
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("host", HOSTS)
def test_each_host_gets_items_where_it_reads_them_and_is_left_as_it_was(
    add, run_jobs, person, home, host
):
    shop = ensure_project(person, project_named("shop"))
    (home / "shop").mkdir()
    if host == "openclaw":
        seed(home / ".openclaw/workspace")
    before = tree(home)
    add(host, "~")
    add(host, home / "shop", project=shop)
    items = [
        approved(person, "fact", "Lives in Lisbon."),
        approved(person, "skill", skill_text()),
        approved(person, "preference", "Never use npm.", Scope(project_id=shop.pk)),
        approved(person, "skill", skill_text("deploy", "Push it."), Scope(project_id=shop.pk)),
    ]
    run_jobs()
    memory, skills, rules, own_skills = HOSTS[host]
    assert holding(home, "Lisbon") == {memory}
    assert holding(home, "Tag it.") == {f"{skills}/release/SKILL.md"}
    assert holding(home, "npm") == {f"shop/{rules}"}
    assert holding(home, "Push it.") == (
        {f"shop/{own_skills}/deploy/SKILL.md"} if own_skills else set()
    )
    for item in items:
        decisions.retire(item=item, revision=1, actor=CLI)
    run_jobs()
    assert tree(home) == before


@pytest.mark.parametrize(
    ("settings", "workspace"),
    [
        ("{agents: {defaults: {workspace: '~/claw'}}, /* moved */}", "claw"),
        ('{"agents": {"defaults": {"workspace": null}}}', ".openclaw/workspace"),
        ("{", ".openclaw/workspace"),
    ],
)
def test_openclaw_gets_what_it_learned_in_the_workspace_that_it_uses(
    add, run_jobs, person, converse, home, settings, workspace
):
    (home / ".openclaw").mkdir()
    (home / ".openclaw/openclaw.json").write_text(settings)
    assert add("openclaw", "~") == add("openclaw", home / workspace)
    (home / workspace / ".git").mkdir(parents=True)
    seed(home / workspace)
    for folder, rule in ((workspace, "Never send mail."), ("shop", "Never use npm.")):
        project = converse("Hello.", cwd=str(home / folder)).project_id
        approved(person, "preference", rule, Scope(project_id=project))
    run_jobs()
    assert holding(home, "mail") == {f"{workspace}/AGENTS.md"}
    assert holding(home, "npm") == set()


def test_the_master_key_is_no_target(add, home):
    (home / "notes.md").symlink_to(key_file())
    with pytest.raises(InvalidError, match="master key"):
        add("markdown", home / "notes.md")


def test_cursors_rule_file_is_always_applied(add, serve, home):
    add("cursor", home)
    serve("fact", "Lives in Lisbon.")
    front_matter = (home / ".cursor/rules/signoff.mdc").read_text().split("---\n")[1]
    assert yaml.safe_load(front_matter)["alwaysApply"] is True


def test_hermes_stays_within_its_limit_and_a_withdrawal_makes_room(
    add, person, decide, run_jobs, home
):
    memory = home / ".hermes/memories/USER.md"
    memory.parent.mkdir(parents=True)
    memory.write_text("x" * 1000)
    target = add("hermes", home)
    facts = [approved(person, "fact", f"Owns a boat named {name * 45}.") for name in "ABCD"]
    run_jobs()
    left_out = target_json(target)["left_out"]
    assert len(memory.read_text()) <= 1375
    assert [entry["item"] for entry in left_out] == [fact.pk for fact in facts[3:]]
    assert "1,375 characters" in left_out[0]["reason"]
    decide(decisions.retire, facts[0])
    assert "D" * 45 in memory.read_text()


def test_openclaw_routes_by_purpose_to_documents_that_it_loads(add, serve, home):
    target = add("openclaw", home / "workspace")
    workspace = home / "workspace"
    serve("preference", "Keep your answers short and casual.")
    serve("preference", "Always run the tests before committing.")
    serve("fact", "Lives in Lisbon.")
    serve("preference", "At the start of every session, read the calendar.")
    assert holding(workspace, "casual") == {"SOUL.md"}
    assert holding(workspace, "Lisbon") == {"MEMORY.md"}
    assert holding(workspace, "committing") == holding(workspace, "calendar") == {"AGENTS.md"}
    (workspace / "BOOTSTRAP.md").write_text("Hello.\n")
    actions.sync_now(target)
    assert holding(workspace, "calendar") == {"AGENTS.md"}


def test_nothing_is_written_that_would_end_openclaws_first_run(add, serve, home):
    target, workspace = add("openclaw", "~"), home / ".openclaw/workspace"
    serve("preference", "Keep your answers short and casual.")
    serve("fact", "Lives in Lisbon.")
    serve("skill", skill_text())
    assert tree(home) == {}
    assert all("first run" in each["reason"] for each in target_json(target)["left_out"])
    seed(workspace)
    (workspace / "BOOTSTRAP.md").write_text("Hello.\n")
    actions.sync_now(target)
    assert holding(workspace, "signoff") == holding(workspace, "Lisbon") == {"AGENTS.md"}
    (workspace / "BOOTSTRAP.md").unlink()
    assert target_json(actions.sync_now(target))["counts"] == {"delivered": 3}
    assert holding(workspace, "Lisbon") == {"MEMORY.md"}


def test_openclaws_variables_move_its_workspace(add, home, monkeypatch):
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(home / "desk"))
    assert add("openclaw", "~").location == str(home / "desk")
    (home / "other.json").write_text("{agents: {defaults: {workspace: '~/bench'}}}")
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", "~/other.json")
    assert add("openclaw", "~").location == str(home / "bench")


def test_an_extra_document_takes_what_fits_its_purpose_until_it_is_dropped(
    add, serve, run_jobs, home
):
    documents = {"notes/FOOD.md": "food and diet", "USER.md": "facts"}
    target = add("openclaw", home / "w", options={"documents": documents})
    serve("fact", "Follows a vegan diet.")
    serve("fact", "Works as a civil engineer.")
    assert holding(home, "vegan") == {"w/notes/FOOD.md"}
    assert holding(home, "engineer") == {"w/USER.md"}
    edit(home / "w/USER.md", "civil", "marine")
    actions.set_documents(target=target, documents={}, actor=CLI)
    run_jobs()
    assert holding(home, "vegan") == {"w/MEMORY.md"}
    assert holding(home, "engineer") == holding(home, "marine") == {"w/USER.md"}
    assert not (home / "w/notes").exists()


def test_a_dropped_document_that_was_read_only_is_still_cleared(add, serve, run_jobs, home):
    target = add("openclaw", home / "w", options={"documents": {"ME.md": "facts"}})
    serve("fact", "Lives in Lisbon.")
    (home / "w/ME.md").chmod(0o444)
    actions.set_documents(target=target, documents={}, actor=CLI)
    run_jobs(may_fail=True)
    (home / "w/ME.md").chmod(0o644)
    actions.sync_now(target)
    assert holding(home, "Lisbon") == {"w/MEMORY.md"}


def test_targets_that_overlap_write_an_item_once_and_take_over_from_each_other(
    add, serve, run_jobs, home
):
    serve("fact", "Lives in Lisbon.")
    serve("skill", skill_text())
    first = add("markdown", "~/.claude/CLAUDE.md"), add("skills", "~/.claude/skills")
    assert target_json(add("claude-code", "~"))["counts"] == {"at_source": 2}
    assert (home / ".claude/CLAUDE.md").read_text().count("Lisbon") == 1
    for target in first:
        actions.remove_target(target=target, actor=CLI)
    run_jobs()
    assert holding(home, "Lisbon") and holding(home, "Tag it.")


def test_lessons_about_tools_go_to_openclaws_tool_notes(add, person, decide, home):
    target = add("openclaw", home / "w")
    payload = kind_named("lesson").payload(type="error_avoidance", lesson="Set GOCACHE first.")
    draft = Draft(kind="lesson", payload=payload, source="hand")
    decide(decisions.approve, proposals.propose(person=person, draft=draft).item)
    assert "## Tools\n\n- Set GOCACHE first." in (home / "w/AGENTS.md").read_text()
    (home / "w/TOOLS.md").touch()
    actions.sync_now(target)
    assert holding(home, "GOCACHE") == {"w/AGENTS.md"}
