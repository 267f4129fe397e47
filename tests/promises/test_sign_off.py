"""Nothing reaches an agent without sign-off on exactly that."""

import re

import pytest

from features.portal.links import new_portal_link
from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.errors import ConflictError
from learning.review import decisions, undo
from learning.review.models import EVERYWHERE
from learning.review.revisions import revise
from tests.bridge.asking import ask, in_project
from tests.helpers import approved, pending
from tests.promises.browsing import decide, now, press, served

SKILL = "---\nname: tidy-up\ndescription: Tidy the repository.\n---\n1. Run make tidy.\n"


def edit(item, text=None, scope=None):
    payload = item.spec.parse(text) if text else now(item).head.payload
    return revise(item=item, payload=payload, scope=scope, actor=CLI)


def move_to(web, item, project):
    """Through the editor, with its other fields as they are."""
    form = item.spec.make_form(None, now(item))
    fields = {name: form[name].value() or "" for name in form.fields}
    data = {"item": item.pk, "revision": now(item).head.number, "action": "save", **fields}
    place = {"scope-project": project, "scope-agent": ""}
    return web.post(item.get_absolute_url(), data | place, follow=True)


def test_a_wider_scope_waits_for_approval_and_can_be_rejected(web, person, target):
    everywhere, shop = target("markdown", "global.md"), in_project(person, "shop")
    lesson = approved(person, "lesson", "Run make lint first.", shop)
    page = move_to(web, lesson, "")
    assert "make lint" not in everywhere() + ask(person, "make lint")["text"]
    assert re.search(r"removed.*Applies to: shop.*added.*Applies to: every project", page.text)
    assert "global.md" in page.text.partition("What approval writes")[2]
    press(web, page, "Reject")
    assert (now(lesson).state, now(lesson).scope) == ("active", shop)
    assert "make lint" not in everywhere()
    press(web, move_to(web, lesson, ""), "Approve")
    assert "make lint" in everywhere()
    undo.undo(actor=CLI)
    assert "make lint" not in everywhere()


def test_a_narrower_scope_removes_nothing_until_it_is_approved(web, person, target):
    folder, skill = target("skills", "skills"), approved(person, "skill", SKILL)
    assert "make tidy" in folder()
    page = move_to(web, skill, in_project(person, "shop").project_id)
    assert "make tidy" in folder()
    assert re.search(r"removed.*make tidy", page.text.partition("What approval writes")[2])
    press(web, page, "Approve")
    assert folder() == ""


def test_a_card_cannot_be_approved_after_another_tab_widened_it(web, person):
    lesson = pending(person, "lesson", "Run make lint first.", in_project(person, "shop"))
    card = web.get("/")
    move_to(web, lesson, "")
    refusal = press(web, card, "Approve")
    assert (refusal.status_code, served()) == (409, [])
    assert "Applies to: every project" in refusal.text


def test_a_change_of_scope_is_not_approved_in_bulk(web, person):
    item = approved(person, "preference", "Use tabs.", in_project(person, "shop"))
    edit(item, scope=EVERYWHERE)
    web.post("/", {"action": "bulk-approve", "seen": f"{item.pk}:{now(item).head.number}"})
    assert now(item).project_id


@pytest.fixture
def moving(person):
    """Lisbon is served, and Porto waits."""
    return edit(approved(person, "fact", "Lives in Lisbon"), "Lives in Porto")


def test_lists_and_their_search_show_what_is_approved(web, cli, moving):
    for text in (web.get("/knowledge/fact/").text, cli("items").stdout):
        assert "in Lisbon" in text and "in Porto" not in text
    assert moving.pk in web.get("/knowledge/fact/?q=lisbon").text
    assert moving.pk not in web.get("/knowledge/fact/?q=porto").text
    assert moving.pk in web.get("/?q=porto").text
    assert "<h1>Lives in Lisbon</h1>" in web.get(moving.get_absolute_url()).text


def test_a_tick_in_the_list_decides_about_the_revision_beside_it(web, moving):
    seen = re.search(r'name="seen" value="([^"]+)', web.get("/knowledge/fact/").text)[1]
    web.post("/knowledge/fact/", {"action": "bulk-approve", "seen": seen})
    assert served() == ["Lives in Lisbon"]
    web.post("/knowledge/fact/", {"action": "bulk-retire", "seen": seen})
    assert served() == []


