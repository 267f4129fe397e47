"""The person's guards, as the before-tool hook applies them, from files and with no server."""
# ruff: noqa: PTH105, PTH110, PTH118, PTH123

import json
import os
import time
import zlib

from bridge.guards import files
from bridge.guards.matcher import Call, refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bridge.guards.matcher import Deed, Shape

#: After this long, the same call is a new slip and no answer to the reminder.
_ANSWER_SECONDS = 600
#: Room for a secret that straddles the part which is kept, so that it is still recognised.
_REPORTED = 10_000


def objection(call: Call, conversation: str, settings: "dict[str, Any]") -> str:
    handed = _read(os.path.join(settings["state"], files.GUARDS))

    def project_at(folder: str) -> str:
        if folder not in handed["projects"]:
            from signoff.hooks import launcher

            launcher.place(settings, folder)
            handed["projects"] = _read(os.path.join(settings["state"], files.GUARDS))["projects"]
        return str(handed["projects"][folder])

    ledger = _Ledger(settings["state"], conversation, call)
    breaches = call.breaches(handed["guards"], project_at)
    stopping = [each for each in breaches if each[0]["block"] or not ledger.has_reminded(*each)]
    ledger.follow_up(handed["guards"], breaches, is_stopped=bool(stopping))
    for guard, deed in stopping:
        ledger.note_stop(guard, deed)
    ledger.save()
    return refusal(stopping)


class _Ledger:
    """One conversation's stops, by guard and checksum of the deed. It holds no words."""

    def __init__(self, state: str, conversation: str, call: Call) -> None:
        self._state, self._conversation, self._call = state, conversation, call
        self._path = os.path.join(state, f"{files.NOTE}{_checksum(conversation)}")
        self._stops: dict[str, Any] = _read(self._path) if os.path.exists(self._path) else {}
        self._has_changed = False

    def has_reminded(self, guard: "Shape", deed: "Deed") -> bool:
        stop = self._stops.get(_key(guard, deed))
        return stop is not None and (stop["sequel"] == "overrode" or _is_open(stop))

    def follow_up(
        self, guards: "list[Shape]", breaches: "list[tuple[Shape, Deed]]", *, is_stopped: bool
    ) -> None:
        """Report this call as the sequel of each stop that it answers, or is the first after."""
        made = {_key(*each) for each in breaches}
        broken = {guard["id"] for guard, _deed in breaches}
        for key, stop in self._stops.items():
            guard = next((each for each in guards if each["id"] == stop["guard"]), None)
            if guard is None or not _is_open(stop):
                continue
            if key in made and not is_stopped:
                self._report(stop, "overrode")
            elif guard["id"] not in broken and any(d.is_allowed for d in self._call.deeds(guard)):
                self._report(stop, "corrected")
            elif not stop["sequel"]:
                self._report(stop, "retried" if is_stopped and guard["id"] in broken else "other")

    def note_stop(self, guard: "Shape", deed: "Deed") -> None:
        stop = {"stop": os.urandom(8).hex(), "guard": guard["id"], "at": time.time()}
        self._stops[_key(guard, deed)] = stop
        self._report(stop, "")

    def save(self) -> None:
        if self._has_changed:
            self._write(self._path, self._stops)

    def _report(self, stop: "dict[str, Any]", sequel: str) -> None:
        stop["sequel"], self._has_changed = sequel, True
        text = (self._call.line or "\n".join(self._call.paths))[:_REPORTED]
        name = f"{files.REPORT}{time.time_ns()}-{stop['stop']}"
        report = stop | {"conversation": self._conversation, "call": _encodable(text)}
        self._write(os.path.join(self._state, name), report)

    def _write(self, path: str, value: object) -> None:
        """Whole or not at all. The folder is never made: it is gone once a person is forgotten."""
        draft = os.path.join(self._state, f"{files.NOTE}{os.getpid()}.draft")
        with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            stream.write(json.dumps(value))
        os.replace(draft, path)


def _is_open(stop: "dict[str, Any]") -> bool:
    is_answered = stop["sequel"] in ("overrode", "corrected")
    return not is_answered and bool(time.time() < stop["at"] + _ANSWER_SECONDS)


def _key(guard: "Shape", deed: "Deed") -> str:
    return f"{guard['id']}-{_checksum(deed.what)}"


def _checksum(text: str) -> int:
    return zlib.crc32(_encodable(text).encode())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _read(path: str) -> "dict[str, Any]":
    with open(path, "rb") as stream:
        return dict(json.loads(stream.read()))
