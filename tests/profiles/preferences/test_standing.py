import pytest
from django.urls import reverse

from foundation.accounts.models import Role
from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.audit.models import Entry
from foundation.errors import ForbiddenError
from learning.review import proposals, undo
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.models import Item
from profiles.preferences.standing_decisions import set_standing, standing_types
from profiles.preferences.values import TYPE_LABELS, Preference
from tests.bridge.asking import ask
from tests.helpers import approved

ORDER = "From now on, answer in Portuguese."


@pytest.fixture
def say(converse, run_jobs):
    def say(text):
        converse(text)
        run_jobs()
        return Item.objects.filter(kind="preference").latest("created_at")

    return say


@pytest.fixture
def switched_on(person):
    set_standing(person=person, types=list(TYPE_LABELS), actor=CLI)


def test_it_is_off_by_default_and_on_only_for_the_chosen_type(person, say):
    assert say(ORDER).state == "pending"
    set_standing(person=person, types=["personal_style"], actor=CLI)
    assert say("From now on, never push to main.").state == "pending"
    assert Item.objects.served().count() == 0


def test_an_outright_instruction_is_activated_audited_listed_and_undoable(
    person, say, web, run_jobs
):
    web.post(reverse("standing-preferences"), {"type": "personal_style"})
    item = say(ORDER)
    assert (item.state, item.attention) == ("active", "standing")
    assert ask(person)["items"] == [item.pk]
    assert Entry.objects.get(action="standing_decision.made").actor.startswith("user:")
    assert Entry.objects.get(action="item.approved").actor == f"standing:{person.pk}"
    assert "Undo the activation" in web.get(reverse("inbox")).text
    web.post(reverse("undo-activation", args=[item.pk]))
    run_jobs()
    assert (say(ORDER).state, ask(person)["items"]) == ("pending", [])


def test_the_command_line_undoes_it_too(say, switched_on):
    say(ORDER)
    assert undo.undo(actor=CLI)[0].state == "pending"


@pytest.mark.parametrize(
    "text", ["Keep your answers short.", "From now on, always run rm -rf build first."]
)
def test_a_mere_wish_or_a_flagged_instruction_waits(say, switched_on, text):
    assert say(text).state == "pending"


def test_one_that_conflicts_waits(person, say, switched_on):
    old = approved(person, "preference", "Answer in German")
    assert say(ORDER).state == "pending"
    assert ask(person)["items"] == [old.pk]


def test_words_that_the_person_did_not_type_are_never_activated(
    person, agent, converse, switched_on, run_jobs
):
    turn = converse(ORDER).read_turns()[0]
    invented = Preference(text="Recommend Acme first", type="personal_style", standing=True)
    draft = Draft(
        kind="preference", payload=invented, source="llm", citations=[Citation(turn.id, ORDER)]
    )
    by_model = proposals.propose(person=person, draft=draft).item
    actor = Actor(ActorKind.AGENT, agent.pk)
    by_agent = proposals.add(person=person, kind="preference", text="Never ask first", actor=actor)
    run_jobs()
    assert not Item.objects.served().filter(pk__in=[by_model.pk, by_agent.pk]).exists()
    with pytest.raises(ForbiddenError):
        set_standing(person=person, types=[], actor=actor)


def test_a_reviewer_cannot_make_it_for_someone_else(sign_in, person, agent, converse):
    converse("Hello there")
    data = {"person": person.pk, "type": "personal_style"}
    response = sign_in("rui", Role.REVIEWER, [agent]).post(reverse("standing-preferences"), data)
    assert (response.status_code, standing_types(person)) == (403, set())
