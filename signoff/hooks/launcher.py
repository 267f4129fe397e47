"""Starting Signoff itself from a hook or the MCP server, where no server is running."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

_BRIEFING_SECONDS = 55
_PLACING_SECONDS = 13
# -P keeps a project's own ``skills`` package from being imported in place of Signoff's.
_PROGRAM = (sys.executable, "-P", "-m", "signoff.hooks.background")


def briefing(settings: Mapping[str, Any], request: Mapping[str, Any]) -> dict[str, Any]:
    return dict(json.loads(_ask("brief", settings, request, _BRIEFING_SECONDS)))


def place(settings: Mapping[str, Any], folder: str) -> None:
    """Have this folder's project added to the guards' file."""
    _ask("place", settings, {"folder": folder}, _PLACING_SECONDS)


def _ask(what: str, settings: Mapping[str, Any], request: Mapping[str, Any], seconds: int) -> bytes:
    done = subprocess.run(
        [*_PROGRAM, what],
        input=json.dumps({"token": settings["token"], "request": request}).encode(),
        env=_environment(settings),
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("SIGNOFF_HOOK_DEBUG") else subprocess.DEVNULL,
        timeout=seconds,
        check=True,
    )
    return done.stdout


def catch_up(settings: Mapping[str, Any], ended: str = "") -> None:
    """The wish is noted before the lock is tried, so a catch-up that is leaving still sees it."""
    state = Path(settings["state"])
    folder, environment = state.parent, _environment(settings)
    if ended:
        (state / f"ended-{ended.encode()[:120].hex()}").touch()
    wish_file(folder).touch()
    with lock_file(folder).open("ab") as lock:
        if not claim(lock):
            return
        # The child holds the lock from its first instant, as its standard input.
        with log_file(folder).open("wb") as log:
            subprocess.Popen(
                [*_PROGRAM, "catch-up"],
                env=environment,
                cwd=folder,
                stdin=lock,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )


def wish_file(folder: Path) -> Path:
    return folder / "catch-up.wanted"


def lock_file(folder: Path) -> Path:
    return folder / "catch-up.lock"


def log_file(folder: Path) -> Path:
    return folder / "catch-up.log"


def claim(lock: IO[bytes]) -> bool:
    """It is held until the file is closed, or the process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _environment(settings: Mapping[str, Any]) -> dict[str, str]:
    if missing := [name for name in settings["needs"] if not os.environ.get(name)]:
        raise LookupError(f"{missing[0]} is not set, and Signoff would open the wrong data.")
    return {**os.environ, **settings["environment"]}
