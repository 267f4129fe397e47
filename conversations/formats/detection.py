"""Tell a file's format from its records, and hand each record to that format's reader."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from conversations.formats import (
    anthropic_messages,
    atif,
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    gemini_cli,
    hermes,
    message_list,
    openai_chat,
    opencode,
    otel,
    own,
    pi,
)
from conversations.formats.records import Flaw, Record
from conversations.formats.thread import Format, Parser, SkippedError
from conversations.formats.values import Json
from conversations.transcript import Problem, Transcript
from foundation.errors import InvalidError
from foundation.text.served import OWN_CALL
from foundation.translation import in_english as _

logger = logging.getLogger(__name__)

# The more particular a format's marks, the earlier it stands.
FORMATS = (
    claude_code.FORMAT,
    codex.FORMAT,
    pi.FORMAT,
    gemini_cli.FORMAT,
    opencode.FORMAT,
    chatgpt.FORMAT,
    claude_ai.FORMAT,
    atif.FORMAT,
    hermes.FORMAT,
    hermes.ROWS,
    anthropic_messages.FORMAT,
    openai_chat.FORMAT,
    own.FORMAT,
    otel.FORMAT,
    message_list.FORMAT,
)

_KNOWN = _("Signoff reads: %s.") % ", ".join(dict.fromkeys(each.label for each in FORMATS))
UNKNOWN_FORMAT = _("Unknown format. %s Memory files go to `signoff audit-memory`.") % _KNOWN
UNEXPECTED = _("This record has a shape that Signoff's reader does not expect. Please report it.")
CODEX_EXEC = _(
    "This is the output of `codex exec --json`, which leaves out the prompts. Import "
    "the same run from ~/.codex/sessions."
)

_RECORDS_TO_DECIDE = 500
_MAX_PROBLEMS = 100


def conversations(
    records: Iterable[Record | Flaw],
    path: str,
    *,
    may_be_empty: bool = False,
    file: "File | None" = None,
) -> Iterator[Transcript | Problem]:
    """Everything in one file. There is always a transcript, or a problem that says why not."""
    found = problems = 0
    last: Problem | None = None
    for result in (file or File(path)).read(_unwrapped(records)):
        if isinstance(result, Transcript):
            found += 1
        elif (problems := problems + 1) > _MAX_PROBLEMS:
            last = result
            continue
        yield result
    if last:
        more = _("%s more records were left out.") % (f"{problems - _MAX_PROBLEMS:,}")
        yield Problem(path, f"{more} The last of them: {last.reason}", last.line)
    if not (found or problems or may_be_empty):
        yield Problem(path, _("The file holds no messages."))


def _format_of(value: object) -> Format | None:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return own.FORMAT if message_list.recognises(value[0]) else None
    if not isinstance(value, dict):
        return None
    return next((each for each in FORMATS if each.recognises(value)), None)


def _unwrapped(records: Iterable[Record | Flaw]) -> Iterator[Record | Flaw]:
    """People keep conversations under a key of their own choosing: ``{"runs": [...]}``."""
    in_log = False
    for record in records:
        if in_log or isinstance(record, Flaw) or not isinstance(record.value, dict):
            yield record
        elif found := _format_of(record.value):
            in_log = found.is_log
            yield record
        else:
            inner = [each for value in record.value.values() for each in _conversations_in(value)]
            yield from [record._replace(value=each) for each in inner] or [record]


def _conversations_in(value: object) -> list[object]:
    found = _format_of(value)
    if found:
        return [] if found is message_list.FORMAT or found.is_log else [value]
    return value if isinstance(value, list) and value and _format_of(value[0]) else []


class File:
    """One file's reader. Given more records of the same log, it reads on."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.format: Format | None = None
        self._reader: Parser | None = None
        self._group = 0
        self._skipped: Counter[str] = Counter()

    def read(self, records: Iterator[Record | Flaw]) -> Iterator[Transcript | Problem]:
        head: list[Record | Flaw] = []
        for record in () if self.format else records:
            if isinstance(record, Record) and (found := _format_of(record.value)):
                yield from self._use(found)
                head.append(record)
                break
            if isinstance(record, Record) and codex.is_exec_output(record.value):
                yield Problem(self._path, CODEX_EXEC)
                return
            head.append(_without_bulk(record))
            if len(head) >= _RECORDS_TO_DECIDE:
                break
        if self.format is None:
            yield from self._decline(head)
            return
        while head:
            yield from self._take(head.pop(0))
        for record in records:
            yield from self._take(record)
        yield from self._finish()
        for reason, count in self._skipped.items():
            subject = "1 conversation was" if count == 1 else f"{count:,} conversations were"
            yield Problem(self._path, f"{subject} left out: {reason}.")

    def _decline(self, head: list[Record | Flaw]) -> Iterator[Problem]:
        if head and isinstance(head[0], Flaw) and not head[0].line:
            yield Problem(self._path, head[0].reason)
        elif head and isinstance(head[0], Flaw) and head[0].looks_like_json:
            yield Problem(self._path, f"{head[0].reason} {_KNOWN}", head[0].line)
        elif head:
            yield Problem(self._path, UNKNOWN_FORMAT)

    def _take(self, record: Record | Flaw) -> Iterator[Transcript | Problem]:
        if isinstance(record, Flaw):
            yield Problem(self._path, record.reason, record.line or None)
            return
        in_log = self.format is not None and self.format.is_log
        found = self.format if in_log and isinstance(record.value, dict) else None
        found = found or _format_of(record.value)
        if found is None or (in_log and found is not self.format):
            yield Problem(self._path, _("This is not a conversation or a message."), record.line)
            return
        another_list = found is message_list.FORMAT and record.group != self._group
        if found is not self.format or another_list:
            yield from self._use(found)
        self._group = record.group
        value: Json = record.value if isinstance(record.value, dict) else {"messages": record.value}
        if self._reader:
            yield from self._guarded(partial(self._reader.feed, value), record.line)

    def _use(self, found: Format) -> Iterator[Transcript | Problem]:
        yield from self._finish()
        self.format, self._reader = found, found.reader()

    def _finish(self) -> Iterator[Transcript | Problem]:
        if self._reader:
            yield from self._guarded(self._reader.finish, None)

    def _guarded(
        self, step: Callable[[], Iterable[Transcript]], line: int | None
    ) -> Iterator[Transcript | Problem]:
        try:
            for transcript in step():
                if any(turn.text.lstrip().startswith(OWN_CALL) for turn in transcript.turns[:5]):
                    self._skipped["Signoff itself was asking its model"] += 1
                else:
                    yield transcript
        except SkippedError as error:
            self._skipped[str(error)] += 1
        except InvalidError as error:
            yield Problem(self._path, str(error), line)
        except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
            # The error's text could quote the conversation, so only its type is logged.
            logger.warning("A reader raised %s at line %s.", type(error).__name__, line)
            yield Problem(self._path, UNEXPECTED, line)


def _without_bulk(record: Record | Flaw) -> Record | Flaw:
    """A record that no format knows is kept for its line number, not for its content."""
    if isinstance(record, Flaw):
        return record
    return record._replace(value={} if isinstance(record.value, dict) else None)
