from datetime import UTC, datetime

from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people.agents import ensure_agent
from foundation.people.directory import ensure_person
from tests.helpers import reply


def test_a_result_is_highlighted_escaped_and_links_to_its_turn(converse, web):
    conversation = converse("Hello.", reply("<script>alert(1)</script> rounds the invoice."))
    html = web.get("/search/", {"q": "invoices"}).text
    assert "<mark>invoice</mark>" in html
    assert "<script>alert" not in html
    turn = conversation.read_turns()[1]
    assert f"{conversation.pk}/?turn={turn.id}#turn-{turn.id}" in html
    assert f'id="turn-{turn.id}"' in web.get(f"/conversations/{conversation.pk}/").text


def test_bad_filters_are_explained(web):
    response = web.get("/search/", {"q": "x", "since": "2025-02-01", "until": "2025-01-01"})
    assert response.status_code == 422
    assert "The first day is after the last" in response.text


def test_the_empty_page_offers_an_import(web):
    assert "Import conversations" in web.get("/search/").text


def test_a_reviewer_finds_only_their_agents_share_and_a_member_nothing(converse, agent, sign_in):
    ana = ensure_person("ana")
    converse("Refund for the kettle.", person=ana)
    other = ensure_agent(name="other", actor=CLI, learn=False)[0]
    converse("Refund for the toaster.", person=ana, agent=other)
    reviewer = sign_in("rui", Role.REVIEWER, [agent])
    for query in ("refund", ""):
        html = reviewer.get("/search/", {"q": query, "person": ana.pk}).text
        assert "kettle" in html
        assert "toaster" not in html
    member = sign_in("bo", Role.MEMBER)
    assert member.get("/search/", {"q": "refund", "person": ana.pk}).status_code == 404


def test_results_follow_typing_and_open_at_the_turn(installation, browser_page, tmp_path):
    (tmp_path / "c.json").write_text(
        '{"messages": [{"role": "user", "content": "Hello."},'
        ' {"role": "assistant", "content": "The invoice is rounded."}]}'
    )
    installation.json("import", tmp_path / "c.json")
    browser_page.goto(installation.serve())
    browser_page.goto(f"{installation.url}/search/")
    browser_page.keyboard.type("invoices")
    browser_page.locator("article:has(mark) a").click()
    assert "The invoice is rounded." in browser_page.locator(".turn:target").inner_text()


def test_filters_with_no_words_list_what_passes_them(converse, web):
    converse("Fix the kettle.", project="shop", started_at=datetime(2025, 3, 5, 12, tzinfo=UTC))
    converse("Mend the toaster.", project="blog", started_at=datetime(2025, 6, 5, 12, tzinfo=UTC))
    for filters in ({"project": "shop"}, {"until": "2025-04-01"}):
        html = web.get("/search/", filters).text
        assert "kettle" in html
        assert "toaster" not in html
    assert "Nothing found" in web.get("/search/", {"project": "garden"}).text
