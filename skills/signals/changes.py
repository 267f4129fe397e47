"""What was done differently between a call that failed and the one that got past the error."""

import re
from collections.abc import Iterator, Sequence

from conversations.calls import details, errors
from conversations.calls.details import code
from conversations.calls.roles import Role, words_of
from conversations.calls.steps import Step, reference
from skills.mining import templates
from skills.signals.signal import Advice

_MAX_PREREQUISITES = 2
_MAX_CHANGED_ARGUMENTS = 2
_MAX_DEPTH = 4
_PREPARING = frozenset({"install", "generate", "migrate", "chmod", "mkdir"})
_VERBOSITY = re.compile(r"-v+|-q|-s|-x|--(?:verbose|quiet|silent|debug|no-colou?r|tb|json|help)")
_INCIDENTAL = re.compile(r"command|cmd|description|justification|workdir|cwd|tty|\w*(?:ms|tokens)")
_KIND_OF_ID = re.compile(r"((?:[a-z]+_){1,3})\d{5,}")
_MISPLACED = re.compile(
    r"no such file|not found|(?:not|cannot) find|missing|ENOENT|no (?:rule|module|targets)|not a ",
    re.IGNORECASE,
)
_TRANSIENT = re.compile(
    r"timed? ?out|rate.?limit|too many requests|temporar|try again|unavailable|\b50[234]\b",
    re.IGNORECASE,
)


def between(
    failed: Step, retry: Step, earlier: Sequence[Step], meanwhile: Sequence[Step], error: str
) -> list[Advice]:
    """Nothing, if an edit to the code may as well have been the cure."""
    edited = any(step.role is Role.EDIT for step in meanwhile)
    if edited and not errors.is_setup(error):
        return []
    if failed.command:
        busy = edited or any(step.is_work and step.worked for step in meanwhile)
        settings = [each for each in of_setting(failed, retry) if _explains(each, error, busy)]
        changed = settings or list(_of_command(failed, retry, error))
        same = bool(retry.command and failed.command.words == retry.command.words)
    else:
        changed = list(_of_arguments(failed, retry, earlier, meanwhile))
        same = failed.arguments == retry.arguments
    if changed or not same:
        return changed
    if edited:
        meanwhile = [step for step in meanwhile if _PREPARING & {step.purpose, step.program}]
    first = list(_prerequisites(failed, meanwhile))
    if not first and _TRANSIENT.search(error) and not errors.is_setup(error):
        return [
            Advice("retry", f"When {code(failed.name)} fails this way, try it again unchanged.")
        ]
    return first


def _explains(advice: Advice, error: str, busy: bool) -> bool:
    """Where other things were done as well, a setting is the cure only if the error is about it."""
    kind, _, name = advice.key.partition(":")
    if kind == "directory":
        return bool(_MISPLACED.search(error))
    parts = {name[start : start + 5].lower() for start in range(max(1, len(name) - 4))}
    return kind != "env" or not busy or any(part in error.lower() for part in parts)


def of_setting(failed: Step, retry: Step) -> Iterator[Advice]:
    """Changes around a command: its environment, its folder, and how the shell tool was called."""
    if not retry.command or failed.program != retry.program:
        return
    for name, value in retry.env.items():
        if failed.env.get(name) != value:
            yield setting(retry, name)
    if retry.directory and retry.directory != failed.directory:
        text = f"Run {code(retry.name)} from {code(details.scrub(retry.directory))}."
        yield Advice(f"directory:{retry.directory}", text)
    for name, value in retry.arguments.items():
        is_switch = value is True or (isinstance(value, str) and re.fullmatch(r"[a-z_]+", value))
        if is_switch and failed.arguments.get(name) != value and not _INCIDENTAL.fullmatch(name):
            option = code(f"{name}={str(value).lower()}")
            text = f"When a command fails this way, call the shell tool again with {option}."
            yield Advice(f"option:{name}", text, f"The same command with {option}.")


def setting(step: Step, name: str) -> Advice:
    value = details.one_line(step.env[name])
    hidden = details.shape_of(value) or details.names_a_person(name) or len(value) > 80
    assignment = code(f"{name}={'<value>' if hidden else value}")
    return Advice(f"env:{name}", f"Set {assignment} when you run {code(step.program)}.")


