import pytest
from django.db import connection

from foundation.accounts.models import Role
from foundation.jobs.models import Job, JobState
from learning.llm import configuration
from learning.llm.errors import RejectedError, UnavailableError
from tests.llm_server import ask_words

KEY = "marker-key-0123"


@pytest.fixture
def form(llm, monkeypatch):
    monkeypatch.delenv("SIGNOFF_LLM_URL")
    return {"url": llm.url, "model": "small", "key": KEY, "daily_tokens": 90_000}


def test_a_saved_key_is_sealed_used_and_never_shown(web, form, llm):
    web.post("/settings/llm/", form)
    with connection.cursor() as cursor:
        cursor.execute("SELECT key FROM llm_configuration")
        assert KEY.encode() not in bytes(cursor.fetchone()[0])
    assert KEY not in web.get("/settings/").text
    llm.say({"items": []})
    ask_words()
    assert llm.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert configuration.daily_tokens() == 90_000


def test_a_blank_key_keeps_the_saved_one_only_for_the_same_server(web, form):
    web.post("/settings/llm/", form)
    web.post("/settings/llm/", {**form, "key": "", "model": "large"})
    assert configuration.current().key == KEY
    web.post("/settings/llm/", {**form, "key": "", "url": "https://other.example/v1"})
    assert configuration.current().key == ""


def test_removing_forgets_the_key(web, form):
    web.post("/settings/llm/", form)
    web.post("/settings/llm/remove/")
    assert (configuration.is_configured(), configuration.saved().key) == (False, "")


def test_the_test_button_tries_the_form_without_saving_it(web, form, llm):
    llm.play(401, {"error": {"message": f"<b>Wrong</b> key {KEY}"}})
    failed = web.post("/settings/llm/test/", form, headers={"HX-Request": "true"}).text
    assert "did not accept the key" in failed
    assert "&lt;b&gt;Wrong" in failed
    assert KEY not in failed
    llm.say({"word": "signoff"})
    assert "It works" in web.post("/settings/llm/test/", form).text
    assert not configuration.is_configured()


def test_a_bad_url_is_explained(web, form):
    response = web.post("/settings/llm/", {**form, "url": "localhost:11434"})
    assert (response.status_code, "must look like" in response.text) == (422, True)


def test_the_environment_wins_over_the_form(web, llm):
    web.post("/settings/llm/", {"url": "https://other.example", "model": "x", "daily_tokens": 5})
    assert (configuration.current().model, configuration.daily_tokens()) == ("test-model", 5)
    assert "The environment sets the model" in web.get("/settings/").text


@pytest.mark.parametrize("status", [401, 503])
@pytest.mark.parametrize("button", ["/settings/llm/", "/llm/retry/", "/jobs/{}/retry/"])
def test_save_and_retry_ask_again_at_once(
    web, form, llm, asking_job, run_jobs, monkeypatch, status, button
):
    monkeypatch.setenv("SIGNOFF_LLM_REST", "30")
    web.post("/settings/llm/", form)
    llm.play(status)
    job = asking_job()
    run_jobs(may_fail=True)
    llm.say({"items": []})
    with pytest.raises((RejectedError, UnavailableError), match=str(status)):
        ask_words()
    assert web.post(button.format(job.pk), form).status_code == 302
    run_jobs()
    assert Job.objects.get(pk=job.pk).state == JobState.DONE


def test_the_context_follows_the_kind_of_model_unless_it_is_set(web, form, monkeypatch):
    assert configuration.context_tokens() == 128_000
    web.post("/settings/llm/", form)
    assert (configuration.context_tokens(), configuration.is_strict()) == (8_192, False)
    web.post("/settings/llm/", {**form, "url": "https://api.example.com/v1"})
    assert configuration.context_tokens() == 128_000
    web.post("/settings/llm/", {**form, "context_tokens": 32_000, "strict": "on"})
    assert (configuration.context_tokens(), configuration.is_strict()) == (32_000, True)
    assert web.post("/settings/llm/", {**form, "context_tokens": 12}).status_code == 422
    monkeypatch.setenv("SIGNOFF_LLM_CONTEXT", "4096")
    monkeypatch.setenv("SIGNOFF_LLM_STRICT", "no")
    assert (configuration.context_tokens(), configuration.is_strict()) == (4_096, False)
    assert "context_tokens" not in web.get("/settings/").text


@pytest.mark.parametrize("role", [Role.REVIEWER, Role.MEMBER, Role.AUDITOR])
def test_only_an_admin_sets_the_endpoint_or_spends(sign_in, form, llm, role):
    client = sign_in("ana", role)
    routes = [
        "/settings/llm/",
        "/settings/llm/test/",
        "/settings/llm/remove/",
        "/settings/llm/choose/",
    ]
    for route in [*routes, "/llm/estimate/", "/llm/read/", "/llm/skip/", "/llm/retry/"]:
        assert client.post(route, form).status_code == 403
    assert 'id="llm"' not in client.get("/settings/").text
