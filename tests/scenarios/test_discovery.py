import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks import scenarios as benchmark
from conversations import removal
from conversations.transcript import Origin, ToolCall, Turn
from foundation.audit.actors import CLI
from foundation.data_rights.erasure import forget
from foundation.ids import new_id
from foundation.people import directory
from foundation.people.agents import set_switches
from learning.review import decisions
from learning.review.listing import item_json
from learning.review.models import Item, Scope
from scenarios.context_entries import matching_scenarios
from scenarios.discovery import clustering, intents, linkage, miner
from scenarios.models import Matched
from scenarios.similarity import Space
from tests.helpers import approve, reply, shell

pytestmark = pytest.mark.usefixtures("model")

NOTES = [
    "Write the release notes for version 2.1",
    "Draft release notes for the next version",
    "Can you prepare the release notes for v3?",
    "Generate release notes from the merged changes",
    "I need release notes for this week's release",
]
WEATHER = [
    "帮我查一下明天北京的天气",
    "上海今天天气怎么样",
    "查询深圳周末的天气",
    "明天的天气如何",
    "请告诉我今天的天气预报",
]
TRANSLATION = [
    "把这段话翻译成英文",
    "请把这封邮件翻译成英文",
    "帮我翻译成日文",
    "把合同翻译成英文",
    "翻译一下这句话成法文",
]


@pytest.fixture
def discovered(run_jobs):
    def discovered():
        run_jobs()
        return list(Item.objects.filter(kind="scenario").order_by("created_at"))

    return discovered


@pytest.fixture
def notes(converse, discovered):
    for text in NOTES:
        converse(
            text,
            shell("git log --oneline"),
            shell("towncrier build"),
            reply("Done."),
            project="shop",
        )
    (item,) = discovered()
    return item


def test_five_like_requests_become_a_proposal_with_all_its_evidence(notes):
    scenario = notes.head.payload
    assert notes.state == "pending"
    assert scenario.description.endswith("release notes")
    assert "release notes" in scenario.keywords
    assert scenario.playbook == ["Run `git log --oneline`.", "Run `towncrier build`."]
    assert notes.project.name == "shop"
    assert sorted(piece["quote"] for piece in item_json(notes)["evidence"]) == sorted(NOTES)


@pytest.mark.parametrize(
    ("command", "home"), [("towncrier build", "shop"), ("gh release create", None)]
)
def test_tools_that_two_projects_share_are_not_served_in_a_third(
    converse, discovered, command, home
):
    for text, project in zip(NOTES, ["blog", "shop", "shop", "blog", "shop"], strict=True):
        converse(text, shell(command), reply("Done."), project=project)
    (item,) = discovered()
    assert item.head.payload.playbook == [f"Run `{command}`."]
    assert (item.project and item.project.name) == home


def test_calls_that_few_of_the_requests_led_to_are_no_playbook(converse, discovered):
    for number, text in enumerate(NOTES):
        first, then = (Turn(new_id(), Origin.TOOL, call=ToolCall(n)) for n in ("log_in", "publish"))
        converse(first, text, *[then] * (number < 2), reply("Done."))
    assert discovered()[0].head.payload.playbook == []


@pytest.mark.parametrize("commands", [[], ["git add .", "git commit"], ["make lint"]])
def test_a_coding_request_with_no_real_playbook_is_a_repeat_and_no_card(
    converse, discovered, cli, commands
):
    for text in NOTES:
        converse(shell("ls"), text, *map(shell, commands), reply("Done."), cwd="/shop")
    assert discovered() == []
    assert "release notes" in cli.json("repeats")[0]["text"]


def test_a_request_is_served_by_what_follows_the_agents_question_about_it(converse, discovered):
    others = [
        "Can you add a table of contributors",
        "Can you translate the headings into German",
        "Can you remove the dependency chores",
        "Can you sort the entries by product area",
        "Can you explain each breaking change",
    ]
    for text, other in zip(NOTES, others, strict=True):
        converse(text, reply("Any wishes?"), other, shell("towncrier build"), reply("Done."))
    assert discovered()[0].head.payload.playbook == ["Run `towncrier build`."]


