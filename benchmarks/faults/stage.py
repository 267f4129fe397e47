"""The installation under test: its processes, its small disks and a stand-in for the LLM."""

import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import httpx2

from benchmarks import harness
from benchmarks.services import START_SECONDS, Postgres, Process, Redis, free_port, within

FACT_LIMIT = 12
# Waits are shortened so that a run takes minutes. Nothing else differs from the defaults.
SETTINGS = {
    "FACT_LIMIT": FACT_LIMIT,
    "JOB_LEASE_SECONDS": 9,
    "TARGET_CHECK_SECONDS": 5,
    "MINING_DELAY_SECONDS": 2,
    "LLM_TIMEOUT": 2,
    "LLM_BACKOFF": 0.2,
    "LLM_REST": 2,
    "LLM_DAILY_TOKENS": 10**9,
    "LLM_MODEL": "stand-in",
}


class Disk:
    """A small file system of our own, so that filling it harms nothing else. It needs root."""

    def __init__(self, folder: Path, megabytes: int) -> None:
        self.folder, self._ballast = folder, folder / "ballast"
        folder.mkdir()
        self.mounted = self._mount(f"size={megabytes}m,mode=755", "-t", "tmpfs", "tmpfs")

    def fill(self, but: int) -> None:
        assert os.path.ismount(self.folder), "Only a file system of our own is ever filled."
        with self._ballast.open("wb", buffering=0) as ballast:
            with suppress(OSError):
                while ballast.write(bytes(2**20)):
                    pass
            ballast.truncate(max(ballast.tell() - but, 0))

    def empty(self) -> None:
        self._ballast.unlink(missing_ok=True)

    def allow_writes(self, allowed: bool) -> bool:
        """False while a file on it is open for writing."""
        return self._mount("remount,rw" if allowed else "remount,ro")

    def remove(self) -> None:
        if self.mounted:
            subprocess.run(["umount", "--lazy", self.folder], check=True)

    def _mount(self, options: str, *what: str) -> bool:
        command = ["mount", "-o", options, *what, str(self.folder)]
        return subprocess.run(command, capture_output=True).returncode == 0


def notes_on(packet: str) -> dict[str, Any]:
    """A study's answer, which takes each “I love …” for a fact."""
    fact = {"kind": "fact", "scope": "everywhere", "stated": True}
    loved = dict.fromkeys(re.findall(r"I love (Zq\w+)", packet))
    return {"notes": [{**fact, "text": f"Loves {x}", "quotes": [f"I love {x}"]} for x in loved]}


class Llm(ThreadingHTTPServer):
    """It keeps its callers waiting while it is stalled, and those whose packet it is holding."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _LlmHandler)
        self.flowing, self.stalled, self.answered = threading.Event(), 0, 0
        self.flowing.set()
        self.held: dict[str, tuple[threading.Event, threading.Event]] = {}

    @contextmanager
    def holding(self, mark: str) -> Iterator[tuple[threading.Event, threading.Event]]:
        """Gives two events: a packet with this mark has come, and it may be answered."""
        asked, answer = self.held[mark] = threading.Event(), threading.Event()
        try:
            yield asked, answer
        finally:
            answer.set()
            del self.held[mark]

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A caller that timed out or was killed has closed its end."""


class _LlmHandler(BaseHTTPRequestHandler):
    server: Llm

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.stalled += not self.server.flowing.is_set()
        self.server.flowing.wait()
        packet = asked["messages"][-1]["content"]
        for mark, (came, answer) in list(self.server.held.items()):
            if mark in packet:
                came.set()
                answer.wait()
        message = {"role": "assistant", "content": json.dumps(notes_on(packet))}
        reply = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)
        self.server.answered += 1

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Stage:
    def __init__(self, folder: Path, logs: Path, *, team: bool) -> None:
        self.folder, self.logs, self.team = folder, logs, team
        self.data, self.targets = Disk(folder / "data", 192), Disk(folder / "targets", 16)
        self.llm, port = Llm(), free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._http = httpx2.Client(trust_env=False)
        self.server = self.command("serve", "--port", port, "--no-browser")
        self.worker = self.command("worker")
        self.redis = Redis(logs)
        self.postgres = Postgres(
            self.data.folder / "postgres",
            logs / "postgres.log",
            min_wal_size="2MB",
            max_wal_size="16MB",
        )

    def command(self, name: str, *arguments: object) -> Process:
        return Process([*harness.SIGNOFF, name, *arguments], self.logs / f"{name}.log")

    def is_serving(self) -> bool:
        with suppress(httpx2.TransportError):
            return self._http.get(f"{self.url}/healthz").is_success
        return False

    def start_server(self) -> None:
        self.server.start()
        if not within(START_SECONDS, self.is_serving, pause=0.3):
            sys.exit(f"The server did not start. See {self.server.log}.")


@contextmanager
def staged(logs: Path, *, team: bool) -> Iterator[Stage]:
    """Django is loaded here too, to set people up and to read what is held in the end."""
    with harness.scratch() as folder, ExitStack() as stack:
        folder.chmod(0o711)
        stage = Stage(folder, logs, team=team)
        stack.callback(stage.data.remove)
        stack.callback(stage.targets.remove)
        threading.Thread(target=stage.llm.serve_forever, daemon=True).start()
        stack.callback(stage.llm.shutdown)
        settings = SETTINGS | {"LLM_URL": f"http://127.0.0.1:{stage.llm.server_port}/v1"}
        if team:
            settings |= {"DATABASE_URL": stage.postgres.url(), "REDIS_URL": stage.redis.url}
            stack.callback(stage.postgres.stop, crash=True)
            stage.postgres.start()
        os.environ.update({f"SIGNOFF_{name}": str(value) for name, value in settings.items()})
        for process in (stage.redis, stage.worker, stage.server):
            stack.callback(process.kill)
        harness.start_django()
        if team:
            stage.redis.start()
            stage.worker.start()
        stage.start_server()
        yield stage
