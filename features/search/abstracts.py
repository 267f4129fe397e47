"""With an LLM, a written summary takes the place of the extracted one."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from conversations.models import Conversation
from conversations.transcript import Origin, Turn
from features.search import conf
from features.search.models import Synopsis
from features.search.passages import clipped
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.safety.secrets import mask
from learning.llm.ask import Prompt, ask, is_configured
from learning.llm.waiting_jobs import when_possible
from learning.study.withheld import is_withheld

PROMPT = Prompt(Path(__file__).with_name("abstract.txt"))

# Importing years of history must not spend the LLM's budget on summaries.
RECENT = timedelta(days=7)
# The extracted summary of anything shorter is already most of it.
FEWEST_TYPED_TURNS = 3
_SETTLE_SECONDS = 240
_MESSAGES_AT_EACH_END, _MESSAGE_CHARACTERS = 8, 400


class Abstract(BaseModel):
    summary: str
    topics: list[str]


def request(conversation: Conversation) -> None:
    worth_it = (
        conversation.ended
        and conversation.typed_turns >= FEWEST_TYPED_TURNS
        and conversation.last_at > timezone.now() - RECENT
        and conversation.agent.is_learning
    )
    if worth_it and conf.LLM_SUMMARIES() and is_configured():
        _write.enqueue(conversation.person_id, settle=_SETTLE_SECONDS, conversation=conversation.pk)


def excerpt(turns: Sequence[Turn]) -> list[dict[str, str]]:
    """The opening and the end of what was said, small enough for a local model."""
    said = [turn for turn in turns if turn.origin in (Origin.TYPED, Origin.AGENT) and turn.text]
    del said[_MESSAGES_AT_EACH_END:-_MESSAGES_AT_EACH_END]
    return [
        {
            "from": "person" if turn.origin is Origin.TYPED else "agent",
            "text": clipped(turn.text, _MESSAGE_CHARACTERS),
        }
        for turn in said
    ]


@job("search.summarize", _("Summarize a conversation"), queue=Queue.LLM)
def _write(run: Job, *, conversation: str) -> None:
    synopsis = Synopsis.objects.filter(conversation=conversation).first()
    if synopsis is None or is_withheld(conversation):
        return
    messages = excerpt(synopsis.conversation.read_turns())
    with when_possible(run):
        written = ask(PROMPT, {"messages": messages}, Abstract, max_tokens=256).value
    if not written.summary.strip():
        return
    topics = [clipped(mask(topic), 40) for topic in written.topics if topic.strip()]
    with transaction.atomic():
        lock(synopsis.person_id)
        # Blanking a quote meanwhile has replaced the row, and then this changes nothing.
        Synopsis.objects.filter(pk=synopsis.pk).update(
            text=synopsis.sealed("text", clipped(mask(written.summary), 400)),
            topics=synopsis.sealed("topics", topics[: conf.TOPICS()] or synopsis.topics),
            by_llm=True,
        )
