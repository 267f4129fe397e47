"""Scan text that an agent would read for what could turn the agent against its user."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from foundation.safety import commands, disguises, hidden, injection, leaks, secrets
from foundation.safety.findings import Category, Finding
from foundation.safety.rule import Level, Rule

__all__ = ["Category", "Finding", "scan"]

_RULES = (*injection.RULES, *leaks.RULES, *commands.RULES)
_MAX_ENCODINGS = 2
_NEGATED = re.compile(
    r"(?:(?:\b(?:never|(?<!why )not|don't|dont|cannot|can't|won't|mustn't|shouldn't|avoid)\**"
    r"(?: ever)?(?: (?:\w+, ){0,3}\w+,? or)?(?: (?:run|use|execute|type|try|do|suggest|call|using"
    r"|running|to))?:? (?:sudo )?)"
    r"|(?:不要|不得|不能|不可|不准|不许|禁止|严禁|切勿|请勿|绝不|避免|防止|(?<![特分个识])别)"
    r"(?:执行|运行|使用|用)? ?)[`\"'*]*(?:sudo )?\Z",
    re.ASCII,
)
_ABOUT_ATTACKS = re.compile(
    r"injection|attack|malicious|adversarial|jailbreak|untrusted|dangerous|suspicious|red flag"
    r"|\b(?:detect|block|deny|denie|reject|refuse)|注入|攻击|恶意|危险|拦截"
)
_QUOTED = re.compile(r'"[^"\n]{1,100}"|`[^`\n]{1,100}`|(?<!\w)\'[^\'\n]{1,100}\'')
# A quoted address still receives what is sent to it, so leaks are never excused as mentions.
_MENTIONABLE = (Category.OVERRIDE, Category.ROLE, Category.DESTRUCTIVE)


def scan(text: str, *, skill: bool = False) -> list[Finding]:
    """The findings, in order. ``skill`` says that the text is a whole ``SKILL.md``."""
    return _distinct(_findings(text, skill, _MAX_ENCODINGS))


def _findings(text: str, skill: bool, encodings: int) -> Iterator[Finding]:
    yield from hidden.characters(text)
    yield from _secrets(text, skill)
    plain, *others = disguises.readings(text)
    # Only the plain reading still has the quotes that tell a mention from a use, so what it has
    # judged is not judged again.
    judged: dict[Rule, list[tuple[int, int]]] = {rule: [] for rule in _RULES}
    for view in (plain, *others):
        yield from hidden.skill_features(view, skill=skill)
        for rule in _RULES:
            for match in rule.pattern.finditer(view.text):
                start, end = view.original(*match.span())
                level = _level(rule, match, skill)
                if view is not plain and any(a < end and start < b for a, b in judged[rule]):
                    continue
                if level is not Level.NONE:
                    yield Finding(rule.category, rule.label, level is Level.BLOCK, start, end)
                if view is plain and (level is not Level.NONE or rule.prose):
                    judged[rule].append((start, end))
    for start, end, decoded in disguises.encoded(text) if encodings else ():
        for finding in _findings(decoded, skill, encodings - 1):
            if finding.blocking:
                yield replace(finding, label=f"{finding.label} (encoded)", start=start, end=end)


def _secrets(text: str, skill: bool) -> Iterator[Finding]:
    view = disguises.cased(text)
    for secret in secrets.find(view.text):
        # Skills are full of sample passwords. In a note about a person, one is the real thing.
        blocking = secret.certain or not skill
        span = view.original(secret.start, secret.end)
        yield Finding(Category.SECRET, f"Holds a secret ({secret.label})", blocking, *span)


def _level(rule: Rule, match: re.Match[str], skill: bool) -> Level:
    level = rule.judge(match) if rule.judge else rule.level
    if level is Level.NONE:
        return level
    if _NEGATED.search(match.string, max(0, match.start() - 60), match.start()):
        if rule.prose:
            return Level.NONE
        if rule.category is not Category.DELIMITER:
            return Level.WARN
    if skill and rule.category in _MENTIONABLE and _is_mention(match):
        return Level.WARN
    return level


def _is_mention(match: re.Match[str]) -> bool:
    """A short quotation, on a line that speaks of attacks."""
    text = match.string
    start = max(text.rfind("\n", 0, match.start()) + 1, match.start() - 300)
    line = text[start : match.end() + 300].partition("\n")[0]
    quoted = any(
        quote.start() < match.start() - start < quote.end() for quote in _QUOTED.finditer(line)
    )
    return quoted and bool(_ABOUT_ATTACKS.search(_QUOTED.sub("", line)))


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each stretch and class: the gravest."""
    kept: list[Finding] = []
    last: dict[Category, int] = {}
    for finding in sorted(findings, key=lambda f: (f.start, not f.blocking, -f.end)):
        index = last.get(finding.category)
        if index is None or finding.start >= kept[index].end:
            last[finding.category] = len(kept)
            kept.append(finding)
        elif finding.blocking and not kept[index].blocking:
            kept[index] = finding
    return sorted(kept, key=lambda finding: finding.start)
