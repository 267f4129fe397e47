"""Running another program, bounded in time and output, with nothing of it left afterwards."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from learning.llm import conf
from learning.llm.errors import OverdueError

_MAX_OUTPUT_BYTES = 8 * 1024 * 1024
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Finished:
    status: int
    output: str
    errors: str


@dataclass(frozen=True, slots=True)
class Shell:
    """Where the programs of one request run, and the time by which all of them must be done."""

    folder: Path
    environment: Mapping[str, str]
    deadline: float

    def run(self, command: str | Sequence[str], text: str = "") -> Finished:
        """A string is a line for the system's shell. ``text`` goes to standard input."""
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            child = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            try:
                threading.Thread(target=_feed, args=(child.stdin, text), daemon=True).start()
                self._wait(child, output, errors)
            finally:
                _kill_group(child)
            return Finished(child.returncode, _text(output), _text(errors))

    def _wait(self, child: subprocess.Popen[bytes], *files: IO[bytes]) -> None:
        while child.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                child.wait(_POLL_SECONDS)
            if sum(os.fstat(file.fileno()).st_size for file in files) > _MAX_OUTPUT_BYTES:
                raise OverdueError(_("The command printed far more than an answer, and was ended."))
            if child.returncode is None and time.monotonic() > self.deadline:
                raise OverdueError(
                    _("The command did not answer in time, and was ended. If it is slow, raise %s.")
                    % conf.TIMEOUT.variable
                )


def _feed(pipe: IO[bytes], text: str) -> None:
    # A program may end without having read it all.
    with suppress(OSError), pipe:
        pipe.write(text.encode())


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(child.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
