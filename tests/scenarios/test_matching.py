import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from foundation.audit.actors import CLI
from foundation.errors import InvalidError
from learning.review import decisions, revisions
from learning.review.models import Item, Scope
from scenarios import library
from scenarios.context_entries import matching_scenarios
from scenarios.scenario import Scenario
from tests.helpers import approve, approved, pending

pytestmark = pytest.mark.usefixtures("model")

YAML = """\
scenarios:
- id: refund
  description: Refund an order
  keywords: [refund, money back, 退款]
  examples: [I want a refund, give me my money back, return this and refund me]
  skills: [payments]
  playbook: [Look up the order., Ask why.]
- id: weather
  description: Tell the weather
  keywords: weather, forecast
"""


@pytest.fixture
def shop(person):
    added = library.import_yaml(person=person, data=YAML.encode(), origin="a.yaml", actor=CLI).added
    return {item.head.payload.id: approve(item) for item in added}


@pytest.fixture
def match(person):
    def match(query, **options):
        found = matching_scenarios(person=person, scope=Scope(), query=query, **options)
        return {each.item.approved.payload.id: each for each in found}

    return match


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("can I be reimbursed for my purchase? I want to return it for a refund", {"refund"}),
        ("what's the forecast for Oslo", {"weather"}),
        ("这个订单我要退款", {"refund"}),
        ("refund my last order and tell me tomorrow's weather", {"refund", "weather"}),
        ("how tall is Mount Everest?", set()),
        ("yes, do that", set()),
        ("\0", set()),
    ],
)
def test_a_request_matches_one_scenario_several_or_none(shop, match, query, ids):
    assert set(match(query)) == ids


def test_keywords_match_without_the_embedding_model(no_model, shop, match):
    assert set(match("please refund the lamp")) == {"refund"}
    assert match("how tall is Mount Everest?") == {}


def test_a_playbook_is_required_or_advice_and_a_trial_is_labelled(person, match):
    item = pending(
        person, "scenario", "Refund an order\n1. Ask why.\nSkills: payments\nKeywords: refund"
    )
    decisions.start_trial(item=item, revision=1, actor=CLI)
    (strict,) = match("I want a refund").values()
    assert strict.text.splitlines() == [
        "Refund an order",
        "Required steps. Follow them in order:",
        "1. Ask why.",
        "Skills: payments",
        "(This playbook is on trial. Report whether it worked.)",
    ]
    assert "Advice." in match("I want a refund", strict=False)["refund-an-order"].text


def test_a_boost_wins_a_tie(person, match):
    twins = [approved(person, "scenario", f"id: {id}\ndescription: Plan a trip") for id in "ab"]
    assert list(match("plan a trip")) == ["a", "b"]
    assert list(match("plan a trip", boosts={twins[1].pk: 1.2})) == ["b"]


def test_an_edit_changes_nothing_until_it_is_approved(shop, match):
    edited = Scenario(id="weather", description="Order a pizza", keywords=["pizza"])
    item = revisions.revise(item=shop["weather"], payload=edited, actor=CLI)
    assert (set(match("weather today")), match("get me a pizza")) == ({"weather"}, {})
    approve(item)
    assert (match("weather today"), set(match("get me a pizza"))) == ({}, {"weather"})


def test_the_llm_is_asked_once_about_what_matches_nothing(shop, match, llm, monkeypatch, person):
    query = "do I need an umbrella to walk the dog"
    assert match(query) == {}
    monkeypatch.setenv("SIGNOFF_SCENARIO_LLM_FALLBACK", "true")
    llm.say({"scenarios": [2, 99]})
    assert set(match(query)) == set(match(query)) == {"weather"}
    llm.play(500)
    assert match("how tall is Mount Everest?") == {}
    assert len(llm.requests) == 2
    person.paused = True
    assert match("how deep is the Atlantic?") == {}
    assert len(llm.requests) == 2


