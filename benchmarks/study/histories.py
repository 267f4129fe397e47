"""One developer's history in a throwaway installation, driven as a user would drive it."""

import hashlib
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.harness import SIGNOFF
from benchmarks.statements.datasets import read
from conversations.transcript import Transcript


def signoff(*arguments: object, given: object = None) -> Any:
    command = [*SIGNOFF, *map(str, arguments), "--json"]
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class History:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def expected(self) -> list[dict[str, Any]]:
        return list(json.loads((self.folder / "expected.json").read_text("utf-8")))

    @property
    def wanted(self) -> list[dict[str, Any]]:
        return [entry for entry in self.expected if not entry["already_written"]]

    @cached_property
    def transcripts(self) -> list[Transcript]:
        return list(read(self.folder / "conversations.zip"))

    def load(self) -> int:
        """Import it with its instructions and no model, and give the number of conversations."""
        files = [
            self.folder / "conversations.zip",
            "--instructions",
            self.folder / "instructions.md",
        ]
        return int(signoff("import", *files)["conversations"])


def packets() -> Iterator[dict[str, Any]]:
    while (packet := signoff("study", "next"))["packet"]:
        yield packet


def answer(packet: dict[str, Any], notes: list[Any]) -> dict[str, Any]:
    return dict(signoff("study", "answer", packet["packet"], "-", given={"notes": notes}))


def inbox() -> list[dict[str, Any]]:
    return [
        item
        for item in signoff("items", "--state", "pending")
        if item["kind"] not in ("digest", "guard")
    ]
