"""A real Redis, with real Celery workers and beat."""

import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress

import pytest
import redis

from tests.helpers import eventually, need
from tests.learning.study.notes import note


class Redis:
    """It logs every write to a file, so that a test can read all that was ever on it."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.url = folder, f"redis://127.0.0.1:{self.port}/0"
        self.starts = 0

    def start(self):
        self.starts += 1
        (empty := self.folder / f"redis-{self.starts}").mkdir()
        options = f"--bind 127.0.0.1 --port {self.port} --appendonly yes".split()
        self.process = subprocess.Popen(
            ["redis-server", *options], cwd=empty, stdout=subprocess.DEVNULL
        )
        eventually(self.answers)

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def writes(self):
        return b"".join(path.read_bytes() for path in self.folder.glob("redis-*/**/*.aof"))


@pytest.fixture
def broker(tmp_path):
    need(shutil.which("redis-server"), "redis-server is not installed")
    server = Redis(tmp_path)
    server.start()
    yield server
    server.kill()


def sql(installation, statement):
    path = installation.data / "signoff.sqlite3"
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        return [row[0] for row in database.execute(statement)]


def test_a_worker_without_redis_says_what_to_set(cli, monkeypatch):
    assert "Set SIGNOFF_REDIS_URL" in cli("worker").stderr
    monkeypatch.setenv("SIGNOFF_REDIS_URL", "localhost:6379")
    assert "redis://" in cli("worker").stderr


def test_workers_extract_deliver_keep_the_schedule_and_outlive_redis(broker, llm, installation):
    def states(name):
        return sql(installation, f"SELECT state FROM jobs_job WHERE name = '{name}'")

    installation.env |= {
        "SIGNOFF_REDIS_URL": broker.url,
        "SIGNOFF_LLM_URL": llm.url,
        "SIGNOFF_LLM_MODEL": "test-model",
        "SIGNOFF_LLM_QUIET_MINUTES": "0",
        "SIGNOFF_MINING_DELAY_SECONDS": "0",
        "CELERY_BROKER_URL": "memory://another-project",
    }
    quote = "Moro em Zanzibar"
    answer = {"notes": [note("Mora em Zanzibar", quote, kind="fact")]}
    llm.say(lambda request: llm.released.wait(120) and answer)
    sql(installation, "REPLACE INTO jobs_schedule VALUES ('jobs.prune', '2001-01-01 00:00:00')")
    worker = installation.start("worker", "--threads", "1")
    eventually(lambda: len(sql(installation, "SELECT queue FROM jobs_runner")) == 3)

    # The command leaves attended queues alone, so these jobs ran on the workers.
    messages = [{"role": "user", "content": f"I live in Lisbon. {quote}."}]
    (installation.home / "chat.json").write_text(json.dumps({"id": "a", "messages": messages}))
    assert installation.json("import", "chat.json", "--person", "Marguerite")["proposed"]["fact"]
    eventually(lambda: llm.requests)

    # Beat's job runs on the default queue while the model stalls its own.
    eventually(lambda: states("jobs.prune") == ["done"])
    assert states("study.read").count("running") == 1
    llm.released.set()
    eventually(lambda: set(states("study.read")) == {"done"})
    assert sql(installation, "SELECT kind FROM review_item WHERE source = 'study'")

    # A job that comes due while Redis is gone runs once an empty Redis is back.
    broker.kill()
    one = "SELECT min(id) FROM jobs_job WHERE name = 'study.read'"
    sql(installation, f"UPDATE jobs_job SET state = 'queued' WHERE id = ({one})")
    broker.start()
    eventually(lambda: set(states("study.read")) == {"done"})
    assert len(llm.requests) == 1, "what has been read is not paid for again"

    writes = broker.writes()
    assert b"signoff.work" in writes
    ids = sql(installation, "SELECT id FROM people_person UNION SELECT id FROM jobs_job")
    assert not any(word.encode() in writes for word in ["Lisbon", "Zanzibar", "Marguerite", *ids])

    worker.terminate()
    assert worker.wait(timeout=30) == 0
    assert sql(installation, "SELECT queue FROM jobs_runner") == []


def test_a_command_does_its_own_work_when_redis_is_down(broker, cli, monkeypatch, tmp_path):
    from signoff import celery, wake_ups

    broker.kill()
    monkeypatch.setenv("SIGNOFF_REDIS_URL", broker.url)
    monkeypatch.setattr(celery.app.conf, "broker_write_url", broker.url, raising=False)
    wake_ups.switch_on()
    monkeypatch.setattr(wake_ups, "_quiet_until", 0)
    assert celery.wake("default") is False
    messages = [{"role": "user", "content": "I live in Lisbon."}]
    (tmp_path / "chat.json").write_text(json.dumps({"messages": messages}))
    assert cli.json("import", tmp_path / "chat.json")["proposed"]["fact"] == 1


def test_a_worker_that_ignores_waiting_messages_ends_so_as_to_be_restarted(broker, db, monkeypatch):
    from signoff import celery

    monkeypatch.setattr(celery.app.conf, "broker_write_url", broker.url, raising=False)
    hearing, beats = celery.Hearing(), range(celery.DEAF_BEATS + 1)
    assert not any(hearing.is_lost(["default"]) for _ in beats)
    assert celery.wake("default")
    hearing.began("a long job")
    assert not any(hearing.is_lost(["default"]) for _ in beats)
    hearing.ended("a long job")
    assert [hearing.is_lost(["default"]) for _ in beats].index(True) == celery.DEAF_BEATS - 1

    monkeypatch.setattr(celery, "_hearing", hearing)
    monkeypatch.setattr(celery.os, "_exit", sys.exit)
    with pytest.raises(SystemExit):
        celery._attend(["default"], threading.Event())
