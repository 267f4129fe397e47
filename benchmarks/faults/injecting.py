"""The faults. Each undoes itself before it returns, and says whether it was seen to hit work."""

import json
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from random import Random

import redis
from django.db import connection

from benchmarks.faults.clients import Json, conversation, new_mark
from benchmarks.faults.invariants import NOTES
from benchmarks.faults.traffic import AGENT, Traffic
from benchmarks.services import START_SECONDS, within
from bridge.targets.models import Target
from conversations.models import Conversation
from foundation.jobs.models import Job, JobState

# How long a fault is held while it has hit nothing yet.
LONGEST_SECONDS = 8
IMPORTED_AT_ONCE = 6

Fault = Callable[[], bool]


class Faults:
    def __init__(self, traffic: Traffic, random: Random) -> None:
        self.traffic, self.stage, self.random = traffic, traffic.stage, random
        self.clients = traffic.clients
        self._history = self.stage.folder / "history"
        self._history.mkdir()
        self._importer = traffic.enrol()
        self._imported: list[Json] = []
        self._import = self.stage.command("import", self._history, "--agent", AGENT)

    def available(self) -> dict[str, Fault]:
        faults: dict[str, Fault] = {
            "kill -9 the server": self.kill_server,
            "kill -9 an import": self.kill_import,
            "stall the LLM": self.stall_llm,
            "make a target read-only": self.protect_target,
        }
        if self.stage.data.mounted:
            faults["fill the disk"] = self.fill_disk
        if self.stage.team:
            faults["kill -9 a worker"] = self.kill_worker
            faults["flush Redis"] = self.flush_redis
            faults["restart Redis"] = self.restart_redis
            faults["restart PostgreSQL"] = self.restart_postgres
        return faults

    def kill_server(self) -> bool:
        before = self.clients.failures
        if self.random.random() < 0.5:
            self._await_job(JobState.RUNNING)
        self.stage.server.kill()
        self.stage.start_server()
        return self.clients.failures > before

    def kill_worker(self) -> bool:
        """One of its processes, which it replaces by itself, or else all of them."""
        worker, roll, chosen = self.stage.worker, self.random.random(), self.random.random()
        was_busy = self._await_job(JobState.RUNNING)
        children = worker.children("spawn_main")
        if roll < 0.25 or not children:
            worker.kill()
            worker.start()
        else:
            with suppress(ProcessLookupError):
                os.kill(children[int(chosen * len(children))], signal.SIGKILL)
        return was_busy

    def kill_import(self) -> bool:
        """The folder gains a file, and its import is killed once it has stored part of that."""
        stored = Conversation.objects.filter(person=self.traffic.ids[self._importer])
        wanted = stored.count() + self.random.randint(1, IMPORTED_AT_ONCE // 2)
        added = [conversation(self._importer, self.random) for _ in range(IMPORTED_AT_ONCE)]
        self._imported += added
        file = self._history / f"{len(self._imported):06}.jsonl"
        file.write_text("\n".join(map(json.dumps, added)))
        self._import.start()
        try:
            within(START_SECONDS, lambda: not self._import.alive or stored.count() >= wanted, 0.2)
            return self._import.alive
        finally:
            self._import.kill()

    def finish_import(self) -> None:
        """Only an import that ends well has acknowledged anything."""
        if not self._imported:
            return
        self._import.start()
        try:
            assert self._import.running
            if self._import.running.wait(4 * START_SECONDS):
                raise RuntimeError(f"The import failed. See {self._import.log}.")
        finally:
            self._import.kill()
        for body in self._imported:
            self.clients.expect(body)

    def flush_redis(self) -> bool:
        was_busy = self._await_job(JobState.QUEUED, JobState.RUNNING)
        with redis.Redis.from_url(self.stage.redis.url) as client:
            client.flushall()
        return was_busy

    def restart_redis(self) -> bool:
        was_busy = self._await_job(JobState.QUEUED, JobState.RUNNING)
        self.stage.redis.kill()
        self._linger()
        self.stage.redis.start()
        time.sleep(0.5)
        return was_busy

    def restart_postgres(self) -> bool:
        was_busy = self._await_job(JobState.RUNNING)
        self.stage.postgres.stop(crash=self.random.random() < 0.7)
        self._linger()
        self._recover_database()
        return was_busy

    def stall_llm(self) -> bool:
        llm, before = self.stage.llm, self.stage.llm.stalled
        llm.flowing.clear()
        try:
            hit = within(LONGEST_SECONDS, lambda: llm.stalled > before)
            time.sleep(self.random.uniform(1, 3))
            return hit
        finally:
            llm.flowing.set()

    def protect_target(self) -> bool:
        """One file by its mode, or every target by its file system. Then something is approved."""
        person, disk = self.traffic.present[-1], self.stage.targets
        file, whole = self.traffic.folder_of(person) / NOTES, self.random.random() < 0.5
        failures = Target.objects.filter(person=self.traffic.ids[person], type="markdown")
        tried_at = failures.get().synced_at
        if not (whole and disk.mounted and disk.allow_writes(False)):
            file.chmod(0o444)
        try:
            rule = f"Never mention {new_mark(self.random)}"
            if item := self.clients.propose(person, "preference", rule):
                self.clients.decide(item, "approve")
            failed = failures.filter(failures__gt=0).exclude(synced_at=tried_at)
            return within(LONGEST_SECONDS, failed.exists, 0.2)
        finally:
            if disk.mounted:
                disk.allow_writes(True)
            file.chmod(0o644)

    def fill_disk(self) -> bool:
        """A few pages are sometimes left, so that a write is cut short instead of refused."""
        before, disks = self.clients.failures, (self.stage.data, self.stage.targets)
        for disk in disks:
            disk.fill(but=self.random.choice((0, 0, 4096)))
        try:
            hit = within(LONGEST_SECONDS, lambda: self.clients.failures > before)
            self._linger()
            return hit
        finally:
            for disk in disks:
                disk.empty()
            self._recover_database()

    def _recover_database(self) -> None:
        if self.stage.team:
            # PostgreSQL stops when its log can't grow, and a service manager would start it again.
            self.stage.postgres.start()
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]

    def _await_job(self, *states: str) -> bool:
        return within(LONGEST_SECONDS, Job.objects.filter(state__in=states).exists, 0.1)

    def _linger(self) -> None:
        time.sleep(self.random.uniform(0, 1.5))
