from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from features.portal.links import new_portal_link
from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.errors import ForbiddenError
from foundation.people import directory
from learning.review.models import Item
from tests.helpers import pending


@pytest.fixture
def link(person):
    return new_portal_link(person=person, actor=CLI).url


def post(client, link, item, action, **fields):
    return client.post(link, {"item": item.pk, "revision": 1, "action": action, **fields})


def test_a_person_approves_corrects_and_erases_their_own_items(client, link, person):
    fact, style = pending(person, "fact", "Is a nurse"), pending(person, "preference", "Be brief.")
    assert "Is a nurse" in client.get(link).text
    post(client, link, fact, "approve")
    post(client, link, style, "correct", text="Be very brief.")
    served = {item.approved.text: item.approved.approved_by for item in Item.objects.served()}
    assert served == dict.fromkeys([fact.head.text, "Be very brief."], f"link:{person.pk}")
    post(client, link, fact, "erase", confirm="erase")
    assert Item.objects.get() == style


def test_it_reaches_no_other_person_no_skill_and_no_other_page(client, link, person):
    others = pending(directory.ensure_person("ana"), "fact", "Has a cat")
    skill = pending(person, "skill", "Tidy up\n\nRun make tidy")
    assert "Has a cat" not in client.get(link).text
    assert [post(client, link, item, "approve").status_code for item in (others, skill)] == [
        404,
        404,
    ]
    assert client.get("/").status_code == 302
    assert client.get(link.replace(person.pk, others.person_id)).status_code == 403


def test_it_decides_nothing_about_how_the_agent_works(client, link, person):
    for kind in ("scenario", "lesson", "methodology"):
        item = pending(person, kind, "Refund every zebra")
        assert post(client, link, item, "approve").status_code == 404
    assert "every zebra" not in client.get(link).text


def test_it_expires(client, link):
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert client.get(link).status_code == 403


def test_they_can_export_and_be_forgotten(client, link, converse):
    converse("I live in Lisbon.")
    assert "Lisbon" in client.get(link + "export/").text
    assert "You have been forgotten" in client.post(link + "forget/", {"confirm": "forget"}).text
    directory.start_again(identifier="me", actor=CLI)
    assert client.get(link).status_code == 403


def test_an_agent_cannot_have_one(client, cli, person):
    with pytest.raises(ForbiddenError):
        new_portal_link(person=person, actor=Actor(ActorKind.AGENT, "x"))

    def ask(*whose):
        headers = {"Authorization": "Bearer " + cli.json("token", "create", *whose)["token"]}
        return client.post("/api/v1/links", {"person": "me"}, "application/json", headers=headers)

    assert ask("--agent", "helper").status_code == 403
    cli("link")
    assert client.get(ask("--user", "me").json()["url"]).status_code == 200
