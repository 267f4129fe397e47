"""Installs the peers in environments of their own, and runs each contender in its own process."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from foundation.text.embeddings import DEFAULT_MODEL
from foundation.text.model_files import locate

PEERS = {
    "mem0": ["mem0ai[nlp]==2.2.*", "fastembed", "tokenizers<1"],
    "mempalace": ["mempalace==3.11.*", "tokenizers<1"],
}
NO_TELEMETRY = {"MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False"}
ROOT = Path(__file__).parents[2]


class Contender:
    def __init__(self, process: "subprocess.Popen[str]", log: Path) -> None:
        self.process, self.log = process, log

    def ask(self, store: str, action: str, *arguments: str | int) -> tuple[float, Any]:
        """The seconds that it took, as measured in the contender's process, and the result."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps([store, action, *arguments]) + "\n")
        self.process.stdin.flush()
        if not (answer := self.process.stdout.readline()):
            raise SystemExit(f"{self.log.stem} stopped:\n{self.log.read_text()[-3000:]}")
        seconds, result = json.loads(answer)
        return seconds, result


@contextmanager
def running(name: str, scratch: Path, environments: Path | None) -> Iterator[Contender]:
    python = install(name, environments) if environments and name in PEERS else Path(sys.executable)
    home = scratch / name
    model = home / "model"
    model.mkdir(parents=True)
    for source, copy in zip(locate(DEFAULT_MODEL), ("tokenizer.json", "model.onnx"), strict=True):
        shutil.copyfile(source, model / copy)
    variables = {
        **{key: value for key, value in os.environ.items() if not key.startswith("SIGNOFF_")},
        **NO_TELEMETRY,
        "ORT_DISABLE_TELEMETRY": "1",
        "HOME": str(home),
        "USERPROFILE": str(home),
        "SIGNOFF_HOME": str(home / "data"),
        "SIGNOFF_EMBEDDING_MODEL": str(model),
    }
    command = [str(python), "-m", f"benchmarks.search.with_{name}", str(model)]
    log, pipe = scratch / f"{name}.log", subprocess.PIPE
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=errors, env=variables, cwd=ROOT, text=True
        ) as process,
    ):
        yield Contender(process, log)


def install(name: str, environments: Path) -> Path:
    folder = environments.absolute() / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if (folder / "installed").exists():
        return python
    print(f"Installing {name} in {folder}", file=sys.stderr)
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    uv = shutil.which("uv")
    pip = [uv, "pip", "install", "-p", str(python)] if uv else [str(python), "-m", "pip", "install"]
    subprocess.run([*pip, "--quiet", *PEERS[name]], check=True)
    if name == "mem0":
        _install_spacy_model(folder, python)
    (folder / "installed").touch()
    return python


def _install_spacy_model(folder: Path, python: Path) -> None:
    if not shutil.which("micromamba"):
        subprocess.run([python, "-m", "spacy", "download", "en_core_web_sm"], check=True)
        return
    prefix = folder / "spacy-model"
    create = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge", "-p", str(prefix)]
    subprocess.run([*create, "spacy-model-en_core_web_sm"], check=True)
    location = next(prefix.rglob("en_core_web_sm-*.dist-info")).parent
    (next(folder.glob("**/site-packages/spacy")).parent / "model.pth").write_text(str(location))
