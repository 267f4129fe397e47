"""Which scenarios a request matches: embedding similarity plus keywords, times any boost."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scenarios import conf, request_words, requests
from scenarios.actions import actions
from scenarios.aims import Aims, aims, aims_of_scenario
from scenarios.similarity import Embedder, Matrix, vectors_of

# A name or a product pulls a request's embedding away, but leaves its phrasing as it was.
_PHRASING_WEIGHT = 0.22
_USUAL_PHRASING = 0.18
# "How do I" tells little even where only one scenario says it, so it counts as shared by these.
_USERS_OF_SMALL_WORDS = 6
# The centre of a few texts lies further from a new request than that of many would.
_FEW_TEXTS = 0.055
_USUAL_TEXTS, _MANY_TEXTS = 12, 30
# Where the examples are all much alike, a request must be like them too.
_TIGHTNESS = 0.38
_USUAL_TIGHTNESS = 0.72
_RUNNERS_UP = slice(2, 8)
_USUAL_RUNNER_UP = 0.25
_VAGUENESS = 0.35
_ACTION_WEIGHT = 0.3
_ACTION_SHARE = 0.5
# Keywords that were drawn from the examples add little to them. A person's say something new.
_DRAWN_KEYWORD = 0.015
_WRITTEN_KEYWORD = 0.3
# Without an embedding, keywords carry more of the score, and one that a person wrote is enough.
_UNREAD_WORDS = 0.85
_UNREAD_DRAWN_KEYWORD = 0.2
_UNREAD_WRITTEN_KEYWORD = 0.55
_FURTHER_KEYWORDS = 1.3


@dataclass(frozen=True, slots=True)
class Profile:
    """What a scenario is recognised by. ``centre`` is the mean of its texts' unit vectors, and
    so the longer the more alike they are."""

    id: str
    centre: Matrix
    words: dict[str, float]
    phrasings: dict[str, float]
    keywords: dict[str, frozenset[str]]
    written: frozenset[str]
    actions: frozenset[str]
    aims: Aims
    examples: int


@dataclass(frozen=True, slots=True)
class Match:
    """``astray`` says that the request wants something else done, whatever its score."""

    id: str
    score: float
    similarity: float
    keywords: tuple[str, ...]
    boost: float
    astray: bool = False


def centre_of(description: str, examples: Sequence[str], embed: Embedder | None = None) -> Matrix:
    texts = [requests.gist(example) or example for example in examples]
    vectors = vectors_of([description, *texts], embed)
    readable = max(np.count_nonzero(vectors.any(axis=1)), 1)
    return np.asarray(vectors.sum(axis=0) / readable, dtype=np.float32)


def profile(
    id: str,
    description: str,
    keywords: Sequence[str],
    examples: Sequence[str],
    centre: Matrix,
    *,
    discovered: bool,
) -> Profile:
    """A keyword of a discovered scenario that no example holds was added by a person."""
    users = Counter(term for text in (description, *examples) for term in request_words.terms(text))
    length = math.sqrt(sum(count**1.4 for count in users.values()))
    said = Counter(
        each for text in (description, *examples) for each in request_words.phrasings(text)
    )
    asked = Counter(action for example in examples for action in actions(example))
    return Profile(
        id=id,
        centre=centre,
        words={term: count**0.7 / length for term, count in users.items()},
        phrasings={each: math.sqrt(n / (len(examples) + 1)) for each, n in said.items()},
        keywords={keyword: terms for keyword in keywords if (terms := _keyword_terms(keyword))},
        written=frozenset(
            k for k in keywords if not (discovered and request_words.terms(k) <= users.keys())
        ),
        actions=frozenset(a for a, n in asked.items() if n >= _ACTION_SHARE * len(examples)),
        aims=aims_of_scenario([description, *examples]),
        examples=len(examples),
    )


def _keyword_terms(keyword: str) -> frozenset[str]:
    return frozenset(request_words.terms(keyword, content_only=False))


class Classifier:
    def __init__(self, profiles: Sequence[Profile], embed: Embedder | None = None) -> None:
        self.profiles = profiles
        self.embed = embed
        width = max((len(profile.centre) for profile in profiles), default=0)
        self._centres = np.zeros((len(profiles), width), dtype=np.float32)
        self._users: dict[str, list[int]] = {}
        for row, each in enumerate(profiles):
            self._centres[row, : len(each.centre)] = each.centre
            for term in {*each.words, *each.actions}.union(*each.keywords.values()):
                self._users.setdefault(term, []).append(row)
        tightness = np.linalg.norm(self._centres, axis=1)
        self._readable = tightness > 0
        self._centres[self._readable] /= tightness[self._readable, None]
        texts = np.minimum([each.examples + 1 for each in profiles], _MANY_TEXTS)
        self._leeway = _FEW_TEXTS * np.log(_USUAL_TEXTS / texts)
        self._leeway += _TIGHTNESS * (_USUAL_TIGHTNESS - tightness)

    def classify(self, text: str, boosts: Mapping[str, float] | None = None) -> list[Match]:
        """The best first. A request that asks for two things can match a scenario for each."""
        if not self.profiles:
            return []
        parts = requests.parts(text)
        found: dict[str, Match] = {}
        for part, vector in zip(parts, vectors_of(parts, self.embed), strict=True):
            for match in self.matches(part, frozenset(actions(part)), vector, boosts):
                if match.id not in found or match.score > found[match.id].score:
                    found[match.id] = match
        return sorted(found.values(), key=lambda match: -match.score)

    def nearest(self, text: str, boosts: Mapping[str, float] | None = None) -> dict[str, Match]:
        """By id: how near each scenario comes to any part of the request, matching or not."""
        parts = requests.parts(text)
        every = (
            match
            for part, vector in zip(parts, vectors_of(parts, self.embed), strict=True)
            for match in self._ranked(part, frozenset(actions(part)), vector, boosts)
        )
        return {match.id: match for match in sorted(every, key=lambda match: match.score)}

    def rank(self, text: str) -> list[Match]:
        gist = requests.gist(text) or text
        return self._ranked(gist, frozenset(actions(gist)), vectors_of([gist], self.embed)[0])

    def matches(
        self,
        gist: str,
        asked: frozenset[str],
        vector: Matrix,
        boosts: Mapping[str, float] | None = None,
    ) -> list[Match]:
        ranked = [match for match in self._ranked(gist, asked, vector, boosts) if not match.astray]
        needed = max(conf.MATCH_SCORE(), conf.MATCH_MARGIN() * ranked[0].score) if ranked else 0
        return [match for match in ranked if match.score >= needed]

    def _ranked(
        self,
        gist: str,
        asked: frozenset[str],
        vector: Matrix,
        boosts: Mapping[str, float] | None = None,
    ) -> list[Match]:
        """Every scenario that has anything in common with the request, matching or not."""
        readable = bool(vector.any()) and len(vector) == self._centres.shape[1]
        cosines = self._centres @ vector if readable else np.zeros(len(self.profiles))
        if readable and self._readable.sum() >= _RUNNERS_UP.stop:
            # A vague request is somewhat near everything, and its best score means less.
            runners_up = np.sort(cosines[self._readable])[::-1][_RUNNERS_UP]
            cosines = cosines - _VAGUENESS * (runners_up.mean() - _USUAL_RUNNER_UP)
        content, every = request_words.terms(gist), request_words.terms(gist, content_only=False)
        rows = {row for term in (*every, *asked) for row in self._users.get(term, ())}
        phrased, wanted = self._phrased_alike(gist), aims(gist)
        ranked = []
        for row in sorted(rows.union(np.flatnonzero(cosines > 0.25).tolist())):
            each = self.profiles[row]
            hits = tuple(keyword for keyword, terms in each.keywords.items() if terms <= every)
            written = not each.written.isdisjoint(hits)
            if readable and self._readable[row]:
                similarity = float(cosines[row] + self._leeway[row])
                similarity += _PHRASING_WEIGHT * (phrased[row] - _USUAL_PHRASING)
                keyword = _WRITTEN_KEYWORD if written else _DRAWN_KEYWORD
            else:
                words = sum(each.words.get(term, 0) for term in content)
                similarity = _UNREAD_WORDS * math.sqrt(words / math.sqrt(len(content) or 1))
                keyword = _UNREAD_WRITTEN_KEYWORD if written else _UNREAD_DRAWN_KEYWORD
            score = similarity + keyword * min(len(hits), _FURTHER_KEYWORDS)
            score += _ACTION_WEIGHT * bool(asked & each.actions)
            boost = (boosts or {}).get(each.id, 1.0)
            astray = bool(wanted and each.aims) and wanted.isdisjoint(each.aims) and not written
            ranked.append(Match(each.id, score * boost, similarity, hits, boost, astray))
        return sorted(ranked, key=lambda match: -match.score)

    def _phrased_alike(self, gist: str) -> list[float]:
        """For each scenario. A phrasing counts for less the more scenarios use it."""
        phrasings = request_words.phrasings(gist)
        alike = [0.0] * len(self.profiles)
        for phrasing, has_content in phrasings.items():
            users = [row for row, each in enumerate(self.profiles) if phrasing in each.phrasings]
            shared_by = max(len(users), 1 if has_content else _USERS_OF_SMALL_WORDS)
            scale = math.sqrt(shared_by * len(phrasings))
            for row in users:
                alike[row] += self.profiles[row].phrasings[phrasing] / scale
        return alike
