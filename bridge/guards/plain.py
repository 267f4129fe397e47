"""The guard that a rule's wording spells out, where it is plain enough to need no model."""

import re
from collections.abc import Iterator
from contextlib import suppress

from bridge.guards.kind import Guard
from foundation.errors import InvalidError
from foundation.text.patterns import regex

_LONGEST = 4000
_PROGRAMS = (
    "npm npx yarn pnpm bun pip pip3 poetry conda pipenv docker docker-compose podman sudo wget "
    "curl brew grep sed rm"
).replace(" ", "|")
_GIT = "stash|rebase|push|pull|commit|merge|reset|checkout|clean|cherry-pick|add"
_FLAGS = r"(?: --?[a-z][\w-]*)*"
_COMMAND = rf"(?:`(?P<code>[^`\n]+)`|(?P<bare>(?:git (?:{_GIT})|{_PROGRAMS})\b(?!-){_FLAGS}))"
_PATH = r"(?:`(?P<code>[^`\s]+)`|(?P<bare>[\w*.~/-]*(?:/|\.[a-z]|\*)[\w*./-]*(?<!\.)))"
_NEVER = (
    r"(?:\b(?:never|don[’']?t|do not|must not|avoid|stop|no more)(?: ever)? "
    r"|不要|别|禁止|不准|切勿)"
)
_RUN = r"(?:(?:use|using|run|running|call|calling|do|execute) |使用|运行|执行|用)? ?"
_EDIT = (
    r"(?:(?:manually |hand-)?(?:edit|modify|chang|touch|overwrit|writ)(?:e|ing)? (?:to )?"
    r"|(?:手动)?(?:修改|编辑|改动|改|动) ?)(?:the |(?:any )?(?:files?|anything) (?:in|under) )?"
)
# After these, the rule is about some of the command's uses, which only a person can tell apart.
_ONLY_SOMETIMES = regex(
    r"\b(?:unless|except|until|before|after|when|while|if|without)\b"
    r"|\bon (?:main|master|shared)\b|除非",
    re.IGNORECASE,
)


def _form(pattern: str) -> re.Pattern[str]:
    return regex(pattern, re.IGNORECASE)


_FORBIDDEN = [
    _form(rf"{_NEVER}{_RUN}{_COMMAND}"),
    _form(
        rf"\b(?:use|run|prefer) [^.;\n]{{1,60}}?"
        rf"(?: not| never| instead of| rather than| over) {_COMMAND}"
    ),
]
_UNTOUCHED = _form(rf"{_NEVER}{_EDIT}{_PATH}")
_FLAG = r"`?(?P<flag>--?[a-z][\w-]*)`?"
_REQUIRED = [
    _form(rf"\balways {_RUN}`(?P<code>[^`\n]+)` with (?:the )?{_FLAG}"),
    _form(rf"\balways (?:pass|add|give) {_FLAG} (?:to|when running|with) `(?P<code>[^`\n]+)`"),
    _form(rf"{_NEVER}{_RUN}`(?P<code>[^`\n]+)` without (?:the )?{_FLAG}"),
    _form(rf"\balways [^`.;\n]{{0,80}}`(?P<code>[a-z][\w -]*?)(?<!-) {_FLAG}`"),
]
_REQUESTS = r"(?:pull requests?|PRs?)\b"
#: What people say in words, and the command that it means.
_IDIOMS = [
    (
        _form(
            rf"\b(?:open|create|raise|make) (?:\w+ ){{0,2}}"
            rf"(?:{_REQUESTS} (?:as|in) (?:a )?draft|draft {_REQUESTS})"
        ),
        False,
        ("gh pr create", "--draft -d"),
    ),
    (_form(rf"{_NEVER}force[- ]push"), True, ("git push --force|-f", "")),
    (_form(rf"{_NEVER}amend"), True, ("git commit --amend", "")),
    (_form(rf"{_NEVER}(?:git )?stash\b"), True, ("git stash", "list show pop apply")),
    (
        _form(
            rf"{_NEVER}(?:(?:use|pass) `?--no-verify"
            r"|(?:skip|bypass) (?:the )?(?:git|pre-commit|commit) hooks?)"
        ),
        True,
        ("git commit|push --no-verify", ""),
    ),
]
_SHORT_FLAGS = {"--draft": "-d", "--force": "-f", "--signoff": "-s"}


def guards_in(text: str, rule: str) -> list[Guard]:
    """In the order of the sentences that they come from."""
    found: dict[tuple[object, ...], Guard] = {}
    for sentence in re.split(r"(?<=[.;!])\s+|[\n。；]", text[:_LONGEST]):
        for fields in _readings(sentence):
            with suppress(InvalidError):
                guard = Guard.of(rule, **fields, block=False)
                found.setdefault((guard.command, guard.path), guard)
    return list(found.values())


def _readings(sentence: str) -> Iterator[dict[str, str]]:
    for idiom, is_negative, (command, unless) in _IDIOMS:
        is_meant = is_negative or not re.search(_NEVER, sentence, re.IGNORECASE)
        if is_meant and idiom.search(sentence) and not _is_qualified(sentence, is_negative):
            yield {"command": command, "unless": unless}
    for match in filter(None, (form.search(sentence) for form in _REQUIRED)):
        yield {"command": match["code"], "unless": _with_short(match["code"], match["flag"], " ")}
        return
    if _is_qualified(sentence, True):
        return
    for match in _UNTOUCHED.finditer(sentence):
        if re.search(r"[/.*]|[A-Z]\w+file$", path := match["code"] or match["bare"]):
            yield {"path": path}
    for match in (match for form in _FORBIDDEN for match in form.finditer(sentence)):
        if re.fullmatch(
            r"[a-z./][\w./-]*(?: [\w./=:*-]+)*", line := match["code"] or match["bare"]
        ):
            yield {"command": " ".join(_with_short(line, word, "|") for word in line.split())}


def _is_qualified(sentence: str, is_negative: bool) -> bool:
    return is_negative and bool(_ONLY_SOMETIMES.search(re.sub(r"`[^`]*`", "", sentence)))


def _with_short(line: str, word: str, between: str) -> str:
    is_known = line.split()[0] in ("git", "gh") and word in _SHORT_FLAGS
    return f"{word}{between}{_SHORT_FLAGS[word]}" if is_known else word
