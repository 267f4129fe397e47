"""Finding the person's words for and against what an agent wrote down."""

import re
from collections.abc import Iterator, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy

from conversations.models import Conversation, StoredTurn
from conversations.transcript import Origin, Turn
from features.memory_audit import comparison
from features.memory_audit.models import MemoryEntry, MemoryLink, Verdict
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from learning.review.models import Item
from learning.review.states import State

LATEST_CONVERSATIONS = 200
# An entry is written in a conversation that is under way, or has just ended.
LATEST_WRITERS = 5
_OPENING_CHARS, _QUOTE_CHARS = 40, 400
_SETTLE_SECONDS = 5
_MEMORY = re.compile(r"memor(?:y|ies)|usermd")


@job("notebooks.grounds", gettext_lazy("Check what agents wrote down"), queue=Queue.EXTRACT)
def seek(run: Job, *, conversation: str) -> None:
    """In one conversation, or with none in the latest."""
    entries = list(_waiting(run.person_id).select_related("head", "person"))
    if not entries:
        return
    person = entries[0].person
    rows = Conversation.objects.filter(person=person).order_by("-updated_at")
    rows = rows.filter(pk=conversation) if conversation else rows
    latest = list(rows.values_list("pk", flat=True)[:LATEST_CONVERSATIONS])
    turns = StoredTurn.objects.filter(conversation__in=latest)
    comparison.compare_some(person, entries, turns, lambda: run.progress(0, 1))
    writers = rows.filter(agent__in={item.agent_id for item in entries})[:LATEST_WRITERS]
    comparison.add_links(person, [link for each in writers for link in _prompts(each, entries)])


def _waiting(person_id: str | None) -> QuerySet[Item]:
    written = MemoryEntry.objects.filter(person=person_id).exclude(source__host="").values("item")
    return Item.objects.filter(pk__in=written, state=State.PENDING)


def _prompts(conversation: Conversation, entries: list[Item]) -> Iterator[MemoryLink]:
    """For each entry that a tool call wrote, what the person had typed last."""
    openings = {_letters(item.head.text)[:_OPENING_CHARS]: item for item in entries}
    prompt: Turn | None = None
    for turn in conversation.read_turns():
        prompt = turn if turn.origin is Origin.TYPED else prompt
        arguments = _letters(" ".join(map(str, turn.call.arguments.values()))) if turn.call else ""
        if prompt and turn.call and _MEMORY.search(f"{turn.call.name} {arguments}"):
            for opening in [each for each in openings if each and each in arguments]:
                yield MemoryLink(
                    person_id=conversation.person_id,
                    item=openings.pop(opening),
                    verdict=Verdict.PRECEDES,
                    turn_id=prompt.id,
                    end=min(len(prompt.text), _QUOTE_CHARS),
                )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def after_more_was_said(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    """An agent writes its note before its conversation is read."""
    if new_turns and _waiting(conversation.person_id).filter(held=False).exists():
        seek.enqueue(conversation.person_id, settle=_SETTLE_SECONDS, conversation=conversation.pk)
