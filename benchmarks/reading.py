"""Speed and memory of the readers.

python -m benchmarks.reading speed FOLDER     reading, against a bare json.loads pass
python -m benchmarks.reading memory FOLDER    peak memory on large files made in FOLDER
    python -m benchmarks.reading resume FOLDER    `signoff import` of one, killed and run again
"""

import argparse
import io
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from typing import IO, Any

from conversations import formats
from conversations.transcript import Transcript

MEGABYTE = 1024 * 1024
MESSAGES = 30
WORDS = "the a build test deploy shop order café 你好 🙂 should fails because when cache".split()  # noqa: SIM905


def speed(folder: Path) -> None:
    files = [file.read_bytes() for file in sorted(folder.rglob("*.jsonl"))]

    def bare() -> None:
        for line in (line for data in files for line in data.splitlines()):
            with suppress(ValueError):
                json.loads(line)

    def read() -> None:
        for data in files:
            list(formats.read(io.BytesIO(data), "file"))

    base, reading = (min(_seconds(work) for _ in range(5)) for work in (bare, read))
    size = sum(map(len, files)) / MEGABYTE
    print(f"{size:.1f} MB: json.loads {base:.2f} s, reading {reading:.2f} s, {reading / base:.1f}x")


def memory(folder: Path, megabytes: int, only: str) -> None:
    for name in [only] if only else LARGE_FILES:
        file = folder / name
        write(file, megabytes)
        command = [sys.executable, "-m", "benchmarks.reading", "measure", str(file)]
        try:
            subprocess.run(command, check=True)
        finally:
            file.unlink()


def measure(file: Path) -> None:
    import resource

    turns = 0
    with file.open("rb") as stream:
        for found in formats.read(stream, file.name):
            if not isinstance(found, Transcript):
                raise SystemExit(found.reason)
            turns += len(found.turns)
    peak = _megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    print(f"{file.name}: {turns:,} turns, peak {peak} MB, {time.process_time():.0f} s of CPU")


def resume(folder: Path, megabytes: int) -> None:
    """Kill an import at half way, run it again, and stop it a minute into its learning."""
    import resource

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        home = Path(scratch)
        total = write(home / "chatgpt.json", megabytes)
        settings = {k: v for k, v in os.environ.items() if not k.startswith("SIGNOFF_")}
        settings |= {"HOME": scratch, "SIGNOFF_HOME": str(home / "data")}
        command = [sys.executable, "-m", "signoff", "import", str(home / "chatgpt.json")]
        for goal, linger in ((total // 2, 0), (total, 60)):
            began = time.monotonic()
            with subprocess.Popen(command, env=settings) as process:
                while _stored(home / "data")[0] < goal and process.poll() is None:
                    time.sleep(0.5)
                seconds = time.monotonic() - began
                with suppress(subprocess.TimeoutExpired):
                    process.wait(linger)
                process.kill()
            conversations, turns = _stored(home / "data")
            peak = _megabytes(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
            print(
                f"{conversations:,} of {total:,} conversations and {turns:,} of "
                f"{total * MESSAGES:,} turns after {seconds:.0f} s, peak {peak} MB",
                flush=True,
            )


def _stored(data: Path) -> tuple[int, int]:
    query = "SELECT count(*), total(turn_count) FROM conversations_conversation"
    for file in data.glob("*.sqlite3"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as database:
            conversations, turns = database.execute(query).fetchone()
            return conversations, int(turns)
    return 0, 0


def _megabytes(resident: int) -> int:
    return resident // (MEGABYTE if sys.platform == "darwin" else 1024)


def write(file: Path, megabytes: int) -> int:
    records, as_array = LARGE_FILES[file.name]
    if file.suffix == ".zip":
        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("conversations.json", "w", force_zip64=True) as stream,
        ):
            return _fill(stream, records(), as_array, megabytes)
    with file.open("wb") as stream:
        return _fill(stream, records(), as_array, megabytes)


def _fill(stream: IO[bytes], records: Iterator[Any], as_array: bool, megabytes: int) -> int:
    size = count = 0
    while size < megabytes * MEGABYTE:
        joint = ("," if size else "[") if as_array else "\n"
        size += stream.write((joint + json.dumps(next(records), ensure_ascii=False)).encode())
        count += 1
    stream.write(b"]" if as_array else b"\n")
    return count


def _texts() -> Iterator[tuple[str, str, str]]:
    """An id, a role and words, for ever: short prompts and long replies in turn."""
    random = Random(0)
    passages = [" ".join(random.choices(WORDS, k=600)) for _ in range(500)]
    while True:
        for role, length in (("user", 200), ("assistant", 4000)):
            name = str(uuid.UUID(int=random.getrandbits(128)))
            yield name, role, random.choice(passages)[:length]


def _chatgpt() -> Iterator[Any]:
    texts = _texts()
    while True:
        nodes: dict[str, Any] = {}
        parent = None
        for name, role, text in (next(texts) for _ in range(MESSAGES)):
            message = {"author": {"role": role}, "content": {"parts": [text]}}
            nodes[name], parent = {"parent": parent, "message": message}, name
        yield {"id": parent, "create_time": 1772355600, "mapping": nodes, "current_node": parent}


def _claude_code() -> Iterator[Any]:
    for name, role, text in _texts():
        yield {"type": role, "uuid": name, "sessionId": "one", "message": {"content": text}}


def _spans() -> Iterator[Any]:
    texts = _texts()
    while True:
        (name, _, prompt), (_, _, reply) = next(texts), next(texts)
        said = {"gen_ai.prompt.0.content": prompt, "gen_ai.completion.0.content": reply}
        yield {"trace_id": name, "span_id": name[:8], "attributes": said}


def _seconds(work: Callable[[], None]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


LARGE_FILES: dict[str, tuple[Callable[[], Iterator[Any]], bool]] = {
    "chatgpt.json": (_chatgpt, True),
    "chatgpt.zip": (_chatgpt, True),
    "claude-code.jsonl": (_claude_code, False),
    "spans.jsonl": (_spans, False),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "memory", "resume", "measure"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--only", choices=list(LARGE_FILES), default="")
    given = parser.parse_args()
    if given.what == "memory":
        memory(given.path, given.megabytes, given.only)
    elif given.what == "resume":
        resume(given.path, given.megabytes)
    else:
        {"speed": speed, "measure": measure}[given.what](given.path)
