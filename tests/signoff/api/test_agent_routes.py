import pytest

from conversations.models import Conversation
from foundation.audit.actors import CLI
from foundation.data_rights import erasure
from foundation.people import directory
from foundation.people.agents import ensure_agent
from learning.review import decisions, revisions, undo
from learning.review.models import Item, Scope
from tests.bridge.asking import in_project
from tests.helpers import approve, approved, pending

SAID = {"role": "user", "content": "I live in Lisbon."}


def test_a_conversation_is_stored_once_extended_and_learned_from(api, agent, run_jobs):
    first = api.post("/conversations", {"id": "c1", "agent": "someone-else", "messages": [SAID]})
    assert (first.status_code, first.json()["created"]) == (202, True)
    assert api.post("/conversations", {"id": "c1", "messages": [SAID]}).json()["turns"] == 0
    answer, more = {"role": "assistant", "content": "Noted."}, {"role": "user", "content": "Bye."}
    api.post("/conversations", {"id": "c1", "messages": [SAID, answer]})
    api.post("/conversations", {"id": "c1", "messages": [more], "ended": True})
    run_jobs()
    stored = Conversation.objects.get()
    assert (stored.agent, stored.turn_count, stored.ended) == (agent, 3, True)
    assert "Lisbon" in Item.objects.get(state="pending").head.text


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not JSON"),
        (b"", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b"[]", 422, "one JSON object"),
        (b'{"messages": []}', 422, "one or more"),
        (b'{"messages": [{"role": "robot"}]}', 422, "Message 1"),
    ],
    ids=range(6),
)
def test_a_bad_body_gets_its_cause_and_stores_nothing(api, body, status, cause):
    response = api.post("/conversations", body)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert directory.find_person("me") is None


