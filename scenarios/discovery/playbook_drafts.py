"""Finds the calls that served a scenario's requests, and has the LLM word its playbook."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel

from conversations.models import Conversation, StoredTurn, read_stretches
from conversations.tasks import command_of
from foundation.audit.actors import SYSTEM
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import NotYetError, job
from learning.llm.ask import Prompt, ask, is_configured
from learning.llm.models import Hold
from learning.llm.waiting_jobs import when_possible
from learning.review import revisions
from learning.review.kinds import plain_errors
from learning.review.models import Item
from learning.review.states import State
from learning.study.checks import Record, holds_secret
from learning.study.withheld import is_withheld
from scenarios.discovery.openings import Opening, openings
from scenarios.discovery.playbooks import MAX_STEPS, Run
from scenarios.models import Matched
from scenarios.scenario import Scenario

PROMPT = Prompt(Path(__file__).with_name("draft_playbook.txt"))

_READ_RUNS = 40
_KEPT_CONVERSATIONS = 100
_SHOWN_RUNS = 5
_SHOWN_CALLS = 15


class Playbook(BaseModel):
    title: str
    steps: list[str]


class Runs:
    """It holds the calls of the conversations that it has read, so keep it for one job."""

    def __init__(self) -> None:
        self._read: dict[str, list[Opening]] = {}

    def of(self, turn_ids: Sequence[str]) -> list[Run]:
        wanted = set(turn_ids[:_READ_RUNS])
        holding = StoredTurn.objects.filter(pk__in=wanted).values("conversation")
        conversations = Conversation.objects.filter(pk__in=holding, tool_calls__gt=0)
        places = dict(conversations.order_by("started_at", "pk").values_list("pk", "project"))
        if len(self._read) > _KEPT_CONVERSATIONS:
            self._read.clear()
        new = [pk for pk in places if pk not in self._read]
        turns = read_stretches([(pk, 0, None) for pk in new])
        self._read.update(zip(new, map(openings, turns), strict=True))
        return [
            Run(opening.calls, pk, project_id)
            for pk, project_id in places.items()
            for opening in self._read[pk]
            if opening.turn.id in wanted
        ]


def runs_of(turn_ids: Sequence[str]) -> list[Run]:
    return Runs().of(turn_ids)


def offer_to_llm(item: Item, runs: Sequence[Run]) -> None:
    if is_configured() and any(run.calls for run in runs):
        _reword.enqueue(item.person_id, item=item.pk)


@job("scenarios.playbook", gettext_lazy("Draft a playbook with the LLM"), queue=Queue.LLM)
def _reword(run: Job, *, item: str) -> str | None:
    untouched = Item.objects.filter(pk=item, state=State.PENDING, head__number=1)
    if (found := untouched.first()) is None:
        return None
    drafted_from = Matched.objects.filter(item=found, founding=True).values("request__conversation")
    if Hold.objects.filter(conversation__in=drafted_from).exists():
        raise NotYetError(_("The estimate on the Import page needs an answer."), timedelta(hours=1))
    if any(map(is_withheld, set(found.evidence.values_list("conversation", flat=True)))):
        return None
    runs = runs_of(list(found.evidence.values_list("turn", flat=True)))
    shown = [_calls(each) for each in runs if each.calls][:_SHOWN_RUNS]
    scenario: Scenario = found.head.payload
    with when_possible(run):
        answer = ask(PROMPT, {"requests": scenario.examples[:8], "runs": shown}, Playbook).value
    # With no project, the rules have already decided which commands hold beyond one of them.
    is_shared = found.project_id is None and any(each.project for each in runs)
    known = "\n".join(scenario.playbook if is_shared else (c for calls in shown for c in calls))
    record = Record([], known=known)
    steps = [s for s in answer.steps[:MAX_STEPS] if not (record.unheld(s) or holds_secret(s))]
    if not steps:
        return _("The LLM gave no step that the tool calls support, so the first draft stays.")
    with plain_errors():
        changes = {"id": "", "description": answer.title, "playbook": steps}
        reworded = Scenario.model_validate(scenario.model_dump() | changes)
    if untouched.exists():
        reason = _("Drafted by the LLM")
        revisions.revise(item=found, payload=reworded, actor=SYSTEM, revision=1, reason=reason)
    return None


def _calls(run: Run) -> list[str]:
    return [
        (command_of(call) or f"{call.name}({', '.join(call.arguments)})")[:200]
        for call in run.calls[:_SHOWN_CALLS]
    ]
