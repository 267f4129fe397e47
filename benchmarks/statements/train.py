"""Train the statement classifier: ``python -m benchmarks.statements.train DATA``.

Lasting: the examples in lasting.txt, and half of Synthetic-Persona-Chat's persona sentences
(Google, CC BY 4.0). Passing: the examples in passing.txt, and the clauses that the rules let
through from CLINC150's training requests (Clinc, CC BY 3.0).
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.statements import datasets
from foundation.text.embeddings import DEFAULT_MODEL, embed
from profiles.statements import classifier
from profiles.statements.candidates import Strength
from profiles.statements.extract import StatementFinder

Array = NDArray[np.float64]

# Embeddings are unit rows and a word is a 1, so this sets how much the topic counts.
EMBEDDING_SCALE = 4.0
PENALTY = 0.7
# CLINC's clauses are many, alike, and labelled only by where they come from.
REQUEST_WEIGHT = 0.3
FEWEST_USES = 2
FOLDS = 5


def labelled(data: Path) -> dict[str, tuple[bool, float]]:
    requests = [
        text[found.start : found.end]
        for text in datasets.assistant_requests(data, "train")
        for found in StatementFinder().candidates(text)
        if found.strength is Strength.POSSIBLE
    ]
    groups = (
        (requests, False, REQUEST_WEIGHT),
        (datasets.examples("passing.txt"), False, 1.0),
        (datasets.examples("lasting.txt"), True, 1.0),
        (datasets.persona_sentences(data, held_out=False), True, 1.0),
    )
    return {
        classifier.normalized(text): (lasting, weight)
        for texts, lasting, weight in groups
        for text in texts
    }


def fit(features: Array, labels: Array, weights: Array) -> Array:
    """Newton's method on the weighted log loss, with an L2 penalty."""
    solution = np.zeros(features.shape[1])
    for _ in range(8):
        predicted = 1 / (1 + np.exp(-features @ solution))
        gradient = features.T @ (weights * (predicted - labels)) + PENALTY * solution
        curvature = (features.T * (weights * predicted * (1 - predicted))) @ features
        solution -= np.linalg.solve(curvature + PENALTY * np.eye(len(solution)), gradient)
    return solution


def cross_validate(features: Array, labels: Array, weights: Array) -> None:
    fold = np.random.default_rng(0).integers(FOLDS, size=len(labels))
    scores = np.zeros(len(labels))
    for number in range(FOLDS):
        rest = fold != number
        scores[~rest] = features[~rest] @ fit(features[rest], labels[rest], weights[rest])
    for threshold in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
        taken = 1 / (1 + np.exp(-scores)) >= threshold
        kept, junk = taken[labels == 1].mean(), taken[(labels == 0) & (weights == 1)].mean()
        print(f"at {threshold}: {kept:.1%} of lasting and {junk:.1%} of passing examples are taken")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds eval/")
    parser.add_argument("--cross-validate", action="store_true")
    arguments = parser.parse_args()

    rows = labelled(arguments.data)
    present = [classifier.word_features(text) for text in rows]
    uses = Counter(word for words in present for word in words)
    words = sorted(word for word, count in uses.items() if count >= FEWEST_USES)
    vectors = embed(list(rows), model=DEFAULT_MODEL)
    counts = np.array([[word in found for word in words] for found in present])
    features = np.hstack([np.ones((len(rows), 1)), vectors * EMBEDDING_SCALE, counts])
    labels, weights = np.array(list(rows.values()), dtype=float).T
    print(f"{labels.sum():.0f} lasting and {(1 - labels).sum():.0f} passing examples")
    if arguments.cross_validate:
        cross_validate(features, labels, weights)

    bias, topical, lexical = np.split(fit(features, labels, weights), [1, 1 + vectors.shape[1]])
    model = {
        "bias": round(float(bias[0]), 3),
        "embedding": (topical * EMBEDDING_SCALE).round(3).tolist(),
        "probe": embed([classifier.PROBE], model=DEFAULT_MODEL)[0].astype(float).round(3).tolist(),
        "words": dict(zip(words, lexical.round(3).tolist(), strict=True)),
    }
    target = Path(classifier.__file__).with_name(classifier.WEIGHTS_FILE)
    target.write_text(json.dumps(model, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
