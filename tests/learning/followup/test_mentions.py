import json

import pytest

from conversations import removal
from conversations.models import Conversation
from conversations.transcript import CallStatus
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people.agents import ensure_agent
from foundation.people.models import Agent
from foundation.text import embeddings
from learning.followup import jobs, not_sticking
from learning.followup.models import Mention, Rule
from learning.review import item_erasure
from learning.review.models import Item
from learning.study import instructions
from learning.study.models import InstructionFile
from tests.helpers import approve, approved, shell

AGAIN = "Please open the pull request as a draft."
OTHER = "Rename the cart module to basket."
MISSING = "zsh: no matches found: *.orig"


def answer(cli, tmp_path, *notes):
    Agent.objects.update(loops={"lessons": True, "profile": True})
    packet, file = cli.json("study", "next")["packet"], tmp_path / "answer.json"
    file.write_text(json.dumps({"notes": notes}))
    cli.json("study", "answer", packet, str(file))


def test_only_what_is_read_after_approval_is_said_again(person, say, said_again):
    say(AGAIN, ago=9)
    rule = approved(person, "preference", "Open pull requests as drafts.")
    say()
    _other, again = say(OTHER, f"Fix the totals. {AGAIN}", ago=3)
    assert said_again(rule) == [(again, AGAIN)]
    assert Mention.objects.count() == 2


def test_the_opposite_is_no_repeat(person, say, said_again):
    rule = approved(person, "preference", "Use pnpm in this repo, not npm.")
    _opposite, same = say("Use npm in this repo, not pnpm.", "Use pnpm here, not npm.")
    assert [conversation for conversation, _quote in said_again(rule)] == [same]


def test_a_rule_in_another_script_is_found_by_its_words(person, say, said_again):
    rule = approved(person, "preference", "提交之前先运行测试。")
    again, _other = say("提交之前请先运行测试。", "把购物车模块改个名字。")
    assert [conversation for conversation, _quote in said_again(rule)] == [again]


def test_with_no_embedding_model_words_are_compared(rule, say, said_again, monkeypatch):
    def missing(texts):
        raise embeddings.EmbeddingUnavailableError("No model.")

    monkeypatch.setattr(embeddings, "embed", missing)
    again, _other = say(AGAIN, OTHER)
    assert said_again(rule) == [(again, AGAIN)]


def test_a_lessons_error_is_noticed_when_it_comes_back(cli, tmp_path, say, said_again):
    def failing(error):
        return [OTHER, shell("rm *.orig", error, CallStatus.FAILED)]

    say(failing(MISSING), failing(MISSING), ago=5)
    note = {"kind": "lesson", "text": "Quote globs: the shell is zsh.", "quotes": [MISSING]}
    answer(cli, tmp_path, note)
    (lesson,) = [one for one in cli.json("items") if "Quote globs" in one["text"]]
    cli.json("approve", lesson["id"], "--yes")
    back, _other = say(failing(MISSING), failing("rm: permission denied"))
    assert said_again(Rule.objects.get().item) == [(back, MISSING)]


def test_an_error_that_a_lesson_quotes_is_enough(person, say, said_again):
    lesson = approved(person, "lesson", "On “command not found: python”, run python3.")
    (back,) = say(
        [OTHER, shell("python a.py", "zsh: command not found: python", CallStatus.FAILED)]
    )
    assert said_again(lesson) == [(back, "zsh: command not found: python")]


def test_a_model_finds_a_correction_and_overrules_a_loose_match(
    cli, tmp_path, rule, say, said_again
):
    correction = "why is that one marked ready already"
    corrected, loose, plain = say(correction, "Which pull requests are open?", AGAIN)
    assert [conversation for conversation, _quote in said_again(rule)] == [loose, plain]
    note = {"kind": "preference", "text": rule.head.text, "known": "K1", "quotes": [correction]}
    answer(cli, tmp_path, note)
    assert said_again(rule) == [(corrected, correction), (plain, AGAIN)]


def test_a_quote_that_also_stands_in_the_earlier_history_is_not_said_again_there(
    cli, tmp_path, say, said_again
):
    say("not ready yet", "keep it a draft", ago=9)
    note = {"kind": "preference", "text": "Open pull requests as drafts.", "stated": True}
    answer(cli, tmp_path, {**note, "quotes": ["keep it a draft"]})
    rule = approve(Item.objects.get())
    (again,) = say("not ready yet", ago=2)
    answer(cli, tmp_path, {**note, "quotes": ["not ready yet"]})
    assert rule.evidence.count() == 3
    assert said_again(rule) == [(again, "not ready yet")]


def test_an_agent_that_does_not_learn_is_not_read(person, say, said_again):
    lesson = approved(person, "lesson", "On “command not found: python”, run python3.")
    quiet = ensure_agent(name="quiet", actor=CLI)[0]
    say([OTHER, shell("python a.py", "command not found: python", CallStatus.FAILED)], agent=quiet)
    assert said_again(lesson) == []


def test_a_wrong_match_stays_out_and_takes_its_like_along(rule, say, said_again):
    say("Which pull requests are open?")
    not_sticking.mark(mention=Mention.objects.get(), wrong=True, actor=CLI)
    _alike, again = say("Which pull requests are open today?", AGAIN)
    assert said_again(rule) == [(again, AGAIN)]


@pytest.fixture
def told(person, say):
    text = "# Shop\n\n- The cart module is in src.\n- Always open pull requests as drafts.\n"
    document = instructions.Document("CLAUDE.md", text)
    instructions.give(person_id=person.pk, project_id=None, documents=[document], actor=CLI)


def test_a_line_of_the_instructions_is_followed_until_it_is_taken_away(told, say, web, run_jobs):
    say(AGAIN, AGAIN, "Is the cart module in src?", "Is the cart module in src?")
    web.get("/insights/")
    run_jobs()
    (line,) = Rule.objects.all()
    assert line.line == "Always open pull requests as drafts."
    assert "In your instruction files, and said in 2 conversations." in web.get("/insights/").text
    assert web.get(line.get_absolute_url()).text.count(AGAIN) == 2
    instructions.remove(file=InstructionFile.objects.get(), actor=CLI)
    run_jobs()
    assert not Rule.objects.exists()


def test_an_agents_reviewer_is_not_shown_the_persons_instructions(
    person, agent, told, say, run_jobs, sign_in
):
    jobs.read.enqueue(person.pk, settle=1)
    say(AGAIN, AGAIN)
    assert Mention.objects.count() == 2
    assert "Always open" not in sign_in("rita", Role.REVIEWER, [agent]).get("/insights/").text


def test_a_models_quotes_go_to_the_line_that_it_means(cli, tmp_path, person, told, say, run_jobs):
    say("why is that one marked ready already?")
    note = {"kind": "preference", "text": "Open PRs as drafts.", "known": "instructions"}
    answer(cli, tmp_path, {**note, "quotes": ["marked ready already"]})
    jobs.catch_up(person)
    run_jobs()
    mention = Mention.objects.get()
    assert (mention.rule.line, mention.quote) == (
        "Always open pull requests as drafts.",
        "marked ready already",
    )


def test_mentions_go_with_their_words_their_conversation_and_their_rule(rule, say, run_jobs):
    say(AGAIN, AGAIN, AGAIN, ago=1)
    first, second, _third = Conversation.objects.all()
    removal.blank(conversation=first, quotes=[AGAIN])
    removal.delete_conversation(conversation=second, actor=CLI)
    run_jobs()
    assert [one.quote for one in Mention.objects.all()] == [AGAIN]
    item_erasure.erase(items=[rule], actor=CLI)
    assert not Rule.objects.exists()
