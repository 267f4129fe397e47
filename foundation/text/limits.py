"""How much of a file each agent host reads. Targets and the memory audit share these."""

import re
from dataclasses import dataclass
from enum import StrEnum

NEWLINE = re.compile(r"\r\n|\r|\n")


class Unit(StrEnum):
    CHARACTERS = "characters"
    BYTES = "bytes"
    LINES = "lines"

    def measure(self, text: str) -> int:
        if self is Unit.LINES:
            return len(NEWLINE.findall(text))
        if self is Unit.BYTES:
            return len(text.encode(errors="replace"))
        # As JavaScript counts, which is never less than Python does.
        return len(text.encode("utf-16-le", "replace")) // 2


@dataclass(frozen=True, slots=True)
class Limit:
    """Past an ``advisory`` limit the host reads on, but follows less well."""

    size: int
    unit: Unit = Unit.CHARACTERS
    advisory: bool = False
    host: str = ""

    def __str__(self) -> str:
        return f"{self.size:,} {self.unit}"


CLAUDE_CODE = Limit(200, Unit.LINES, advisory=True, host="Claude Code")
CLAUDE_CODE_MEMORY = Limit(200, Unit.LINES, host="Claude Code")
CODEX = Limit(32 * 1024, Unit.BYTES, host="Codex")
CURSOR = Limit(500, Unit.LINES, advisory=True, host="Cursor")
HERMES = Limit(20_000, host="Hermes")
HERMES_MEMORY = Limit(2_200, host="Hermes")
HERMES_USER = Limit(1_375, host="Hermes")
OPENCLAW = Limit(20_000, host="OpenClaw")
OPENCLAW_USER = Limit(4_000, host="OpenClaw")
OPENCLAW_WORKSPACE = Limit(60_000, host="OpenClaw")
