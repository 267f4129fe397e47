"""A delivery changes nothing about how a host, git or a formatter treats a person's own files."""

import pytest

from bridge.targets import actions
from bridge.targets.files import bullets
from bridge.targets.models import Delivery, MadePaths
from bridge.targets.status import target_json
from conversations.locations import project_at
from conversations.projects import ensure_project
from foundation.audit.actors import CLI
from foundation.data_rights.erasure import forget
from learning.review import decisions
from learning.review.models import Item, Scope
from tests.bridge.files import edit, git, holding, repository, skill_text, tree

CHECK_IN = "Always check in with me before deleting files."


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def shop(home):
    return repository(home / "shop")


@pytest.fixture
def project(person, shop):
    return ensure_project(person, project_at(shop))


@pytest.fixture
def rule(serve, project):
    return serve("preference", "Never use npm.", Scope(project_id=project.pk))


def old_block(target, *items):
    """As version 0.1.0 wrote one."""
    tag, tags = bullets.tag_of(target.pk), [bullets.tag_of(item.pk) for item in items]
    lines = [bullets.Bullet.of(t, i.head.text).lines[0] for t, i in zip(tags, items, strict=True)]
    end = f"<!-- signoff:end {tag} {bullets.roll_of(tags)} -->"
    return "\n".join([f"<!-- signoff:begin {tag} first -->", *lines, end, ""])


@pytest.mark.parametrize(
    ("host", "theirs", "written"),
    [
        ("claude-code", "AGENTS.md", ".claude/rules/signoff.md"),
        ("hermes", "CLAUDE.md", "CLAUDE.md"),
        ("hermes", ".cursorrules", ".cursorrules"),
        ("hermes", ".hermes.md", ".hermes.md"),
        ("opencode", "CLAUDE.md", "CLAUDE.md"),
        ("codex", "CLAUDE.md", "AGENTS.override.md"),
    ],
)
def test_a_projects_target_hides_no_file_of_the_teams(
    add, shop, project, rule, host, theirs, written
):
    (shop / theirs).write_text("Use tabs.\n")
    before = tree(shop)
    target = add(host, shop, project=project)
    assert holding(shop, "use npm") == {written}
    actions.remove_target(target=target, actor=CLI)
    assert tree(shop) == before


def test_an_override_makes_way_for_a_team_file_that_comes_later(add, shop, project, rule):
    (shop / "CLAUDE.md").write_text("Use tabs.\n")
    target = add("codex", shop, project=project)
    (shop / "AGENTS.md").write_text("Use tabs.\n")
    actions.sync_now(target)
    assert holding(shop, "use npm") == {"AGENTS.md"} and not (shop / "AGENTS.override.md").exists()


def test_opencode_goes_on_loading_claude_codes_file_and_gets_an_item_once(add, serve, home):
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("Be brief.\n")
    add("claude-code", "~")
    add("opencode", "~")
    serve("fact", "Lives in Lisbon.")
    assert holding(home, "Lisbon") == {".claude/CLAUDE.md"}
    assert (home / ".claude/CLAUDE.md").read_text().count("Lisbon") == 1


def test_claude_code_is_not_given_what_it_reads_in_agents_md(add, shop, project, rule):
    add("claude-code", shop, project=project)
    codex = add("codex", shop, project=project)
    assert holding(shop, "use npm") == {"AGENTS.md"}
    actions.remove_target(target=codex, actor=CLI)
    add("claude-code", shop, project=project)
    assert holding(shop, "use npm") == {".claude/rules/signoff.md"}


def test_what_the_first_version_wrote_to_claude_local_md_is_moved(add, shop, project, rule):
    target, old = add("claude-code", shop, project=project), shop / "CLAUDE.local.md"
    (shop / ".claude/rules/signoff.md").unlink()
    old.write_text(old_block(target, rule))
    MadePaths().add(old)
    row = Delivery.objects.get()
    row.place = str(old)
    row.save()
    actions.sync_now(target)
    assert holding(shop, "use npm") == {".claude/rules/signoff.md"} and not old.exists()


