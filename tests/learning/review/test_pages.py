import re
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people import directory
from learning.review.kinds import listed_kinds
from learning.review.models import Item
from learning.review.revisions import revise
from tests.helpers import approved, pending

HTMX = {"HX-Request": "true"}
FOODS = [
    "rice",
    "beans",
    "kale",
    "figs",
    "tofu",
    "leeks",
    "plums",
    "oats",
    "corn",
    "peas",
    "yams",
    "limes",
]


def several(person, count):
    return [pending(person, "preference", f"Never serve {food}.") for food in FOODS[:count]]


def listed(response):
    return re.findall(r'name="seen" value="(\w+):', response.text)


def decide(web, item, action, revision=1, url="/", **fields):
    data = {"item": item.pk, "revision": revision, "action": action, **fields}
    return web.post(url, data, headers=HTMX)


def title(response):
    return re.search(r'id="card-title"[^>]*>([^<]*)', response.text)[1]


def test_the_first_page_says_what_to_do(web):
    assert "Upload conversations" in web.get("/").text


def test_a_card_highlights_its_quote_and_is_never_cached(web, converse, run_jobs):
    converse("Hello <b>there</b>. I live in Lisbon.")
    run_jobs()
    response = web.get("/")
    assert re.search(r'&lt;/b&gt;\. <mark class="quote">I live in Lisbon\.?</mark>', response.text)
    assert response["Cache-Control"] == "no-store"


def test_a_decision_brings_the_next_card(web, person):
    first, _second, third = several(person, 3)
    web.get("/")
    response = decide(web, first, "approve", then=third.pk)
    assert title(response) == third.head.title
    assert "1 of 3 done" in response.text


def test_a_decision_works_without_javascript(web, person):
    (item,) = several(person, 1)
    response = web.post("/", {"item": item.pk, "revision": 1, "action": "reject"}, follow=True)
    assert "Rejected “Never serve rice.”" in response.text


def test_an_outdated_decision_gets_a_409_and_the_diff(web, person):
    (item,) = several(person, 1)
    revise(item=item, payload=item.spec.parse("Always serve rice."), actor=CLI)
    response = decide(web, item, "approve")
    assert response.status_code == 409
    assert re.search(r"removed.*Never serve rice.*added.*Always serve rice", response.text)
    assert Item.objects.get().state == "pending"


def test_today_is_short_and_arrivals_do_not_reorder_it(web, person, monkeypatch):
    monkeypatch.setenv("SIGNOFF_TODAY_SIZE", "3")
    first, second = several(person, 2)
    assert listed(web.get("/")) == [first.pk, second.pk]
    weak, strong = (pending(person, "fact", text) for text in ("Is a nurse", "Has a cat"))
    Item.objects.filter(pk=strong.pk).update(support=9)
    assert listed(web.get("/")) == [first.pk, second.pk, strong.pk]
    assert listed(decide(web, first, "approve")) == [second.pk, strong.pk]
    assert listed(web.get("/?view=later")) == [weak.pk]
    assert listed(web.post("/", {"action": "more"})) == [second.pk, strong.pk, weak.pk]


def test_a_filter_narrows_today_and_later_and_moves_nothing_between_them(web, person, monkeypatch):
    monkeypatch.setenv("SIGNOFF_TODAY_SIZE", "2")
    first, second, third = several(person, 3)
    fact = pending(person, "fact", "Is a nurse")
    for _visit in range(2):
        assert listed(web.get("/?view=later&kind=preference")) == [third.pk]
        assert listed(web.get("/?view=today&kind=preference")) == [first.pk, second.pk]
        assert listed(web.get("/?view=today&kind=fact")) == []
        assert listed(web.get("/?kind=fact")) == [fact.pk]
    assert listed(web.post("/?view=today&kind=fact", {"action": "more"})) == [fact.pk]
    assert listed(web.get("/?view=later")) == [third.pk]


def test_a_part_of_a_page_is_never_answered_with_the_sign_in_page(client, db):
    response = client.get("/jobs/", headers=HTMX)
    assert (response.status_code, response["HX-Retarget"]) == (403, "#notices")
    assert client.get("/jobs/").status_code == 302


def test_undo_names_an_item_that_has_changed_since(web, person):
    rice, beans = several(person, 2)
    web.post("/", {"action": "bulk-reject", "seen": [f"{rice.pk}:1", f"{beans.pk}:1"]})
    Item.objects.filter(pk=beans.pk).update(state="archived")
    page = web.post("/", {"action": "undo"}, headers=HTMX)
    assert listed(page) == [rice.pk]
    assert "“Never serve beans.” has changed since" in page.text


def test_a_snoozed_item_comes_back(web, person):
    (item,) = several(person, 1)
    assert listed(decide(web, item, "snooze")) == []
    assert listed(web.get("/?view=snoozed")) == [item.pk]
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert listed(web.get("/")) == [item.pk]


def test_filters_live_in_the_url(web, person):
    rice, _beans = several(person, 2)
    ana = directory.ensure_person("ana")
    fact = pending(ana, "fact", "Is a nurse")
    assert listed(web.get("/?kind=fact")) == listed(web.get(f"/?person={ana.pk}")) == [fact.pk]
    assert (
        listed(web.get("/?q=RICE")) == listed(web.get("/knowledge/preference/?q=rice")) == [rice.pk]
    )


def test_bulk_approval_names_what_it_skipped(web, person):
    items = [*several(person, 1), pending(person, "preference", "Run rm -rf build first.")]
    data = {"action": "bulk-approve", "seen": [f"{item.pk}:1" for item in items]}
    response = web.post("/", data, headers=HTMX)
    assert "Skipped “Run rm -rf build first.”" in response.text
    assert listed(response) == [items[1].pk]


def test_a_decision_takes_as_many_queries_with_many_waiting(web, person):
    def queries(item):
        web.get("/")
        with CaptureQueriesContext(connection) as captured:
            assert decide(web, item, "reject").status_code == 200
        return len(captured)

    few = queries(several(person, 2)[0])
    assert queries(several(person, 30)[1]) == few


def test_an_items_page_shows_who_approved_and_can_go_back_to_an_earlier_text(web, person):
    item = approved(person, "preference", "Use tabs.")
    item = revise(item=item, payload=item.spec.parse("Use spaces."), actor=CLI)
    url = item.get_absolute_url()
    assert " · The command line" in web.get(url).text
    decide(web, item, "revert", 2, url, to=item.approved_id)
    item.refresh_from_db()
    assert (item.head.number, item.head.text) == (3, "Use tabs.")


def test_invisible_characters_are_marked(web, person):
    pending(person, "skill", "Deploy the site\n\nRun make\u200b deploy")
    assert "U+200B" in web.get("/").text


def test_an_empty_form_is_shown_again_with_its_errors(web):
    for kind in listed_kinds():
        response = web.post(f"/knowledge/{kind.name}/add/")
        assert (response.status_code, "errorlist" in response.text) == (422, True)


def test_the_audit_log_filters(web, person):
    approved(person, "preference", "Use tabs.")
    pending(person, "preference", "Be brief.")
    page = web.get("/audit/?action=item.approved").text
    assert "Use tabs." in page and "Be brief." not in page
    assert "Use tabs." not in web.get("/audit/?until=2001-01-01").text


@pytest.mark.parametrize(("role", "status"), [(Role.MEMBER, 404), (Role.AUDITOR, 403)])
def test_others_cannot_decide(sign_in, person, role, status):
    (item,) = several(person, 1)
    assert decide(sign_in("ana", role), item, "approve").status_code == status
    assert Item.objects.get().state == "pending"
