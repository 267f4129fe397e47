import pytest

from benchmarks.followup import simulation
from conversations.models import Conversation
from foundation.audit.actors import CLI
from foundation.people.agents import ensure_agent
from foundation.people.models import Project
from learning.followup import figures, not_sticking, significance
from learning.followup.models import Mention
from learning.review import decisions, undo
from learning.review.models import Item, Scope
from tests.helpers import approve, approved
from tests.learning.followup.test_mentions import AGAIN, OTHER, answer

RULE = "Open pull requests as drafts."


def test_a_rule_that_ended_the_repeats_is_said_to_have_helped(person, say, deliver, web):
    say(*[AGAIN, AGAIN, OTHER] * 5, ago=9)
    rule = approved(person, "preference", RULE)
    say()
    assert "It has reached no agent yet" in web.get(rule.get_absolute_url()).text
    deliver()
    say(*[OTHER] * 9)
    page = web.get(rule.get_absolute_url()).text
    assert "Said in 10 of 15 conversations before; in 0 of 9 since." in page
    assert "too early" in page
    say(OTHER)
    assert "Seems to have helped" in web.get(rule.get_absolute_url()).text
    helped, _rest = web.get("/insights/").text.split("Rules that don't stick")
    assert "in 0 of 10 since" in helped


def test_what_only_a_model_could_find_before_is_no_drop(cli, tmp_path, say, deliver, web):
    remarks = [
        "not yet",
        "too eager",
        "go slower",
        "too soon",
        "not ready",
        "hold back",
        "unpublish",
        "why live",
        "undo that",
        "hide it",
    ]
    say(*remarks, ago=9)
    answer(
        cli,
        tmp_path,
        {"kind": "preference", "text": RULE, "quotes": remarks, "scope": "everywhere"},
    )
    rule = approve(Item.objects.get())
    deliver()
    say(*[OTHER] * 10)
    page = web.get(rule.get_absolute_url()).text
    assert "Said in 10 of 10" in page and "No clear change" in page
    answer(cli, tmp_path)
    assert "Seems to have helped" in web.get(rule.get_absolute_url()).text


@pytest.mark.parametrize("setting", simulation.SETTINGS, ids=str)
def test_a_rule_that_changes_nothing_is_seldom_said_to_help(setting):
    assert simulation.share_said_to_help(setting, left=1, trials=500) <= 0.05


def test_a_clear_drop_is_seen():
    assert significance.has_dropped([True, False, False, False] * 9 + [False] * 4, [False] * 31)
    assert not significance.has_dropped([False] * 9 + [True] * 5, [False] * 100)


def test_two_more_conversations_return_it_to_the_inbox(rule, say, deliver, attention, web):
    deliver()
    say(AGAIN, AGAIN, ago=2)
    say([AGAIN, AGAIN])
    assert attention(rule) == ""
    say(AGAIN)
    assert attention(rule) == "not_sticking"
    card = web.get("/").text
    assert "The agent had this rule in 2 conversations" in card and "Reword it" in card


def test_one_that_is_kept_returns_only_after_two_new_conversations(rule, say, attention):
    say(AGAIN, AGAIN)
    assert approve(rule).state == "active"
    say(AGAIN)
    assert attention(rule) == ""
    say(AGAIN)
    assert attention(rule) == "not_sticking"
    assert decisions.reject(item=rule, revision=1, actor=CLI).state == "deprecated"
    undo.undo(actor=CLI)
    assert attention(rule) == "not_sticking"


def test_a_wrong_match_takes_it_out_of_the_inbox(rule, say, attention, web):
    say(AGAIN, "Which pull requests are open?")
    wrong = next(one for one in Mention.objects.all() if one.quote != AGAIN)
    web.post(f"/mentions/{wrong.pk}/mark/", {"wrong": "yes"})
    assert attention(rule) == ""
    not_sticking.mark(mention=wrong, wrong=False, actor=CLI)
    assert attention(rule) == "not_sticking"


def test_with_no_target_one_is_offered(rule, say, web):
    say(AGAIN, AGAIN)
    card = web.get("/").text
    assert "nothing had delivered it to helper" in card and "/agents/targets/new/" in card


def test_another_hosts_files_do_not_count_as_reaching(cli, tmp_path, rule, say, web):
    ensure_agent(name="codex", actor=CLI)
    cli.json("target", "add", "codex", str(tmp_path))
    say(AGAIN, AGAIN)
    assert "nothing had delivered it to helper" in web.get("/").text


def test_in_another_project_the_wider_scope_is_offered_for_sign_off(person, say, deliver, web):
    say(OTHER, ago=1)
    shop = Project.objects.get()
    rule = approved(person, "preference", RULE, Scope(project_id=shop.pk))
    say(AGAIN, AGAIN, project="blog")
    assert "which were in another project" in web.get("/").text
    web.post(f"/items/{rule.pk}/widen/", {"revision": 1, "cause": "other_project"})
    rule = Item.objects.get(pk=rule.pk)
    assert (rule.attention, rule.project, rule.head.project) == ("changed", shop, None)


def test_each_week_has_its_share_of_repeats_and_each_project_its_cost(person, rule, say):
    say(AGAIN, OTHER, ago=15)
    say([AGAIN, "Add a coupon field."], ago=1)
    held = Conversation.objects.all()
    assert [(w.typed, w.repeats) for w in figures.weeks(held) if w.typed] == [(2, 0), (2, 1)]
    (cost,) = figures.costs(person, Item.objects.all(), held)
    assert (cost.project.name, cost.items) == ("shop", 1) and 5 <= cost.tokens <= 10
