"""Ranks conversations by four signals, each from 0 to 1 and of equal weight.

They are BM25 over the whole conversation, BM25 over its best window, the cosine of its best
window, and nearness to a date that the query names.
"""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from features.search.index import Index, K
from features.search.query import RESPELLING_WEIGHT, Query

Scores = NDArray[np.floating[Any]]

# BM25's textbook constants.
_K1, _B = 1.2, 0.75
# A model gives any string of letters a meaning, and that of nonsense lies near codes and typos.
_STRANGE_WORDS = 0.4
_DAY = 86_400
# What happened is talked about for a while afterwards, and less often just before.
_HALF_LIFE_AFTER, _HALF_LIFE_BEFORE = 7 * _DAY, _DAY
_OUT_OF_REACH = 10 * _HALF_LIFE_AFTER


@dataclass(frozen=True, slots=True)
class Match(Generic[K]):
    key: K
    score: float
    turn_id: str
    start: int
    end: int


@dataclass(slots=True)
class _Keywords:
    conversations: Scores
    windows: Scores
    passages: Scores
    literal: NDArray[np.bool_]
    # The score of an average window that holds every term once.
    complete: float = 0


def rank(
    index: Index[K],
    query: Query,
    vector: NDArray[np.float32] | None,
    *,
    limit: int,
    least_similarity: float,
    allowed: NDArray[np.bool_] | None = None,
) -> list[Match[K]]:
    """Only conversations that hold a word of the query, or come close in meaning or date."""
    if not index.keys:
        return []

    def best(values: Scores) -> Scores:
        return np.maximum.reduceat(values, index.starts)

    words = _keywords(index, query)
    # Where no window holds much of the query, its words are probably not the ones that were used.
    coverage = min(1.0, float(words.windows.max()) / (words.complete or 1))
    scores = coverage * (_scaled(words.conversations) + _scaled(best(words.windows)))
    by_passage, relevant = coverage * _scaled(words.passages), words.literal
    if vector is not None and len(index.vectors):
        alone, windows = _cosines(index, vector)
        scores += _scaled(best(windows).clip(min=0))
        by_passage += alone
        least = least_similarity if query.has_known_word else max(least_similarity, _STRANGE_WORDS)
        relevant |= best(np.maximum(alone, windows)) >= least
    if query.periods:
        nearness = _nearness(index, query)
        scores += best(nearness)
        by_passage += nearness
        # "What did we do yesterday?" shares neither words nor meaning with what was done.
        within = best(nearness) == 1
        relevant = within if query.only_dates else relevant | within
    rows = np.flatnonzero(relevant if allowed is None else relevant & allowed)
    newest = np.maximum.reduceat(index.times, index.starts)
    matches = []
    for row in rows[np.lexsort((-newest[rows], -scores[rows]))[:limit]]:
        first = index.starts[row]
        place = int(by_passage[first : first + index.sizes[row]].argmax())
        matches.append(_match(index, row, place, float(scores[row])))
    return matches


def latest(index: Index[K], *, limit: int, allowed: NDArray[np.bool_]) -> list[Match[K]]:
    """The newest conversations, each at its first passage."""
    rows = np.flatnonzero(allowed)
    if not len(rows):
        return []
    newest = np.maximum.reduceat(index.times, index.starts)
    rows = rows[np.argsort(-newest[rows], kind="stable")[:limit]]
    return [_match(index, row, 0, 0) for row in rows.tolist()]


def _match(index: Index[K], row: int, place: int, score: float) -> Match[K]:
    passage = index.passages[index.starts[row] + place]
    where = passage["turn_id"].decode(), int(passage["start"]), int(passage["end"])
    return Match(index.keys[row], score, *where)


def _keywords(index: Index[Any], query: Query) -> _Keywords:
    conversations, passages = len(index.keys), len(index.passages)
    total = _Keywords(
        np.zeros(conversations),
        np.zeros(passages, np.float32),
        np.zeros(passages, np.float32),
        np.zeros(conversations, bool),
    )
    long_conversation, long_window = _damping(index.lengths), _damping(index.window_lengths)
    for term in query.terms:
        first, sizes = index.frequencies(term.ids)
        rarity = _rarity(sizes, passages)
        total.complete += float(rarity[0]) / (1 + _K1)
        if not sizes.any():
            continue
        places, counts = index.read(first, sizes)
        own = sizes[0]
        # A stand-in counts as a fraction of one occurrence, and for less if it is a common word.
        weights = (term.weights * np.minimum(1, rarity / rarity[0])).repeat(sizes)
        near = np.zeros(passages, np.float32)
        np.maximum.at(near, places, weights.astype(np.float32))
        exact = np.zeros(passages, np.float32)
        exact[places[:own]] = counts[:own]

        overall = np.add.reduceat(exact, index.starts)
        total.conversations += _rarity(np.count_nonzero(overall), conversations) * _saturated(
            overall, np.maximum.reduceat(near, index.starts), long_conversation
        )
        total.windows += float(rarity[0]) * _saturated(
            exact + index.following(exact), np.maximum(near, index.following(near)), long_window
        )
        total.passages += float(rarity[0]) * near
        total.literal[index.owner[places[term.weights.repeat(sizes) >= RESPELLING_WEIGHT]]] = True
    return total


def _rarity(holders: Any, among: int) -> Any:
    return np.log1p((among - holders + 0.5) / (holders + 0.5))


def _damping(lengths: Scores) -> Scores:
    return _K1 * (1 - _B + _B * lengths / max(float(lengths.mean()), 1))


def _saturated(counts: Scores, stand_in: Scores, damping: Scores) -> Scores:
    counts = np.maximum(counts, stand_in)
    return counts / (counts + damping)


def _scaled(scores: Scores) -> Scores:
    return scores / (float(scores.max()) or 1)


def _cosines(index: Index[Any], vector: NDArray[np.float32]) -> tuple[Scores, Scores]:
    cosines = index.vectors @ vector
    pairs = cosines.copy()
    pairs[:-1] += cosines[1:] * index.vector_joined
    alone, windows = np.zeros((2, len(index.passages)), np.float32)
    alone[index.embedded] = cosines
    windows[index.embedded] = pairs / index.window_norms
    return alone, windows


def _nearness(index: Index[Any], query: Query) -> Scores:
    half_lives = np.full(len(index.times), np.inf)
    first, last = index.times.min(), index.times.max()
    for start, end in query.periods:
        if end < first - _OUT_OF_REACH or start > last + _OUT_OF_REACH:
            continue
        after = (index.times + 1 - end) / _HALF_LIFE_AFTER
        before = (start - index.times) / _HALF_LIFE_BEFORE
        np.minimum(half_lives, np.maximum(after, before).clip(min=0), out=half_lives)
    nearness: Scores = np.exp2(-half_lives)
    return nearness
