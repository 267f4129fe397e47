"""A query, which is plain text: no character in it is an operator."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from features.search.dates import read_dates
from features.search.index import Index
from features.search.related import related
from foundation.text.terms import respellings, stems, term_id, terms, words

# Shorter words are one slip away from too many others.
_RESPELT_LENGTHS = range(6, 21)
_MOST_RESPELT = 3
RESPELLING_WEIGHT = 0.75
_LEAST_HIGHLIGHTED = 0.55
# Beside a date, these ask for whatever there is: "what did we talk about last week?"
_ASKING = frozenset(
    terms("all anything everything conversation chat session show list talk discuss happen")
)


@dataclass(frozen=True, slots=True)
class Term:
    """A term of the query and its stand-ins. It comes first among them, with weight 1."""

    ids: NDArray[np.uint32]
    weights: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[Term]
    # The start and end of each period that is named, in seconds.
    periods: list[tuple[float, float]]
    only_dates: bool
    # Whether any of its words is English, or is in a conversation.
    has_known_word: bool

    def highlighted(self) -> dict[int, float]:
        """The terms worth pointing at in a result, with their weights."""
        weights: dict[int, float] = {}
        for term in self.terms:
            close = term.weights >= _LEAST_HIGHLIGHTED
            pairs = zip(term.ids[close].tolist(), term.weights[close].tolist(), strict=True)
            weights.update({id_: max(weight, weights.get(id_, 0)) for id_, weight in pairs})
        return weights


def parse(text: str, index: Index[Any], *, now: datetime) -> Query:
    """Dates are read in the time zone of ``now``."""
    periods, rest = read_dates(text, now.date())
    plain = [word for word in words(rest) if len(word) in _RESPELT_LENGTHS and word.isalpha()]
    spellings = dict(zip(stems(plain), plain, strict=True))
    parsed, respelt, known = [], 0, False
    for term in dict.fromkeys(terms(text)):
        own = np.array([term_id(term)], np.uint32)
        ids, weights = related(int(own[0]))
        is_known = bool(len(ids) or index.frequencies(own)[1][0])
        known |= is_known
        if not is_known and term in spellings and respelt < _MOST_RESPELT:
            respelt += 1
            ids = np.array([term_id(near) for near in respellings(spellings[term])], np.uint32)
            weights = np.full(len(ids), RESPELLING_WEIGHT, np.float32)
        parsed.append(Term(np.concatenate([own, ids]), np.concatenate([[np.float32(1)], weights])))
    seconds = [
        (midnight(period.first, now.tzinfo), midnight(period.last + timedelta(1), now.tzinfo))
        for period in periods
    ]
    only_dates = bool(periods) and set(terms(rest)) <= _ASKING
    return Query(parsed, seconds, only_dates, known)


def midnight(day: date, zone: tzinfo | None) -> float:
    return datetime.combine(day, time(), zone).timestamp()