@pytest.mark.parametrize("host", ["claude-code", "codex", "cursor"])
def test_signoffs_own_files_stay_out_of_git_status(add, serve, person, shop, project, host):
    before = tree(shop)
    add(host, shop, project=project)
    serve("preference", "Never use npm.", Scope(project_id=project.pk))
    serve("skill", skill_text(), Scope(project_id=project.pk))
    assert len(holding(shop, "use npm") | holding(shop, "Tag it.")) == 2
    assert git(shop, "--no-optional-locks", "status", "--porcelain") == ""
    forget(person=person, actor=CLI)
    assert tree(shop) == before


def test_codexs_global_file_takes_no_room_from_a_project(add, home, shop, project, rule):
    (home / ".codex").mkdir()
    (home / ".codex/AGENTS.md").write_text("x" * 40_000)
    assert target_json(add("codex", shop, project=project))["counts"] == {"delivered": 1}


def test_a_formatters_rewrite_is_no_edit(add, serve, home):
    notes = home / "NOTES.md"
    targets = add("markdown", notes), add("skills", home / "skills")
    serve("preference", "Never edit **generated** files by hand.")
    serve("skill", skill_text(body="* Tag it\n* Push *it*"))
    edit(notes, "**generated** files", "__generated__\n  files")
    edit(home / "skills/release/SKILL.md", "* Tag it\n* Push *it*", "\n- Tag it\n- Push _it_")
    for target in targets:
        assert target_json(actions.sync_now(target))["counts"] == {"delivered": 1}
    assert [item.head.number for item in Item.objects.all()] == [1, 1]


def test_hermes_would_drop_a_shared_file_for_one_item_so_that_item_stays_out(
    add, serve, home, shop, project, rule
):
    (home / ".hermes").mkdir()
    serve("preference", CHECK_IN, Scope(project_id=project.pk))
    [left_out] = target_json(add("codex", shop, project=project))["left_out"]
    assert "check in with" in left_out["reason"] and not holding(shop, "check in")


class TestHermesMemory:
    @pytest.fixture
    def memory(self, home):
        path = home / ".hermes/memories/USER.md"
        path.parent.mkdir(parents=True)
        path.write_text("Likes tea")
        return path

    @pytest.fixture
    def target(self, add, memory):
        return add("hermes", "~")

    @pytest.fixture
    def facts(self, serve, target):
        return [serve("fact", text) for text in ("Lives in Lisbon.", "Works as a nurse.")]

    @staticmethod
    def entries(memory):
        return [each.partition(" <!--")[0] for each in memory.read_text().split("\n§\n")]

    @staticmethod
    def rewrite(memory, words, new):
        """As Hermes' memory tool does."""
        entries = (new if words in each else each for each in memory.read_text().split("\n§\n"))
        memory.write_text("\n§\n".join(filter(None, entries)))

    def test_each_item_is_an_entry_and_one_that_hermes_would_block_is_held_back(
        self, serve, person, home, memory, target, facts
    ):
        serve("preference", CHECK_IN)
        assert self.entries(memory) == ["Likes tea", "Lives in Lisbon.", "Works as a nurse."]
        [left_out] = target_json(target)["left_out"]
        assert "check in with" in left_out["reason"] and not holding(home, "check in")
        forget(person=person, actor=CLI)
        assert memory.read_text() == "Likes tea"

    def test_an_entry_that_hermes_replaces_is_a_revision(self, decide, memory, target, facts):
        memory.write_text(memory.read_text() + "\n§\nHas a cat")
        self.rewrite(memory, "Lisbon", "Moved to Porto in May.")
        for _ in range(2):
            assert target_json(actions.sync_now(target))["counts"] == {"edited": 1, "delivered": 1}
        assert Item.objects.get(pk=facts[0].pk).head.text == "Moved to Porto in May."
        decide(decisions.reject, facts[0])
        assert self.entries(memory)[1:] == ["Lives in Lisbon.", "Works as a nurse.", "Has a cat"]

    def test_an_entry_that_hermes_removes_stays_out(self, memory, target, facts):
        self.rewrite(memory, "Lisbon", "")
        assert target_json(actions.sync_now(target))["counts"] == {"deleted": 1, "delivered": 1}
        assert self.entries(memory) == ["Likes tea", "Works as a nurse."]

    def test_the_first_versions_block_is_split(self, memory, target, facts):
        memory.write_text("Likes tea\n§\n" + old_block(target, *facts).replace(" first", ""))
        assert target_json(actions.sync_now(target))["counts"] == {"delivered": 2}
        assert self.entries(memory) == ["Likes tea", "Lives in Lisbon.", "Works as a nurse."]
