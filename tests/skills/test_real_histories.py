from benchmarks.skills import read
from conversations import locations
from skills.mining import procedures
from skills.signals import patterns


def test_the_routine_of_a_real_project_is_found_across_its_worktrees(shared_data):
    history = read([shared_data / "transcripts/claude_code/entireio__cli"])
    (found,) = procedures.find(t for t in history if locations.project_of(t).name == "cli")
    assert found.names == ("mise run fmt", "mise run lint", "mise run test")
    assert found.conversations == 4


def test_the_cure_for_a_denied_build_cache_is_found_in_real_conversations(shared_data):
    lessons = patterns.find(read([shared_data / "transcripts/codex/entireio__git-sync"]))
    (found,) = [lesson for lesson in lessons if "GOCACHE" in lesson.lesson]
    assert "Caches/go-build/…: operation not permitted" in found.problem
