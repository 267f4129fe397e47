"""OpenTelemetry GenAI spans, gathered by trace and told as conversations.

Each model call repeats the history, and two instrumentations can record one call. So a message is
keyed by what it says and how often its own history has said that, whichever span carries it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from conversations.formats import outcomes, wrappers
from conversations.formats.senders import Senders
from conversations.formats.span_messages import Part
from conversations.formats.span_steps import Step, attribute, steps_of
from conversations.formats.spans import Span, spans_in
from conversations.formats.thread import PART_CHARACTERS, Format, Thread, is_unique
from conversations.formats.values import (
    Json,
    arguments_of,
    canonical,
    decoded,
    digest,
    identifier,
    mapping,
    moment,
    output_of,
    string,
)
from conversations.transcript import CallStatus, Origin, Transcript, Turn
from foundation.errors import InvalidError
from foundation.translation import in_english as _

NO_CONTENT = _(
    "These spans hold no GenAI messages or tool calls. Instrumentations record "
    "content only when asked to: see "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT."
)

_CONVERSATION = ("gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id")
PERSON = ("signoff.person", "user.id", "enduser.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args"),
    *("gcp.vertex.agent.tool_call_args", "input.value"),
)
_RESULT = (
    *("gen_ai.tool.call.result", "gen_ai.output"),
    *("gcp.vertex.agent.tool_response", "output.value"),
)
_MAX_REMEMBERED_ENDINGS = 100_000


def recognises(record: Json) -> bool:
    return next(spans_in(record), None) is not None


class Parser:
    """Spans come in any order, so traces are held. When too many are, the quietest half goes."""

    def __init__(self) -> None:
        self._traces: dict[str, list[Span]] = {}
        self._sizes: Counter[str] = Counter()
        self._size = 0
        self._teller = Teller()
        self._found = False
        self._users: set[str] = set()
        self._named: set[str] = set()

    def feed(self, record: Json) -> Iterator[Transcript]:
        for span in spans_in(record):
            self._traces[span.trace] = self._traces.pop(span.trace, [])
            self._traces[span.trace].append(span)
            self._note_people(span)
            size = 500 + len(str(span.attributes)) + len(str(span.events))
            self._sizes[span.trace] += size
            self._size += size
            if self._size > 4 * PART_CHARACTERS:
                yield from self._release(len(self._traces) // 2 + 1)

    def finish(self) -> Iterator[Transcript]:
        yield from self._release(len(self._traces))
        if not self._found:
            raise InvalidError(NO_CONTENT)

    def _release(self, count: int) -> Iterator[Transcript]:
        names = list(self._traces)[:count]
        self._size -= sum(self._sizes.pop(name) for name in names)
        for transcript in self._teller.tell([self._traces.pop(name) for name in names]):
            self._found = True
            # One user's traces are the importer's own. Several users' are a service's.
            if len(self._users) < 2 and transcript.person not in self._named:
                transcript.person = ""
            yield transcript

    def _note_people(self, span: Span) -> None:
        self._named.add(attribute([span], ("signoff.person",)))
        if len(self._users) < 2 and (user := attribute([span], PERSON)):
            self._users.add(user)


class Teller:
    def __init__(self) -> None:
        self._endings: dict[str, str] = {}

    def tell(self, traces: Iterable[list[Span]]) -> Iterator[Transcript]:
        stories: dict[tuple[str, str], _Story] = {}
        for spans in sorted(traces, key=lambda spans: min(span.start for span in spans)):
            spans = sorted({span.id or id(span): span for span in spans}.values(), key=_start)
            steps = steps_of(spans)
            name = attribute(spans, _CONVERSATION) or self._continued(steps) or spans[0].trace
            several = len({attribute([span], _CONVERSATION) for span in spans} - {""}) > 1
            for step in steps:
                own = attribute([step.span], _CONVERSATION) if several and not step.nested else ""
                key = (own or name or digest(spans[0]), attribute(spans, ("signoff.person",)))
                if key not in stories:
                    stories[key] = _Story(key[0], spans)
                stories[key].add(step, attribute([step.span, *spans], PERSON))
            self._remember(steps, name)
        for story in stories.values():
            yield from story.close()

    def _continued(self, steps: list[Step]) -> str:
        """With no conversation id, a trace whose history is an earlier trace's continues that."""
        first = next((step for step in steps if step.new and not step.nested), None)
        names = (self._endings.get(ending) for ending in reversed(_endings(first)))
        return next(filter(None, names), "")

    def _remember(self, steps: list[Step], name: str) -> None:
        last = next((step for step in reversed(steps) if step.history and not step.nested), None)
        if len(self._endings) > _MAX_REMEMBERED_ENDINGS:
            self._endings.clear()
        self._endings |= dict.fromkeys(_endings(last)[-1:], name)


def _endings(step: Step | None) -> list[str]:
    """For each reply in a history, a hash of it and of the prompts up to it."""
    chain, endings = "", []
    for part in [*step.history, *step.new] if step else []:
        if part.kind == "user":
            chain = digest(chain, part.value)
        elif part.kind == "assistant" and chain:
            endings.append(digest(chain, part.value))
    return endings


def _start(span: Span) -> float:
    return span.start