def test_groups_with_one_centre_are_one_intent(monkeypatch):
    texts = [f"{word} {n}" for word in ("alpha", "beta", "gamma") for n in range(5)]
    asked = [intents.Request(text, frozenset(), text) for text in texts]
    vectors = np.repeat(np.array([[1, 0], [0.96, 0.28], [0, 1]], np.float32), 5, axis=0)
    monkeypatch.setattr(intents, "cluster", lambda space: np.arange(15).reshape(3, 5).tolist())
    assert [sorted(group) for group in intents.discover(asked, vectors)] == [
        list(range(10)),
        list(range(10, 15)),
    ]


def test_among_some_dozens_of_requests_a_few_loosely_alike_are_chance(monkeypatch):
    def found(others):
        texts = [f"word{n:02} thing{n:02}" for n in range(5 + others)]
        vectors = np.eye(len(texts) + 1, dtype=np.float32)[1:]
        vectors[:5] *= 0.55**0.5
        vectors[:5, 0] = 0.45**0.5
        asked = [intents.Request(text, frozenset(), text) for text in texts]
        return intents.discover(asked, vectors, lambda some: vectors[: len(some)])

    monkeypatch.setattr(intents, "cluster", lambda space: [list(range(5))])
    assert (len(found(10)), len(found(60))) == (1, 0)


@pytest.mark.parametrize(("then", "growth"), [("new", 0.9), ("0", 0.3)])
def test_in_a_larger_history_grouping_waits_for_a_new_conversation_or_more_requests(
    then, growth, converse, discovered, monkeypatch
):
    def ask(text, conversation):
        converse(text, shell("git log"), shell("towncrier build"), reply("Done."), id=conversation)

    monkeypatch.setattr(miner, "_MIDDLING", 3)
    monkeypatch.setattr(miner, "_GROWTH_IN_PLACE", growth)
    for number, text in enumerate([*NOTES[:4], WEATHER[0]]):
        ask(text, str(number))
    assert discovered() == []
    ask(NOTES[4], "0")
    assert discovered() == []
    ask("Write the release notes for version 4", then)
    assert len(discovered()) == 1


def test_four_requests_or_two_conversations_are_too_few(converse, discovered):
    for text in WEATHER[:4]:
        converse(text)
    for texts in (NOTES[:3], NOTES[3:]):
        converse(*(turn for text in texts for turn in (text, reply("Done."))))
    assert discovered() == []
    converse("Write release notes for the hotfix")
    assert len(discovered()) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ["yes, do that"] * 6,
        [
            "What's the weather like near Paris?",
            "Book a Paris hotel",
            "What is the population of Paris?",
            "Write a poem about Paris",
            "Show me a Paris metro map",
            "When was Paris founded?",
        ],
        [
            "Explain how kubernetes pods work",
            "Delete the kubernetes staging cluster",
            "How much does managed kubernetes cost?",
            "Write a blog post about kubernetes",
            "Upgrade kubernetes to 1.30",
            "Who maintains kubernetes?",
        ],
        [
            "数据库为什么这么慢",
            "备份一下生产数据库",
            "写一份数据库设计文档",
            "数据库是谁发明的",
            "删除测试数据库里的旧表",
            "升级数据库到最新版本",
        ],
    ],
)
def test_replies_and_requests_that_only_share_a_topic_propose_nothing(texts, converse, discovered):
    for text in texts:
        converse(text, reply("Done."))
    assert discovered() == []


def test_the_same_words_at_a_steady_beat_are_a_schedulers(converse, discovered):
    start = datetime(2026, 3, 1, tzinfo=UTC)
    for beat in range(12):
        at = start + timedelta(minutes=30 * beat)
        converse(Turn(new_id(), Origin.TYPED, "Check the inbox for urgent mail", at))
    for day in (1, 2, 5, 6, 9):
        converse(Turn(new_id(), Origin.TYPED, "Water the plants", start + timedelta(days=day)))
    assert [item.head.title for item in discovered()] == ["Water the plants"]


def test_chinese_requests_are_told_apart_and_matched(person, converse, discovered):
    for text in WEATHER + TRANSLATION:
        converse(text)
    items = [approve(item) for item in discovered()]
    assert sorted(item.evidence.count() for item in items) == [5, 5]

    def titles(query):
        return [
            f.item.head.title for f in matching_scenarios(person=person, scope=Scope(), query=query)
        ]

    assert ["天气" in title for title in titles("后天杭州天气怎么样？")] == [True]
    assert ["翻译" in title for title in titles("麻烦把这份报告翻译成德文")] == [True]
    assert titles("推荐一本关于历史的书") == []