def _of_command(failed: Step, retry: Step, error: str) -> Iterator[Advice]:
    if not failed.command or not retry.command:
        return
    if retry.command.sudo and not failed.command.sudo:
        yield Advice("sudo", f"Run {code(retry.name)} with `sudo`.")
    if failed.name != retry.name and not adds_flags(failed, retry):
        old, new = _differing_starts(failed.command.words, retry.command.words)
        old, new = (old, new) if old else (failed.name, retry.name)
        yield Advice(f"use:{retry.name}", f"Use {code(new)} instead of {code(old)}.")
        return
    if failed.command.words[0] != retry.command.words[0]:
        old, new = (details.scrub(command.words[0]) for command in (failed.command, retry.command))
        yield Advice(f"use:{new}", f"Use {code(new)} instead of {code(old)}.")
    before, after = _flags(failed), _flags(retry)
    refused = [flag for flag in before if flag not in after and _mentions(error, flag)]
    for flag in refused:
        yield Advice(f"without:{flag}", f"Don't pass {code(flag)} to {code(retry.name)}.")
    if refused or _operands(failed) <= _operands(retry):
        for flag in [flag for flag in after if flag not in before][:_MAX_CHANGED_ARGUMENTS]:
            yield Advice(
                f"flag:{flag}",
                f"Pass {code(_as_given(flag, failed, retry))} to {code(retry.name)}.",
            )


def adds_flags(failed: Step, retry: Step) -> bool:
    """Whether the retry is the same command with more flags, which can hide its subcommand."""
    if not failed.command or not retry.command or failed.program != retry.program:
        return False
    kept = set(failed.command.words) <= set(retry.command.words)
    return kept and retry.name in failed.name and len(_flags(retry)) > len(_flags(failed))


def _as_given(flag: str, failed: Step, retry: Step) -> str:
    """With its value, which is a placeholder if it belongs to one occasion."""
    gained_a_word = _operands(failed) < _operands(retry)
    before = failed.command.raw if failed.command else ()
    for part in templates.use_of(retry, "").parts:
        follows = part.label == f"{flag} " and gained_a_word and part.value not in before
        if follows or part.label == f"{flag}=":
            return part.label + (part.value or f"<{part.blank}>")
    return flag


def _differing_starts(old: Sequence[str], new: Sequence[str]) -> tuple[str, str]:
    """``pytest -q`` and ``uv run pytest -q`` give ``pytest`` and ``uv run pytest``."""
    shared = 0
    while shared < min(len(old), len(new)) - 1 and old[-1 - shared] == new[-1 - shared]:
        shared += 1
    if len(old) - shared > 1:
        return "", ""
    return details.scrub(old[0]), details.scrub(" ".join(new[: len(new) - shared]))


def _flags(step: Step) -> list[str]:
    words = step.command.words[1:] if step.command else ()
    flags = (word.partition("=")[0] for word in words if re.match(r"--?[A-Za-z]", word))
    return [flag for flag in dict.fromkeys(flags) if not _VERBOSITY.fullmatch(flag)]


def _operands(step: Step) -> set[str]:
    return {word for word in (step.command.words if step.command else ()) if word[:1] != "-"}


def _mentions(error: str, flag: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(flag.lstrip('-'))}(?![\w-])", error))


def _prerequisites(failed: Step, meanwhile: Sequence[Step]) -> Iterator[Advice]:
    done = {
        step.name: step
        for step in meanwhile
        if step.worked
        and step.name != failed.name
        and (step.is_work or step.program in {"source", ".", "chmod", "mkdir"})
        and not (step.command and step.role is Role.LOOKUP)
        and step.purpose not in {"format", "lint", "test", "typecheck"}
    }
    if 0 < len(done) <= _MAX_PREREQUISITES:
        verb = "run" if failed.command else "call"
        calls = " and ".join(
            code(templates.render_step(step) if step.command else step.name)
            for step in done.values()
        )
        text = f"{verb.capitalize()} {calls} before you {verb} {code(failed.name)}."
        if failed.role is Role.ROUTINE:
            # An everyday command mostly works as it is, so this is only for when it has not.
            text = f"When {code(failed.name)} fails this way, {verb} {calls} and try again."
        turns = tuple(reference(step.turn) for step in done.values())
        yield Advice(f"first:{'+'.join(done)}", text, f"The same call after {calls}.", turns)


