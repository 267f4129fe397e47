"""Groups of sentences that ask for the same thing, by meaning and by the rarer words in common."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from foundation.text.prose import Prose
from foundation.text.sentences import Span
from foundation.text.terms import terms
from learning.study.likeness import spelled_out

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LONGEST = 220
_FEWEST_TERMS = 2
_BY_MEANING = 0.6
_ALIKE, _CLOSE, _NEARLY_THE_SAME = 0.42, 0.52, 0.62
# A group from this many conversations may hold several requests.
_LARGE = 10
# What people say to keep a conversation going, whatever it is about.
_CHAT = frozenset(
    terms(
        "ok okay yes yeah yep yup no nope nah sure please pls thanks thank great good nice cool "
        "fine right alright perfect awesome sounds looks seems think guess maybe hmm oh ah wait "
        "let lets let's go ahead continue proceed try again now just also still actually really "
        "one option thing things way need want like make get got see know done work works "
        "hi hello hey sorry mean sense yet well"
    )
)
_PLACEHOLDERS = re.compile(r"https?://\S+|\b\w*\d\w*\b")
_PULL_REQUEST = re.compile("pull requests?", re.IGNORECASE)
_NOT_PROSE = re.compile(r"[{}=|\\]|\w:\d|\S{50}")


def requests_in(text: str, prose: Prose) -> Iterator[Span]:
    """The person's own sentences that say something, and are short enough to be said again."""
    for span in prose.own_sentences(text):
        sentence = span.of(text)
        is_prose = len(sentence) <= _LONGEST and not _NOT_PROSE.search(sentence)
        if is_prose and len(telling(sentence)) >= _FEWEST_TERMS:
            yield span


def group(
    texts: Sequence[str], vectors: "NDArray[np.float32]", conversations: Sequence[str], fewest: int
) -> list[list[int]]:
    """Each group's indexes, the most typical first. A text with no vector has a row of zeros."""
    alike = similarities(texts, vectors)

    def count(own: list[int]) -> int:
        return len({conversations[n] for n in own})

    groups = []
    for own in _joined(alike, _ALIKE):
        if count(own) >= _LARGE:
            # Among themselves, the words that they all share no longer count for much.
            within = similarities([texts[n] for n in own], vectors[own])
            parts = [[own[n] for n in part] for part in _joined(within, _CLOSE)]
            parts = [part for part in parts if count(part) >= _LARGE / 2]
            rest = sorted(set(own).difference(*parts))
            groups += [*parts, rest] if len(parts) > 1 else [own]
        elif count(own) > 2:
            groups.append(own)
        else:
            # Two remarks on one subject are common, so a pair has to be nearly the same.
            close = _joined(alike[own][:, own], _NEARLY_THE_SAME) if count(own) > 1 else []
            groups += [[own[n] for n in part] for part in close]
    return [
        sorted(own, key=lambda n: -alike[n, own].sum()) for own in groups if count(own) >= fewest
    ]


def _joined(alike: "NDArray[np.float32]", threshold: float) -> list[list[int]]:
    """Groups are joined while their members are alike on average, the most alike first."""
    import numpy as np

    means = alike.copy()
    np.fill_diagonal(means, -1)
    members = {index: [index] for index in range(len(alike))}
    nearest = means.max(axis=1, initial=-1)
    while len(members) > 1 and nearest[first := int(nearest.argmax())] >= threshold:
        second = int(means[first].argmax())
        # Joining only ever lowers a mean, so an outdated best is too high, and is found here.
        if means[first, second] < nearest[first]:
            nearest[first] = means[first, second]
            continue
        sizes = len(members[first]), len(members[second])
        joined = np.average(means[[first, second]], axis=0, weights=sizes)
        means[first], means[:, first] = joined, joined
        means[first, first] = means[second] = means[:, second] = nearest[second] = -1
        members[first] += members.pop(second)
    return list(members.values())


def similarities(
    texts: Sequence[str], vectors: "NDArray[np.float32]", of: Sequence[int] | None = None
) -> "NDArray[np.float32]":
    """How alike each text is to each: a row for every one, or for those ``of`` these indexes."""
    return similarities_by_terms([telling(text) for text in texts], vectors, of)


def similarities_by_terms(
    own: Sequence[Collection[str]], vectors: "NDArray[np.float32]", of: Sequence[int] | None = None
) -> "NDArray[np.float32]":
    """The same, given what is ``telling`` in each text."""
    import numpy as np

    chosen = list(range(len(own)) if of is None else of)
    numbering: dict[str, int] = defaultdict(itertools.count().__next__)
    held = np.fromiter(map(numbering.__getitem__, itertools.chain.from_iterable(own)), np.intp)
    holders = np.arange(len(own)).repeat([len(found) for found in own])
    weights = np.log(1 + len(own) / np.bincount(held)[held])
    weights /= np.sqrt(np.bincount(holders, weights**2))[holders]
    rows = np.full(len(own), -1)
    rows[chosen] = range(len(chosen))
    by_words = np.zeros((len(chosen), len(own)), dtype=np.float32)
    for term in np.unique(held[rows[holders] >= 0]):
        across, right = holders[held == term], weights[held == term]
        asked = rows[across] >= 0
        by_words[np.ix_(rows[across[asked]], across)] += np.outer(right[asked], right)
    read = np.count_nonzero(vectors, axis=1) > 0
    share = np.outer(read[chosen], read) * np.float32(_BY_MEANING)
    mixed: NDArray[np.float32] = share * (vectors[chosen] @ vectors.T) + (1 - share) * by_words
    return mixed


def telling(sentence: str) -> set[str]:
    words = spelled_out(_PLACEHOLDERS.sub(" ", sentence))
    return set(terms(_PULL_REQUEST.sub("pr", words))) - _CHAT