def test_an_export_imports_again_as_it_was_and_a_change_waits(shop, cli, tmp_path):
    file = tmp_path / "all.yaml"
    file.write_text(cli("scenarios", "export").stdout, encoding="utf-16")
    assert len(cli.json("scenarios", "import", file)["unchanged"]) == 2
    as_json = tmp_path / "all.json"
    as_json.write_text(cli("scenarios", "export", "--json").stdout, encoding="utf-8")
    assert len(cli.json("scenarios", "import", as_json)["unchanged"]) == 2
    theirs = cli.json("scenarios", "import", file, "--person", "ana")["added"]
    assert [(item["state"], item["payload"]) for item in theirs] == [
        ("pending", item.head.data) for item in shop.values()
    ]
    file.write_text(YAML.replace("Ask why.", "Apologise."), encoding="utf-8")
    (revised,) = cli.json("scenarios", "import", file)["revised"]
    assert (revised["revision"], revised["served_revision"]) == (2, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no scenarios"),
        ("- description: A\n- id: b", "Scenario 2 .* “description” is missing"),
        ("description: A\nplaybok: [x]", "playbok"),
        ("description: A\n  keywords: [", "Line 2"),
        ("description: A\n\tkeywords: [a]", "Line 2.*spaces, not tabs"),
        ("scenarios: [{description: A}]\nscenarios: []", "Line 2 has “scenarios” a second time"),
        ("- &a {description: A}\n- *a", "alias"),
        ("- {id: a, description: A}\n- {id: a, description: B}", "earlier one"),
        ("- " * 2000 + "a", "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_names_its_fault(text, cause):
    with pytest.raises(InvalidError, match=cause):
        library.parse(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "description: A\nplaybook:\n- Run: make test",
        "```yaml\ndescription: A\nplaybook: ['Run: make test']\n```\n",
        "description:\xa0A\nplaybook:\n\xa0\xa0- 'Run: make test'",
        "id: null\ndescription: A\nskills: ~\nkeywords:\nplaybook: ['Run: make test']",
    ],
    ids=["a colon in a step", "fenced", "no-break spaces", "nulls"],
)
def test_yaml_is_read_as_people_write_and_paste_it(text):
    (scenario,) = library.parse(text.encode())
    expected = {"id": "a", "description": "A", "playbook": ["Run: make test"]}
    assert scenario.model_dump(exclude_defaults=True) == expected


def test_yaml_words_stay_words():
    (scenario,) = library.parse(b"description: 404\nkeywords: [no, 3.10]")
    assert (scenario.description, scenario.keywords) == ("404", ["no", "3.10"])


def test_built_in_scenarios_are_off_until_switched_on(cli, match):
    asked = {
        "debug-a-failure": "the login test crashes with an exception, can you debug it?",
        "review-changes": "please review my pull request",
        "research-a-question": "research heat pumps and cite sources",
        "summarise-a-document": "summarize this PDF for me",
        "compare-options": "what are the pros and cons of renting?",
    }
    assert set(asked) == set(library.built_in())
    assert match(asked["review-changes"]) == {}
    for id in asked:
        cli.json("scenarios", "enable", id)
    assert {id: list(match(query)) for id, query in asked.items()} == {id: [id] for id in asked}
    assert match("book a table for two") == {}
    cli.json("scenarios", "disable", "review-changes")
    assert "review-changes" not in match(asked["review-changes"])
    assert cli.json("scenarios", "enable", "review-changes")["state"] == "active"


def test_the_library_page_imports_exports_and_switches(web, sign_in):
    web.post("/library/import/", {"file": SimpleUploadedFile("a.yaml", YAML.encode())})
    web.post("/library/switch/", {"on": "review-changes"})
    assert sorted(Item.objects.values_list("state", flat=True)) == ["active", "pending", "pending"]
    assert "Switch off" in web.get("/library/").text
    assert len(library.parse(web.get("/library/scenarios.yaml").content)) == 3
    assert "refund" not in sign_in("ana", "member").get("/library/scenarios.yaml").text


def test_a_reviewer_is_offered_import_only_where_it_is_allowed(sign_in, person, agent, converse):
    converse("Hello.")
    web = sign_in("rae", "reviewer", [agent])
    assert "/library/import/" in web.get("/library/").text
    assert "/library/import/" not in web.get("/library/", {"person": person.pk}).text


def test_a_request_matches_by_its_phrasing_though_a_name_pulls_its_meaning_away(person, match):
    places = ("the pizzeria", "that sushi bar", "the steak house", "a diner", "the bistro")
    examples = [f"how long is the wait at {place}" for place in places]
    scenario = {"id": "wait", "description": "Waiting time for a table", "examples": examples}
    data = json.dumps({"scenarios": [scenario]}).encode()
    approve(*library.import_yaml(person=person, data=data, origin="a.yaml", actor=CLI).added)
    assert set(match("how long is the wait at zarlengo verde")) == {"wait"}
    assert match("how long is the river nile") == {}


ANSWERING = """\
scenarios:
- id: comments
  description: Answer the review comments on a pull request
  examples:
  - answer the review comments on pull request 212
  - address the review comments on pull request 219 and reply to them
  - go through the comments on pull request 224 and answer them
  - reply to the review comments on pull request 230
  playbook: [Read the threads.]
- id: report
  description: 写周报
  examples: [帮我写这周的周报, 写一份项目周报, 生成团队周报]
"""


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("respond to the review comments on pull request 12", {"comments"}),
        ("fix the review comments on pull request 12", {"comments"}),
        ("deal with the review comments on pull request 12", {"comments"}),
        ("read the comments on pull request 12 and answer them", {"comments"}),
        ("merge pull request 12", set()),
        ("Could you please approve pull request 12?", set()),
        ("list my pull requests", set()),
        ("review pull request 12", set()),
        ("make a pull request", set()),
        ("delete the review comments on pull request 12", set()),
        ("how many review comments are on pull request 12?", set()),
        ("起草项目周报", {"report"}),
        ("删除项目周报", set()),
    ],
)
def test_another_action_on_the_same_subject_does_not_match(person, match, query, ids):
    data = ANSWERING.encode()
    for item in library.import_yaml(person=person, data=data, origin="a.yaml", actor=CLI).added:
        approve(item)
    assert set(match(query)) == ids


def test_a_verb_is_read_in_the_sense_of_the_scenarios_other_verbs(person, match):
    library.switch(person=person, id="review-changes", on=True, actor=CLI)
    assert set(match("check this pull request for problems")) == {"review-changes"}
    assert not match("show this pull request")
