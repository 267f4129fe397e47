"""Turns the calls that worked into one to use again, with placeholders for what varies."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from conversations.calls import details, vocabulary
from conversations.calls.roles import Role, words_of
from conversations.calls.steps import Step
from foundation.text.shell import Command
from foundation.text.shell_tokens import unquote

_MAX_VALUE = 120
_MAX_PARTS = 24
_MAX_WORDS = 200
_SHORT_FLAGS = {"-m": "message", "-o": "output", ">": "file", ">>": "file", "<": "file"}
_PLAIN_WORD = re.compile(r"[a-z][a-z_-]{0,30}|true|false")


@dataclass(frozen=True, slots=True)
class Part:
    """A fixed ``label`` (flag, subcommand, setting or parameter), a ``value``, or both.

    ``blank`` is set where the value may never be shown, and ``given`` where the person supplied it.
    """

    label: str = ""
    value: str | None = None
    blank: str = ""
    given: bool = False


@dataclass(frozen=True, slots=True)
class Use:
    """What is kept of a step that worked. If it is ``piped``, ``upstream`` names what fed it."""

    name: str
    role: Role
    turn: str
    shell: bool
    parts: tuple[Part, ...] = ()
    env: tuple[Part, ...] = ()
    directory: str = ""
    piped: bool = False
    upstream: str = ""


def use_of(step: Step, turn: str, typed: str = "") -> Use:
    """``typed`` is what the person, or an earlier result, supplied in the task, in lower case."""
    if not step.command:
        arguments = list(step.arguments.items())[:_MAX_PARTS]
        parts = tuple(_argument(name, value, typed) for name, value in arguments)
        return Use(step.name, step.role, turn, False, parts)
    env = tuple(_part(f"{name}=", _quoted(value), "") for name, value in step.env.items())
    return Use(
        step.name,
        step.role,
        turn,
        True,
        _command_parts(step.command, step.name, typed),
        env,
        "" if details.shape_of(step.directory) else step.directory,
        step.command.operator == "|",
        step.upstream,
    )


def render(conversations: Sequence[Sequence[Use]]) -> str:
    """One call for all the uses of a step, which come grouped by conversation."""
    forms = Counter(form for uses in conversations for form in dict.fromkeys(map(_form, uses)))
    form = max(forms, key=lambda each: (forms[each], -len(each)))
    alike = [own for uses in conversations if (own := [u for u in uses if _form(u) == form])]
    # What only some conversations passed in this form may have been their own business.
    thin = len(alike) == 1 and len(conversations) > 1
    parts = [
        _merged([[use.parts[index] for use in uses] for uses in alike], thin)
        for index in range(len(form))
    ]
    first = alike[0][0]
    if not first.shell:
        return f"{details.one_line(first.name)}({', '.join(parts)})"
    return " ".join([*_shared_settings(conversations), *parts])


def render_step(step: Step) -> str:
    return render([[use_of(step, "")]])


def _form(use: Use) -> tuple[tuple[str, bool], ...]:
    return tuple((part.label, part.value is None) for part in use.parts)


def _shared_settings(conversations: Sequence[Sequence[Use]]) -> list[str]:
    by_name: dict[str, dict[int, list[Part]]] = {}
    for index, uses in enumerate(conversations):
        for part in (part for use in uses for part in use.env):
            by_name.setdefault(part.label, {}).setdefault(index, []).append(part)
    return [
        _merged(list(seen.values()), thin=False)
        for seen in by_name.values()
        if 2 * len(seen) > len(conversations)
    ]


def _merged(conversations: list[list[Part]], thin: bool) -> str:
    """A value stays if every conversation used it. One conversation can't show what varies."""
    first = conversations[0][0]
    if first.value is None:
        return first.label
    alone = len(conversations) == 1
    values = [
        {part.value for part in parts if not part.blank and not (alone and part.given)}
        for parts in conversations
    ]
    shared = sorted(str(value) for value in set.intersection(*values))
    if shared and not thin and not (alone and len(values[0]) > 1):
        return first.label + shared[0]
    return f"{first.label}<{_placeholder(first)}>"


def _placeholder(part: Part) -> str:
    label, value = part.label.strip(" ="), part.value or ""
    if len(label.lstrip("-")) > 2 or (label and part.label.endswith("=")):
        return "-".join(words_of(label)) or "value"
    if label in _SHORT_FLAGS or part.blank:
        return _SHORT_FLAGS.get(label) or part.blank
    if re.search(r"/|\.\w{1,5}\Z|\A\.\Z", value):
        return "path"
    return "number" if value.isdigit() else "name"


def _command_parts(command: Command, name: str, typed: str) -> tuple[Part, ...]:
    program = command.raw[0]
    if details.shape_of(program) or program.startswith(("/", "~")):
        program = command.program
    parts = [Part("sudo " * command.sudo + details.one_line(program))]
    fixed = command.subcommand_positions[: name.count(" ")]
    for index, word in enumerate(command.raw[1:_MAX_WORDS], 1):
        last = parts[-1]
        if index in fixed and not details.shape_of(word):
            parts.append(Part(details.one_line(word)))
        elif re.fullmatch(r"--?(?:[A-Za-z][\w.-]*)?", word):
            parts.append(Part(word))
        elif match := re.fullmatch(r"(-{0,2}[A-Za-z][\w.-]*=)(.*)", word, re.DOTALL):
            parts.append(_part(match[1], match[2], typed))
        elif last.value is None and re.match(r"--?[A-Za-z]", last.label):
            parts[-1] = _part(f"{last.label} ", word, typed)
        else:
            dictated = f"{command.words[index - 1]} {command.words[index]}".lower() in typed
            _add_operand(parts, _part("", word, "" if dictated else typed))
    for sign, target in command.redirects:
        if sign in {">", ">>", "<"} and vocabulary.is_file(target):
            parts.append(_part(f"{sign} ", _quoted(target), typed))
    return tuple(parts[:_MAX_PARTS])


def _add_operand(parts: list[Part], part: Part) -> None:
    """A list of files of one type is one argument, however long it was this time."""
    last = parts[-1]
    suffix = re.search(r"\.\w{1,5}\Z", part.value or "")
    if suffix and (last.value or "").endswith(suffix[0]) and len(parts) > 2:
        parts[-1] = Part(last.label, suffix[0], "files")
    else:
        parts.append(part)


def _part(label: str, value: str, typed: str) -> Part:
    bare = unquote(value)
    blank = details.shape_of(bare)
    if bare.isdigit() and label and not details.names_a_person(label.strip()):
        blank = ""
    elif not blank and (len(value) > _MAX_VALUE or bare.count(" ") > 1 or "\n" in bare):
        blank = "text"
    elif not blank and (details.names_a_person(label.strip()) or re.search(r"[`]|\$\(", value)):
        blank = "value"
    word = bare[:99].lower()
    given = bool(word and word in typed and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", typed))
    return Part(label, "" if blank else details.one_line(value), blank, given)


def _argument(name: str, value: object, typed: str) -> Part:
    """Only a plain word or switch that the person did not supply can be part of the procedure."""
    label = details.one_line(name)[:64] + "="
    text = str(value).lower() if isinstance(value, bool) else value
    if isinstance(text, str) and _PLAIN_WORD.fullmatch(text):
        part = _part(label, text, typed)
        if not part.given:
            return part
    return Part(label, "", "value")


def _quoted(value: str) -> str:
    return f'"{value}"' if " " in value else value
