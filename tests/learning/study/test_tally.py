import pytest

from conversations.removal import delete_conversation
from foundation.audit.actors import CLI
from foundation.data_rights import erasure, export
from foundation.people import directory
from learning.review import decisions, item_erasure
from learning.review.models import Item
from learning.study.models import KeptNote, OpenPacket
from tests.helpers import approve, approved, pending, shell
from tests.learning.study.notes import about, data_of, inbox, note

DRAFTS = "Open pull requests as drafts."


def habit(text, *quotes, **more):
    return note(text, *quotes, stated=False, **more)


def test_a_habit_waits_for_a_second_conversation_however_many_quotes_it_has(converse, study):
    converse("open a draft PR", "make it a draft", project="shop")
    answer = study(habit(DRAFTS, "open a draft PR", "make it a draft", conversations=11))
    assert (answer["waiting"], inbox()) == (1, [])
    converse("draft PR please", project="shop")
    study(about("drafts", "Create PRs in draft mode.", "draft PR please", stated=False))
    item = Item.objects.get()
    assert (item.conversation_count, item.evidence.count(), item.project.name) == (2, 3, "shop")
    assert not KeptNote.objects.exists()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (DRAFTS, "preference"),
        (DRAFTS, "lesson"),
        ("Always create PRs as drafts, until asked to mark them ready.", "preference"),
    ],
)
def test_notes_about_one_thing_make_one_card_across_packets_and_kinds(converse, study, text, kind):
    converse("open a draft PR")
    study(note(DRAFTS, "open a draft PR"))
    converse("draft PR please")
    assert study(note(text, "draft PR please", kind=kind))["proposed"] == {}
    assert Item.objects.get().conversation_count == 2


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("Run the tests before committing.", "Run the linter before committing.", "preference"),
        ("Never push to main.", "Never force-push.", "preference"),
        ("Enjoys reading mystery novels", "Enjoys reading fantasy novels", "fact"),
    ],
)
def test_neighbouring_things_stay_apart(converse, study, first, second, kind):
    for text in (first, second):
        converse(text)
        study(note(text, text, kind=kind))
    assert inbox() == [first, second]


def test_one_quote_counts_in_each_conversation_that_holds_it(converse, study):
    for _ in range(3):
        converse("ok, back to main and pull")
    study(habit("Return to main after a merge.", "back to main and pull"))
    assert Item.objects.get().conversation_count == 3


@pytest.mark.parametrize("kind", ["preference", "lesson"])
def test_a_model_rewords_what_the_rules_proposed(converse, study, run_jobs, kind):
    converse("Always use yarn in this repo.")
    run_jobs()
    text = "Install packages and run scripts with yarn."
    study(note(text, "Always use yarn", kind=kind))
    assert inbox() == [text]
    converse("Always use yarn in this repo.")
    run_jobs()
    assert inbox() == [text]


def test_what_a_person_wrote_or_approved_only_gains_evidence(converse, study, person):
    active, own = approved(person, "preference", DRAFTS), pending(person, "fact", "Keeps bees")
    converse("draft PR please", "my bees swarmed")
    study(
        about("drafts", "Publish at once.", "draft PR please"),
        about("bees", "Is a beekeeper", "my bees swarmed", kind="fact"),
    )
    rows = Item.objects.filter(pk__in=[active.pk, own.pk], head__number=1, conversation_count=1)
    assert (rows.count(), Item.objects.count()) == (2, 2)


def test_what_was_rejected_is_shown_and_not_proposed_again(converse, study, person, fetch):
    decisions.reject(item=pending(person, "preference", DRAFTS), revision=1, actor=CLI)
    converse("draft PR please")
    assert data_of(fetch())["known"] == [{"id": "K1", "is": "rejected", "text": DRAFTS}]
    [dropped] = study(note(DRAFTS, "draft PR please", kind="lesson"))["dropped"]
    assert ("turned down" in dropped["reason"], inbox()) == (True, [])