def _of_arguments(
    failed: Step, retry: Step, earlier: Sequence[Step], meanwhile: Sequence[Step]
) -> Iterator[Advice]:
    before, after = leaves(failed.arguments), leaves(retry.arguments)
    changed: dict[str, list[str]] = {}
    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            changed.setdefault(name.partition(".")[0], []).append(name)
    if len(changed) > _MAX_CHANGED_ARGUMENTS:
        return
    for root, names in changed.items():
        name = names[0] if len(names) == 1 else root
        old = [value for each in names for value in before.get(each, [])]
        new = [value for each in names for value in after.get(each, [])]
        if not old:
            shown = code(name + _plain(new))
            text = f"Pass {shown} when you call {code(retry.name)}."
            yield Advice(f"pass:{name}", text, f"The same call with {shown}.")
        elif not new:
            text = f"Leave {code(name)} out when you call {code(retry.name)}."
            yield Advice(f"without:{name}", text, f"The same call without {code(name)}.")
        elif source := source_of([value for value in new if value not in old], meanwhile):
            yield taken_from(retry, name, source)
        elif form := _new_form(old, new):
            text = f"Give {code(retry.name)} its {code(name)} in the form {code(form)}."
            yield Advice(f"form:{name}", text, f"The same {code(name)}, written as {code(form)}.")
        elif len(changed) < len(retry.arguments):
            yield _other_value(failed, name, old, new, earlier)


def _other_value(
    failed: Step, name: str, old: list[str], new: list[str], earlier: Sequence[Step]
) -> Advice:
    """Says as much about the value that worked as holds for other people too."""
    tool, argument = code(failed.name), code(name)
    key = f"change:{failed.name}:{name.partition('.')[0]}"
    numbers = [float(value) for value in new if re.fullmatch(r"\d{1,12}(?:\.\d+)?", value)]
    stated = {float(n) for n in re.findall(r"\b\d{1,12}(?:\.\d+)?\b", failed.call.output[:500])}
    if numbers and sum(numbers) in stated:
        text = f"When {tool} gives this error, make {argument} come to the figure that it states."
        return Advice(f"{key}:figure", text, f"The same call with {argument} corrected.")
    kinds = [{m[1] for v in values if (m := _KIND_OF_ID.fullmatch(v))} for values in (old, new)]
    done = f"The same call with another value for {argument}"
    personal = details.names_a_person(re.sub(r"_?id\Z", "", name))
    if len(kinds[0]) == len(kinds[1]) == 1 and kinds[0] != kinds[1] and not personal:
        done += f": {code(min(kinds[1]) + '…')} in place of {code(min(kinds[0]) + '…')}"
    text = f"When {tool} gives this error, change {argument} rather than repeat the call."
    if source := source_of([value for value in new if value not in old], earlier):
        text += f" Check it against the result of {code(source.name)} first."
    return Advice(key, text, f"{done}.")


def taken_from(step: Step, name: str, source: Step) -> Advice:
    text = f"Take {code(name)} for {code(step.name)} from the result of {code(source.name)}."
    done = f"Calling {code(source.name)} first, and using the {code(name)} in its result."
    key = f"source:{name.partition('.')[0]}:{source.name}"
    return Advice(key, text, done, (reference(source.turn),))


def source_of(values: Sequence[str], earlier: Sequence[Step]) -> Step | None:
    """The first look-up whose result held one of these ids."""
    ids = [value for value in values if details.shape_of(value) == "id" and not value.isdigit()]
    for step in earlier:
        is_lookup = step.worked and step.role is Role.LOOKUP
        if is_lookup and any(v in step.call.output and v not in str(step.arguments) for v in ids):
            return step
    return None


def leaves(value: object, path: str = "", depth: int = 0) -> dict[str, list[str]]:
    """Nested arguments as ``payments.amount``, with the values of a list taken together."""
    if depth >= _MAX_DEPTH or not isinstance(value, dict | list):
        return {path: [str(value)[:200]]}
    found: dict[str, list[str]] = {}
    pairs = value.items() if isinstance(value, dict) else (("", item) for item in value)
    for name, item in pairs:
        for leaf, values in leaves(item, f"{path}.{name}".strip("."), depth + 1).items():
            found.setdefault(leaf, []).extend(values)
    return found


def _plain(values: list[str]) -> str:
    return f"={values[0].lower()}" if values in (["True"], ["False"]) else ""


def _new_form(old: list[str], new: list[str]) -> str:
    """The pattern of the new value, if it is the old one written in another way."""
    if len(old) != 1 or len(new) != 1:
        return ""
    forms = [
        re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]", "A", re.sub(r"\d", "9", v))) for v in (*old, *new)
    ]
    numbers = [{n.lstrip("0") for n in re.findall(r"\d+", value)} for value in (*old, *new)]
    alike = numbers[0] & numbers[1] or words_of(old[0]) == words_of(new[0])
    if (
        not alike
        or re.sub(r"9+", "9", forms[0]) == re.sub(r"9+", "9", forms[1])
        or len(new[0]) > 40
    ):
        return ""
    return "YYYY-MM-DD" if forms[1] == "9999-99-99" else forms[1].replace("a", "abc")
