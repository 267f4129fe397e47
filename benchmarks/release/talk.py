"""A generated working conversation, as chat messages and as lines of a Claude Code log."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from benchmarks.scaling import COMMANDS, PARTS, PLACES, VERBS

EXCHANGES_A_TASK = 10
_STARTED = datetime.now(UTC) - timedelta(minutes=30)
_MISSING = "Exit code 127\nbash: line 1: pytest: command not found"

Json = dict[str, Any]


@dataclass(frozen=True)
class Exchange:
    """A request, three calls with their results, and an answer: five turns."""

    id: str
    at: datetime
    request: str
    calls: list[tuple[str, str]]
    answer: str

    def messages(self) -> list[Json]:
        found: list[Json] = [{"role": "user", "content": self.request}]
        for number, (command, output) in enumerate(self.calls):
            call = {"id": f"{self.id}-{number}", "name": "Bash", "input": {"command": command}}
            result = {"tool_use_id": call["id"], "content": output, "is_error": output == _MISSING}
            found.append({"role": "assistant", "content": [{"type": "tool_use", **call}]})
            found.append({"role": "user", "content": [{"type": "tool_result", **result}]})
        return [*found, {"role": "assistant", "content": self.answer}]

    def lines(self, session: str) -> str:
        common = {"sessionId": session, "cwd": "/srv/shop", "timestamp": self.at.isoformat()}
        return "".join(
            json.dumps({"type": one["role"], "uuid": f"{self.id}-{n}", "message": one, **common})
            + "\n"
            for n, one in enumerate(self.messages())
        )


def exchanges(name: str, count: int) -> list[Exchange]:
    """The subject changes with every tenth, and in every fifth a command fails and is mended."""
    random, found = Random(name), []
    for number in range(count):
        thing = f"{random.choice(PLACES)} {random.choice(PARTS)}"
        opening = "" if number % EXCHANGES_A_TASK else "New task: "
        files = (f"src/{random.choice(PLACES)}/part{random.randrange(999)}.py" for _ in range(60))
        calls = [
            (command, "".join(f"{next(files)} checked\n" for _ in range(20)))
            for command in random.sample(COMMANDS, 3)
        ]
        if number % 5 == 2:
            calls[:2] = [("pytest tests", _MISSING), ("uv run pytest tests", "12 passed")]
        found.append(
            Exchange(
                f"exchange-{name}-{number:08}",
                _STARTED + timedelta(seconds=number),
                f"{opening}Please {random.choice(VERBS)} the {thing} for ticket {number}.",
                calls,
                f"The {thing} is done for ticket {number}, and its checks pass.",
            )
        )
    return found
