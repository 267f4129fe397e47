import json
import os
import shlex
import sys
import time
from pathlib import Path

import pytest

from conversations.models import Conversation
from foundation.audit.actors import CLI
from foundation.jobs.models import Job, JobState
from learning.llm import budget, configuration
from learning.llm.command import Command
from learning.llm.errors import BudgetError, LlmError, RejectedError
from learning.llm.models import Usage
from tests.llm_server import ask_words

pytestmark = pytest.mark.django_db

RECORD = """
import json, os, subprocess, sys, time
seen = {"prompt": sys.stdin.read(), "env": dict(os.environ), "cwd": os.getcwd()}
print(json.dumps(seen | {"files": os.listdir()}), file=open(sys.argv[1], "a"), flush=True)
"""
ANSWER = """print('Here: {"items": ["pears"]}')"""


class Script:
    def __init__(self, folder):
        self.path, self.log = folder / "my reader.py", folder / "calls.jsonl"
        self.line = shlex.join([sys.executable, "-IS", str(self.path), str(self.log)])
        self.log.touch()
        self.does(ANSWER)

    def does(self, code):
        self.path.write_text(RECORD + code)

    @property
    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture
def unseen(tmp_path, monkeypatch):
    """A command that is set, but whose estimate nobody has seen."""
    script = Script(tmp_path)
    monkeypatch.setenv("SIGNOFF_LLM_COMMAND", script.line)
    return script


@pytest.fixture
def script(unseen, db):
    configuration.agree(actor=CLI)
    return unseen


@pytest.fixture
def found(tmp_path, monkeypatch):
    """Only a stand-in for Codex is on PATH. It leaves a mark if it is run."""
    (tmp_path / "codex").write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\n")
    (tmp_path / "codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path / "ran"


def test_it_gets_the_prompt_in_an_empty_folder_and_none_of_signoffs_keys(script, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_KEY", "marker-key")
    monkeypatch.setenv("SIGNOFF_REDIS_URL", "redis://:marker-key@localhost")
    text = "see @notes.md and $deploy; `touch x` 你好"
    assert ask_words(text) == ["pears"]
    [call] = script.calls
    assert (call["files"], call["env"]["SIGNOFF_OWN_CALL"]) == ([], "1")
    assert not Path(call["cwd"]).exists()
    assert "marker-key" not in str(call["env"])
    assert "@notes" not in call["prompt"]
    assert "$deploy" not in call["prompt"]
    assert json.loads(call["prompt"].rpartition('"text">')[2].partition("</data>")[0]) == text


def test_it_is_charged_to_the_budget(script, monkeypatch):
    ask_words("apple " * 2000)
    assert (Usage.objects.get().requests, budget.charged_today() > 3000) == (1, True)
    monkeypatch.setenv("SIGNOFF_LLM_DAILY_TOKENS", "4000")
    with pytest.raises(BudgetError):
        ask_words()
    assert len(script.calls) == 1


def test_nothing_runs_until_a_person_goes_ahead(unseen, asking_job, run_jobs, monkeypatch):
    job = asking_job()
    run_jobs()
    assert (unseen.calls, Job.objects.get(pk=job.pk).state) == ([], JobState.QUEUED)
    assert "pays" in configuration.notice()
    configuration.agree(actor=CLI)
    run_jobs()
    assert (len(unseen.calls), Job.objects.get(pk=job.pk).state) == (1, JobState.DONE)
    monkeypatch.setenv("SIGNOFF_LLM_COMMAND", f"{unseen.line} --other")
    assert not configuration.is_agreed()


def test_it_is_never_started_while_an_agent_waits(script):
    with pytest.raises(LlmError):
        ask_words(quick=True)
    assert script.calls == []
    assert ask_words() == ["pears"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit('Error: monthly quota exceeded')", "usage limit"),
        ("print('You have hit your limit. It resets at 5pm.')", "usage limit"),
        ("print('Not logged in'); sys.exit(1)", "not logged in"),
        ("sys.exit(seen['prompt'])", "failed"),
    ],
)
def test_a_failure_stops_it_until_a_person_retries(
    script, asking_job, run_jobs, web, time_machine, code, cause
):
    script.does(code)
    with pytest.raises(RejectedError, match=cause) as raised:
        ask_words("MARKER: the login quota")
    assert "MARKER" not in str(raised.value) + raised.value.detail
    time_machine.move_to(time.time() + 3600)
    jobs = [asking_job(number).pk for number in range(3)]
    assert all(cause in trouble for trouble in run_jobs(may_fail=True))
    assert (len(script.calls), cause in web.get("/settings/").text) == (1, True)
    script.does(ANSWER)
    web.post("/llm/retry/")
    run_jobs()
    assert Job.objects.filter(pk__in=jobs, state=JobState.DONE).count() == 3


def test_an_answer_may_speak_of_quotas(script):
    script.does("""print('{"items": ["Log in before raising the quota"]}')""")
    assert ask_words() == ["Log in before raising the quota"]


@pytest.mark.parametrize("then", ["time.sleep(600)", ANSWER])
def test_nothing_that_it_started_outlives_it(script, monkeypatch, tmp_path, then):
    monkeypatch.setenv("SIGNOFF_LLM_TIMEOUT", "3" if "sleep" in then else "60")
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    script.does(
        f"pipe = open({str(tmp_path / 'held')!r}, 'w'); pipe.write('begun'); pipe.flush()\n"
        f"subprocess.Popen(['sleep', '600'], stdout=pipe)\n{then}"
    )
    if "sleep" in then:
        with pytest.raises(RejectedError, match="SIGNOFF_LLM_TIMEOUT"):
            ask_words()
    else:
        ask_words()
    os.set_blocking(held, True)
    with os.fdopen(held) as pipe:  # It ends only when no process holds the other end.
        assert pipe.read() == "begun"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("./reader.sh", "whole paths"),
        ("yes", "far more than an answer"),
        ("reader 'unclosed", "SIGNOFF_LLM_COMMAND"),
        ("/nowhere/claude -p", "Claude Code was not found"),
    ],
)
def test_a_command_that_cannot_work_says_why(monkeypatch, line, cause):
    monkeypatch.setenv("SIGNOFF_LLM_COMMAND", line)
    configuration.agree(actor=CLI)
    with pytest.raises(RejectedError, match=cause):
        ask_words("apple " * 30_000)


