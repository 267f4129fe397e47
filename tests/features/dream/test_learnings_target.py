from foundation.audit.actors import CLI
from foundation.data_rights.erasure import forget
from learning.review import decisions
from learning.review.drafts import Draft, Source
from learning.review.kinds import kind_named
from learning.review.models import Item
from learning.review.proposals import propose
from tests.helpers import approve, approved


def lesson(person, type_, text):
    payload = kind_named("lesson").payload(type=type_, lesson=text)
    draft = Draft(kind="lesson", payload=payload, source=Source.HAND)
    return approve(propose(person=person, draft=draft, actor=CLI).item)


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.md")}


def test_each_lesson_goes_to_its_file_and_is_withdrawn(person, cli, run_jobs, tmp_path):
    cli.json("target", "add", "learnings", tmp_path)
    error = lesson(person, "error_avoidance", "Set GOCACHE first.")
    lesson(person, "guidance", "Bisect before guessing.")
    lesson(person, "wish", "Open the browser.")
    approved(person, "fact", "Lives in Lisbon.")
    run_jobs()
    written = files(tmp_path)
    assert "GOCACHE" in written.pop(".learnings/ERRORS.md")
    assert "Bisect" in written.pop(".learnings/LEARNINGS.md")
    assert "browser" in written.pop(".learnings/FEATURES.md")
    assert written == {}
    decisions.retire(item=error, revision=1, actor=CLI)
    run_jobs()
    assert ".learnings/ERRORS.md" not in files(tmp_path)


def test_a_digest_is_written_once_approved_and_erasure_restores_the_file(
    person, converse, dream, cli, run_jobs, tmp_path
):
    notes = tmp_path / "memory" / "2026-03-11.md"
    notes.parent.mkdir()
    notes.write_text("My own notes.\n")
    cli.json("target", "add", "learnings", tmp_path)
    cli.json("target", "add", "markdown", tmp_path / "AGENTS.md")
    converse("Fix the checkout rounding.")
    (proposal,) = dream()["proposals"]
    assert proposal["documents"] == [str(notes)]
    run_jobs()
    assert files(tmp_path) == {"memory/2026-03-11.md": "My own notes.\n"}
    approve(Item.objects.get(kind="digest"))
    run_jobs()
    assert list(files(tmp_path)) == ["memory/2026-03-11.md"]
    assert "checkout rounding" in notes.read_text()
    forget(person=person, actor=CLI)
    run_jobs()
    assert notes.read_text() == "My own notes.\n"
