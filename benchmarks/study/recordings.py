"""A reader's answers, kept for replay. Quotes are kept as positions in the data, not as text."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.study.histories import History, digest
from conversations.calls.errors import message
from conversations.turn_text import text_of

FOLDER = Path(__file__).with_name("recorded")

Notes = list[dict[str, Any]]

_KNOWN = re.compile(r'<data name="known">(.*?)</data>', re.DOTALL)
# What stands in for a quote that was not in the data, which replay must not find either.
_INVENTED = "a quote that the reader made up"


def load(reader: str, history: History) -> list[Notes]:
    path = FOLDER / f"{reader}.{history.name}.jsonl"
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    notes = [json.loads(line) for line in lines]
    count = max((note["packet"] for note in notes), default=0)
    return [[note for note in notes if note["packet"] == n + 1] for n in range(count)]


def append(reader: str, history: History, number: int, prompt: str, notes: Notes) -> None:
    """``number`` counts packets from 1. A known entry is named by a digest of its text."""
    known, parts = _known(prompt), list(_parts(history))
    with (FOLDER / f"{reader}.{history.name}.jsonl").open("a", encoding="utf-8") as file:
        for note in notes:
            kept = {name: value for name, value in note.items() if value not in ("", [], "none")}
            kept["quotes"] = [_position(quote, parts) for quote in note["quotes"]]
            if note.get("known") in known:
                kept["known"] = known[note["known"]]
            print(json.dumps({"packet": number, **kept}, ensure_ascii=False), file=file)


def replayed(history: History, prompt: str, notes: Notes) -> Notes:
    ids, parts = {text: name for name, text in _known(prompt).items()}, dict(_parts(history))
    return [
        {
            **note,
            "known": ids.get(note.get("known", ""), note.get("known", "")),
            "quotes": [parts[at[0]][at[1] : at[2]] if at else _INVENTED for at in note["quotes"]],
        }
        for note in notes
    ]


def _known(prompt: str) -> dict[str, str]:
    entries = json.loads(_KNOWN.findall(prompt)[0])
    return {entry["id"]: digest(entry["text"]) for entry in entries}


def _parts(history: History) -> Iterator[tuple[str, str]]:
    """What can be quoted, by a digest of its message's key, with what was typed first."""
    turns = [turn for transcript in history.transcripts for turn in transcript.turns]
    for turn in sorted(turns, key=lambda turn: turn.origin != "typed"):
        yield digest(turn.key), text_of(turn)
        if turn.call:
            yield f"{digest(turn.key)}:output", message(turn.call.output)


def _position(quote: str, parts: list[tuple[str, str]]) -> list[Any] | None:
    loose = re.compile(r"\s*".join(map(re.escape, quote.strip(" .…").split())), re.IGNORECASE)
    found = ((name, loose.search(text)) for name, text in parts)
    return next(([name, *match.span()] for name, match in found if match), None)
