"""Groups of related statements, by their words and by their meaning."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from foundation.text.embeddings import can_read, embed


def similar_pairs(texts: Sequence[str], least: float, batch: int) -> Iterator[tuple[int, int]]:
    """Each batch is compared with all, so that no pair is missed for lying in two batches."""
    import numpy as np

    readable = [index for index, text in enumerate(texts) if can_read(text)]
    if len(readable) < 2:
        return
    starts = range(0, len(readable), batch)
    vectors = np.concatenate(
        [embed([texts[index] for index in readable[start : start + batch]]) for start in starts]
    )
    for start in starts:
        for row, column in np.argwhere(vectors[start : start + batch] @ vectors.T >= least):
            if start + row < column:
                yield readable[start + row], readable[column]


def groups(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Each group is one statement and its direct neighbours, so no chain drifts off its subject."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for first, second in pairs:
        neighbours[first].add(second)
        neighbours[second].add(first)
    free, found = set(neighbours), []
    for centre in sorted(neighbours, key=lambda index: (-len(neighbours[index]), index)):
        if centre in free and (members := neighbours[centre] & free):
            found.append(sorted({centre, *members}))
            free -= {centre, *members}
    return found
