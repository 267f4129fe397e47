"""A checkout of Signoff, and what its commands cost."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import harness

FIRST_RELEASE = "0723ef9"
_PROBE = Path(__file__).with_name("probe.py")


class Cost(NamedTuple):
    """CPU seconds of all threads, and peak memory."""

    seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Checkout:
    root: Path
    python: Path
    environment: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def installed(self, **settings: str) -> Iterator["Checkout"]:
        """With a HOME and a data folder of its own. Several can be in use at once."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            with harness.scratch():
                environment = dict(os.environ)
            environment |= {"HOME": home, "SIGNOFF_HOME": f"{home}/data", **settings}
            yield replace(self, environment=environment | {"PYTHONPATH": str(self.root)})

    @property
    def home(self) -> Path:
        return Path(self.environment["HOME"])

    @contextmanager
    def running(self, name: str, argument: object) -> Iterator[Callable[[str, object], float]]:
        """A probe that stays warm. Tell it what to do, and get the CPU seconds that it took."""
        with subprocess.Popen(
            [self.python, "-P", _PROBE, name, str(argument)],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:

            def ask(what: str, body: object) -> float:
                assert process.stdin and process.stdout
                print(what, json.dumps(body), file=process.stdin, flush=True)
                return float(process.stdout.readline())

            yield ask

    def signoff(self, *arguments: object) -> Cost:
        return self._run("-m", "signoff", *arguments)

    def json(self, *arguments: object) -> Any:
        return json.loads(self.signoff(*arguments, "--json").output)

    def probe(self, name: str, *arguments: object) -> Cost:
        """Run one of the functions of ``probe.py`` on this checkout's code."""
        return self._run("-P", _PROBE, name, *arguments)

    def _run(self, *arguments: object) -> Cost:
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(
                [self.python, *map(str, arguments)],
                cwd=self.root,
                env=self.environment,
                stdout=output,
                stderr=errors,
            )
            _pid, process.returncode, usage = os.wait4(process.pid, 0)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                sys.exit(f"{self.root}: {arguments} failed.\n{errors.read()}")
            unit = 2**20 if sys.platform == "darwin" else 2**10
            return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, output.read())


THIS = Checkout(harness.ROOT.resolve(), Path(sys.executable))


@contextmanager
def first_release(given: Path | None) -> Iterator[Checkout]:
    """The checkout that is given, or else one made from this repository's history."""
    with tempfile.TemporaryDirectory() as folder:
        root = (given or Path(folder)).resolve()
        if given is None:
            packed = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=harness.ROOT)
            with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
                archive.extractall(root, filter="data")
        python = root / ".venv" / "bin" / "python"
        if not python.exists():
            subprocess.run([root / "run", "--help"], check=True, stdout=subprocess.DEVNULL)
        yield Checkout(root, python)
