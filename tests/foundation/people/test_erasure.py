import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import models
from django.utils import timezone

from conversations.models import Conversation
from conversations.transcript import Origin, Turn
from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.audit.models import Entry
from foundation.data_rights import erasure
from foundation.data_rights.export import export, models_that_are
from foundation.encryption import caches
from foundation.encryption.keys import ErasedError
from foundation.errors import ForbiddenError
from foundation.jobs.models import Job
from foundation.people import directory
from foundation.people.models import Person
from foundation.privacy import Privacy
from learning.review.models import Item
from tests.helpers import approve, approved, pending, race

# Logins and sessions hold no learned content.
FRAMEWORK_APPS = {"auth", "contenttypes", "sessions", "axes", "account", "socialaccount"}


def own_models():
    return [m for m in apps.get_models() if m._meta.app_label not in FRAMEWORK_APPS]


@pytest.mark.parametrize("model", own_models(), ids=lambda model: model._meta.label)
def test_every_model_is_classified_for_export_and_erasure(model):
    assert isinstance(getattr(model, "privacy", None), Privacy), "declare `privacy` on it"
    links = [f for f in model._meta.fields if f.is_relation and f.related_model is Person]
    if model.privacy is Privacy.IMPERSONAL:
        assert not links
    elif model is not Person:
        assert model._meta.get_field("person").remote_field.on_delete is models.CASCADE


def test_forgetting_leaves_no_row_of_the_person_and_all_of_another(person, converse, run_jobs):
    other = directory.ensure_person("ana")
    for owner in (person, other):
        converse("I live in Lisbon.", person=owner, project="shop")
        approved(owner, "preference", "Keep answers short.")
    run_jobs()
    personal = list(models_that_are(Privacy.PERSONAL, Privacy.DERIVED))
    theirs = {model: model.objects.filter(person=other).count() for model in personal}

    receipt = erasure.forget(person=person, actor=CLI)

    assert not any(model.objects.filter(person=receipt.person_ref).exists() for model in personal)
    assert {model: model.objects.filter(person=other).count() for model in personal} == theirs
    assert (receipt.counts["conversations"], receipt.counts["items"]) == (1, 2)
    assert receipt.out_of_reach
    assert receipt.person_ref not in caches.cached_people()
    assert Entry.objects.filter(person_ref=receipt.person_ref, action="item.approved").exists()


def test_the_export_holds_what_was_said_and_learned_and_nothing_of_others(
    person, converse, run_jobs
):
    converse("I live in Lisbon.", id="c1")
    converse("I live in Oslo.", person=directory.ensure_person("ana"))
    run_jobs()
    data = export(person=person, actor=CLI)
    assert data["conversations"][0]["turns"][0]["text"] == "I live in Lisbon."
    assert data["items"][0]["evidence"][0]["conversation"] == "c1"
    assert "in Oslo" not in json.dumps(data)


def test_an_agent_cannot_erase(person):
    with pytest.raises(ForbiddenError):
        erasure.forget(person=person, actor=Actor(ActorKind.AGENT, "x"))


def test_work_in_flight_cannot_write_the_person_back(person, converse):
    in_flight = Person.objects.get(pk=person.pk)
    erasure.forget(person=person, actor=CLI)
    with pytest.raises(ErasedError):
        converse("I live in Lisbon.", person=in_flight)
    with pytest.raises(ErasedError):
        pending(in_flight, "fact", "Lives in Lisbon")
    assert not Job.objects.exclude(person=None).exists()


def test_nothing_is_learned_until_they_start_again(person):
    erasure.forget(person=person, actor=CLI)
    with pytest.raises(directory.ForgottenError):
        directory.ensure_person("me")
    assert directory.start_again(identifier="me", actor=CLI) == directory.ensure_person("me")


def test_older_conversations_return_only_by_hand(person, converse):
    hour = timedelta(hours=1)
    old = Turn("old", Origin.TYPED, "Before.", timezone.now() - hour)
    undated = Turn("undated", Origin.TYPED, "No date.")
    converse(undated, id="undated")
    erasure.forget(person=person, actor=CLI)
    again = directory.start_again(identifier="me", actor=CLI)

    assert converse(undated, id="undated", person=again, by_hand=False) is None
    assert converse(old, person=again, by_hand=False) is None
    new = Turn("new", Origin.TYPED, "After.", timezone.now() + hour)
    continued = converse(old, new, person=again, by_hand=False, title="Before.")
    assert [turn.text for turn in continued.read_turns()] == ["After."]
    assert continued.title == "After."
    assert converse(undated, id="undated", person=again, by_hand=True).turn_count == 1


def test_a_process_drops_a_person_whom_another_has_erased(person):
    cache = caches.PersonCache(lambda: 9)
    cache.put(person.pk, "kept")
    cache.put("erasedelsewhere0", "gone")
    directory.drop_erased_from_caches()
    assert cache.people() == {person.pk}


@pytest.mark.django_db(transaction=True)
def test_approval_racing_erasure_leaves_nothing(person):
    item = pending(person, "fact", "Lives in Lisbon")
    decided, receipt = race(lambda: approve(item), lambda: erasure.forget(person=person, actor=CLI))
    assert isinstance(decided, Item | ErasedError)
    assert receipt.counts["items"] == 1
    assert not Item.objects.exists()
    assert not Conversation.objects.exists()


def test_my_data_asks_for_the_word_and_gives_a_receipt(web, person, converse):
    converse("I live in Lisbon.")
    assert "Lisbon" in web.get("/my-data/export/").text
    assert web.post("/my-data/forget/", {"confirm": "yes"}).status_code == 422
    assert Conversation.objects.exists()
    assert (
        "Erasure receipt" in web.post("/my-data/forget/", {"confirm": "Forget"}, follow=True).text
    )
    assert "Start again" in web.get("/my-data/").text
    web.post("/my-data/start-again/")
    assert not directory.is_forgotten("me")
