import pytest
from django.urls import reverse

from foundation.accounts.models import Role
from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.people import directory
from learning.review import audit_actions, decisions, proposals
from learning.review.models import Item
from tests.helpers import approve, approved

ERASE_CONTEXT = "/facts/erase/context/"


@pytest.fixture
def conversation(converse, run_jobs):
    conversation = converse("I live in Lisbon. I love sailing.")
    run_jobs()
    for item in Item.objects.filter(kind="fact"):
        approve(item)
    return conversation


def test_the_page_shows_quotes_and_filters_by_category(web, conversation):
    page = web.get(reverse("kind", args=["fact"]), {"facet": "context"}).text
    assert "I live in Lisbon." in page
    assert "sailing" not in page
    assert "2 of at most 100" in page


def test_a_fact_is_added_and_edited_in_the_browser(web, person):
    web.post(reverse("kind-add", args=["fact"]), {"key": "editor", "value": "<b>Helix</b>"})
    item = Item.objects.get()
    assert "editor: &lt;b&gt;Helix" in web.get(item.get_absolute_url()).text
    edit = {"key": "editor", "value": "Zed", "category": "preference"}
    web.post(item.get_absolute_url(), {"action": "save", "item": item.pk, "revision": 1, **edit})
    item = Item.objects.get()
    assert (item.head.text, item.facet, item.head.payload.source) == (
        "editor: Zed",
        "preference",
        "corrected",
    )


def test_a_key_of_65_characters_is_refused(web, person):
    response = web.post(reverse("kind-add", args=["fact"]), {"key": "k" * 65, "value": "Likes tea"})
    assert (response.status_code, Item.objects.count()) == (422, 0)


def test_erasing_a_category_blanks_its_quotes_and_leaves_the_rest(web, conversation):
    other = approved(directory.ensure_person("ana"), "fact", "Lives in Oslo")
    assert "Lives in Lisbon" in web.get(ERASE_CONTEXT).text
    web.post(ERASE_CONTEXT, {"confirm": "erase"})
    assert {item.head.text for item in Item.objects.all()} == {"Loves sailing", other.head.text}
    assert conversation.read_turns()[0].text == "█" * 17 + " I love sailing."


def test_a_category_is_not_erased_without_the_typed_word(web, conversation):
    assert web.post(ERASE_CONTEXT, {"confirm": "yes"}).status_code == 422
    assert Item.objects.count() == 2


@pytest.mark.parametrize(("role", "status"), [(Role.MEMBER, 404), (Role.AUDITOR, 403)])
def test_an_outsider_cannot_erase_a_persons_facts(sign_in, person, conversation, role, status):
    response = sign_in("ana", role).post(ERASE_CONTEXT, {"confirm": "erase", "person": person.pk})
    assert (response.status_code, Item.objects.count()) == (status, 2)


def test_an_inferred_fact_never_replaces_a_stated_one_silently(web, person, agent, conversation):
    actor = Actor(ActorKind.AGENT, agent.pk)
    guess = proposals.add(person=person, kind="fact", text="Lives in Porto", actor=actor)
    assert "only inferred" in web.get(guess.get_absolute_url()).text
    bulk = decisions.decide_many(
        decide=decisions.approve, action=audit_actions.APPROVED, seen=[(guess, 1)], actor=CLI
    )
    assert bulk.done == []
    assert approve(guess).state == "active"
