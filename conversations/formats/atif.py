"""The Agent Trajectory Interchange Format, as written by Harbor and other evaluation harnesses."""

import re
from collections.abc import Iterator
from datetime import datetime

from conversations.formats import outcomes, wrappers
from conversations.formats.thread import NO_TEXT, Format, SkippedError, Thread
from conversations.formats.values import (
    Json,
    canonical,
    digest,
    identifier,
    mapping,
    moment,
    objects,
    output_of,
    string,
    text_of,
)
from conversations.transcript import CallStatus, Origin, Transcript

# Harnesses set the task that someone wrote inside a long prompt of their own.
_TASK_MARKS = (
    ("\nTask Description:\n", "\nCurrent terminal state:"),
    ("- NEW TASK DESCRIPTION -", "- END OF NEW TASK DESCRIPTION -"),
)
_HAND_OFFS = (
    "You are picking up work from a previous AI agent",
    "You are about to hand off your work to another AI agent",
    "Here are the answers the other agent provided",
    "The next agent has a few questions for you",
)
_RULE = re.compile(r"\A-+\n|\n-+\Z")


def recognises(record: Json) -> bool:
    return string(record.get("schema_version")).startswith("ATIF") and "steps" in record


class Parser:
    def __init__(self) -> None:
        self._delegated: set[str] = set()

    def feed(self, record: Json) -> Iterator[Transcript]:
        transcripts = list(self._read(record, parent=""))
        if not transcripts:
            raise SkippedError(NO_TEXT)
        yield from transcripts

    def finish(self) -> Iterator[Transcript]:
        yield from ()

    def _read(self, record: Json, parent: str) -> Iterator[Transcript]:
        agent, steps = mapping(record.get("agent")), objects(record.get("steps"))
        name = identifier(record.get("session_id"), record.get("trajectory_id"), parent)
        name = name or digest(canonical(steps))
        if name == parent:
            name = f"{parent}/{identifier(record.get('trajectory_id'), agent.get('name'))}"
        extra = mapping(agent.get("extra")) | mapping(record.get("extra"))
        human = not (parent or name in self._delegated or extra.get("parent_session_id"))
        transcript = Transcript(name, "atif", agent=identifier(agent.get("name")))
        transcript.cwd = string(extra.get("cwd"))
        thread = Thread(transcript)
        after_summary = False
        for step in steps:
            if not step.get("is_copied_context"):
                _step(thread, step, human=human and not after_summary)
            after_summary = "context_management" in mapping(step.get("extra"))
            self._note_delegations(step, name)
        yield from thread.rest()
        for child in objects(record.get("subagent_trajectories")):
            yield from self._read(child, parent=name)

    def _note_delegations(self, step: Json, own_name: str) -> None:
        for result in _results(step):
            references = objects(result.get("subagent_trajectory_ref"))
            self._delegated |= {identifier(r.get("session_id")) for r in references} - {own_name}


def _results(step: Json) -> list[Json]:
    return objects(mapping(step.get("observation")).get("results"))


def _step(thread: Thread, step: Json, *, human: bool) -> None:
    at, text = moment(step.get("timestamp")), text_of(step.get("message"))
    source, transcript = string(step.get("source")).strip().lower(), thread.transcript
    key = thread.nth(transcript.id, transcript.agent, identifier(step.get("step_id")), source, text)
    if source == "user":
        human = human and not mapping(step.get("extra")).get("is_sidechain")
        thread.hear(key, _user_pieces(text, human=human), at)
    else:
        thread.say(key, Origin.AGENT if source == "agent" else Origin.HARNESS, text, at)
    _calls(thread, key, step, at)


def _user_pieces(text: str, *, human: bool) -> list[wrappers.Piece]:
    if text.startswith(_HAND_OFFS):
        return [(Origin.SUMMARY, text)]
    for opening, closing in _TASK_MARKS:
        before, _, rest = text.partition(opening)
        task, closed, after = rest.partition(closing)
        if closed:
            return [
                (Origin.HARNESS, before + after),
                *wrappers.split([_RULE.sub("", task)], human=human),
            ]
    return wrappers.split([text], human=human)


def _calls(thread: Thread, key: str, step: Json, at: datetime | None) -> None:
    """Results are in the step of their calls. Those that name no call answer them in order."""
    results = _results(step)
    calls = objects(step.get("tool_calls"))
    call_ids = {identifier(call.get("tool_call_id")) for call in calls} - {""}
    named = {identifier(result.get("source_call_id")): result for result in results}
    loose = [r for r in results if identifier(r.get("source_call_id")) not in call_ids]
    shares_one = len(results) == len(loose) == 1
    for number, call in enumerate(calls):
        call_id, tool = identifier(call.get("tool_call_id")), string(call.get("function_name"))
        call_key = digest(key, number, tool, canonical(call.get("arguments")))
        thread.call(call_key, call_key, tool, call.get("arguments"), at)
        result = named.get(call_id) if call_id else None
        if shares_one and number < len(calls) - 1:
            # Keystrokes sent to one terminal are answered by one screen, kept with the last.
            result = {"content": ""}
        elif result is None and loose:
            result = loose.pop(0)
        thread.answer(call_key, *_outcome(result))
    for number, result in enumerate(loose):
        output = output_of(result.get("content"))
        thread.say(digest(key, "result", number, output), Origin.TOOL, output, at)


def _outcome(result: Json | None) -> tuple[str, CallStatus]:
    if result is None or (
        result.get("content") is None and "subagent_trajectory_ref" not in result
    ):
        return "", CallStatus.UNKNOWN
    output = output_of(result.get("content"))
    flagged = outcomes.flag(mapping(result.get("extra")).get("is_error", result.get("is_error")))
    return output, outcomes.status_of(output, flagged=flagged)


FORMAT = Format("ATIF", recognises, Parser)
