"""Which typed sentences say a rule again, where no model is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from learning.study import clusters
from learning.study.sentences import Sentence, stacked

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_ALIKE = 0.5
# Alike enough to stand even where a model read the conversation and did not cite it.
_PLAIN = 0.75
# A sentence is about the rule that it fits best, and those that it fits nearly as well.
_NEARLY = 0.05
_MOST_QUOTES = 12


@dataclass(frozen=True)
class Wording:
    """A rule's text, with the indexes of the sentences that said it and of those that did not.

    ``rival`` is false for one that takes no sentence away from another.
    """

    text: str
    vector: "NDArray[np.float32]"
    quotes: Sequence[int] = ()
    wrong: Sequence[int] = ()
    rival: bool = True


class Match(NamedTuple):
    wording: int
    sentence: Sentence
    is_plain: bool


def matches(
    wordings: Sequence[Wording], said: Sequence[Sentence], vectors: "NDArray[np.float32]"
) -> Iterator[Match]:
    """The best first. A sentence gets no help from quotes of its own conversation."""
    import numpy as np

    if not wordings or not said:
        return
    terms = [*(one.terms for one in said), *(clusters.telling(one.text) for one in wordings)]
    quoted = {n for one in wordings for n in (*one.quotes[:_MOST_QUOTES], *one.wrong)}
    asked = [*sorted(quoted), *range(len(said), len(terms))]
    every = stacked([vectors, *(one.vector for one in wordings)])
    alike = dict(zip(asked, clusters.similarities_by_terms(terms, every, asked), strict=True))
    # A rule's own text is in no conversation.
    places = np.array([*(one.conversation for one in said), *[""] * len(wordings)])
    scores = np.array(
        [
            _scores(alike, [len(said) + n, *one.quotes[:_MOST_QUOTES]], one.wrong, places)
            for n, one in enumerate(wordings)
        ]
    )[:, : len(said)]
    best = scores[[one.rival for one in wordings]].max(axis=0, initial=0)
    found = np.argwhere((scores >= _ALIKE) & (scores >= best - _NEARLY)).tolist()
    for wording, index in sorted(found, key=lambda pair: -scores[pair[0], pair[1]]):
        yield Match(wording, said[index], bool(scores[wording, index] >= _PLAIN))


def _scores(
    alike: dict[int, "NDArray[np.float32]"],
    anchors: Sequence[int],
    wrong: Sequence[int],
    places: "NDArray[np.str_]",
) -> "NDArray[np.float32]":
    """The mean of three likenesses: to the text, to the nearest anchor, and to their centre."""
    import numpy as np

    rows = np.array([alike[n] for n in anchors])
    counted = places[anchors, None] != places
    nearest = (rows * counted).max(axis=0)
    length = np.sqrt(((rows[:, anchors] @ counted) * counted).sum(axis=0).clip(1))
    scores: NDArray[np.float32] = (rows[0] + nearest + (rows * counted).sum(axis=0) / length) / 3
    for n in wrong:
        scores[alike[n] > nearest] = 0
    return scores
