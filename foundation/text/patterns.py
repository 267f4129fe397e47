"""Regular expressions that are compiled when they are first used.

Compiling the big ones took a quarter of each start, though most commands use none of them.
"""

import re
from typing import Any, cast


class Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Asked once for each method, which is then kept."""
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a constant. Call its methods: the functions of ``re`` don't take it."""
    return cast("re.Pattern[str]", Deferred(pattern, flags))
