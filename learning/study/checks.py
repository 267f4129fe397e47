"""The one place where a model's words are held against the conversations.

It finds quotes in turns of the right origin, and names the commands, names and secrets that a text
should not hold. It never judges taste or phrasing.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from conversations.calls import errors
from conversations.transcript import CallStatus, Origin, Turn
from conversations.turn_text import text_of
from foundation.safety import secrets
from foundation.text import shell
from foundation.text.normalize import fold, fold_char
from foundation.text.sentences import Span
from foundation.text.served import without_served
from learning.review.citations import Citation

_AROUND = " \t\r\n\"'`“”‘’「」.,;:!?。，；：！？…"
_LABEL = re.compile(r"\A(?:person|ran|refused): ")
# A shorter quote stands in many turns by chance, so it is evidence only once.
_DISTINCTIVE = 12
_UNSPACED = "\u0e00"
_CODE = re.compile(r"```\w*\n(.*?)```|`([^`\n]+)`", re.DOTALL)
_PLACEHOLDER = re.compile(r"<[^<>\n]{1,60}>|\{[^{}\n]{1,60}\}|\.\.\.|…|\b[A-Z]{1,12}\b(?![=_-])")
_WORD = re.compile(r"(?<![\w-])--?[a-z][\w-]*|[^\W\d_][^\W_]{2,}")
# Outside backticks, only these shapes are sure to be names: an address, a flag, a rooted path.
_BARE_NAME = re.compile(
    r"(?<=://)[\w.-]*\w|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w-])--[a-z][\w-]+"
    r"|(?<![\w/.:])[~.]?/[\w.-]+/[\w./-]*\w|\b[a-z]+(?:_[a-z]+)+\b|\b[\w-]+\.(?:sh|py|md|ya?ml)\b"
)
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_NAME_STEM = 3


@dataclass(frozen=True, slots=True)
class Ground:
    """Where a quote was found. One in a call's output has no span, and cites the whole call."""

    turn: Turn
    span: Span | None

    @property
    def is_typed(self) -> bool:
        return self.turn.origin is Origin.TYPED

    @property
    def citation(self) -> Citation:
        return Citation(self.turn.id, self.span.of(text_of(self.turn)) if self.span else "")


class _Entry:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    @cached_property
    def text(self) -> str:
        return without_served(text_of(self.turn))

    @cached_property
    def bare(self) -> str:
        return _bare(self.text)

    @cached_property
    def failure(self) -> str:
        call = self.turn.call
        failed = call and call.status is CallStatus.FAILED
        return _bare(f"{call.output}\0{errors.message(call.output)}") if call and failed else ""

    @cached_property
    def whole(self) -> str:
        return f"{self.text}\n{self.turn.call.output if self.turn.call else ''}".casefold()


