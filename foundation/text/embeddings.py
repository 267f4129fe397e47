"""Sentence embeddings from a small ONNX model that runs on this computer."""

import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from foundation.conf import Setting
from foundation.text.model_files import EmbeddingUnavailableError, locate
from foundation.translation import in_english as _

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = ["DEFAULT_MODEL", "MODEL", "EmbeddingUnavailableError", "can_read", "embed"]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

MODEL = Setting(
    "EMBEDDING_MODEL",
    DEFAULT_MODEL,
    "Embedding model: a Hugging Face name or a folder, with tokenizer.json and ONNX weights. "
    "Changing it re-indexes conversations in the background.",
)
THREADS = Setting("EMBEDDING_THREADS", 4, "Most cores that embedding may use.", minimum=1)
RETRY_SECONDS = Setting(
    "EMBEDDING_RETRY_SECONDS", 300, "Wait before trying again to get a model that failed to load."
)

MAX_TOKENS = 256
# No token is this long in practice, so the tokenizer never has to read a huge text to its end.
_MAX_CHARACTERS = MAX_TOKENS * 16
_TEXTS_PER_THREAD = 4

_loading = threading.Lock()
_encoders: dict[str, "_Encoder"] = {}
_failures: dict[str, tuple[float, str]] = {}


def embed(texts: Sequence[str], *, model: str | None = None) -> "NDArray[np.float32]":
    """One unit row for each text, from its first ``MAX_TOKENS`` tokens.

    Weights that were trained on one model's vectors must name it, as ``model=DEFAULT_MODEL``.
    """
    import numpy as np

    encoder = _encoder(model or MODEL())
    threads = min(THREADS(), os.cpu_count() or 1, len(texts) // _TEXTS_PER_THREAD)
    if threads > 1:
        with ThreadPoolExecutor(threads) as pool:
            rows = list(pool.map(encoder.encode, texts))
    else:
        rows = [encoder.encode(text) for text in texts]
    return np.array(rows, dtype=np.float32).reshape(len(texts), encoder.dimensions)


def can_read(text: str) -> bool:
    """The default model knows only English, and finds all text in another script alike."""
    latin = [character < "\u0250" for character in text if character.isalpha()]
    return MODEL() != DEFAULT_MODEL or sum(latin) * 2 > len(latin)


class _Encoder:
    """Runs one text at a time. A quantized model scales its activations over the whole batch, so
    in a batch a text's vector would depend on its neighbours; on a CPU, batches gain little."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        source = Tokenizer.from_file(tokenizer)
        source.padding = None
        source.truncation = Truncation(MAX_TOKENS)
        self._tokenizer = source.compile()
        self.dimensions = len(self.encode(""))

    def encode(self, text: str) -> "NDArray[np.float32]":
        import numpy as np

        # JSON can carry half of a surrogate pair, which the tokenizer refuses.
        readable = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(readable).ids], dtype=np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(self._outputs, {name: given[name] for name in self._inputs})[0]
        pooled = output[0].sum(axis=0) if output.ndim == 3 else output[0]
        unit: NDArray[np.float32] = pooled / max(float(np.linalg.norm(pooled)), 1e-12)
        return unit


def _encoder(model: str) -> _Encoder:
    if model in _encoders:
        return _encoders[model]
    with _loading:
        retry_at, cause = _failures.get(model, (0.0, ""))
        if cause and time.monotonic() < retry_at:
            raise EmbeddingUnavailableError(cause)
        if model not in _encoders:
            try:
                _encoders[model] = _load(model)
            except EmbeddingUnavailableError as error:
                _failures[model] = (time.monotonic() + RETRY_SECONDS(), str(error))
                raise
        return _encoders[model]


def _load(model: str) -> _Encoder:
    if find_spec("onnxruntime") is None:
        raise EmbeddingUnavailableError(
            "The embedding runtime, onnxruntime, is not installed: it is not built for every "
            "system. Without it, texts are compared by their words and not by their meaning."
        )
    tokenizer, weights = locate(model)
    try:
        return _Encoder(tokenizer, weights)
    except Exception as error:  # Neither library has a base class for its errors.
        raise EmbeddingUnavailableError(
            _(
                "The embedding model in %(folder)s can't be run: %(cause)s. Delete that "
                "folder to download it again, or set %(setting)s to another model."
            )
            % {"folder": tokenizer.parent, "cause": error, "setting": MODEL.variable}
        ) from error
