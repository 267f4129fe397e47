"""Signals that an agent reports itself, for work whose conversations Signoff does not see."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Self

from django.utils.translation import gettext as _
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from conversations.calls import details, errors
from conversations.store import PausedError
from foundation.errors import ConflictError
from foundation.ids import new_id
from foundation.people.models import Agent, Person, Project
from skills import loops
from skills.lessons import jobs, signal_store
from skills.signals import corrections, wishes
from skills.signals.detector import BEST_RATING
from skills.signals.signal import Advice, Signal, SignalType, Topic

Name = Annotated[str, Field(min_length=1, max_length=120)]


class Event(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    type: SignalType
    key: str = Field("", max_length=200, description="An event with a known key is not counted.")
    task: str = Field("", max_length=200, description="Ties the events of one task together.")
    at: Annotated[AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC))] | None = None
    success: bool | None = Field(None, description="Whether a pattern worked or a search hit.")
    tools: list[Name] = Field([], max_length=50, description="The tools that were used, in order.")
    task_kind: str = Field("", max_length=80, description="Such as `search the docs`.")
    approach: str = Field("", max_length=300, description="What was done, as an instruction.")
    error: str = Field("", max_length=8000, description="The error that came up.")
    fix: str = Field("", max_length=300, description="What cured it, as an instruction.")
    missing: str = Field("", max_length=200, description="An ability that the task needed.")
    text: str = Field("", max_length=4000, description="The person's words of correction.")
    rating: int | None = Field(None, ge=1, le=BEST_RATING)

    @model_validator(mode="after")
    def _has_its_subject(self) -> Self:
        if self.type is SignalType.CORRECTION and not self.text:
            raise ValueError("a user_correction needs the person's words in text")
        if self.type is SignalType.PROMPT_QUALITY and self.rating is None:
            raise ValueError(f"a prompt_quality needs a rating from 1 to {BEST_RATING}")
        if self.type is SignalType.PATTERN and not (self.tools or self.approach or self.error):
            raise ValueError("a repeated_pattern needs tools, an approach or an error")
        return self


def check_learning(agent: Agent) -> None:
    if not agent.learns(loops.LESSONS):
        raise ConflictError(
            _("Lessons are switched off for this agent. Switch them on, on the Agents page.")
        )


def report(*, person: Person, agent: Agent, project: Project | None, event: Event) -> bool:
    """Whether the event counted."""
    check_learning(agent)
    if person.paused:
        raise PausedError
    signals = signals_of(event)
    if not signals or signal_store.is_known(person, agent, signals[0]):
        return False
    place = project.pk if project else None
    if not signal_store.record(person=person, agent=agent, signals=signals, project_id=place):
        return False
    typed = (SignalType.CORRECTION, SignalType.TASK_SUCCESS, SignalType.TASK_FAILURE)
    calls = len(event.tools) + (event.type is SignalType.SEARCH_HIT)
    jobs.note_activity(person, agent, typed_turns=int(event.type in typed), tool_calls=calls)
    return True


def signals_of(event: Event) -> list[Signal]:
    if event.type is SignalType.CORRECTION and corrections.is_pleasantry(event.text):
        return []
    key = f"event:{event.key or new_id()}"
    success = event.type is not SignalType.TASK_FAILURE and event.success is not False
    task = f"event:{event.task}" if event.task else key
    main = Signal(event.type, key, task=task, at=event.at, success=success, rating=event.rating)
    if event.type is SignalType.CORRECTION and (span := corrections.rule_in(event.text)):
        rule = corrections.as_rule(event.text[slice(*span)])
        return [replace(main, pattern=corrections.key_of(rule), advice=(Advice("rule", rule),))]
    blank = replace(main, type=SignalType.PATTERN)
    return [main, *(replace(s, key=f"{key}:{n}") for n, s in enumerate(_patterns(event, blank)))]


def _patterns(event: Event, blank: Signal) -> Iterator[Signal]:
    tools = list(dict.fromkeys(map(details.scrub, event.tools)))
    error = errors.signature(event.error) if not errors.is_noise(event.error) else ""
    if len(tools) > 1:
        yield replace(blank, pattern=(Topic.SEQUENCE, *tools), subject=" → ".join(tools))
    if tools and event.task_kind:
        kind = details.scrub(event.task_kind).lower()
        problem = f"failed with “{error}”" if error else "failed"
        yield replace(blank, pattern=(Topic.TOOL, kind), subject=" + ".join(tools), problem=problem)
    if event.approach:
        advice = _advice(event.approach)
        pattern = (Topic.APPROACH, "reported", advice.key)
        yield replace(blank, pattern=pattern, subject=advice.text, advice=(advice,))
    if error:
        yield replace(
            blank,
            pattern=(Topic.ERROR, "", error),
            success=bool(event.fix),
            subject=tools[-1] if tools else "",
            problem=error,
            advice=(_advice(event.fix),) if event.fix else (),
        )
    if event.missing:
        ability = details.scrub(event.missing).rstrip(".")
        yield replace(blank, pattern=wishes.key_of(ability), success=False, subject=ability)


def _advice(words: str) -> Advice:
    rule = corrections.as_rule(words)
    return Advice(f"said:{corrections.key_of(rule)[1]}", rule)