class Record:
    """Quotes are looked for in ``turns``. Commands and names may also stand in ``more``, which is
    read only as far as is needed, and in ``known``, text that the model was shown beside them."""

    def __init__(self, turns: Iterable[Turn], more: Iterable[Turn] = (), known: str = "") -> None:
        self._entries = [_Entry(turn) for turn in turns]
        self._known = known.casefold()
        self._more, self._read = iter(more), list[_Entry]()

    def find(self, quote: str, *, typed_only: bool) -> list[Ground]:
        """Case, spacing and the style of punctuation may differ. No word may, nor be cut in two.

        Evidence is what the person typed, a call that the agent made, or the error that it got.
        The agent's own words, pasted text and what a call read are never evidence.
        """
        quote = _LABEL.sub("", quote.strip()).strip(_AROUND)
        wanted = _bare(quote)
        is_phrase = " " in quote or (len(wanted) > 2 and max(wanted) >= _UNSPACED)
        found, chance = [], []
        for entry in self._entries if len(wanted) > 1 else ():
            if entry.turn.origin is not Origin.TYPED and (typed_only or not entry.turn.call):
                continue
            if wanted in entry.bare and (span := _place(wanted, entry.text)):
                if len(wanted) >= _DISTINCTIVE or 2 * len(wanted) >= len(entry.bare):
                    found.append(Ground(entry.turn, span))
                elif is_phrase:
                    chance.append(Ground(entry.turn, span))
            elif len(wanted) >= _DISTINCTIVE and wanted in entry.failure:
                found.append(Ground(entry.turn, None))
        return found or chance[:1]

    def unheld(self, text: str) -> str:
        """The first command or name in the text that the conversations never held, if any."""
        for code in code_in(text):
            for command in shell.split(_PLACEHOLDER.sub("_", code)):
                if not self._holds(command):
                    return code
        prose = _CODE.sub(" ", text)
        return next((name for name in _BARE_NAME.findall(prose) if not self._has(name)), "")

    def unheld_proper_name(self, text: str) -> str:
        """For a claim about the person. The stem lets "Portuguese" follow from "Portugal"."""
        for name in _PROPER_NAME.findall(text):
            stem = re.compile(rf"\b{re.escape(fold(name)[:_NAME_STEM])}")
            if not any(stem.search(fold(entry.text)) for entry in self._entries):
                return str(name)
        return ""

    def unproved(self, step: str) -> str:
        """The first command that a step tells an agent to run, and that only ever failed."""
        for code in code_in(step):
            for command in shell.split(_PLACEHOLDER.sub("_", code)):
                turns = (e.turn for e in self._all() if _is_in(_gist(command), e.text.casefold()))
                statuses = {turn.call.status for turn in turns if turn.call}
                if CallStatus.FAILED in statuses and CallStatus.OK not in statuses:
                    return code
        return ""

    def _holds(self, command: shell.Command) -> bool:
        """A command's program, subcommand and flags must stand together in one turn."""
        is_command = len(command.words) > 1 and re.fullmatch(r"[a-z][\w.-]+", command.program)
        if is_command and not self._has(*_gist(command)):
            return False
        return all(map(self._has, _WORD.findall(command.text.casefold())))

    def _has(self, *words: str) -> bool:
        wanted = [word.casefold() for word in words]
        texts = chain(self._known.split("\n"), (entry.whole for entry in self._all()))
        return any(_is_in(wanted, text) for text in texts)

    def _all(self) -> Iterator[_Entry]:
        yield from self._entries
        yield from self._read
        for turn in self._more:
            self._read.append(_Entry(turn))
            yield self._read[-1]


def code_in(text: str) -> list[str]:
    return [fenced or inline for fenced, inline in _CODE.findall(text)]


def holds_secret(text: str) -> bool:
    return secrets.mask(text) != text


def _gist(command: shell.Command) -> list[str]:
    flags = [word.partition("=")[0] for word in command.words if re.match(r"--?[A-Za-z]", word)]
    return [word.casefold() for word in (*["sudo"] * command.sudo, *command.name.split(), *flags)]


def _is_in(words: list[str], text: str) -> bool:
    return all(word in text for word in words) and all(
        re.search(rf"(?<![a-z]){re.escape(word)}", text) for word in words
    )


def _bare(text: str) -> str:
    return "".join(fold(text).split())


def _place(wanted: str, text: str) -> Span | None:
    pairs = [(c, at) for at, char in enumerate(text) for c in fold_char(char) if not c.isspace()]
    haystack = "".join(char for char, _at in pairs)
    found = haystack.find(wanted)
    while found >= 0:
        span = Span(pairs[found][1], pairs[found + len(wanted) - 1][1] + 1)
        if not (_splits_a_word(text, span.start) or _splits_a_word(text, span.end)):
            return span
        found = haystack.find(wanted, found + 1)
    return None


def _splits_a_word(text: str, index: int) -> bool:
    pair = text[max(0, index - 1) : index + 1]
    # From Thai on, scripts are written without spaces, so any place may be a boundary.
    return len(pair) == 2 and pair.isalnum() and max(pair) < _UNSPACED
