"""Sentences in which a person takes something back: "forget that…", "we moved to…"."""

import re
from dataclasses import dataclass

from foundation.text.claims import read_claim
from foundation.text.compare import Relation, compare
from foundation.text.terms import terms
from profiles.statements.third_person import spelled_out

_NAME = r"[\w.+#/-]*\w"
_ANY_MORE = r"any ?(?:more|longer)\b"
_MOVED = r"\b(?:i|we)(?:'ve| have)? (?:just |now |recently )?(?:switched|moved|migrated)"
_BRANCH = re.compile(r"main|master|trunk|dev(?:elop)?|staging|.*/.*", re.I)
_SWITCH = re.compile(
    rf"{_MOVED}(?: over)?(?: from (?P<old>{_NAME}))? to (?P<new>{_NAME})"
    rf"(?: from (?P<former>{_NAME}))?",
    re.I,
)
# An order, and so at a clause's start: "you always forget that…" is a reminder.
_FORGET = re.compile(
    r"(?:^|[,;] )(?:(?:please|ok(?:ay)?|actually|and|so|just|you can),? )*"
    r"(?:forget|disregard|scratch|ignore(?= what| the rule)) "
    r"(?:that|what i (?:said|told you) about|(?:about )?(?:the|my) rule(?: about| that)?)"
    r" (?P<what>.+)"
    r"|(?:^|，)请?(?:忘掉|忘记|忘了)(?P<thing>.+)",
    re.I,
)
# "Stop the tests" and "stop running them" are about the work at hand. These forms are not.
_STOP = re.compile(
    rf"\b(?:you (?:do not|don't) (?:need|have) to|no need to) (?P<a>.+?) {_ANY_MORE}"
    r"|\b(?:you |i |we )(?:am |are )?no longer (?:need to |have to )?(?P<b>[^,;]+)"
    rf"|\b(?:i|we) (?:do not|don't|am not|are not) (?P<c>.+?) {_ANY_MORE}"
    r"|(?:^|, (?:so )?|\bplease )stop (?P<d>using [^,;]+)"
    r"|\b(?:you can|from now on,?) stop (?P<e>\w+ing [^,;]+)"
    r"|\b(?:i|we)(?:'ve| have)? (?:stopped|quit) (?P<f>(?!running)\w+ing\b[^,;]*)"
    r"|(?:不用再|不需要再|不再)(?P<g>[^，。]+)",
    re.I,
)
_FOR_NOW = re.compile(r"\b(?:for now|this time|today|if|for a (?:moment|sec))|\?$|暂时", re.I)
_GENERIC = frozenset(terms("use using always please said told now rule"))
_MOSTLY = 2 / 3


@dataclass(frozen=True)
class Retraction:
    """``old`` is what no longer holds. ``new`` is the one word that takes its place, if any."""

    old: str
    new: str = ""
    either_way: bool = False

    def ends(self, statement: str) -> bool:
        if not self.old:
            return compare(f"Use {self.new}", statement) is Relation.CONTRADICTION
        own, theirs = set(terms(self.old)) - _GENERIC, set(terms(statement)) - _GENERIC
        if not own or len(own & theirs) < max(_MOSTLY * len(own), len(theirs) / 4):
            return False
        # "Stop using yarn" agrees with "Never use yarn".
        return self.either_way or read_claim(self.old).terms.isdisjoint(
            read_claim(statement).against
        )

    def reworded(self, statement: str) -> str:
        """The statement with the new word for the old, where that is all it takes."""
        named = set(terms(self.old)) - _GENERIC
        if not self.new or len(named) != 1 or set(terms(self.new)) & set(terms(statement)):
            return ""
        text = re.sub(_NAME, lambda w: self.new if set(terms(w[0])) == named else w[0], statement)
        return text if text != statement else ""


def find(sentence: str) -> Retraction | None:
    text = spelled_out(sentence).rstrip(".!。")
    if _FOR_NOW.search(text):
        return None
    if forget := _FORGET.search(text):
        return Retraction(forget["what"] or forget["thing"], either_way=True)
    stop, switch = _STOP.search(text), _SWITCH.search(text)
    old = next(filter(None, stop.groups())) if stop else ""
    if switch and not any(_BRANCH.fullmatch(name) for name in switch.groups() if name):
        return Retraction(switch["old"] or switch["former"] or old, switch["new"])
    return Retraction(old) if old else None
