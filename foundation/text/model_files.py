"""Finds an embedding model's files: in a folder, in the Hugging Face cache, or by downloading."""

import os
from pathlib import Path

from foundation.errors import SetupError
from foundation.translation import in_english as _

TOKENIZER = "tokenizer.json"
# In order of preference: quantized weights are a quarter of the size, and faster.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PROBE_SECONDS = 5


class EmbeddingUnavailableError(SetupError):
    """The embedding model can't be downloaded or run. Callers carry on without it."""


def locate(model: str) -> tuple[Path, Path]:
    """The tokenizer and the weights. The network is used only when they are not on disk."""
    folder = Path(model).expanduser()
    if folder.is_absolute() or model.startswith("."):
        if files := _files_in(folder):
            return files
        raise EmbeddingUnavailableError(
            _(
                "The embedding model's folder %(folder)s must hold %(tokenizer)s and one "
                "of %(weights)s. Put them there, or unset SIGNOFF_EMBEDDING_MODEL."
            )
            % {"folder": folder, "tokenizer": TOKENIZER, "weights": ", ".join(WEIGHTS)}
        )
    # Looked up directly, since importing the hub's client takes longer than loading the model.
    for snapshot in sorted((_cache() / f"models--{model.replace('/', '--')}").glob("snapshots/*")):
        if files := _files_in(snapshot):
            return files
    try:
        return _download(model)
    except Exception as error:  # The client raises its own errors, its HTTP library's and the OS's.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise EmbeddingUnavailableError(
            _(
                "The embedding model %(model)s could not be downloaded: %(cause)s. Check "
                "the name and the connection, or set SIGNOFF_EMBEDDING_MODEL to a folder "
                "that holds it."
            )
            % {"model": model, "cause": cause.rstrip(".")}
        ) from error


def _files_in(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    return (folder / TOKENIZER, weights) if weights and (folder / TOKENIZER).is_file() else None


def _cache() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    home = Path(os.environ.get("HF_HOME") or caches / "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser()


def _download(model: str) -> tuple[Path, Path]:
    for switch in ("TELEMETRY", "PROGRESS_BARS", "IMPLICIT_TOKEN"):
        os.environ.setdefault(f"HF_HUB_DISABLE_{switch}", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub as hub
    from huggingface_hub.errors import EntryNotFoundError

    endpoint = os.environ.get("HF_ENDPOINT") or None

    def fetch(name: str) -> Path:
        # A download retries for a long time when offline. This request is made only once.
        url = hub.hf_hub_url(model, name, endpoint=endpoint)
        hub.get_hf_file_metadata(url, timeout=_PROBE_SECONDS)
        return Path(hub.hf_hub_download(model, name, cache_dir=_cache(), endpoint=endpoint))

    tokenizer = fetch(TOKENIZER)
    for name in WEIGHTS:
        try:
            return tokenizer, fetch(name)
        except EntryNotFoundError:
            continue
    raise FileNotFoundError("it has no ONNX weights")
