from datetime import timedelta

import pytest
from django.utils import timezone

from learning.llm import budget
from learning.llm.errors import BudgetError, UnavailableError
from learning.llm.models import Usage
from tests.llm_server import ask_words

NOTHING = {"items": []}

pytestmark = pytest.mark.django_db


def ask_once(**options):
    return ask_words("apple " * 450, **options)


def test_what_the_provider_counts_is_charged_and_shown(llm, web):
    llm.say(NOTHING, tokens=(1200, 34))
    ask_once()
    assert budget.charged_today() == 1234
    assert "1,234 of 500,000 tokens" in web.get("/jobs/").text


def test_a_server_that_counts_nothing_is_charged_an_estimate(llm):
    llm.say(NOTHING, tokens=None)
    ask_once()
    assert 500 < budget.charged_today() < 1500


def test_the_budget_is_never_passed_and_returns_the_next_day(llm, monkeypatch, time_machine):
    monkeypatch.setenv("SIGNOFF_LLM_DAILY_TOKENS", "10000")
    llm.say(NOTHING, tokens=(2500, 1000))
    with pytest.raises(BudgetError, match="10,000"):
        for _ in range(5):
            ask_once()
    assert (len(llm.requests), budget.charged_today()) == (2, 7000)
    time_machine.move_to(timezone.now() + timedelta(days=1))
    assert ask_once() == []


def test_a_retry_needs_room_in_the_budget_too(llm, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_DAILY_TOKENS", "6000")
    llm.say("Not JSON", tokens=(2500, 1000))
    with pytest.raises(BudgetError):
        ask_once()
    assert len(llm.requests) == 1


def test_a_request_in_flight_holds_its_share(llm, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_DAILY_TOKENS", "6000")
    monkeypatch.setattr("learning.llm.transport.send", lambda *arguments: ask_once())
    with pytest.raises(BudgetError):
        ask_once()


def test_a_fault_costs_nothing_but_a_lost_reply_is_charged(llm):
    llm.play(503)
    with pytest.raises(UnavailableError):
        ask_once()
    assert (budget.charged_today(), Usage.objects.get().failures) == (0, 3)
    llm.hang_up()
    with pytest.raises(UnavailableError):
        ask_once(quick=True)
    assert budget.charged_today() > 1024


def test_an_endpoint_that_asked_for_a_pause_is_left_alone(llm):
    llm.play(429, retry_after=600)
    for _ in range(3):
        with pytest.raises(UnavailableError, match="limiting") as raised:
            ask_once()
    assert len(llm.requests) == 1
    assert 0 < raised.value.retry_after <= 600