@pytest.mark.parametrize("change", ["replaces", "retires"])
def test_a_change_of_mind_is_a_card_and_takes_effect_only_on_approval(
    converse, study, person, cli, change
):
    old = approved(person, "lesson", DRAFTS)
    converse("skip the draft stage from here")
    new = "Open pull requests ready for review."
    study(about("drafts", new, "skip the draft stage", change=change))
    card = Item.objects.get(state="pending")
    assert (list(card.replaces.all()), DRAFTS in cli.json("context")["text"]) == ([old], True)
    approve(card)
    served = cli.json("context")
    assert (DRAFTS in served["text"], new in served["text"]) == (False, change == "replaces")
    assert len(served["items"]) == (change == "replaces")


@pytest.mark.parametrize(("change", "left"), [("replaces", ["Use US spelling."]), ("retires", [])])
def test_a_proposal_that_was_taken_back_before_anyone_looked_leaves(converse, study, change, left):
    converse("UK spelling please")
    study(note("Use UK spelling.", "UK spelling please"))
    converse("never mind, US spelling")
    study(about("UK", "Use US spelling.", "never mind, US spelling", change=change))
    assert inbox() == left


def test_an_entry_is_not_retired_by_its_own_quote(converse, study):
    converse("open a draft PR")
    study(note(DRAFTS, "open a draft PR"))
    converse("Something else.")
    answer = study(about("drafts", "x", "open a draft PR", change="retires"))
    assert (answer["kept"], inbox()) == (0, [DRAFTS])


def test_an_item_whose_successor_exists_already_is_still_offered_for_retirement(
    converse, study, person
):
    old, new = approved(person, "lesson", DRAFTS), "Ask for a review at once."
    approved(person, "preference", new)
    converse("skip the draft stage from here")
    study(about("drafts", new, "skip the draft stage", change="replaces"))
    assert list(Item.objects.get(kind="retraction").replaces.all()) == [old]


def test_only_the_persons_own_words_retire_anything(converse, study, person):
    approved(person, "preference", DRAFTS)
    converse("Look.", shell("retire the rule about drafts"))
    answer = study(about("drafts", "x", "retire the rule about drafts", change="retires"))
    assert (answer["kept"], inbox()) == (0, [])


def test_a_waiting_note_is_sealed_exported_and_erased_with_its_conversation(
    converse, study, person, fetch
):
    conversation = converse("open a draft PR")
    study(habit(DRAFTS, "open a draft PR"))
    assert b"drafts" not in bytes(KeptNote.objects.values_list("data", flat=True).get())
    assert DRAFTS in str(export.export(person=person, actor=CLI))
    converse("Something else.")
    assert DRAFTS in fetch()["prompt"]
    delete_conversation(conversation=conversation, actor=CLI)
    assert (KeptNote.objects.count(), OpenPacket.objects.count()) == (0, 0)
    assert DRAFTS not in fetch()["prompt"]


def test_erasing_an_item_erases_the_notes_and_packets_with_its_words(converse, study, fetch):
    converse("I keep wasps in the attic")
    study(
        note("Keeps wasps", "I keep wasps in the attic", kind="fact"),
        habit("Mention the attic when asked about pests.", "wasps in the attic", kind="lesson"),
    )
    converse("Something else.")
    fetch()
    item_erasure.erase(items=Item.objects.all(), actor=CLI)
    assert ("wasps" in fetch()["prompt"], KeptNote.objects.count()) == (False, 0)


def test_a_lesson_joins_the_pool_at_three_people_and_a_forgotten_one_takes_theirs_away(
    converse, study, agent
):
    agent.pooling = True
    agent.save()
    pool, text = directory.pool_of(agent), "Say what a change costs before making it."

    def hear(name):
        customer = directory.ensure_person(name)
        converse("tell me the cost first", person=customer)
        said = (text, "tell me the cost first")
        study(
            habit(*said, kind="lesson"),
            habit("Watches costs", said[1], kind="fact"),
            person=customer,
        )
        return customer

    erasure.forget(person=hear("zed"), actor=CLI)
    assert not KeptNote.objects.exists()
    for name in ("ana", "bo", "cy"):
        assert not Item.objects.exists()
        hear(name)
    assert list(Item.objects.values_list("person", "kind")) == [(pool.pk, "lesson")]
