"""Keeps the module paths of earlier releases importable. ``moved.txt`` says where each went.

The finder is asked first: a pull leaves an old folder behind with its ``__pycache__``, and Python
would import that as an empty package.
"""
# The hosts' hook imports this on every tool call, so it has no time for ``pathlib`` or ``typing``.
# ruff: noqa: PTH118, PTH120, PTH123

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_KEPT: set[str] = set()
_TABLE: dict[str, list[str]] = {}


def keep_old_paths(package: str) -> None:
    _KEPT.add(package)


def table() -> dict[str, list[str]]:
    if not _TABLE:
        with open(os.path.join(os.path.dirname(__file__), "moved.txt"), encoding="utf-8") as file:
            rows = [line.split() for line in file if not line.startswith("#")]
        _TABLE.update({row[0]: row[1:] for row in rows})
    return _TABLE


class _Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> "ModuleSpec | None":
        if path is None or name.partition(".")[0] not in _KEPT or name not in table():
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, old: "ModuleType") -> None:
        from importlib import import_module

        moved = table()
        homes = [import_module(name) for name in moved[old.__name__] if "=" not in name]
        for was, now in (name.split("=") for name in moved[old.__name__] if "=" in name):
            setattr(homes[0], was, getattr(homes[0], now))
        if len(homes) == 1 and not hasattr(homes[0], "__path__"):
            sys.modules[old.__name__] = homes[0]
            return

        def look_up(name: str) -> object:
            """A package's modules went their own ways, and so may a module's functions."""
            if f"{old.__name__}.{name}" in moved:
                return import_module(f"{old.__name__}.{name}")
            return getattr(next((home for home in homes if hasattr(home, name)), homes[0]), name)

        vars(old)["__getattr__"] = look_up


sys.meta_path.insert(0, _Finder())
