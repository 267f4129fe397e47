"""Plain helpers for tests. The fixtures are in conftest.py."""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from django.db import connection
from typer.testing import CliRunner

from conversations.store import store
from conversations.transcript import CallStatus, Origin, ToolCall, Transcript, Turn
from foundation.audit.actors import CLI
from foundation.ids import new_id
from learning.review import decisions, proposals
from learning.review.models import EVERYWHERE

ROOT = Path(__file__).parent.parent


def need(present, reason):
    """Skip where a real part is missing. In CI nothing may be."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def reply(text):
    return Turn(new_id(), Origin.AGENT, text)


def shell(command, output="", status=CallStatus.OK):
    return Turn(new_id(), Origin.TOOL, call=ToolCall("Bash", {"command": command}, output, status))


def store_conversation(turns, person, agent, *, by_hand=True, **fields):
    """A string is a typed turn. ``fields`` are the transcript's."""
    turns = [Turn(new_id(), Origin.TYPED, t) if isinstance(t, str) else t for t in turns]
    transcript = Transcript(**{"id": new_id(), "format": "signoff", "turns": turns, **fields})
    return store(transcript=transcript, person=person, agent=agent, by_hand=by_hand).conversation


def pending(person, kind, text, scope=EVERYWHERE):
    return proposals.add(person=person, kind=kind, text=text, actor=CLI, scope=scope)


def approve(item):
    return decisions.approve(item=item, revision=item.head.number, actor=CLI)


def approved(person, kind, text, scope=EVERYWHERE):
    return approve(pending(person, kind, text, scope))


def race(*calls):
    """Run the calls at once, in threads, and give each one's result or exception."""
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Cli:
    def __call__(self, *arguments, input=None):
        from signoff.cli import load

        return CliRunner().invoke(load(), list(map(str, arguments)), input, catch_exceptions=False)

    def json(self, *arguments):
        result = self(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)


class Installation:
    def __init__(self, folder):
        self.home, self.data = folder / "home", folder / "data"
        self.home.mkdir(exist_ok=True)
        self.env = {
            **os.environ,
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "SIGNOFF_HOME": str(self.data),
            "SIGNOFF_DATABASE_URL": "",
            "PYTHONPATH": str(ROOT),
        }
        self.processes = []
        self.url = ""

    def start(self, *arguments, **options):
        program, env = [sys.executable, "-m", "signoff"], self.env
        if installed := os.environ.get("INSTALLED_SIGNOFF"):
            program, env = [installed], {**env, "PYTHONPATH": ""}
        command = [*program, *map(str, arguments)]
        options = {"env": env, "cwd": self.home, "text": True, **options}
        self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]

    def run(self, *arguments, input=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.start(*arguments, **pipes)
        output = process.communicate(input, timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    def json(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def python(self, script):
        subprocess.run([sys.executable, "-c", script], env=self.env, cwd=self.home, check=True)

    def serve(self):
        """Start the server on a free port, set ``url``, and give the sign-in link."""
        server = self.start("serve", "--port", "0", "--no-browser", stdout=subprocess.PIPE)
        link = re.search(r"(http://[^/]+)/\S+", server.stdout.readline())
        self.url = link[1]
        return link[0]

    def stop(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            process.wait(timeout=30)
            if process.stdout:
                process.stdout.close()
