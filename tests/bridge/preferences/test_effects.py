import pytest
from django.urls import reverse

from bridge.preferences import write_through
from bridge.preferences.models import Failure, Memory
from features.search.engine import search
from foundation.audit.actors import CLI
from foundation.encryption.fields import Ciphertext
from foundation.jobs.models import Job
from learning.review import decisions
from learning.review.item_erasure import erase
from learning.trust.outcomes import record_outcome
from profiles.tags.actions import set_tags
from profiles.tags.models import Tag
from tests.bridge.asking import ask, in_project, made, retire, skill
from tests.helpers import approved


def tagging(person, text, name, value, **scope):
    target = {"kind": "tag", "name": name, "value": value}
    return made(person, "preference", **scope, text=text, type="hard_constraint", target=target)


def favouring(person, item):
    target = {"kind": item.kind, "name": item.pk}
    text = f"Favour {item.pk}"
    return made(person, "preference", text=text, type="behavioral_preference", target=target)


def order(person, query, items, **fields):
    return [item for pk in ask(person, query, **fields)["items"] for item in items if item.pk == pk]


def test_a_style_becomes_a_memory_in_the_context_and_in_search(person):
    style = approved(person, "preference", "Answer in bullet points")
    memory = Memory.objects.get()
    assert (memory.layer, memory.preference_id) == ("style", style.pk)
    assert ask(person)["items"] == [style.pk]
    assert search(person=person, query="bullet points").json()[0]["item"] == style.pk
    retire(style)
    assert search(person=person, query="bullet points").json() == ask(person)["items"] == []


def test_a_learned_tag_never_overrides_the_persons_own(person, web):
    set_tags(person=person, values={"units": "imperial"}, actor=CLI)
    rule = tagging(person, "Only use SI measures", "units", "metric")
    assert Tag.objects.get(preference=rule).source == "learned_preference"
    assert "units: imperial" in ask(person)["text"]
    assert "own value, “imperial”, wins" in web.get(rule.get_absolute_url()).text
    set_tags(person=person, values={"units": ""}, actor=CLI)
    assert "units: metric" in ask(person)["text"]


def test_withdrawing_one_of_two_preferences_leaves_the_others_value(person):
    tagging(person, "Never use slang", "tone", "formal")
    newer = tagging(person, "You must sound like a friend", "tone", "casual")
    assert "tone: casual" in ask(person)["text"]
    retire(newer)
    assert "tone: formal" in ask(person)["text"]


def test_a_projects_tag_stays_in_it(person):
    shop = in_project(person, "shop")
    tagging(person, "Never act without asking", "autonomy", "ask_first", scope=shop)
    assert "autonomy: ask_first" in ask(person, scope=shop)["text"]
    assert ask(person)["text"] == ""


def test_an_invalid_tag_is_not_written_and_the_item_says_so(person, web):
    rule = tagging(person, "Never be dull", "tone", "sparkling")
    assert not Tag.objects.exists()
    assert ask(person)["items"] == [rule.pk]
    assert "is not a valid tag here" in web.get(rule.get_absolute_url()).text


def test_a_favoured_skill_comes_first_but_only_among_those_that_match(person, web):
    best = skill(person, "deploy-the-site", "Deploy the site to production.")
    next_best = skill(person, "deploy-slowly", "Deploy the site to a canary, and then the rest.")
    unrelated = skill(person, "tidy-imports", "Sort and prune Python imports.")
    skills, query = [best, next_best, unrelated], "deploy the site to production"
    preference, _ = favouring(person, next_best), favouring(person, unrelated)
    assert order(person, query, skills) == [next_best, best]
    retire(preference)
    assert order(person, query, skills) == [best, next_best]
    erase(items=[next_best], actor=CLI)
    assert "has been erased" in web.get(preference.get_absolute_url()).text


@pytest.mark.parametrize("winner", [0, 1])
def test_a_favoured_scenario_wins_a_tie(person, winner):
    same = {"description": "Refund an order", "keywords": ["refund"]}
    twins = [made(person, "scenario", id=name, playbook=[name], **same) for name in ("a", "b")]
    favouring(person, twins[winner])
    assert order(person, "Please refund my order", twins)[0] == twins[winner]


def test_a_favoured_methodology_comes_first_within_its_tier_and_no_higher(person):
    texts = "A flaky test passes on a rerun", "RSI above 70 means overbought", "Rain delays trains"
    proven, first, second = rules = [approved(person, "methodology", text) for text in texts]
    for _ in range(10):
        record_outcome(item=proven, result="success", actor=CLI)
    assert order(person, "", rules, unproven=True) == [proven, first, second]
    favouring(person, second)
    assert order(person, "", rules, unproven=True) == [proven, second, first]


def test_a_failed_write_leaves_the_decision_shows_on_the_item_and_is_retried(
    person, web, monkeypatch
):
    def broken(*arguments, **options):
        # A real failure of the database, which would spoil a transaction on PostgreSQL.
        list(Memory.objects.raw("SELECT * FROM no_such_table"))

    with monkeypatch.context() as patch:
        patch.setattr(Memory, "save", broken)
        style = approved(person, "preference", "Answer in bullet points")
        web.post(reverse("retry-preference", args=[style.pk]))
    assert style.state == "active"
    assert "The decision stands" in web.get(style.get_absolute_url()).text
    assert Job.objects.filter(name=write_through.retry.name, state="queued").exists()
    write_through.retry.run_now(person.pk, item=style.pk)
    assert not Failure.objects.exists()
    assert ask(person)["items"] == [style.pk]


def test_a_style_that_could_not_be_removed_is_not_served(person, monkeypatch):
    style = approved(person, "preference", "Answer in bullet points")
    monkeypatch.setattr(Memory, "delete", lambda row: 1 / 0)
    decisions.retire(item=style, revision=1, actor=CLI)
    assert Memory.objects.exists()
    assert search(person=person, query="bullet points").json() == ask(person)["items"] == []


def test_the_sweep_rebuilds_what_is_missing_or_damaged(person):
    approved(person, "preference", "Answer in bullet points")
    tagging(person, "Never use slang", "tone", "formal")
    before = ask(person)["text"]
    Tag.objects.all().delete()
    Memory.objects.update(text=Ciphertext(b"damaged"))
    write_through.sweep.work(None)
    assert (Tag.objects.get().value, Memory.objects.get().text) == (
        "formal",
        "Answer in bullet points",
    )
    assert ask(person)["text"] == before
