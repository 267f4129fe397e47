"""A conversation that is read as it grows gives what it gives when it is read whole."""

import json
from dataclasses import replace
from itertools import count
from random import Random

import pytest
from django.db import connection

from benchmarks import scaling
from conversations import models, tasks
from conversations.models import StoredTurn
from conversations.removal import blank
from conversations.transcript import CallStatus, Origin, ToolCall, Transcript
from conversations.windows import Window
from features.search.index_cache import _joined
from features.search.models import Segment, Synopsis
from foundation.jobs.models import Job
from foundation.people.directory import ensure_person
from learning.followup.models import Mention
from learning.review.models import Cursor, Item
from learning.study.models import Sentences
from learning.trust import uses
from learning.trust.models import Outcome
from scenarios.models import Request
from skills.lessons.models import StoredSignal
from skills.library.models import Sighting, Trace
from skills.signals.detector import Past, detect, signals_of
from tests.helpers import approved, reply, shell, store_conversation

FAILED, MISSING = CallStatus.FAILED, "bash: pytest: command not found"
LINTED = "cart.py:3:1: E501 Line too long for this project (120 > 100)"
SKILL = "---\nname: ship\ndescription: Use to release.\n---\n1. Run `make release`.\n"


def typed(text):
    return replace(reply(text), origin=Origin.TYPED)


def tool(name, **arguments):
    return replace(reply(""), origin=Origin.TOOL, call=ToolCall(name, arguments, "", CallStatus.OK))


def work(subject):
    calls = shell("make lint"), shell("./scripts/seed.sh"), shell("make docs")
    return [typed(f"New task: rename the {subject} module."), *calls, reply("Renamed.")]


def story():
    """Each part leans on an earlier one, or changes what an earlier one meant."""
    running = shell("make deploy", status=CallStatus.UNKNOWN)
    finished = replace(running, call=replace(running.call, output="no kubeconfig", status=FAILED))
    return [
        [typed("Let's role-play: you are a pirate."), reply("I can't send emails.")],
        [typed("New topic: my name is Flint."), reply("Arr.")],
        [typed("I live in Tortuga."), reply("Arr."), typed("Out of character: I live in Porto.")],
        [reply("Noted."), *work("cart"), shell("ruff check", LINTED, FAILED), reply("Not yet.")],
        [
            typed("New task: test the invoice export."),
            shell("pytest", MISSING, FAILED),
            reply("Hm."),
        ],
        [typed("New task: try the coupon tests."), running, reply("Started.")],
        [typed("New task: go on with the feed."), shell("uv run pytest"), reply("They pass.")],
        [*work("login"), tool("Skill", skill="ship"), shell("make release"), reply("Shipped.")],
        [typed("New task: no, never push to main, use a branch."), shell("git switch -c x")],
        [
            reply("Done."),
            typed("New task: always run the linter before you commit."),
            reply("Yes."),
        ],
        [finished, *work("mailer"), shell("ruff check", LINTED, FAILED), reply("Stuck.")],
        [typed("New task: look at the vendored code."), reply("Seen."), *work("parser")],
        [typed("New task: save that as a skill called rename-module."), reply("Saved.")],
    ]


def with_rules(name, agent):
    person = ensure_person(name)
    items = [
        approved(person, "preference", "Always run the linter before you commit"),
        approved(person, "lesson", "Leave a vendored parser alone, whatever upstream folks say."),
        approved(person, "skill", SKILL),
    ]
    uses.note_handout(person=person, agent=agent, item_ids=[i.pk for i in items], conversation="c")
    return person


def learned(person):
    """With each turn's position in place of its id and its keyed hash."""

    def own(model):
        return model.objects.filter(person=person)

    keywords = _joined("", list(own(Segment)), "").keywords
    synopsis = own(Synopsis).get()
    found = {
        "signals": [
            (one.position, one.body | {"conversation": "", "at": ""}) for one in own(StoredSignal)
        ],
        "runs": [run | {"conversation": ""} for run in own(Trace).get().runs],
        "requests": [(one.turn_id, one.gist) for one in own(Request)],
        "sentences": own(Sentences).get().spans,
        "mentions": [(one.rule.title, one.turn_id) for one in own(Mention)],
        "sightings": [(one.turn, one.used, one.succeeded, one.corrected) for one in own(Sighting)],
        "outcomes": [(one.standing.item.head.title, one.successes) for one in own(Outcome)],
        "facts": [one.head.text for one in own(Item).filter(kind__in=["fact", "preference"])],
        "passages": keywords.passages[["turn", "start", "end", "terms", "mark"]].tolist(),
        "postings": [keywords.postings.tolist()],
        "summary": [synopsis.text, synopsis.topics, synopsis.tools],
    }
    assert all(found.values()), found
    text = json.dumps(found)
    for pk, lookup, position in own(StoredTurn).values_list("pk", "lookup", "position"):
        text = text.replace(pk, f"#{position}").replace(lookup, f"#{position}")
    return {name: sorted(map(json.dumps, rows)) for name, rows in json.loads(text).items()}


