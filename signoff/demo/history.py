"""The demo's conversations, as transcripts."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml
from django.utils import timezone

from conversations.transcript import CallStatus, Origin, ToolCall, Transcript, Turn


def transcripts(*, recent: bool) -> list[Transcript]:
    """One a day, ending today."""
    script = yaml.safe_load(Path(__file__).with_name("history.yaml").read_text("utf-8"))
    first = timezone.now() - timedelta(days=len(script) - 1, hours=1)
    return [
        Transcript(
            id=f"demo-{day + 1}",
            format="signoff",
            project=scene.get("project", ""),
            turns=[
                turn_of(f"demo-{day + 1}-{n}", line, first + timedelta(days=day, minutes=n))
                for n, line in enumerate(scene["turns"])
            ],
        )
        for day, scene in enumerate(script)
        if scene.get("recent", False) == recent
    ]


def turn_of(key: str, line: str | dict[str, Any], at: datetime) -> Turn:
    if isinstance(line, str):
        return Turn(key, Origin.TYPED, line, at)
    if "agent" in line:
        return Turn(key, Origin.AGENT, line["agent"], at)
    status = CallStatus.FAILED if "fails" in line else CallStatus.OK
    call = ToolCall("Bash", {"command": line["run"]}, line.get("fails", ""), status)
    return Turn(key, Origin.TOOL, at=at, call=call)
