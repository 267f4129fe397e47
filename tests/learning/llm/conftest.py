import pytest

from foundation.jobs import queue
from foundation.jobs.models import Job, Queue
from learning.llm.waiting_jobs import when_possible
from tests.llm_server import ask_words


@pytest.fixture
def asking_job(person, monkeypatch):
    """Call it to queue a job that asks the model, as every job of that queue does."""

    def work(run, number):
        with when_possible(run):
            ask_words()

    handler = queue.Handler("test.ask", "Ask", Queue.LLM, 5, work)
    monkeypatch.setitem(queue.HANDLERS, handler.name, handler)

    def enqueue(number=0):
        handler.enqueue(person.pk, number=number)
        return Job.objects.get(name=handler.name, arguments__number=number)

    return enqueue
