"""A turn as one piece of text: what evidence quotes and pages show."""

import json

from conversations.tasks import command_of
from conversations.transcript import Turn


def text_of(turn: Turn) -> str:
    if turn.call is None:
        return turn.text
    if command := command_of(turn.call):
        return command
    return f"{turn.call.name} {json.dumps(turn.call.arguments, ensure_ascii=False)}"
