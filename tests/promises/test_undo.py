"""The button says what it will undo, and does only that."""

import pytest

from foundation.audit.actors import CLI, Actor
from foundation.people.directory import ensure_person
from learning.review import undo
from learning.review.models import Decision
from learning.trust.outcomes import record_outcome
from learning.trust.transitions import standing_of
from tests.bridge.asking import in_project
from tests.helpers import approved, pending
from tests.promises.browsing import button, now, press, served


@pytest.fixture
def tabs(web, person):
    item = pending(person, "preference", "Use tabs.")
    press(web, web.get("/"), "Approve")
    return item


def test_the_button_names_its_decision_and_undoes_no_other(web, person, tabs):
    first_tab = web.get("/")
    assert "Approved “Use tabs.”" in button(first_tab, "Undo")["words"]
    pending(person, "preference", "Be brief.")
    press(web, web.get("/"), "Approve")
    for _ in range(2):
        press(web, first_tab, "Undo")
        assert served() == ["Be brief."]


def test_an_items_page_undoes_only_what_was_done_to_that_item(web, person, tabs):
    other = pending(person, "fact", "Keeps bees")
    assert button(web.get(other.get_absolute_url()), "Undo") is None
    assert button(web.get("/knowledge/fact/"), "Undo") is None
    press(web, web.get("/"), "Approve")
    press(web, web.get(tabs.get_absolute_url()), "Undo")
    assert served() == ["Keeps bees"]


@pytest.mark.parametrize(
    "act", ["approve none", "approve again", "erase an item", "erase a conversation", "forget"]
)
def test_after_an_act_that_leaves_nothing_to_undo_nothing_is(web, person, converse, tabs, act):
    url, data = {
        "approve none": ("/", {"action": "bulk-approve"}),
        "approve again": ("/", {"action": "bulk-approve", "seen": f"{tabs.pk}:1"}),
        "erase an item": (f"/items/{pending(person, 'fact', 'Rows').pk}/erase/", {}),
        "erase a conversation": (f"/conversations/{converse('Hello.').pk}/erase/", {}),
        "forget": ("/my-data/forget/", {"confirm": "forget", "person": ensure_person("ana").pk}),
    }[act]
    web.post(url, {"confirm": "erase", **data})
    assert "data-key" not in button(web.get("/"), "Undo")["attrs"]
    assert "Nothing was undone" in web.post("/", {"action": "undo"}).text
    assert served() == ["Use tabs."]
    web.post("/", {"action": "undo"})
    assert served() == []


def test_the_command_does_not_reach_past_an_erasure_unasked(cli, person):
    approved(person, "preference", "Use tabs.")
    cli.json("erase", approved(person, "fact", "Keeps bees").pk, "--yes")
    assert cli("undo").exit_code == 1
    assert served() == ["Use tabs."]
    assert "Undone: Approved “Use tabs.”" in cli("undo").stderr


def test_a_mis_clicked_outcome_is_undone_and_the_approval_stays(web, tabs):
    page = press(web, web.get(tabs.get_absolute_url()), "It did not")
    assert standing_of(now(tabs)).uses == 1
    press(web, page, "Undo")
    assert (standing_of(now(tabs)).uses, served()) == (0, ["Use tabs."])


def record(item):
    standing = standing_of(now(item))
    names = ("successes", "uses", "spent_successes", "spent_uses", "deficit", "demoted_from")
    return now(item).state, [getattr(standing, name) for name in names]


def test_undoing_outcomes_goes_back_through_every_record_and_lifts_a_demotion(person):
    lesson, history = approved(person, "lesson", "Run make lint first."), []
    for result in ["success"] + ["failure"] * 12:
        history.append(record(lesson))
        record_outcome(item=now(lesson), result=result, actor=CLI)
    assert now(lesson).state == "quarantined"
    for earlier in reversed(history):
        undo.undo(actor=CLI)
        assert record(lesson) == earlier


def test_an_outcome_is_undone_whatever_agents_have_reported_since(person, agent):
    rated, twin = (approved(person, "lesson", text) for text in ("Lint first.", "Commit often."))
    record_outcome(item=rated, result="failure", actor=CLI)
    for item in (rated, twin):
        for result in ("failure", "success"):
            record_outcome(item=item, result=result, actor=Actor("agent", agent.pk))
    undo.undo(actor=CLI)
    assert record(rated) == record(twin)


def test_a_change_of_scope_that_was_stored_by_the_first_release_is_undone(person):
    item, shop = approved(person, "preference", "Use tabs."), in_project(person, "shop")
    approval = item.changes.get()
    decision = Decision.objects.create(actor=str(CLI), action="item.revised")
    widened = {**approval.after, "project_id": None, "scope_agent_id": None}
    before = {**widened, "project_id": shop.project_id}
    item.changes.create(person=person, decision=decision, position=0, before=before, after=widened)
    undo.undo(actor=CLI)
    assert now(item).scope == now(item).approved.scope == shop