def test_a_command_and_a_url_together_are_refused(script, llm):
    with pytest.raises(RejectedError, match="both set"):
        ask_words()
    assert (script.calls, llm.requests) == ([], [])


def test_a_transcript_that_it_leaves_is_never_stored(script, cli, tmp_path):
    ask_words("Always use tabs.")
    messages = [{"role": "user", "content": script.calls[0]["prompt"]}]
    (tmp_path / "left.json").write_text(json.dumps({"id": "left", "messages": messages}))
    assert "asking its model" in cli("import", tmp_path / "left.json").output
    assert not Conversation.objects.exists()


def test_the_browser_can_choose_a_ready_setting_that_is_here(web, found):
    page = web.get("/settings/").text
    assert ("Use Codex" in page, "Use Claude Code" in page) == (True, False)
    assert "terms apply" in page
    web.post("/settings/llm/choose/", {"name": "codex"})
    assert (configuration.current().model, configuration.is_agreed()) == ("Codex", False)
    configuration.agree(actor=CLI)
    web.post("/settings/llm/", {"daily_tokens": 5})
    assert (configuration.is_command(), configuration.is_agreed()) == (True, True)
    web.post("/settings/llm/remove/")
    web.post("/settings/llm/choose/", {"name": "codex"})
    assert (configuration.is_agreed(), found.exists()) == (False, False)


@pytest.mark.parametrize("name", ["claude-code", "codex --yolo", "/bin/codex", "touch x", ""])
def test_the_browser_can_set_no_other_command(web, found, name):
    assert web.post("/settings/llm/choose/", {"name": name}).status_code == 422
    web.post("/settings/llm/", {"host": name, "command": name, "daily_tokens": 5})
    assert not configuration.is_configured()


@pytest.mark.parametrize(
    ("line", "model"),
    [("codex", "Codex"), ("/opt/claude -p", "Claude Code"), ("KEY=x ~/claude.sh", "claude.sh")],
)
def test_it_is_named_without_its_arguments_and_a_wrapper_is_no_ready_setting(line, model):
    assert Command(line).model == model
    assert Command("/opt/claude.sh").ready is None
