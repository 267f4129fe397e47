"""Named settings, read strictly from ``SIGNOFF_*`` environment variables.

An app declares its settings in its own ``conf.py`` and calls one to get its value::

    MIN_CALLS = Setting("SKILL_MIN_CALLS", 3, "Tool calls that make a task a candidate.")
    if len(calls) >= MIN_CALLS(): ...
"""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import platformdirs

from foundation.errors import SetupError

T = TypeVar("T", bool, int, float, str)

DECLARED: dict[str, "Setting[Any]"] = {}
RETIRED: list[str] = []

_SWITCH_WORDS = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}


@dataclass(frozen=True)
class Setting(Generic[T]):
    name: str
    default: T
    help: str
    minimum: float = 0
    maximum: float = math.inf

    def __post_init__(self) -> None:
        DECLARED[self.variable] = self

    @property
    def variable(self) -> str:
        return f"SIGNOFF_{self.name}"

    def __call__(self) -> T:
        raw = os.environ.get(self.variable, "").strip()
        return cast(T, self._parse(raw)) if raw else self.default

    def _parse(self, raw: str) -> object:
        if isinstance(self.default, str):
            return raw
        if isinstance(self.default, bool):
            if raw.lower() not in _SWITCH_WORDS:
                raise self._error(raw, "true or false")
            return _SWITCH_WORDS[raw.lower()]
        try:
            number = type(self.default)(raw)
        except ValueError:
            whole = isinstance(self.default, int)
            raise self._error(raw, "a whole number" if whole else "a number") from None
        if not self.minimum <= number <= self.maximum:
            upper = "or more" if self.maximum == math.inf else f"to {self.maximum:g}"
            raise self._error(raw, f"{self.minimum:g} {upper}")
        return number

    def _error(self, raw: str, expected: str) -> SetupError:
        return SetupError(f"{self.variable} is {raw!r}. Set it to {expected}, or unset it.")


def retire(*names: str) -> None:
    """Released settings that have nothing left to set. They are accepted and ignored."""
    for name in names:
        RETIRED.append(Setting(name, "", "").variable)


HOME = Setting(
    "HOME", "", "Folder for the SQLite database and the master key. Unset: the user data folder."
)


def data_folder() -> Path:
    return Path(HOME() or platformdirs.user_data_dir("signoff", False)).expanduser().absolute()
