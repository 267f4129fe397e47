"""Splits a conversation into tasks: a request, the work on it, and the follow-ups that steer it."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from conversations.transcript import Origin, ToolCall, Turn
from foundation.text import shell

_PAUSE = timedelta(hours=2)
_SHELL_TOOL = re.compile(
    r"(?:^|_)(?:bash|shell|sh|zsh|powershell|terminal|exec|cmd|(?:run|execute)_command)(?:_|$)"
)
_COMMAND_ARGUMENTS = ("command", "cmd", "keystrokes", "script", "commandLine", "CommandLine")
_NEW_TOPIC = re.compile(
    r"\W*(?:(?:ok(?:ay)?|great|good|cool|thanks?|nice|perfect|alright)\W+)*"
    r"(?:new (?:task|topic|question)|next (?:task|up)|next[,:]|unrelated|separately|moving on"
    r"|switching|different (?:thing|topic|question)|another (?:thing|task|question)"
    r"|on another note|now,? let'?s|换个|另一个|下一个)",
    re.IGNORECASE,
)
_FOLLOW_UP = re.compile(
    r"\W*(?:y(?:es|eah|ep|up)|no(?:pe)?|ok(?:ay)?|sure|right|but|and|also|so|then|actually|wait"
    r"|hm+|oh|sorry|still|again|instead|don'?t|do not|stop|why|what about|how about|continue"
    r"|go ahead|try|thanks?|thank you|great|good|perfect|it'?s?|that'?s?|th(?:is|ese|ose)|they"
    r"|you|my|the|here|i (?:mean|meant|said|don'?t|think|see|understand))\b"
    r"|\W*(?:不|对|好|是|还|再|继续|那|这)",
    re.IGNORECASE,
)
_BACK_REFERENCE = re.compile(r"\b(?:it|that|this|these|those|them|same|again|too)\b", re.IGNORECASE)
_CONTENT_WORD = re.compile(r"[a-z][a-z0-9_]{3,}|[\u4e00-\u9fff]{2}")
_FILLER = re.compile(
    r"please|could|would|should|with|from|that|this|have|what|when|then|there|make|need|want"
    r"|like|some|into|about|just|also|your|will|help"
)
_SHORT_REPLY_WORDS = 2
_SHARED_SHARE = 0.4
# A task is read again as it grows, so one that has this many turns ends with the next request.
LONGEST = 500


@dataclass
class Task:
    turns: list[Turn] = field(default_factory=list)

    @property
    def typed(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.origin is Origin.TYPED]

    @property
    def request(self) -> Turn | None:
        """What the person typed to start it. Work that a harness started has none."""
        return next((turn for turn in self.turns if turn.origin is Origin.TYPED), None)

    @property
    def calls(self) -> list[ToolCall]:
        return [turn.call for turn in self.turns if turn.call]

    @cached_property
    def tools(self) -> set[str]:
        """Distinct tools, where each program that a shell tool ran counts as one."""
        tools: set[str] = set()
        for call in self.calls:
            line = command_of(call)
            tools |= (shell.programs(line) if line else None) or {call.name}
        return tools


def split(turns: Sequence[Turn]) -> list[Task]:
    """Every turn lands in exactly one task. Turns that are added later never move earlier ones."""
    tasks: list[Task] = []
    vocabulary: set[str] = set()
    previous: Turn | None = None
    asked = answered = False
    for turn in turns:
        typed = turn.origin is Origin.TYPED
        if not tasks or (
            typed
            and answered
            and previous
            and (len(tasks[-1].turns) >= LONGEST or _starts(turn, previous, vocabulary))
        ):
            tasks.append(Task())
            vocabulary = set()
            asked = answered = False
        tasks[-1].turns.append(turn)
        if typed:
            asked = True
            vocabulary |= _content_words(turn.text)
        if turn.call or turn.origin is Origin.AGENT:
            answered = asked
        if typed or turn.call or turn.origin is Origin.AGENT:
            previous = turn
    return tasks


def command_of(call: ToolCall) -> str | None:
    """The command line, if this is a call to a shell tool of any agent."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", call.name).lower()
    if not _SHELL_TOOL.search(name):
        return None
    for argument in _COMMAND_ARGUMENTS:
        value = call.arguments.get(argument)
        if isinstance(value, str) and value.startswith('["'):
            value = _decoded(value)
        if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
            is_script = len(value) == 3 and re.fullmatch(r"-[a-z]*c|-Command|/c", value[1])
            return str(value[2]) if is_script else shlex.join(value)
        if isinstance(value, str) and value.strip():
            return value.strip()
    return None


def _decoded(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _starts(turn: Turn, previous: Turn, vocabulary: set[str]) -> bool:
    text = turn.text[:2000]
    if _NEW_TOPIC.match(text):
        return True
    if turn.at and previous.at and turn.at.timestamp() - previous.at.timestamp() > _PAUSE.seconds:
        return True
    cut_in = previous.call is not None or previous.origin is Origin.TYPED
    if cut_in or "?" in previous.text[-200:] or "？" in previous.text[-200:]:
        return False
    words = _content_words(text)
    if len(words) <= _SHORT_REPLY_WORDS or _FOLLOW_UP.match(text):
        return False
    if _BACK_REFERENCE.search(text[:60]):
        return False
    known = vocabulary | _content_words(previous.text[-2000:])
    return len(words & known) < _SHARED_SHARE * len(words)


def _content_words(text: str) -> set[str]:
    words = _CONTENT_WORD.findall(text[:2000].lower())
    return {word[:6] for word in words if not _FILLER.fullmatch(word)}
