"""Words of related meaning, so that "bike" finds "bicycle" with no model at hand.

The table holds the nearest neighbours among the default embedding model's own vocabulary.
``python -m features.search.related`` builds it again, as a change to ``terms`` requires.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foundation.text.terms import term_id, terms

TABLE = Path(__file__).with_name("related.npz")
LEAST_SIMILARITY = 0.4
MOST_NEIGHBOURS = 32


def related(term: int) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    """The ids of related terms, and weights that rise from 0 to 1 with their similarity."""
    table = _table()
    row = int(table["terms"].searchsorted(np.uint32(term)))
    known = row < len(table["terms"]) and table["terms"][row] == term
    span = slice(*table["starts"][row : row + 2]) if known else slice(0)
    return table["terms"][table["neighbours"][span]], table["weights"][span] / np.float32(255)


@cache
def _table() -> dict[str, NDArray[Any]]:
    with np.load(TABLE) as arrays:
        return dict(arrays)


def build() -> None:
    import json

    from foundation.text.embeddings import DEFAULT_MODEL, embed
    from foundation.text.model_files import locate

    vocabulary = json.loads(locate(DEFAULT_MODEL)[0].read_bytes())["model"]["vocab"]
    spellings: dict[int, str] = {}
    # The vocabulary is in order of frequency, so a term gets its commonest spelling.
    for word in sorted(vocabulary, key=vocabulary.get):
        if word.isascii() and word.isalpha() and len(word) > 2:
            for term in terms(word):
                spellings.setdefault(term_id(term), word)
    ids = sorted(spellings)
    vectors = embed([spellings[term] for term in ids], model=DEFAULT_MODEL)
    neighbours, weights = [], []
    for row, vector in enumerate(vectors):
        similarity = vectors @ vector
        similarity[row] = 0
        close = np.flatnonzero(similarity > LEAST_SIMILARITY)
        nearest = np.sort(close[np.argsort(-similarity[close])[:MOST_NEIGHBOURS]])
        neighbours.append(nearest)
        weights.append((similarity[nearest] - LEAST_SIMILARITY) / (1 - LEAST_SIMILARITY))
    np.savez_compressed(
        TABLE,
        terms=np.array(ids, dtype=np.uint32),
        starts=np.cumsum([0, *map(len, neighbours)], dtype=np.uint32),
        neighbours=np.concatenate(neighbours).astype(np.uint16),
        weights=np.ceil(np.concatenate(weights) * 255).clip(max=255).astype(np.uint8),
    )


if __name__ == "__main__":
    build()