def test_it_still_discovers_without_the_embedding_model(no_model, converse, discovered):
    for text in [*NOTES, "Book a table for two", "Why is the sky blue?"]:
        converse(text)
    assert [item.evidence.count() for item in discovered()] == [5]


def test_a_pending_scenario_only_counts_what_it_would_have_matched(
    notes, person, converse, discovered, web
):
    query = "write up the release notes for 4.0"
    converse(query, project="shop")
    assert discovered() == [notes]
    assert Matched.objects.filter(item=notes, founding=False).count() == 1
    assert "would have matched 1 more request." in web.get(notes.get_absolute_url()).text
    assert matching_scenarios(person=person, scope=notes.scope, query=query) == []


def test_a_rejected_scenario_is_not_proposed_again(notes, converse, discovered):
    decisions.reject(item=notes, revision=1, actor=CLI)
    for number in range(5):
        converse(f"please put together the release notes for {number}.0", project="shop")
    assert discovered() == [notes]


def test_nothing_is_mined_for_an_agent_whose_switch_is_off(agent, converse, discovered):
    set_switches(agent=agent, switches={"learns_scenarios": False}, actor=CLI)
    for text in NOTES:
        converse(text)
    assert discovered() == []


def test_deleting_a_conversation_takes_its_example_away(notes):
    piece = next(piece for piece in notes.evidence.all() if "merged" in piece.quote)
    removal.delete_conversation(conversation=piece.conversation, actor=CLI)
    examples = Item.objects.get(pk=notes.pk).head.payload.examples
    assert len(examples) == 4
    assert "merged" not in " ".join(examples)


def test_a_pool_needs_three_people_and_forgets_one_of_them(agent, converse, discovered):
    set_switches(agent=agent, switches={"pooling": True}, actor=CLI)
    people = [directory.ensure_person(name) for name in ("ana", "bo", "cy")]
    for text, person in zip(NOTES, people[:2] * 3, strict=False):
        converse(text, person=person)
    assert discovered() == []
    converse("Write release notes for the zebra launch", person=people[2])
    (item,) = discovered()
    assert item.person.pool_of == agent
    assert "zebra" in str(item.head.data)
    forget(person=people[2], actor=CLI)
    assert "zebra" not in str([left.head.data for left in Item.objects.all()])


def test_the_llm_words_the_playbook_but_cannot_invent_a_command(llm, converse, discovered):
    steps = ["Look the customer up with `find_customer`.", "Run `rm -rf data`."]
    llm.say({"title": "Write release notes", "steps": steps, "notes": []})
    for text in NOTES:
        converse(text, Turn(new_id(), Origin.TOOL, call=ToolCall("find_customer", {"name": "x"})))
    (item,) = discovered()
    assert (item.state, item.head.number) == ("pending", 2)
    assert item.head.payload.playbook == steps[:1]


def test_a_large_set_is_clustered_in_blocks_and_keeps_its_rare_intents(monkeypatch):
    rng = np.random.default_rng(0)
    labels = np.array([*np.repeat(range(4), 500), *np.repeat(range(4, 24), 6), *range(24, 1524)])
    vectors = rng.normal(size=(1524, 96))[labels] + 0.6 * rng.normal(size=(len(labels), 96))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    sizes, block = [], linkage.Block
    monkeypatch.setattr(clustering, "Block", lambda a, b: sizes.append(len(a)) or block(a, b))
    groups = clustering.cluster(Space([""] * len(labels), vectors))
    found = {labels[g[0]] for g in groups if len(g) >= 5 and len(set(labels[g])) == 1}
    assert max(sizes) <= 1200
    assert sorted(member for group in groups for member in group) == list(range(len(labels)))
    assert found >= set(range(4))
    assert len(found) >= 18


def test_intents_of_one_narrow_domain_are_kept_apart(shared_data):
    data, rng = benchmark.Clinc(shared_data / "eval" / "clinc150.json"), random.Random(0)
    labels = benchmark.DOMAINS["credit cards"].split()
    rows = [(text, label) for label in labels for text in rng.sample(data.train[label], 20)]
    pure = [proposal.label if proposal.pure else None for proposal in benchmark.propose(data, rows)]
    assert pure.count(None) <= 0.2 * len(pure)
    assert len(set(pure) - {None}) >= 0.75 * len(labels)
