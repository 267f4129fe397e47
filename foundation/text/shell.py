"""Reads a shell command line as a list of simple commands, without running or expanding it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from foundation.text.shell_tokens import tokens, unquote

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_BARE_WORD = re.compile(r"[a-z][a-zA-Z0-9]*(?:[-_:][a-zA-Z0-9]+)*\Z")
_MAX_NESTING = 3


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_KEYWORDS = _set("if then elif else fi do done while until esac { } !")
_HEADERS = _set("for case select function")
_SHELLS = _set("sh bash zsh dash")
_WRAPPERS = _set("env sudo time timeout nohup nice exec stdbuf caffeinate")
_WRAPPER_VALUE_FLAGS = _set("-u -g -n -s -k")
# A first argument of these programs is data, however much it looks like a subcommand.
_NO_SUBCOMMAND = _set(
    "ack ag awk basename bat cat cd chmod chown code command cp curl cut date diff dirname du "
    "echo egrep export fd file find grep head jq kill killall less ln ls man mkdir mv nl open "
    "pgrep ping pkill popd printenv printf ps pushd read rg rm rmdir rsync scp sed set sort "
    "source ssh stat tail tar tee test touch tr tree type uniq unset unzip wc wget which xargs "
    "zip pytest mypy black isort flake8 pylint eslint prettier tsc jest gofmt rspec phpunit "
    "psql mysql sqlite3 createdb dropdb"
)
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*\Z|(?:py|node|ruby|perl|php|tsx|bash|sh|zsh)\Z")
# After these words comes the name of what is run, which says more than the word itself.
_GROUPS = _set("run run-script exec compose mod tool pip dlx x workspace stash remote worktree")
_NOUN_FIRST = _set("gh glab aws az gcloud")
_LAUNCHERS = _set("npx bunx pnpx uvx")
_TAKES_SUBCOMMAND = _set(
    "alembic biome cargo dotnet go make npm playwright pnpm prisma rails rake ruff terraform yarn"
)
_HAS_SWITCHES = _set("cargo docker git gradle gradlew make mvn mvnw npm npx pnpm uv yarn")
_GLOBAL_VALUE_FLAGS = _set(
    "-C -c -f -n -p -w -R --filter --prefix --cwd --dir --directory --file --namespace "
    "--context --project --profile --region --repo --workspace --manifest-path --with"
)


@dataclass(frozen=True)
class Command:
    """One simple command, with wrappers such as ``env`` and ``timeout`` taken off.

    ``words`` have lost their quotes and ``raw`` are the same words as written. ``operator``
    is what joins the command to the one before: ``&&``, ``||``, ``|``, ``;`` or nothing.
    """

    words: tuple[str, ...]
    raw: tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()
    operator: str = ""
    redirects: tuple[tuple[str, str], ...] = ()
    sudo: bool = False

    @cached_property
    def program(self) -> str:
        return self.words[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe")

    @property
    def subcommand(self) -> str:
        """The words that say what the program is to do: ``commit``, ``run lint``, or none."""
        return " ".join(self.words[index] for index in self.subcommand_positions)

    @cached_property
    def name(self) -> str:
        """What was done, without what it was done to: ``git commit``, ``npm run lint``."""
        return f"{self.program} {self.subcommand}".strip()

    @property
    def text(self) -> str:
        return " ".join(self.raw)

    @cached_property
    def subcommand_positions(self) -> tuple[int, ...]:
        if self.program in _NO_SUBCOMMAND:
            return ()
        if _INTERPRETER.match(self.program):
            return self._script_positions(0)
        positions: list[int] = []
        for index in self._operands():
            word = self.words[index]
            before = self.words[index - 1]
            may_be_a_value = before.startswith("-") and before != "--" and "=" not in before
            if not _BARE_WORD.match(word) or (may_be_a_value and self.program not in _HAS_SWITCHES):
                break
            positions.append(index)
            if _INTERPRETER.match(word):
                return (*positions, *self._script_positions(index))
            launched = self.program in _LAUNCHERS or len(positions) > 1
            goes_on = (
                word in _GROUPS
                or (self.program in _NOUN_FIRST and len(positions) == 1)
                or (launched and word in _TAKES_SUBCOMMAND)
            )
            if not goes_on or len(positions) == 3:
                break
        return tuple(positions)

    def _operands(self) -> Iterator[int]:
        for index in range(1, len(self.words)):
            if not self.words[index].startswith("-") and (
                self.words[index - 1] not in _GLOBAL_VALUE_FLAGS
            ):
                yield index

    def _script_positions(self, interpreter: int) -> tuple[int, ...]:
        if {"-c", "-e", "-"} & set(self.words[interpreter + 1 : interpreter + 3]):
            return ()
        script = next((index for index in self._operands() if index > interpreter), None)
        if script is None:
            return ()
        following = self.words[script + 1 : script + 2]
        if following and _BARE_WORD.match(following[0]):
            takes_data = self.words[script] in _NO_SUBCOMMAND
            return (script,) if takes_data else (script, script + 1)
        return (script,)


def split(line: str, _depth: int = 0) -> list[Command]:
    """The simple commands of a line, in order. ``bash -c '…'`` is opened; ``$(…)`` is not."""
    commands: list[Command] = []
    raw: list[str] = []
    redirects: list[tuple[str, str]] = []
    operator = redirect = ""
    for kind, text in (*tokens(line), ("operator", ";")):
        if kind == "redirect":
            redirect = text
        elif kind == "word" and redirect:
            redirects.append((redirect, unquote(text)))
            redirect = ""
        elif kind == "word":
            raw.append(text)
        elif kind == "operator":
            command = _command(raw, operator if commands else "", redirects)
            if command:
                commands += _opened(command, _depth)
            if text in {"&&", "||", "|", "|&"}:
                operator = "|" if text == "|&" else text
            elif raw and text not in "()":
                operator = ";"
            raw, redirects, redirect = [], [], ""
    return commands


def programs(line: str) -> set[str]:
    return {command.program for command in split(line)}


def _command(raw: list[str], operator: str, redirects: list[tuple[str, str]]) -> Command | None:
    env: list[tuple[str, str]] = []
    start, wrapped = 0, False
    while start < len(raw):
        word = raw[start]
        if _ASSIGNMENT.match(word):
            name, _, value = word.partition("=")
            env.append((name, unquote(value)))
        elif word in _WRAPPERS and start + 1 < len(raw):
            wrapped = True
        elif wrapped and (word[0] == "-" or word[0].isdigit()):
            start += word in _WRAPPER_VALUE_FLAGS
        elif word not in _KEYWORDS:
            break
        start += 1
    rest = tuple(raw[start:])
    if not rest or rest[0] in _HEADERS or not unquote(rest[0]).strip():
        return None
    sudo = "sudo" in raw[:start]
    return Command(tuple(map(unquote, rest)), rest, tuple(env), operator, tuple(redirects), sudo)


def _opened(command: Command, depth: int) -> list[Command]:
    words = command.words
    is_script = len(words) > 2 and re.fullmatch(r"-[a-z]*c", words[1])
    if command.program in _SHELLS and is_script and depth < _MAX_NESTING:
        return [
            Command(
                c.words, c.raw, command.env + c.env, c.operator or command.operator, c.redirects
            )
            for c in split(words[2], depth + 1)
        ]
    return [command]
