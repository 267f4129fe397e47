"""systemd, launchd and Windows Task Scheduler: the file that each reads, and how it is told."""

import getpass
import os
import plistlib
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from xml.sax.saxutils import escape

from foundation.conf import data_folder
from foundation.errors import SetupError

_PATIENCE_SECONDS = 60


class Manager(ABC):
    name: str
    program: str

    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self, command: list[str]) -> bytes: ...

    @abstractmethod
    def start(self) -> None:
        """Now and at every login, in place of one that is running."""

    @abstractmethod
    def stop(self) -> None:
        """Now and for good. It is no error if the manager does not know the service."""

    @abstractmethod
    def is_running(self) -> bool: ...

    def find_program(self) -> str:
        if path := shutil.which(self.program):
            return path
        raise SetupError(
            f"{self.program} was not found, so this computer does not use {self.name}. "
            "Have your session start `signoff serve --no-browser` instead."
        )

    def ask(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self.find_program(), *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PATIENCE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SetupError(f"{self.program} could not be run: {error}") from None

    def tell(self, *arguments: str) -> None:
        if (answer := self.ask(*arguments)).returncode:
            cause = (answer.stderr or answer.stdout).strip().rstrip(".")
            raise SetupError(
                f"`{self.program} {' '.join(arguments)}` failed: {cause}. "
                "Run this from a session that you are logged in to."
            )


class Systemd(Manager):
    name, program = "systemd", "systemctl"
    unit = "signoff.service"

    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd" / "user" / self.unit

    def definition(self, command: list[str]) -> bytes:
        # The colon stops systemd from reading a dollar sign as a variable.
        words = [":" + command[0], *command[1:]]
        lines = [
            "[Unit]",
            "Description=Signoff",
            "",
            "[Service]",
            f"ExecStart={' '.join(map(self._quoted, words))}",
            "Restart=on-failure",
            "RestartSec=10",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return os.fsencode("\n".join(lines) + "\n")

    def start(self) -> None:
        self.tell("--user", "daemon-reload")
        self.tell("--user", "enable", self.unit)
        self.tell("--user", "restart", self.unit)

    def stop(self) -> None:
        self.ask("--user", "disable", "--now", self.unit)

    def is_running(self) -> bool:
        return not self.ask("--user", "is-active", self.unit).returncode

    @staticmethod
    def _quoted(word: str) -> str:
        escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"}
        return f'"{word.translate(str.maketrans(escapes))}"'


class Launchd(Manager):
    name, program = "launchd", "launchctl"
    label = "local.signoff"

    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.label}.plist"

    def definition(self, command: list[str]) -> bytes:
        log = str(data_folder() / "service.log")
        return plistlib.dumps(
            {
                "Label": self.label,
                "ProgramArguments": command,
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "StandardOutPath": log,
                "StandardErrorPath": log,
            }
        )

    def start(self) -> None:
        self.stop()
        self.tell("bootstrap", self._domain(), str(self.file()))

    def stop(self) -> None:
        self.ask("bootout", f"{self._domain()}/{self.label}")

    def is_running(self) -> bool:
        return "state = running" in self.ask("print", f"{self._domain()}/{self.label}").stdout

    def _domain(self) -> str:
        return f"gui/{Path.home().stat().st_uid}"


class TaskScheduler(Manager):
    name, program = "Task Scheduler", "schtasks"
    task = "Signoff"

    def file(self) -> Path:
        return data_folder() / "service.xml"

    def definition(self, command: list[str]) -> bytes:
        windowless = Path(command[0]).with_name("pythonw.exe")
        program = escape(str(windowless) if windowless.exists() else command[0])
        user = escape("\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()])))
        # Left to its defaults, a task stops after three days, and whenever the mains are unplugged.
        return f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>3</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>{program}</Command>
      <Arguments>{escape(subprocess.list2cmdline(command[1:]))}</Arguments>
    </Exec>
  </Actions>
</Task>
""".encode("utf-16")

    def start(self) -> None:
        self.ask("/End", "/TN", self.task)
        self.tell("/Create", "/TN", self.task, "/XML", str(self.file()), "/F")
        self.tell("/Run", "/TN", self.task)

    def stop(self) -> None:
        self.ask("/End", "/TN", self.task)
        self.ask("/Delete", "/TN", self.task, "/F")

    def is_running(self) -> bool:
        # The status is translated, but the last result is not: 0x41301 is "still running".
        answer = self.ask("/Query", "/TN", self.task, "/V", "/FO", "CSV", "/NH")
        return f'"{0x41301}"' in answer.stdout


def for_this_platform() -> Manager:
    return {"darwin": Launchd, "win32": TaskScheduler}.get(sys.platform, Systemd)()