def test_the_audit_log_shows_the_revision_that_each_entry_is_about(web, moving):
    decide(decisions.reject, moving)
    edit(moving, "Lives in Faro")
    decide(decisions.retire, moving)
    rows = re.findall(
        r'>(\w+)</td>\s*<td class="main"><a[^>]*>Lives in (\w+)', web.get("/audit/").text
    )
    assert rows[::-1] == [
        ("Proposed", "Lisbon"),
        ("Approved", "Lisbon"),
        ("Edited", "Porto"),
        ("Rejected", "Porto"),
        ("Edited", "Faro"),
        ("Retired", "Lisbon"),
    ]


def test_the_portal_shows_what_is_in_use_beside_what_waits(client, person, moving):
    page = client.get(new_portal_link(person=person, actor=CLI).url).text
    waiting, _heading, in_use = page.partition("<h2>In use</h2>")
    assert "Lives in Porto" in waiting
    assert "Lives in Lisbon" in in_use and "Lives in Porto" not in in_use


def test_a_fact_that_is_restored_replaces_the_one_that_replaced_it(web, person):
    old = approved(person, "fact", "Lives in Lisbon")
    approved(person, "fact", "Lives in Porto")
    decide(decisions.restore, old)
    card = web.get("/")
    assert "It replaces “Lives in Porto”" in card.text
    press(web, card, "Approve")
    assert served() == ["Lives in Lisbon"]


def test_an_edit_into_the_opposite_of_another_replaces_it(web, person):
    approved(person, "preference", "Always use emojis.")
    edit(approved(person, "preference", "Be brief."), "Never use emojis.")
    card = web.get("/")
    assert "It replaces “Always use emojis.”" in card.text
    press(web, card, "Approve")
    assert served() == ["Never use emojis."]


def test_an_edit_that_is_no_longer_the_opposite_replaces_nothing(person):
    approved(person, "preference", "Always use emojis.")
    item = edit(approved(person, "preference", "Be brief."), "Never use emojis.")
    decide(decisions.reject, item)
    decide(decisions.approve, edit(item, "Be very brief."))
    assert served() == ["Always use emojis.", "Be very brief."]


def test_a_rival_that_is_approved_while_the_edit_waits_is_found_too(person):
    rival = pending(person, "preference", "Always use emojis.")
    decide(decisions.reject, rival)
    item = edit(approved(person, "preference", "Be brief."), "Never use emojis.")
    decide(decisions.restore, rival)
    decide(decisions.approve, rival)
    decide(decisions.approve, item)
    assert served() == ["Never use emojis."]


def test_an_exception_that_is_widened_replaces_the_rule(person):
    approved(person, "preference", "Always use emojis.")
    item = approved(person, "preference", "Never use emojis.", in_project(person, "shop"))
    decide(decisions.approve, edit(item, scope=EVERYWHERE))
    assert served() == ["Never use emojis."]


def test_an_undo_does_not_bring_an_item_back_beside_its_opposite(person):
    other = Actor(ActorKind.USER, "7")
    decisions.retire(item=approved(person, "fact", "Lives in Lisbon"), revision=1, actor=other)
    approved(person, "fact", "Lives in Porto")
    with pytest.raises(ConflictError):
        undo.undo(actor=other)
    assert served() == ["Lives in Porto"]


@pytest.mark.parametrize("other", ["pending", "narrower"])
def test_a_merge_cannot_take_an_item_from_the_agents(web, person, target, other):
    notes, item = target("markdown", "a.md"), approved(person, "preference", "Use tabs.")
    edit(item, "Use tabs everywhere.")
    if other == "pending":
        into = pending(person, "preference", "Be brief.")
    else:
        into = approved(person, "preference", "Be brief.", in_project(person, "shop"))
    page = web.post("/", {"item": item.pk, "revision": 2, "action": "merge", "into": into.pk})
    assert "Use tabs." in notes()
    assert "agents would lose it" in page.text
