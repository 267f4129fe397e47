import pytest

from learning.llm import ollama
from learning.llm.endpoint import Endpoint
from learning.llm.errors import BadRequestError
from tests.llm_server import ask_words

pytestmark = pytest.mark.django_db

LONG = "A sentence of ordinary words. " * 700


def compatible_reply(prompt_tokens):
    return {
        "system_fingerprint": "fp_ollama",
        "choices": [{"message": {"content": '{"items": ["cut"]}'}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 9},
    }


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/chat/completions", "/api", "/api/chat"])
def test_it_is_known_by_its_port_however_the_url_ends(path):
    url = f"http://localhost:11434{path}"
    assert Endpoint(url, "m").speaks_ollama
    assert not Endpoint(url, "m", api="openai").speaks_ollama
    assert ollama.url(url) == "http://localhost:11434/api/chat"


def test_it_is_given_the_context_and_told_neither_to_cut_nor_to_think(llm, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_API", "ollama")
    monkeypatch.setenv("SIGNOFF_LLM_CONTEXT", "20000")
    llm.say({"items": ["whole"]})
    assert ask_words() == ["whole"]
    [request] = llm.requests
    assert (request.path, request.body["options"]["num_ctx"]) == ("/api/chat", 20_000)
    assert (request.body["truncate"], request.body["think"]) == (False, False)
    assert request.body["format"]["required"] == ["items"]


def test_a_version_that_cuts_all_the_same_is_found_out(llm, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_API", "ollama")
    llm.say({"items": ["cut"]}, tokens=(8192, 9))
    with pytest.raises(BadRequestError, match="SIGNOFF_LLM_CONTEXT"):
        ask_words(LONG * 2)


def test_on_another_port_it_is_known_by_its_reply_and_asked_again(llm):
    llm.play(200, compatible_reply(4096))
    llm.say({"items": ["whole"]}, tokens=(5000, 9))
    assert ask_words(LONG) == ask_words(LONG) == ["whole"]
    assert [request.path for request in llm.requests[1:]] == ["/api/chat"] * 2


def test_behind_a_gateway_it_works_but_an_answer_to_a_cut_prompt_is_never_used(llm):
    llm.play(200, compatible_reply(150))
    llm.play(404)
    llm.play(200, compatible_reply(150))
    assert ask_words() == ask_words() == ["cut"]
    llm.play(200, compatible_reply(4096))
    with pytest.raises(BadRequestError, match="does not fit"):
        ask_words(LONG)
