"""Have the LLM judge each candidate task, and propose or revise the skill that it writes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from django.utils.translation import gettext, gettext_lazy

from learning.audit.actors import SYSTEM
from learning.calls.steps import steps_of
from learning.conversations import tasks
from learning.conversations.models import Conversation
from learning.conversations.transcript import Transcript, Turn
from learning.llm import readers
from learning.llm.ask import ask, estimate
from learning.people.models import Loop
from learning.review import revising
from learning.review.citing import Citation
from learning.review.extracting import Reading
from learning.review.models import Item, Scope
from learning.review.states import ENDED, State
from skills.library import proposing
from skills.library.kind import Skill
from skills.mining import procedures
from skills.mining.procedures import Instruction, Procedure
from skills.mining.runs import Run, runs_of
from skills.writer import checks, drafts
from skills.writer.drafts import Existing

_TYPICAL_REPLY_TOKENS = 250


@dataclass(frozen=True, slots=True)
class _Candidate:
    """``start`` is the position of its first turn, and ``news`` that of its last step or ask."""

    run: Run
    turns: list[Turn]
    start: int
    news: int


@readers.register
class Writer(readers.Reader):
    name = "skills.llm"
    loop = Loop.SKILLS
    prompt = drafts.PROMPT
    planning_label = gettext_lazy("Pick tasks for the LLM")
    label = gettext_lazy("Write a skill with the LLM")

    def parts(self, reading: Reading, *, ended: bool) -> tuple[list[readers.Part], int]:
        conversation, turns = reading.conversation, reading.turns
        if not conversation.tool_calls:
            return [], len(turns)
        finished = len(turns) if ended else len(turns) - len(tasks.split(turns)[-1].turns)
        parts = [
            readers.Part({"task": found.start}, partial(_likely_tokens, found, conversation.cwd))
            for found in _candidates(conversation, turns)
            if reading.position <= found.news < finished
        ]
        return parts, max(finished, reading.position)

    def read(self, conversation: Conversation, **arguments: Any) -> str:
        candidates = _candidates(conversation, conversation.read_turns())
        found = next((each for each in candidates if each.start == arguments["task"]), None)
        if found is None:
            return gettext("No skill: the task went on, and did not succeed.")
        steps = steps_of(found.turns, conversation.cwd)
        nearby = proposing.skills_in(conversation.person, Scope(project_id=conversation.project_id))
        items = {item.pk: item for item in nearby if item.state not in ENDED}
        existing = [_existing(item) for item in items.values()]
        related = checks.related(existing, steps, found.run.request)
        data = drafts.data_for(found.turns, steps, related, asked=bool(found.run.asked))
        draft = ask(drafts.PROMPT, data, drafts.Draft, max_tokens=drafts.MAX_TOKENS).value
        written = checks.check(draft, steps, existing)
        if isinstance(written, checks.Declined):
            return gettext("No skill: %s.") % written.reason
        if written.revises:
            return _revise(items[written.revises.id], written)
        item = proposing.propose_procedure(
            person=conversation.person,
            procedure=_procedure(found.run, written),
            project=conversation.project,
            agent_id=conversation.agent_id,
            text=written.text,
            source=self.name,
        )
        if item is None or item.pk in items or item.state in ENDED:
            return gettext("No skill: one like it exists, or was turned down before.")
        return gettext("Proposed a skill.")


def _candidates(conversation: Conversation, turns: list[Turn]) -> list[_Candidate]:
    """One for each task that was asked for or scores well enough."""
    transcript = Transcript(
        conversation.pk, "", turns, cwd=conversation.cwd, succeeded=conversation.succeeded
    )
    runs = runs_of(transcript)
    scored = procedures.candidates([run for run in runs if not run.asked])
    positions = {turn.id: position for position, turn in enumerate(turns)}
    task_of = {turn.id: task for task in tasks.split(turns) for turn in task.turns}
    found = {}
    for run in [*scored, *(run for run in runs if run.asked)]:
        task = task_of[run.uses[-1].turn]
        start = positions[task.turns[0].id]
        news = max(positions[run.uses[-1].turn], positions.get(run.asked, 0))
        found[start] = _Candidate(run, task.turns, start, news)
    return [found[start] for start in sorted(found)]


def _likely_tokens(found: _Candidate, cwd: str) -> int:
    data = drafts.data_for(found.turns, steps_of(found.turns, cwd), [], asked=False)
    return estimate(drafts.PROMPT, data, drafts.Draft, _TYPICAL_REPLY_TOKENS)


def _existing(item: Item) -> Existing:
    untouched = item.state == State.PENDING and item.head.number == 1
    return Existing(
        item.pk, item.head.payload.parsed, bare=untouched and item.source == proposing.SOURCE
    )


def _procedure(run: Run, written: checks.Written) -> Procedure:
    work = {step.name: step for step in written.steps if step.is_work}
    steps = [Instruction(name, name, step.role, bool(step.command)) for name, step in work.items()]
    turns = dict.fromkeys(filter(None, [run.asked, *(step.turn.id for step in written.steps)]))
    evidence = tuple((run.conversation, turn) for turn in turns)
    return Procedure(tuple(steps), evidence, 1, run.request, asked=bool(run.asked))


def _revise(item: Item, written: checks.Written) -> str:
    # Its steps stay, since by them the miner knows that this procedure has a skill.
    payload = Skill(source=written.text, synthesized=True, steps=item.head.payload.steps)
    revising.revise(
        item=item,
        payload=payload,
        actor=SYSTEM,
        revision=item.head.number,
        reason=gettext("The LLM revised it from a task that succeeded."),
        citations=[Citation(step.turn.id) for step in written.steps],
    )
    return gettext("Proposed a revision of an existing skill.")
