"""The spans of one trace as steps in time, with those of nested agents told from the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

from conversations.formats.span_messages import Part, exchange, vendor_exchange
from conversations.formats.spans import Span
from conversations.formats.values import identifier

_MAX_ANCESTORS = 200


@dataclass(slots=True)
class Step:
    """One side of a model call, or with no parts a tool's run."""

    at: float
    span: Span
    history: list[Part]
    new: list[Part]
    nested: bool = False
    is_reply: bool = False


def attribute(spans: list[Span], names: tuple[str, ...]) -> str:
    values = (identifier(span.attributes.get(name)) for name in names for span in spans)
    return next(filter(None, values), "")


def _is_tool(span: Span) -> bool:
    values = span.attributes
    operation = values.get("gen_ai.operation.name") or values.get("openinference.span.kind")
    return operation in ("execute_tool", "TOOL")


def steps_of(spans: list[Span]) -> list[Step]:
    others = [span for span in spans if not _is_tool(span)]
    exchanges = [(span, *exchange(span)) for span in others]
    if not any(asked for _, asked, _ in exchanges):
        exchanges += [(span, *vendor_exchange(span)) for span in others]
    by_id = {span.id: span for span in spans}
    steps = [Step(span.start, span, [], []) for span in spans if _is_tool(span)]
    first_agent: str | None = None
    latest: Step | None = None
    for span, asked, answered in exchanges:
        if not asked and not answered:
            continue
        line = list(_ancestry(span, by_id))
        agent = "".join(filter(str.isalnum, attribute(line, ("gen_ai.agent.name",)).lower()))
        nested = any(map(_is_tool, line))
        if first_agent is None and not nested and any(part.kind == "user" for part in asked):
            first_agent = agent
        # A person speaks to the first agent of a trace. Any other is prompted by an agent.
        nested = nested or (first_agent is not None and agent != first_agent)
        nested = nested or _is_delegated(span, asked, latest)
        if answered and not nested:
            latest = Step(span.end, span, asked, answered)
        if asked:
            steps.append(Step(span.start, span, [], asked, nested))
        if answered:
            steps.append(Step(span.end, span, asked, answered, nested, is_reply=True))
    return sorted(steps, key=lambda step: (step.at, not step.new))


def _is_delegated(span: Span, asked: list[Part], latest: Step | None) -> bool:
    """A fresh prompt elsewhere in the trace, while a tool call is open, is that tool's doing."""
    if latest is None or span.parent == latest.span.parent:
        return False
    prompts = [part.value for part in latest.history if part.kind == "user"]
    goes_on = any(part.kind == "result" or part.value in prompts for part in asked)
    return bool(asked) and not goes_on and any(part.kind == "call" for part in latest.new)


def _ancestry(span: Span, by_id: dict[str, Span]) -> Iterator[Span]:
    for _ in range(_MAX_ANCESTORS):
        yield span
        if not span.parent or span.parent not in by_id:
            return
        span = by_id[span.parent]
