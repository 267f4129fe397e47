from datetime import timedelta

import pytest
from django.utils import timezone

from features.search.models import Synopsis
from foundation.audit.actors import CLI
from foundation.jobs import runner
from foundation.jobs.models import Job
from foundation.people import directory

TALK = ("Fix the invoice rounding.", "Use half to even.", "Now add a test.")


@pytest.fixture
def summarize(llm, monkeypatch):
    monkeypatch.setenv("SIGNOFF_SEARCH_LLM_SUMMARIES", "true")

    def summarize():
        for job in Job.objects.filter(name="search.summarize"):
            runner.run(job)
        return Synopsis.objects.get()

    return summarize


def test_an_llm_writes_the_summary_of_a_recent_conversation(converse, summarize, llm):
    llm.say({"summary": "Rounding was fixed.", "topics": ["billing"]})
    converse(*TALK)
    synopsis = summarize()
    assert (synopsis.text, synopsis.topics) == ("Rounding was fixed.", ["billing"])


def test_old_history_is_not_sent_to_the_llm(converse, summarize, llm):
    converse(*TALK, started_at=timezone.now() - timedelta(days=30))
    assert summarize().text == TALK[0]
    assert llm.requests == []


def test_the_extracted_summary_stays_when_the_llm_fails(converse, summarize, llm):
    llm.play(503)
    converse(*TALK)
    assert summarize().text == TALK[0]
    assert llm.requests


def test_a_summary_waits_out_a_pause(converse, summarize, llm, person):
    llm.say({"summary": "Rounding was fixed.", "topics": []})
    converse(*TALK)
    directory.set_paused(person=person, paused=True, actor=CLI)
    assert (summarize().text, llm.requests) == (TALK[0], [])
    directory.set_paused(person=person, paused=False, actor=CLI)
    assert summarize().text == "Rounding was fixed."
