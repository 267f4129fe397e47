import re

import pytest
from django.urls import URLResolver, get_resolver

from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.audit.models import Entry
from foundation.people import directory
from learning.review import revisions
from learning.review.models import Item
from tests.helpers import pending


@pytest.fixture
def fact(person):
    return pending(person, "fact", "Lives in Lisbon")


def test_a_reviewer_lists_approves_and_retires(as_user, api, fact):
    owner = as_user()
    assert [each["id"] for each in owner.get("/items", state="pending").json()] == [fact.pk]
    assert owner.get("/items", kind="skill").json() == []
    assert owner.post(f"/items/{fact.pk}/approve", {"revision": 1}).json()["state"] == "active"
    assert api.post("/context", {}).json()["items"] == [fact.pk]
    assert owner.post(f"/items/{fact.pk}/retire", {"revision": 1}).json()["state"] == "deprecated"
    assert Entry.objects.get(action="item.approved").actor == f"user:{owner.token.user_id}"


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_decision_needs_the_present_revision(as_user, fact, decision):
    revisions.revise(item=fact, payload=fact.spec.parse("Lives in Porto"), actor=CLI)
    owner, path = as_user(), f"/items/{fact.pk}/{decision}"
    assert owner.post(path, {"revision": 1}).status_code == 409
    assert owner.post(path, {}).status_code == 422
    assert owner.post(path, {"revision": 2}).status_code == 200


def test_each_role_reaches_what_it_does_in_the_browser(as_user, agent, fact):
    path = f"/items/{fact.pk}/approve"
    auditor, member = as_user("aud", Role.AUDITOR), as_user("ana", Role.MEMBER)
    assert len(auditor.get("/items").json()) == 1
    assert Entry.objects.filter(action="person.viewed", person_ref=fact.person_id).count() == 1
    assert auditor.post(path, {"revision": 1}).status_code == 403
    assert member.get("/items").json() == []
    assert member.post(path, {"revision": 1}).status_code == 404
    bound = as_user("boss", person=directory.ensure_person("ana"))
    assert bound.post(path, {"revision": 1}).status_code == 404
    assert bound.get("/people/me/export").status_code == 403
    assert member.post("/context", {}).status_code == 403


def test_export_and_erasure_are_for_that_person_or_an_admin(as_user, as_agent, agent, person, fact):
    directory.ensure_person("team/ana@example.org")
    strangers = as_agent(person=person), as_user("rui", Role.REVIEWER, [agent])
    for stranger in strangers:
        assert stranger.get("/people/me/export").status_code == 403
        assert stranger.delete("/people/me").status_code == 403
    own, admin = as_user("me", Role.MEMBER), as_user("boss")
    assert own.get("/people/me/export").json()["items"][0]["text"] == "Lives in Lisbon"
    assert own.delete("/people/me").json()["key_destroyed"]
    assert admin.get("/people/me/export").status_code == 404
    assert admin.get("/people/team/ana@example.org/export").status_code == 200
    assert admin.delete("/people/team/ana@example.org").status_code == 200
    assert strangers[0].post("/context", {}).status_code == 401


def every_route(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from every_route(pattern.url_patterns, path)
        else:
            yield path


def test_an_agents_token_cannot_approve_by_any_route(as_agent, fact):
    api = as_agent(scopes=["search"])
    # Without this, a page would turn the token away for the lack of a CSRF cookie alone.
    api.client.handler.enforce_csrf_checks = False
    body = {"revision": 1, "item": fact.pk, "action": "approve", "state": "active"}
    body |= {"seen": f"{fact.pk}:1", "kind": "fact", "text": fact.head.text, "result": "success"}
    routes = [route for route in every_route(get_resolver().url_patterns) if "^" not in route]
    assert len(routes) > 50
    for route in routes:
        path = re.sub(r"<[^>]+>", fact.pk, route)
        encoding = {"content_type": "application/json"} if path.startswith("/api/") else {}
        api.client.post(path, body, **encoding)
    assert Item.objects.get().state == "pending"
    for decision in ("approve", "reject", "retire"):
        assert api.post(f"/items/{fact.pk}/{decision}", {"revision": 1}).status_code == 403
    assert api.get("/items").status_code == api.get(f"/items/{fact.pk}").status_code == 403
