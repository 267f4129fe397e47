"""A file of JSON as a stream of records, holding one record in memory at a time.

A record is a top-level value, or an element of a top-level array. So one value per line,
pretty-printed values one after another, and an array of them all read alike.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from conversations.formats import conf
from foundation.text.decoding import NOT_TEXT, UNREADABLE, decoder_for
from foundation.translation import in_english as _

_CHUNK = 256 * 1024
_MAX_FLAWS_IN_A_ROW = 5000
_LARGE = 4 * conf.MEGABYTE
# Joined files keep their byte order marks, and a crash can leave a run of NULs in a log.
_GAP = re.compile(r"[\s,\ufeff\x00\x1a\x1e]*")
_COLLECTION = re.compile(
    r"""\{\s*(?:"[\w-]+"\s*:\s*(?:"[^"\\]*"|[\w.+-]+)\s*,\s*){0,12}
        "(?:conversations|sessions|trajectories|data|spans|resourceSpans|batches)"\s*:\s*\[""",
    re.VERBOSE,
)
_TURN_FIRST = re.compile(r'\s*\{\s*"(?:role|from|content|value)"')
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]]')
_MEMBER = re.compile(r'"[^"\\]*"\s*:\s*')
_CHARACTERS = re.compile(r'(?:[^"\\\n]++|\\u[^"\n]{4}|\\[^u\n])*+')
# The readers drop these, so nothing is lost by cutting one short.
_PICTURE = re.compile(r'"(?:data:[^,"]{0,80};base64,|iVBORw0|/9j/|R0lGOD|UklGR|JVBERi0)')
_KEPT_OF_A_LONG_TEXT = 100_000
_DECODE = json.JSONDecoder().raw_decode
_GARBLED = object()


class Record(NamedTuple):
    """``group`` numbers the top-level array that held the value, and is 0 outside one."""

    value: Any
    line: int
    group: int = 0


class Flaw(NamedTuple):
    reason: str
    line: int
    looks_like_json: bool = True


class SourceError(Exception):
    """The bytes stop here, for the reason given."""


class _CollectionError(Exception):
    """The value turned out to be an object around the records, and has been entered."""


class _UnreadableError(Exception):
    def __init__(self, reason: str, *, fatal: bool = False) -> None:
        self.reason, self.fatal = reason, fatal


class Records:
    def __init__(self, head: bytes, read: Callable[[int], bytes]) -> None:
        """``head`` is the start of the file, and ``read`` gives the rest."""
        self._read = read
        self._failure = ""
        self._decoder = decoder_for(head)
        self._text = self._decoder.decode(head)
        self._at = 0
        self._ended = not head
        self._line, self._counted = 1, 0
        self._max_record = conf.MAX_RECORD_MB() * conf.MEGABYTE
        self._max_text = conf.MAX_MESSAGE_MB() * conf.MEGABYTE
        self._has_cut = False
        self._max_nesting = conf.MAX_NESTING()
        self._group = 0
        self._in_array = self._in_collection = False

    def __iter__(self) -> Iterator[Record | Flaw]:
        in_a_row = 0
        for record in self._records():
            in_a_row = in_a_row + 1 if isinstance(record, Flaw) else 0
            if in_a_row > _MAX_FLAWS_IN_A_ROW:
                reason = _("Thousands of lines in a row are not JSON, so the rest was left out.")
                yield Flaw(reason, record.line)
                return
            if not (self._failure and isinstance(record, Flaw)):
                yield record
        if self._failure:
            yield Flaw(self._failure, self._line)

    def _records(self) -> Iterator[Record | Flaw]:
        while self._skip_gap():
            if self._step_over_structure():
                continue
            line, self._has_cut = self._current_line(), False
            try:
                value = self._value()
            except _CollectionError:
                continue
            except _UnreadableError as error:
                bracketed = self._text[self._at] in "{["
                recovered = not error.fatal and self._recover()
                lost = "" if recovered else " The rest of the file was left out."
                yield Flaw(error.reason + lost, line, bracketed)
                if not recovered or not self._skip_gap():
                    return
            else:
                if value is _GARBLED:
                    yield Flaw(NOT_TEXT, line)
                elif self._in_array or not self._in_collection:
                    yield Record(value, line, self._group if self._in_array else 0)
                    if self._has_cut:
                        yield Flaw(conf.too_long(), line)
        if self._in_array:
            yield Flaw(_("The file ends before its list does. It may be cut off."), self._line)

    def _step_over_structure(self) -> bool:
        """Enter or leave the array, or the object around one, whose elements are the records."""
        char = self._text[self._at]
        if self._in_array:
            if char != "]":
                return False
            self._in_array = False
        elif self._in_collection:
            if char != "}":
                if member := _MEMBER.match(self._text, self._at):
                    self._at = member.end()
                return False
            self._in_collection = False
        elif char == "[":
            self._in_array, self._group = True, self._group + 1
        else:
            return False
        self._at += 1
        return True

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODE(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos >= len(self._text) - 12
                if not cut or (self._ended and self._text.endswith("\n") and not self._in_array):
                    raise _UnreadableError("This is not valid JSON.") from None
                if self._ended or len(self._text) - self._at > _LARGE:
                    self._enter_collection()
                if self._ended:
                    raise _UnreadableError(
                        _(
                            "The last record is cut off. If the file is still being written, "
                            "import it again later."
                        )
                    ) from None
                if len(self._text) - (start := self._unfinished_at(error)) > self._max_text:
                    self._cut_text(start)
                else:
                    self._check_size(len(self._text))
                    self._fill()
            except RecursionError:
                raise self._too_deep() from None
            except ValueError:
                raise _UnreadableError(_("This holds a number with too many digits.")) from None
            else:
                self._check_size(end)
                self._check_nesting(value, end)
                start, self._at = self._at, end
                is_intact = self._text.find(UNREADABLE, start, end) < 0
                if end - start > _LARGE:
                    self._drop_what_is_read()
                return value if is_intact else _GARBLED

    def _unfinished_at(self, error: json.JSONDecodeError) -> int:
        """For text that ends inside an escape, the error does not say where its string opens."""
        if error.msg.startswith("Invalid \\u") and len(self._text) > self._max_text:
            try:
                _DECODE(self._text[: error.pos].rstrip("\\") + " ", self._at)
            except json.JSONDecodeError as unterminated:
                return unterminated.pos
        return error.pos

    def _cut_text(self, quote: int) -> None:
        """Keep the start of the string that opens there, and read past the rest of it."""
        end = self._end_of_characters(quote + 1, quote + _KEPT_OF_A_LONG_TEXT)
        # Half of a secret would not be recognised, so the cut is between two words.
        kept = self._text[: max(self._text.rfind(" ", end - 1000, end), 0) or end]
        if not _PICTURE.match(kept, quote):
            kept, self._has_cut = f"{kept} [... the rest was left out ...]", True
        start, line = self._at, self._current_line()
        self._at = self._end_of_characters(end, len(self._text))
        # What stops it short of the end is the closing quote, or else damage.
        while len(self._text) - self._at < len(r"\u0000") and self._fill():
            self._at = self._end_of_characters(self._at, len(self._text))
        self._text = kept + self._text[self._at :]
        self._at, self._counted, self._line = start, start, line

    def _end_of_characters(self, start: int, limit: int) -> int:
        found = _CHARACTERS.match(self._text, start, limit)
        return found.end() if found else start

    def _enter_collection(self) -> None:
        """Stream the list inside an object that is too long to hold, or whose end is missing."""
        found = None if self._in_array else _COLLECTION.match(self._text, self._at)
        if found and not _TURN_FIRST.match(self._text, found.end()):
            self._in_array = self._in_collection = True
            self._group, self._at = self._group + 1, found.end()
            raise _CollectionError

    def _check_size(self, end: int) -> None:
        if end - self._at > self._max_record:
            raise _UnreadableError(
                _("This record is larger than %(count)s MB. Split it, or raise %(setting)s.")
                % {"count": conf.MAX_RECORD_MB(), "setting": conf.MAX_RECORD_MB.variable},
                fatal=self._in_array,
            )

    def _check_nesting(self, value: object, end: int) -> None:
        text, start = self._text, self._at
        if text.count("{", start, end) + text.count("[", start, end) <= self._max_nesting:
            return
        level: list[Any] = [value] if isinstance(value, dict | list) else []
        for _level in range(self._max_nesting):
            level = [
                child
                for parent in level
                for child in (parent.values() if type(parent) is dict else parent)
                if type(child) is dict or type(child) is list
            ]
            if not level:
                return
        raise self._too_deep()

    def _too_deep(self) -> _UnreadableError:
        return _UnreadableError(
            _(
                "This record is nested more than %(count)s levels deep, the limit set by "
                "%(setting)s."
            )
            % {"count": self._max_nesting, "setting": conf.MAX_NESTING.variable}
        )

    def _recover(self) -> bool:
        """Move past a bad record: to the next line that opens a record at its indentation."""
        before = self._text[max(self._at - 64, 0) : self._at]
        indent = before.rpartition("\n")[2]
        if self._in_array and (indent.strip() or "\n" not in before):
            return self._skip_brackets()
        # A bad record that fits its line is followed by a record, whatever that looks like.
        pretty = self._text[self._at + 1 : self._at + 2] in ("\r", "\n")
        if self._in_array:
            pattern = re.compile(rf"[\r\n]({indent}[{{\[]|\])")
        else:
            pattern = re.compile(r"[\r\n]([{\[])" if pretty else r"[\r\n]([^\s}\]]|[ \t]+\{\")")
        while not (found := pattern.search(self._text, self._at)):
            self._at = max(self._at, len(self._text) - 128)
            if not self._fill():
                self._at = len(self._text)
                return True
        self._at = found.start(1)
        return True

    def _skip_brackets(self) -> bool:
        if self._text[self._at] not in "{[":
            return False
        depth = 0
        for token in _TOKEN.finditer(self._text, self._at):
            depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(self._text[token.start()], 0)
            if depth == 0:
                self._at = token.end()
                return True
        return False

    def _skip_gap(self) -> bool:
        """Move to the next value, with enough text in view to tell its shape. False at the end."""
        while True:
            if gap := _GAP.match(self._text, self._at):
                self._at = gap.end()
            if len(self._text) - self._at > 4096 or not self._fill():
                return self._at < len(self._text)

    def _current_line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _fill(self) -> bool:
        if self._ended:
            return False
        self._drop_what_is_read()
        held = len(self._text) - self._at
        # Doubling keeps the cost of parsing a long record again and again linear.
        try:
            data = self._read(max(_CHUNK, min(held, self._max_record - held + 1)))
        except SourceError as error:
            data, self._failure = b"", str(error)
        self._ended = not data
        self._text += self._decoder.decode(data, final=self._ended)
        return True

    def _drop_what_is_read(self) -> None:
        self._current_line()
        kept = min(self._at, 64)
        self._text = self._text[self._at - kept :]
        self._at = self._counted = kept
