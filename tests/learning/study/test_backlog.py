import json
import re

import pytest

from learning.llm import budget
from learning.llm.models import Hold
from learning.review.models import Item


@pytest.fixture
def history(tmp_path, llm):
    llm.say({"notes": []}, tokens=None)
    texts = ["I live in Lisbon.", "Sort the list.", "Draw a chart."]
    rows = [{"id": text, "messages": [{"role": "user", "content": text}]} for text in texts]
    (path := tmp_path / "history.json").write_text(json.dumps(rows))
    return path


@pytest.fixture
def large(history, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_LARGE_IMPORT", "1000")
    return history


def test_a_small_import_is_read_without_a_question(cli, history, llm):
    cli.json("import", history)
    assert (len(llm.requests), Hold.objects.count()) == (1, 0)


def test_a_large_import_shows_its_estimate_and_sends_nothing(cli, large, llm):
    result = cli("import", large, "--json")
    assert "Reading 3 conversations with the LLM would take about" in result.stderr
    assert json.loads(result.stdout)["proposed"]["fact"] == 1
    assert llm.requests == []
    estimated = cli.json("llm", "usage")["held"]["tokens"]
    assert cli("llm", "read", input="n\n").exit_code == 1
    assert llm.requests == []
    assert cli("llm", "read", "--yes").exit_code == 0
    assert len(llm.requests) == 1
    assert estimated / 2 < budget.charged_today() < estimated * 1.5


def test_the_answer_can_be_given_beforehand(cli, large, llm):
    cli.json("import", large, "--llm")
    assert len(llm.requests) == 1


def test_no_llm_holds_even_a_small_import(cli, history, llm):
    cli.json("import", history, "--no-llm")
    assert (llm.requests, Hold.objects.count()) == ([], 3)


def test_an_upload_waits_for_the_button(web, large, llm, run_jobs):
    with large.open("rb") as file:
        web.post("/conversations/import/", {"files": file})
    run_jobs()
    page = web.get("/conversations/import/").text
    assert "Studying 3 conversations would take about" in page
    assert web.post("/llm/read/", {"tokens": 1}).status_code == 409
    assert (llm.requests, Item.objects.count()) == ([], 1)
    web.post("/llm/read/", {"tokens": re.search(r'name="tokens" value="(\d+)', page)[1]})
    assert "The model is studying" in web.get("/study/progress/").text
    run_jobs()
    assert len(llm.requests) == 1


def test_what_was_skipped_is_never_read(cli, web, large, llm):
    cli.json("import", large)
    web.post("/llm/skip/")
    assert cli("llm", "read", "--yes").exit_code == 0
    assert llm.requests == []


def test_history_from_before_the_model_is_offered_with_an_estimate(cli, history, llm, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.delenv("SIGNOFF_LLM_URL")
        cli.json("import", history)
    assert "about" in cli("llm", "read", "--yes").stderr
    assert len(llm.requests) == 1


def test_an_outage_is_reported_and_made_good_later(cli, history, llm):
    llm.script.clear()
    llm.play(503)
    assert "the LLM has not read everything (1 postponed)" in cli("import", history).stderr
    assert cli("llm", "read").exit_code == 1
    llm.say({"notes": []})
    assert "Nothing is left to read" in cli("llm", "read").stderr


def test_the_command_line_tests_the_model_and_prints_prompts(cli, llm):
    llm.say({"word": "signoff"})
    assert cli.json("llm", "test")["model"] == "test-model"
    assert "study:" in cli("llm", "prompts").stdout
    assert "careful colleague" in cli("llm", "prompts", "study").stdout
    assert "careful colleague" in cli("llm", "prompts", "distil").stdout
