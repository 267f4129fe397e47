"""What every reader builds on: a conversation under construction, and the shape of a format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

from conversations.formats.values import Json, arguments_of, clean, digest
from conversations.formats.wrappers import Piece
from conversations.transcript import CallStatus, Origin, ToolCall, Transcript, Turn

# A longer conversation is handed on in parts, so that memory does not grow with the file.
PART_CHARACTERS = 8_000_000
PART_TURNS = 5_000

# Shorter ids, such as "msg_1", are counters that unrelated conversations share.
_UNIQUE_ID_LENGTH = 16
_MAX_COUNTED = 200_000


NO_TEXT = "no text and no tool calls"


class SkippedError(Exception):
    """A whole conversation is left out. Those with one reason are reported together."""


class Parser(Protocol):
    """Takes one file's records in order. ``feed`` raises InvalidError for one it can't use."""

    def feed(self, record: Json) -> Iterable[Transcript]: ...

    def finish(self) -> Iterable[Transcript]: ...


@dataclass(frozen=True)
class Format:
    """A log's records belong together. In other formats each record stands by itself."""

    label: str
    recognises: Callable[[Json], bool]
    reader: Callable[[], Parser]
    is_log: bool = False


@dataclass(frozen=True)
class Documents:
    """The parser of a format in which one record holds whole conversations."""

    parse: Callable[[Json], Iterable[Transcript]]

    def feed(self, record: Json) -> Iterable[Transcript]:
        return self.parse(record)

    def finish(self) -> Iterable[Transcript]:
        return ()


def is_unique(source_id: str) -> bool:
    return len(source_id) >= _UNIQUE_ID_LENGTH


class Thread:
    """Collects the turns of one conversation, and pairs tool calls with their results."""

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        # The folder that the agent is in by now, where the source records it.
        self.cwd = ""
        self._open: dict[str, list[tuple[int, Turn]]] = {}
        self._round = 0
        self._keys: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._size = self._era = 0

    def key(self, source_id: str, *content: object) -> str:
        """The key of a message that has an id, which a fork keeps."""
        scope = "" if is_unique(source_id) else self.transcript.id
        return digest(self.transcript.format, scope, source_id, *content)

    def nth(self, *content: object) -> str:
        """The key of a message with no id: what it holds, and how often that came before."""
        if len(self._repeats) > _MAX_COUNTED:
            self._repeats.clear()
            self._era += 1
        seen = digest(*content)
        self._repeats[seen] += 1
        return digest(seen, self._repeats[seen], self._era)

    def forget_repeats(self) -> None:
        self._repeats.clear()

    def say(
        self, key: str, origin: Origin, text: str, at: datetime | None = None, sender: str = ""
    ) -> Turn | None:
        if origin is not Origin.AGENT:
            self._round += 1
        text = clean(text).strip()
        if not text:
            return None
        return self._add(Turn(key, origin, text, at, sender=clean(sender)), len(text))

    def hear(
        self, key: str, pieces: Iterable[Piece], at: datetime | None = None, sender: str = ""
    ) -> None:
        """Add a message from the user's side. Its typed words take the message's own key."""
        for number, (origin, text) in enumerate(pieces):
            if origin is Origin.TYPED:
                self.say(key, origin, text, at, sender)
            else:
                self.say(digest(key, number), origin, text, at)

    def call(
        self, key: str, call_id: str, name: str, arguments: object, at: datetime | None = None
    ) -> Turn:
        call = ToolCall(clean(name) or "unknown", arguments_of(arguments))
        turn = Turn(key, Origin.TOOL, at=at, call=call)
        if self._add(turn, len(str(call.arguments))):
            self._open.setdefault(call_id, []).append((self._round, turn))
        return turn

    def take(self, call_id: str, name: str = "") -> Turn | None:
        """The call that a result answers. Where ids repeat: the first of the latest round."""
        self._round += 1
        # Some writers leave the id off the call, and some off the result.
        if call_id not in self._open:
            latest = (key for key in self._open if not call_id)
            call_id = max(latest, key=lambda key: self._open[key][-1][0], default="")
        waiting = self._open.get(call_id)
        if not waiting:
            return None
        first = len(waiting) - 1
        while first and waiting[first - 1][0] == waiting[-1][0]:
            first -= 1
        named = (n for n in range(first, len(waiting)) if _name(waiting[n][1]) == name)
        _, turn = waiting.pop(next(named, first) if name else first)
        if not waiting:
            del self._open[call_id]
        return turn

    def settle(self, turn: Turn, output: str, status: CallStatus) -> None:
        if turn.call is None:
            return
        call = replace(turn.call, output=clean(output), status=status)
        self._size += len(output)
        if turn.key in self._keys:
            turn.call = call
        else:
            # The call left in an earlier part. It goes out again, and the store completes it.
            self._add(replace(turn, call=call), 0)

    def answer(self, call_id: str, output: str, status: CallStatus, name: str = "") -> bool:
        turn = self.take(call_id, name)
        if turn:
            self.settle(turn, output, status)
        return turn is not None

    def part(self) -> Iterator[Transcript]:
        """The turns so far, once there are too many to hold."""
        if self._size > PART_CHARACTERS or len(self._keys) > PART_TURNS:
            yield from self.rest()

    def rest(self) -> Iterator[Transcript]:
        if self.transcript.turns:
            yield self.close()

    def close(self) -> Transcript:
        done = self.transcript
        done.title, done.cwd = clean(done.title).strip(), clean(done.cwd)
        done.git_remote = clean(done.git_remote)
        if done.started_at is None:
            done.started_at = next((turn.at for turn in done.turns if turn.at), None)
        self.transcript = replace(done, turns=[])
        self._keys, self._size = set(), 0
        return done

    def _add(self, turn: Turn, size: int) -> Turn | None:
        if turn.key in self._keys:
            return None
        self._keys.add(turn.key)
        turn.cwd = turn.cwd or clean(self.cwd)
        self._size += size
        self.transcript.turns.append(turn)
        return turn


def _name(turn: Turn) -> str:
    return turn.call.name if turn.call else ""
