import shlex
import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.audit.actors import CLI
from foundation.jobs import runner
from foundation.jobs.models import Job, JobState
from foundation.jobs.queue import HANDLERS
from foundation.people import directory
from learning.llm.budget import likely_tokens
from learning.review.models import Cursor, Item
from tests.helpers import approve
from tests.learning.study.notes import NOTHING, inbox, note, typed_in

BRAGA = {"notes": [note("Mora em Braga", "Moro em Braga", kind="fact", title="Home town")]}


def sent(llm):
    return [typed_in(request.data) for request in llm.requests]


def run_due():
    while runner.run_next(Job.objects.all()):
        pass


def test_the_model_reads_many_conversations_at_once(llm, converse, run_jobs, web):
    llm.say(BRAGA, tokens=(4000, 642))
    converse("Moro em Braga.")
    converse("Bom dia.")
    run_jobs()
    item = approve(Item.objects.get())
    assert (sent(llm), item.head.payload.key) == ([["Moro em Braga.", "Bom dia."]], "home_town")
    assert "Braga" not in llm.requests[0].system + Job.objects.get(name="study.read").note
    assert "4,642" in web.get("/insights/").text


def test_packets_fit_a_small_context(llm, converse, run_jobs, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_CONTEXT", "4096")
    llm.say(NOTHING)
    said = [f"Request {n}, " + "on and on " * 20 + "it goes" for n in range(40)]
    converse(*said)
    run_jobs()
    assert [text for packet in sent(llm) for text in packet] == said
    for request in llm.requests:
        assert likely_tokens(request.system + request.user) + 1024 <= 4096


def test_a_live_conversation_is_read_when_it_falls_silent(llm, converse, run_jobs, time_machine):
    llm.say(NOTHING)
    converse("Still talking.", by_hand=False)
    run_jobs()
    assert llm.requests == []
    time_machine.move_to(timezone.now() + timedelta(minutes=11))
    run_due()
    assert sent(llm) == [["Still talking."]]


def test_history_from_before_the_model_is_not_read_unasked(
    llm, converse, run_jobs, monkeypatch, cli
):
    with monkeypatch.context() as earlier:
        earlier.delenv("SIGNOFF_LLM_URL")
        converse("Moro em Braga.")
        estimate = cli.json("study", "--dry-run")
        assert "No model is set" in cli("study", "--yes").stderr
    llm.say(BRAGA)
    converse("Bom dia.")
    run_jobs()
    assert (sent(llm), estimate["packets"], estimate["tokens"] > 0) == ([["Bom dia."]], 1, True)
    assert cli("study", input="n\n").exit_code == 1
    Item.objects.all().delete()
    done = cli.json("study", "--yes")
    assert (done["packets"], done["tokens"], done["proposed"]["fact"]) == (1, 120, 1)
    assert cli.json("study", "--yes")["packets"] == 0
    assert cli.json("study", "--yes", "--again")["packets"] == 1


def test_a_pause_drops_no_work(llm, converse, run_jobs, person):
    llm.say(NOTHING)
    converse("Before the pause.")
    directory.set_paused(person=person, paused=True, actor=CLI)
    run_jobs()
    assert llm.requests == []
    directory.set_paused(person=person, paused=False, actor=CLI)
    run_jobs()
    assert sent(llm) == [["Before the pause."]]


def test_a_packet_that_fails_holds_up_no_later_one_and_is_retried(
    llm, converse, run_jobs, web, cli
):
    llm.say(lambda request: "Sorry, no." if "Awkward" in request.user else NOTHING)
    converse("Awkward.")
    [trouble] = run_jobs(may_fail=True)
    assert "did not answer in the JSON" in trouble
    llm.requests.clear()
    converse("Plain.")
    run_jobs(may_fail=True)
    assert "Studying 1 conversation would take" in web.get("/jobs/").text
    assert cli("study", "--yes").exit_code == 1
    llm.say(NOTHING)
    runner.retry(Job.objects.get(state=JobState.FAILED))
    run_jobs()
    assert (sent(llm)[0], sent(llm)[-1]) == (["Plain."], ["Awkward."])
    assert cli.json("study", "next") == {"packet": None}


@pytest.mark.parametrize("cause", ["had a fault", "budget"])
def test_a_dead_or_unaffordable_model_leaves_the_rules_proposals_and_says_why(
    llm, converse, run_jobs, monkeypatch, web, cli, cause
):
    if cause == "budget":
        monkeypatch.setenv("SIGNOFF_LLM_DAILY_TOKENS", "100")
    llm.play(503)
    converse("I live in Lisbon.")
    run_jobs()
    assert (inbox(), cause in web.get("/study/").text) == (["Lives in Lisbon"], True)
    result = cli("study", "--yes")
    assert (result.exit_code, cause in result.stderr) == (1, True)


def test_a_command_runs_only_after_its_estimate_and_notice(
    cli, converse, run_jobs, monkeypatch, tmp_path
):
    ran, script = tmp_path / "ran", tmp_path / "model.py"
    script.write_text(f"import json; open({str(ran)!r}, 'w'); print(json.dumps({BRAGA!r}))")
    monkeypatch.setenv("SIGNOFF_LLM_COMMAND", shlex.join([sys.executable, str(script)]))
    converse("Moro em Braga.")
    run_jobs()
    asked = cli("study", input="n\n").stderr
    assert ("tokens" in asked, "terms" in asked, ran.exists()) == (True, True, False)
    assert cli.json("study", "--yes")["proposed"]["fact"] == 1


def test_a_request_that_an_earlier_release_queued_is_made_by_the_study(
    llm, converse, run_jobs, person
):
    llm.say(NOTHING)
    conversation = converse("Planned, and never sent.")
    Job.objects.all().delete()
    Cursor.objects.filter(extractor="study").update(position=1)
    HANDLERS["profile.llm.request"].enqueue(
        person.pk, conversation=conversation.pk, spans=[[0, 0, 9]]
    )
    run_jobs()
    assert sent(llm) == [["Planned, and never sent."]]