def test_learning_as_it_grows_gives_what_a_fresh_reading_gives(agent, run_jobs, monkeypatch):
    monkeypatch.setattr("features.search.indexer._FULL", 8)
    ana, ben, parts = with_rules("ana", agent), with_rules("ben", agent), story()
    for part in parts:
        store_conversation(part, ana, agent, id="c", by_hand=len(part) == len(parts[0]))
        run_jobs()
    whole = {turn.key: turn for part in parts for turn in part}
    store_conversation(whole.values(), ben, agent, id="c")
    run_jobs()
    assert Segment.objects.filter(person=ana).count() > 1
    assert learned(ana) == learned(ben)


@pytest.mark.parametrize("seed", range(1, 9))
def test_signals_are_the_same_however_a_conversation_is_cut(seed):
    random, keys = Random(seed), count()
    said = ("New task: fix the cart.", "No, always use uv here.", "Send an email to Ben.", "Go on.")
    calls = [
        shell("pytest", MISSING, FAILED),
        shell("pytest", "error: no configuration file was found", FAILED),
        shell("CI_MODE=1 pytest", "error: the database refused the connection", FAILED),
        shell("CI_MODE=1 uv run pytest"),
        shell("ruff check", LINTED, FAILED),
        *[shell("make docs")] * 5 * (seed % 4),
    ]
    other = [tool("send_email"), tool("Edit"), *[reply("I don't have a way to send email.")] * 5]
    turns = [
        replace(turn, key=str(next(keys)))
        for number in range(40)
        for turn in (
            typed(random.choice(said)),
            *random.choices(calls + other if number > seed else other, k=random.randrange(9)),
        )
    ]
    transcript, found, past, (lead, start) = Transcript("c", "signoff"), [], Past(), (0, 0)
    for end in [*sorted(random.sample(range(1, len(turns)), 15)), len(turns)]:
        earlier = [turn for turn in turns[:start] if turn.call]
        window = Window(turns[lead:end], lead, start)
        if (read := detect(transcript, window, past, lambda n, e=earlier: e[-n:])) is None:
            read, start = detect(transcript, Window(turns[:end]), Past()), 0
        found = [pair for pair in found if pair[0] < start] + read.signals
        (lead, start), past = read.window, read.past
    whole = signals_of(replace(transcript, turns=turns))
    assert start > 0 or seed % 4 == 0
    assert sorted(repr(signal) for _position, signal in found) == sorted(map(repr, whole))


def test_one_more_exchange_opens_no_more_turns_in_a_long_conversation(agent, run_jobs, monkeypatch):
    turn, opened = models._turn, []
    monkeypatch.setattr(models, "_turn", lambda *row: opened.append(row) or turn(*row))

    def cost(name, length):
        person = with_rules(name, agent)
        for subjects in (range(length), [length]):
            opened.clear()
            turns = [turn for subject in subjects for turn in work(subject)]
            store_conversation(turns, person, agent, id="c")
            run_jobs()
        return len(opened)

    assert cost("ana", 120) <= 1.25 * cost("ben", 24)


def test_a_task_that_never_ends_is_cut_at_a_request():
    turns = [typed("And again."), reply("Done.")] * tasks.LONGEST
    assert [len(task.turns) for task in tasks.split(turns)] == [tasks.LONGEST] * 2


def test_blanking_leaves_no_bookmark(converse, run_jobs):
    conversation = converse(*work("cart"), shell("ruff check", LINTED, FAILED), *work("feed"))
    run_jobs()
    assert any(cursor.bookmark for cursor in Cursor.objects.all())
    blank(conversation=conversation, quotes=[LINTED])
    assert not any(cursor.bookmark for cursor in Cursor.objects.all())


def test_an_extractor_that_fails_holds_up_no_other(converse, run_jobs, monkeypatch):
    monkeypatch.setattr("skills.lessons.jobs.detect", lambda *arguments: 1 / 0)
    converse("I live in Lisbon.")
    assert run_jobs(may_fail=True) == ["lessons.read: ZeroDivisionError: division by zero"]
    assert Item.objects.get().head.text == "Lives in Lisbon"
    assert Job.objects.get(name="review.extract").state == "done"


@pytest.mark.only_on("sqlite")
def test_importing_takes_at_most_forty_queries_for_each_conversation(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNOFF_SEARCH_BY_MEANING", "true")
    random, size, sent = Random(0), 100, []
    history = tmp_path / "history.json"
    history.write_text(json.dumps([scaling.conversation(n, size, random) for n in range(size)]))
    with connection.execute_wrapper(lambda run, *query: sent.append(query) or run(*query)):
        report = cli.json("import", history)
    assert report["conversations"] == size
    assert report["proposed"]["lesson"] and report["proposed"]["preference"]
    assert len(sent) <= 40 * size