def test_a_body_that_is_too_large_gets_413(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert api.post("/conversations", {"messages": [SAID]}).status_code == 413
    assert api.post("/context", {"query": "x" * 20}).status_code == 413


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_encodings_and_half_an_emoji_are_taken(api, encoding):
    body = '{"query": "caf\u00e9 \\ud83d", "messages": [{"role": "user", "content": "\\ud83d hi"}]}'
    assert api.post("/conversations", body.encode(encoding)).status_code == 202
    assert api.post("/context", body.encode(encoding)).status_code == 200


def test_a_paused_or_forgotten_person_gets_nothing_stored(api, person):
    directory.set_paused(person=person, paused=True, actor=CLI)
    for _state in ("paused", "forgotten"):
        assert api.post("/conversations", {"messages": [SAID]}).status_code == 409
        assert api.post("/proposals", {"kind": "fact", "text": "Likes tea"}).status_code == 409
        assert api.post("/context", {"query": "hello there"}).json()["text"] == ""
        if found := directory.find_person("me"):
            erasure.forget(person=found, actor=CLI)
    assert directory.find_person("me") is None


def test_a_bound_token_reaches_only_its_person(as_agent, person):
    ana = directory.ensure_person("ana")
    mine, hers = approved(person, "fact", "Lives in Lisbon"), approved(ana, "fact", "Likes tea")
    bound, unbound = as_agent(person=ana, scopes=["search"]), as_agent()
    assert bound.post("/context", {}).json()["items"] == [hers.pk]
    assert unbound.post("/context", {}).json()["items"] == [mine.pk]
    assert unbound.post("/context", {"person": "ana"}).json()["items"] == [hers.pk]
    body = {"person": "me", "messages": [SAID], "kind": "fact", "text": "x", "change": "clear"}
    for path in ("/context", "/conversations", "/proposals", "/profile/requests"):
        assert bound.post(path, body).status_code == 403
    for path in ("/search", "/profile", "/proposals"):
        assert bound.get(path, q="x", person="me").status_code == 403
    assert bound.get(f"/items/{mine.pk}/state").status_code == 404
    assert bound.post("/outcomes", {"item": mine.pk, "result": "failure"}).status_code == 404


def test_the_context_takes_as_few_queries_for_many_items(
    api, person, django_assert_max_num_queries
):
    for n in range(10):
        approved(person, "lesson", f"Pass --flag-{n} to tool{n}.")
    assert api.client.generic("POST", "/api/v1/context").status_code == 200
    with django_assert_max_num_queries(8):
        assert len(api.post("/context", {}).json()["items"]) == 5


def test_search_needs_its_scope_and_is_marked_as_history(api, as_agent, converse, run_jobs):
    converse("The staging database lives on host kestrel.", id="c9")
    run_jobs()
    assert api.get("/search", q="kestrel").status_code == 403
    searcher = as_agent(scopes=["search"])
    (hit,) = searcher.get("/search", q="kestrel", limit=3).json()
    assert (hit["conversation"], hit["type"]) == ("c9", "quoted_history")
    assert searcher.get("/search", q="kestrel", outcome="failure").json() == []
    assert searcher.get("/search", q="x" * 513).status_code == 422


def test_a_proposal_is_pending_and_a_rejected_one_stays_rejected(api, person):
    response = api.post("/proposals", {"kind": "preference", "text": "Never use npm"})
    shape = response.json()
    assert (response.status_code, shape["state"], shape["text"]) == (
        201,
        "pending",
        "Never use npm",
    )
    assert api.post("/context", {}).json()["items"] == []
    decisions.reject(item=Item.objects.get(), revision=1, actor=CLI)
    again = api.post("/proposals", {"kind": "preference", "text": "never use npm."}).json()
    assert (again["id"], again["state"]) == (shape["id"], "rejected")


@pytest.mark.parametrize("kind", ["digest", "request", "nonsense"])
def test_only_the_listed_kinds_can_be_proposed(api, kind):
    assert (
        "fact, preference" in api.post("/proposals", {"kind": kind, "text": "x"}).json()["detail"]
    )


def test_an_agent_never_sees_unapproved_text(api, person, converse, run_jobs):
    converse("I live in Lisbon. It has been that way since the Quokka years.")
    run_jobs()
    learned, waiting = Item.objects.get(), pending(person, "fact", "Keeps a Quokka")
    changed = approved(person, "preference", "Keep answers short")
    edit = changed.spec.edited(changed.head.payload, "Sign off as Quokka")
    revisions.revise(item=changed, payload=edit, actor=CLI)
    responses = [
        api.post("/context", {"query": "pets"}),
        api.get("/profile"),
        api.get("/proposals"),
        *(api.get(f"/items/{item.pk}/state") for item in (learned, waiting, changed)),
        *(api.post("/outcomes", {"item": i.pk, "result": "success"}) for i in (waiting, changed)),
        api.post("/proposals", {"kind": "preference", "text": "Keep answers short"}),
        api.post("/profile/requests", {"change": "edit", "item": changed.pk, "text": "Be brief"}),
    ]
    assert not [each.text for each in responses if "Quokka" in each.text or "Lisbon" in each.text]
    listed = responses[2].json()["items"]
    assert {each["id"] for each in listed} >= {learned.pk, waiting.pk, changed.pk}
    assert all(each.keys() == {"id", "kind", "url"} for each in listed)
    repeat = api.post("/proposals", {"kind": "fact", "text": learned.head.text}).json()
    assert (repeat["id"], repeat["evidence"]) == (learned.pk, [])


def test_an_items_text_is_given_only_where_it_is_served(api, person):
    rule = approved(person, "preference", "Never use npm", in_project(person, "shop"))
    other = Scope(agent_id=ensure_agent(name="other", actor=CLI)[0].pk)
    foreign = approved(person, "fact", "Likes tea", other)
    assert api.get(f"/items/{rule.pk}/state", project="shop").json()["text"] == "Never use npm"
    assert api.get(f"/items/{rule.pk}/state", project="blog").json()["text"] is None
    assert api.get(f"/items/{foreign.pk}/state").status_code == 404


def test_an_outcome_counts_once_for_each_key(api, person):
    lesson = approved(person, "lesson", "Start the database first.")
    for result, key in [("success", "a"), ("success", "a"), ("failure", "b"), ("aborted", "c")]:
        shape = api.post("/outcomes", {"item": lesson.pk, "result": result, "key": key}).json()
    assert (shape["trust"]["successes"], shape["trust"]["uses"]) == (1, 2)


def test_a_request_to_edit_waits_as_a_revision(api, person):
    fact = approved(person, "fact", "Lives in Lisbon")
    body = {"change": "edit", "item": fact.pk, "text": "Lives in Porto", "reason": "They moved."}
    assert api.post("/profile/requests", body).json()["waiting"]
    assert api.get("/profile").json()["facts"][0]["text"] == "Lives in Lisbon"
    fact = Item.objects.get()
    assert fact.head.reason == "helper asks for this change. They moved."
    approve(fact)
    assert api.get("/profile").json()["facts"][0]["text"] == "Lives in Porto"


def test_a_request_to_clear_is_one_inbox_item_that_is_approved_and_undone_as_one(api, person, web):
    approved(person, "fact", "Lives in Lisbon")
    approved(person, "preference", "Never use npm")
    lesson = approved(person, "lesson", "Start the database first.")
    before = api.get("/profile").json()
    asked = [api.post("/profile/requests", {"change": "clear"}).json()["id"] for _ in range(2)]
    assert api.get("/profile").json() == before
    assert asked == 2 * [Item.objects.exclude(attention="").get().pk]
    assert "Clear the profile: 2 items" in web.get("/").text
    approve(Item.objects.get(pk=asked[0]))
    assert api.post("/context", {}).json()["items"] == [lesson.pk]
    assert api.post("/profile/requests", {"change": "clear"}).status_code == 409
    undo.undo(actor=CLI)
    assert api.get("/profile").json() == before


def test_a_request_to_remove_takes_only_that_item(api, person):
    fact, kept = (approved(person, "fact", text) for text in ("Lives in Lisbon", "Likes tea"))
    assert api.post("/profile/requests", {"change": "remove"}).status_code == 404
    asked = api.post("/profile/requests", {"change": "remove", "item": fact.pk}).json()
    approve(Item.objects.get(pk=asked["id"]))
    assert api.post("/context", {}).json()["items"] == [kept.pk]


def test_an_applications_ids_may_be_numbers_in_every_route(api):
    messages = [{"role": "user", "content": "Hello."}]
    api.post("/conversations", {"id": 7, "person": 42, "messages": messages})
    item = approved(directory.get_person("42"), "fact", "Lives in Lisbon")
    assert api.post("/context", {"person": 42, "conversation": 7}).json()["items"] == [item.pk]
    for key in (1, "1"):
        answer = api.post("/outcomes", {"item": item.pk, "result": "success", "key": key})
        assert answer.json()["trust"]["uses"] == 1