class _Story:
    def __init__(self, name: str, spans: list[Span]) -> None:
        agent = attribute(spans, ("gen_ai.agent.name", "service.name"))
        project = attribute(spans, ("signoff.project",))
        self._thread = Thread(Transcript(name, "otel", agent=agent, project=project))
        self._senders = Senders()
        self._people: set[str] = set()
        self._calls: dict[str, Turn] = {}
        self._not_run: list[tuple[Part, Turn]] = []
        # A run with no call id is known by its arguments, in a request before it or after it.
        self._listed: list[tuple[Part, Turn, Span]] = []
        self._not_asked: list[tuple[Part, Turn, Span]] = []
        self._heard: set[str] = set()

    def add(self, step: Step, person: str) -> None:
        self._people.add(person)
        if not step.new:
            self._run(step)
            return
        repeats = Counter(map(self._gist, step.history))
        asked: list[tuple[Part, Turn]] = []
        for part in step.new:
            gist = self._gist(part)
            repeats[gist] += 1
            key = digest(gist, 1 if is_unique(part.call_id) else repeats[gist])
            if part.kind == "call":
                asked.append((part, self._call(key, part, step)))
            elif part.kind == "result":
                turn = _take(asked, part)
                if turn and turn.call and turn.call.status is CallStatus.UNKNOWN:
                    self._settle(turn, part.value, None)
            elif key not in self._heard:
                self._heard.add(key)
                self._text(key, part, step, person)

    def close(self) -> Iterator[Transcript]:
        people = self._people - {""}
        self._thread.transcript.person = people.pop() if len(people) == 1 else ""
        yield from map(self._senders.resolve, self._thread.rest())

    def _gist(self, part: Part) -> str:
        name = self._thread.transcript.id
        if part.kind != "call":
            return digest("otel", name, part.kind, part.value)
        arguments = "" if is_unique(part.call_id) else canonical(arguments_of(part.value))
        return digest("otel", name, part.call_id, part.name, arguments)

    def _text(self, key: str, part: Part, step: Step, person: str) -> None:
        at, text = moment(step.at), string(part.value)
        if part.kind == "user":
            pieces = wrappers.split([text], human=not step.nested)
            typed = wrappers.typed_in(pieces)
            sender = self._senders.label("", part.name or person) if typed else ""
            self._thread.hear(key, pieces, at, sender)
        else:
            origins = {"assistant": Origin.AGENT, "tool": Origin.TOOL}
            self._thread.say(key, origins.get(part.kind, Origin.HARNESS), text, at)

    def _call(self, key: str, part: Part, step: Step) -> Turn:
        if key in self._calls:
            return self._calls[key]
        # A reply can't be asking for a run that began before it did.
        since = step.span.start if step.is_reply else 0
        turn = _take_alike(self._not_asked, part, lambda run: run.start >= since)
        if turn is None:
            turn = self._thread.call(key, key, part.name, part.value, moment(step.at))
            if step.is_reply:
                self._not_run.append((part, turn))
            else:
                self._listed.append((part, turn, step.span))
        self._calls[key] = turn
        return turn

    def _run(self, step: Step) -> None:
        values = step.span.attributes
        name = string(values.get("gen_ai.tool.name") or values.get("tool.name"))
        if name == "(merged tools)":
            return
        arguments = next((values[key] for key in _ARGUMENTS if key in values), None)
        part = Part("call", arguments, identifier(values.get("gen_ai.tool.call.id")), name)
        turn = _take(self._not_run, part)
        # An agent's span can list, as its input, the calls that were made while it lasted.
        turn = turn or _take_alike(self._listed, part, lambda span: span.end >= step.span.end)
        if turn is None:
            # With no id and no request to pair with, only the span tells one run from the next.
            unique = is_unique(part.call_id)
            key = digest(self._gist(part), 1 if unique else step.span.id)
            if key not in self._calls:
                self._calls[key] = self._thread.call(key, key, name, arguments, moment(step.at))
                if not unique:
                    self._not_asked.append((part, self._calls[key], step.span))
            turn = self._calls[key]
        result = next((values[key] for key in _RESULT if key in values), None)
        self._settle(turn, result, step.span.error)

    def _settle(self, turn: Turn, result: object, error: str | None) -> None:
        wrapped = mapping(decoded(result))
        from_mcp = isinstance(wrapped.get("content"), list)
        output = output_of(wrapped["content"] if from_mcp else result) or error or ""
        failed = error is not None or wrapped.get("isError") is True
        self._thread.settle(turn, output, outcomes.status_of(output, flagged=failed or None))


def _take(calls: list[tuple[Part, Turn]], part: Part) -> Turn | None:
    """The call with this id. Where either has none: of this name, the earliest that is alike."""
    fitting = [
        number
        for number, (call, _) in enumerate(calls)
        if (
            call.call_id == part.call_id
            if call.call_id and part.call_id
            else part.name in ("", call.name)
        )
    ]
    alike = (number for number in fitting if _is_alike(calls[number][0], part))
    return calls.pop(next(alike, fitting[0]))[1] if fitting else None


def _take_alike(
    calls: list[tuple[Part, Turn, Span]], part: Part, in_time: Callable[[Span], bool]
) -> Turn | None:
    for number, (call, turn, span) in enumerate(calls):
        if in_time(span) and _is_alike(call, part):
            del calls[number]
            return turn
    return None


def _is_alike(one: Part, other: Part) -> bool:
    if one.call_id and other.call_id:
        return one.call_id == other.call_id and one.name == other.name
    # Arguments are content, which a span may leave out.
    unknown = one.value is None or other.value is None
    return one.name == other.name and (
        unknown or arguments_of(one.value) == arguments_of(other.value)
    )


FORMAT = Format("OpenTelemetry GenAI spans", recognises, Parser, is_log=True)
