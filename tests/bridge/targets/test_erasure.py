import pytest

from bridge.targets import actions, cleanup, jobs
from bridge.targets.models import Cleanup, Delivery, Edit
from foundation.audit.actors import CLI
from foundation.data_rights.erasure import forget
from foundation.people import directory
from learning.review import decisions
from learning.review.item_erasure import erase
from tests.bridge.files import edit, holding, line_with, skill_text, tree
from tests.helpers import approved, race


def test_forgetting_takes_edits_too_and_leaves_another_persons_block(add, serve, person, notes):
    ana = directory.ensure_person("ana")
    add("markdown", notes, person=ana)
    serve("fact", "Lives in Oslo.", person=ana)
    before = tree(notes.parent)
    add("markdown", notes)
    add("claude-code", notes.parent / "new" / ".claude")
    serve("fact", "Lives in Lisbon.")
    serve("skill", skill_text())
    edit(notes, line_with(notes, "Lisbon"), "- Moved to Porto.\nAnd more.\n")
    (notes.parent / "new/.claude/skills/release/SKILL.md~").write_text("Tag it.")
    receipt = forget(person=person, actor=CLI)
    assert tree(notes.parent) == before
    assert (receipt.counts["delivered_files"], receipt.outstanding) == (3, {})
    assert not Cleanup.objects.exists()


def test_a_target_that_is_offline_is_outstanding_and_is_cleared_without_the_key(
    add, serve, person, notes, tmp_path
):
    add("markdown", notes)
    serve("fact", "Lives in Lisbon.")
    away = notes.parent.rename(tmp_path / "unmounted")
    receipt = forget(person=person, actor=CLI)
    [entry] = receipt.outstanding.values()
    assert "can't be reached" in entry
    assert "Lisbon" not in str(Cleanup.objects.get().details)
    away.rename(notes.parent)
    cleanup.retry(Cleanup.objects.get())
    receipt.refresh_from_db()
    assert (notes.read_text(), receipt.outstanding) == ("# Mine\n", {})


def test_giving_up_on_a_target_moves_it_out_of_reach(add, serve, person, notes):
    add("markdown", notes)
    serve("fact", "Lives in Lisbon.")
    notes.chmod(0o444)
    receipt = forget(person=person, actor=CLI)
    cleanup.give_up(cleanup=Cleanup.objects.get(), actor=CLI)
    receipt.refresh_from_db()
    assert receipt.outstanding == {}
    assert str(notes) in receipt.out_of_reach[-1]


def test_erasing_an_item_destroys_its_edits_seen_or_not(add, serve, decide, run_jobs, notes):
    add("markdown", notes)
    add("skills", notes.parent / "skills")
    serve("preference", "Never use npm.")
    before = tree(notes.parent)
    items = serve("fact", "Lives in Lisbon."), serve("skill", skill_text())
    (notes.parent / "skills/release/notes.txt").write_text("Porto")
    decide(decisions.retire, items[1])
    edit(notes, "Lisbon", "Porto")
    jobs.check.enqueue(None)
    run_jobs()
    edit(notes, line_with(notes, "Porto"), "- Lives in Porto now.\n")
    erase(items=items, actor=CLI)
    run_jobs()
    assert tree(notes.parent) == before
    assert (Edit.objects.count(), Delivery.objects.count()) == (0, 1)


@pytest.mark.django_db(transaction=True)
def test_a_delivery_in_flight_cannot_write_a_forgotten_person_back(add, notes):
    for number in range(4):
        person = directory.ensure_person(f"person-{number}")
        target = add("markdown", notes, person=person)
        approved(person, "fact", "Lives in Lisbon.")
        _, receipt = race(
            lambda target=target: actions.sync_now(target),
            lambda person=person: forget(person=person, actor=CLI),
        )
        assert receipt.person_ref
        assert not holding(notes.parent, "Lisbon")
