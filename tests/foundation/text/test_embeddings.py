import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from foundation.text import embeddings
from foundation.text.embeddings import DEFAULT_MODEL, EmbeddingUnavailableError, embed
from foundation.text.model_files import locate


@pytest.fixture
def broken_hub(monkeypatch):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_error(503)

        def log_message(self, *arguments):
            pass

    embed(["Fetch the real model first."])
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(embeddings, "_failures", {})
        yield requests
        server.shutdown()


def test_texts_that_mean_the_same_are_close():
    dog, puppy, tax = embed(["I walked my dog.", "Took the puppy for a stroll.", "File your tax."])
    assert dog @ puppy > dog @ tax + 0.3


def test_any_text_gives_a_unit_row():
    rows = embed(["", "half a pair \ud83d", "word " * 50_000, "你好"])
    assert np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
    assert embed([]).shape == (0, rows.shape[1])


def test_a_vector_does_not_depend_on_the_other_texts():
    others = [f"Another sentence, number {number}." for number in range(12)]
    assert np.array_equal(embed(["Hello."])[0], embed(["Hello.", *others])[0])


def test_a_failed_download_names_its_cause_and_is_not_repeated(broken_hub):
    for _ in range(3):
        with pytest.raises(EmbeddingUnavailableError, match=r"example/model.*503"):
            embed(["Hello."], model="example/model")
    assert len(broken_hub) == 1


def test_a_failed_download_is_tried_again_later(broken_hub, monkeypatch):
    monkeypatch.setenv("SIGNOFF_EMBEDDING_RETRY_SECONDS", "0")
    for _ in range(2):
        with pytest.raises(EmbeddingUnavailableError):
            embed(["Hello."], model="example/model")
    assert len(broken_hub) == 2


def test_a_cached_model_needs_no_network(broken_hub):
    assert all(path.is_file() for path in locate(DEFAULT_MODEL))
    assert broken_hub == []


def test_the_default_model_can_be_asked_for_whatever_the_setting(monkeypatch, tmp_path):
    monkeypatch.setenv("SIGNOFF_EMBEDDING_MODEL", str(tmp_path))
    with pytest.raises(EmbeddingUnavailableError, match=r"must hold tokenizer\.json"):
        embed(["Hello."])
    assert embed(["Hello."], model=DEFAULT_MODEL).shape == (1, 384)


def test_a_damaged_model_says_where_it_is(tmp_path):
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.onnx").write_text("cut off")
    with pytest.raises(EmbeddingUnavailableError, match="can't be run"):
        embed(["Hello."], model=str(tmp_path))


def test_without_the_runtime_nothing_is_downloaded_and_the_loss_is_named(monkeypatch):
    monkeypatch.setattr(embeddings, "find_spec", lambda name: None)
    monkeypatch.setattr(embeddings, "locate", None)
    with pytest.raises(embeddings.EmbeddingUnavailableError, match="compared by their words"):
        embeddings.embed(["Hello"], model="any/other")
