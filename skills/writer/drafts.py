"""What the model is asked for, and what it is shown of a task."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from learning.calls.steps import Step
from learning.conversations.tasks import command_of
from learning.conversations.transcript import CallStatus, Origin, Turn
from learning.llm.prompts import Prompt
from skills.document import Document
from skills.writer import conf

PROMPT = Prompt(Path(__file__).with_name("write_skill.txt"))
MAX_TOKENS = 1500

_MESSAGE_LENGTH = 600
_ARGUMENTS_LENGTH = 400
_RESULT_LENGTH = 240
_SKILL_LENGTH = 2500


class DraftStep(BaseModel):
    instruction: str
    command: str


class Draft(BaseModel):
    decision: Literal["decline", "new", "revise"]
    name: str
    description: str
    steps: list[DraftStep]
    cautions: list[str]


@dataclass(frozen=True, slots=True)
class Existing:
    """``bare`` is a pending list of commands that rules wrote, which better wording improves."""

    id: str
    document: Document
    bare: bool = False

    @property
    def revisable(self) -> bool:
        """A revision replaces the whole text, so it is only for what the model saw whole, and
        never for a skill that a person wrote."""
        return self.document.synthesized and len(self.document.body) <= _SKILL_LENGTH


def data_for(
    turns: Sequence[Turn], steps: Sequence[Step], related: Sequence[Existing], *, asked: bool
) -> dict[str, object]:
    skills = [
        {
            "name": skill.document.name,
            "description": skill.document.description,
            "revisable": skill.revisable,
            "body": skill.document.body if skill.revisable else "",
        }
        for skill in related
    ]
    return {"existing_skills": skills, "asked_to_keep": asked, "trace": _trace(turns, steps)}


def _trace(turns: Sequence[Turn], steps: Sequence[Step]) -> list[dict[str, str]]:
    """In order. Where it is too long, looking around goes first, then the earliest work."""
    work = {step.turn.key for step in steps if step.is_work}
    # A pipe can hide a failure from the call's status.
    failed = {step.turn.key for step in steps if step.status is CallStatus.FAILED}
    entries = {
        index: entry
        for index, turn in enumerate(turns)
        if (entry := _entry(turn, failed=turn.key in failed))
    }
    request = next((index for index in entries if turns[index].origin is Origin.TYPED), None)

    def importance(index: int) -> tuple[bool, bool, int]:
        return index == request, turns[index].key in work or not turns[index].call, index

    room, kept = conf.TRACE_BYTES(), []
    for index in sorted(entries, key=importance, reverse=True):
        size = len(json.dumps(entries[index], ensure_ascii=False).encode(errors="replace"))
        if size <= room:
            room -= size
            kept.append(index)
    return [entries[index] for index in sorted(kept)]


def _entry(turn: Turn, *, failed: bool) -> dict[str, str]:
    if turn.origin is Origin.TYPED:
        return {"person": _ends(turn.text, _MESSAGE_LENGTH)}
    if not (call := turn.call):
        return {}
    if command := command_of(call):
        what = {"command": _ends(command, _ARGUMENTS_LENGTH)}
    else:
        arguments = json.dumps(call.arguments, ensure_ascii=False, default=str)
        what = {"tool": call.name, "arguments": _ends(arguments, _ARGUMENTS_LENGTH)}
    status = CallStatus.FAILED if failed else call.status
    return what | {"status": status.value, "result": _ends(call.output, _RESULT_LENGTH)}


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-limit // 2 :]}"
