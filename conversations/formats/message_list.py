"""Chat messages with nothing around them: a JSON array of them, or one per line."""

from collections.abc import Iterator

from conversations.formats import own
from conversations.formats.chat import Chat, role_of
from conversations.formats.thread import PART_CHARACTERS, PART_TURNS, Format
from conversations.formats.values import Json
from conversations.transcript import Transcript


def recognises(record: Json) -> bool:
    return bool(role_of(record)) and not {"content", "tool_calls", "call_id"}.isdisjoint(record)


class Parser:
    """The conversation's id comes from its messages, or from as many as one part can hold."""

    def __init__(self) -> None:
        self._opening: list[Json] = []
        self._size = 0
        self._chat: Chat | None = None

    def feed(self, record: Json) -> Iterator[Transcript]:
        if self._chat:
            self._chat.add(record)
            yield from self._chat.part()
            return
        self._opening.append(record)
        self._size += len(str(record.get("content")))
        if len(self._opening) > PART_TURNS or self._size > PART_CHARACTERS:
            self._chat = self._begin()

    def finish(self) -> Iterator[Transcript]:
        chat, self._chat = self._chat or self._begin(), None
        yield from chat.rest()

    def _begin(self) -> Chat:
        opening, self._opening, self._size = self._opening, [], 0
        chat = own.start({}, opening, "signoff")
        for message in opening:
            chat.add(message)
        return chat


FORMAT = Format("a list of chat messages", recognises, Parser)
