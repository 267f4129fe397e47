"""Which skills and lessons fit a request. Each function also says what it passed over, and why."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext_lazy as _

from bridge.context import conf
from bridge.context.block import Entry
from bridge.context.gist import Gist
from bridge.context.servable import Candidate, Stock

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

NO_MATCH = _("It does not fit the request")
OUTRANKED = _("Others rank higher")
MATCH = _("It fits the request")
FAVOURED = _("It fits the request, and a preference favours it")
IN_PLAYBOOK = _("A matching playbook names it")
NAMED = _("With no request, skills are only named")
OF_PROJECT = _("It was learned in this project")
OF_ROLE = _("It was learned in this role")
OTHER_ROLE = _("It is for another role")
NO_REQUEST = _("With no request, the first lessons are given")


class Verdict(NamedTuple):
    candidate: Candidate
    why: "StrOrPromise"
    score: float | None = None

    def entry(self, *, whole: bool = True) -> Entry:
        entry = self.candidate.entry
        shorter = entry.shorter and entry.shorter._replace(why=self.why, score=self.score)
        if shorter and not whole:
            return shorter
        return entry._replace(why=self.why, score=self.score, shorter=shorter)


@dataclass(frozen=True)
class Choice:
    taken: list[Entry]
    passed_over: list[Verdict]
    wanted_again: list[str]


def skills(stock: Stock, request: Gist | None, in_playbooks: Collection[str]) -> Choice:
    """A favoured skill comes first among those that match. A boost never makes one match."""
    fitting, unfit, least = [], [], conf.MATCH_SCORE()
    for skill in stock.skills:
        score = _score(request, skill)
        if score is None:
            fitting.append(Verdict(skill, NAMED))
        elif skill.entry.title in in_playbooks:
            fitting.append(Verdict(skill, IN_PLAYBOOK, score))
        elif score >= least:
            why = FAVOURED if skill.entry.item in stock.boosts else MATCH
            fitting.append(Verdict(skill, why, score))
        else:
            unfit.append(Verdict(skill, NO_MATCH, score))
    fitting.sort(
        key=lambda each: (
            each.candidate.entry.item not in stock.boosts,
            each.candidate.stale,
            each.why is not IN_PLAYBOOK,
            -(each.score or 0),
        )
    )
    if request is None:
        return _first(conf.LISTED_SKILLS(), fitting, unfit, whole=False)
    required = sum(each.why is IN_PLAYBOOK for each in fitting)
    return _first(conf.SKILLS() + required, fitting, unfit)


def lessons(stock: Stock, request: Gist | None, role: str) -> Choice:
    """A project's or a role's lessons fit any request there: errors come unannounced."""
    fitting, unfit, least = [], [], conf.MATCH_SCORE()
    for lesson in stock.lessons:
        if lesson.role not in ("", role.strip().casefold()):
            unfit.append(Verdict(lesson, OTHER_ROLE))
            continue
        score = _score(request, lesson)
        if score is not None and score >= least:
            fitting.append(Verdict(lesson, MATCH, score))
        elif lesson.role or lesson.local:
            fitting.append(Verdict(lesson, OF_ROLE if lesson.role else OF_PROJECT, score))
        elif score is None:
            fitting.append(Verdict(lesson, NO_REQUEST))
        else:
            unfit.append(Verdict(lesson, NO_MATCH, score))
    fitting.sort(key=lambda each: (each.candidate.stale, -(each.score or 0)))
    return _first(conf.LESSONS(), fitting, unfit)


def _score(request: Gist | None, candidate: Candidate) -> float | None:
    if request is None:
        return None
    vector = None if request.vector is None else candidate.gist.vector
    return request.nearness(candidate.gist.terms, vector)


def _first(most: int, fitting: list[Verdict], unfit: list[Verdict], whole: bool = True) -> Choice:
    outranked = [Verdict(each.candidate, OUTRANKED, each.score) for each in fitting[most:]]
    stale = (each for each in fitting[:most] if each.candidate.stale)
    return Choice(
        [each.entry(whole=whole) for each in fitting[:most]],
        outranked + unfit,
        [each.candidate.entry.item for each in stale if each.why in (MATCH, FAVOURED, IN_PLAYBOOK)],
    )
