"""A logistic regression that tells a lasting statement from passing talk.

It reads a clause's embedding, which knows the topic, and its words, which know the grammar.
``python -m benchmarks.statements.train`` writes its weights.
"""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

from foundation.text.embeddings import DEFAULT_MODEL, MODEL, embed
from profiles.statements.third_person import spelled_out

WEIGHTS_FILE = "weights.json"
PROBE = "I live by the sea and I prefer tea."
_SAME_MODEL = 0.98
_OPENING_WORDS = 4


def normalized(clause: str) -> str:
    return spelled_out(clause).lower().strip(" .!?,;")


def word_features(text: str) -> set[str]:
    words = re.findall(r"[a-z']+|\d+|[`/_]", text)
    openings = {"^" + " ".join(words[:count]) for count in range(1, _OPENING_WORDS + 1)}
    return {*words, *openings}


def probabilities(clauses: Sequence[str]) -> list[float]:
    """Raises ``EmbeddingUnavailableError`` when the model can't be had."""
    weights = _weights()
    texts = [normalized(clause) for clause in clauses]
    topical = embed(texts, model=model_name()) @ weights["embedding"]
    scores = (
        weights["bias"] + topic + sum(weights["words"].get(word, 0) for word in word_features(text))
        for text, topic in zip(texts, topical, strict=True)
    )
    return [1 / (1 + math.exp(-score)) for score in scores]


def model_name() -> str:
    """The model that the weights fit. Offline, that may be a copy in the configured folder."""
    return MODEL() if MODEL() == DEFAULT_MODEL or _is_copy(MODEL()) else DEFAULT_MODEL


@cache
def _is_copy(model: str) -> bool:
    (vector,), expected = embed([PROBE], model=model), _weights()["probe"]
    return len(vector) == len(expected) and float(vector @ expected) >= _SAME_MODEL


@cache
def _weights() -> Any:
    return json.loads(resources.files(__package__).joinpath(WEIGHTS_FILE).read_text("utf-8"))
