"""Types of target. A module here that defines a ``Destination`` with a ``name`` adds one."""

import pkgutil
from functools import cache
from importlib import import_module

from bridge.targets.types.base import Destination
from foundation.errors import InvalidError

_ALIASES = {"claude": "claude-code", "gemini": "gemini-cli", "open-code": "opencode"}


@cache
def all_types() -> dict[str, type[Destination]]:
    modules = [
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    return {
        value.name: value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Destination) and "name" in vars(value)
    }


def canonical(name: str) -> str:
    name = name.strip().lower().replace("_", "-").replace(" ", "-")
    return _ALIASES.get(name, name)


def type_named(name: str) -> type[Destination]:
    if found := all_types().get(canonical(name)):
        return found
    known = ", ".join(sorted(all_types()))
    raise InvalidError(f"There is no target type {name!r}. Use one of: {known}.")
