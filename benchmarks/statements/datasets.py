"""The public data sets, and the line between what is trained on and what is held out."""

import csv
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from conversations import formats
from conversations.transcript import Origin, Transcript

CODING_FORMATS = ("claude_code", "codex", "pi")
# The rules were written with these in view. The other transcripts were not.
DEVELOPMENT_TRANSCRIPTS = ("claude_code/entireio__cli/", "pi/badlogic__pi-mono/large-session")


def examples(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def persona_sentences(data: Path, *, held_out: bool) -> list[str]:
    """Split by sentence. Personas share sentences, so a split by persona would leak."""
    with (data / "eval/synthetic_persona_chat.csv").open(encoding="utf-8", newline="") as file:
        found = {
            line.strip()
            for row in csv.DictReader(file)
            for column in ("user 1 personas", "user 2 personas")
            for line in row[column].splitlines()
        }
    return sorted(line for line in found if line and _is_held_out(line) == held_out)


def _is_held_out(sentence: str) -> bool:
    words = " ".join(re.findall(r"\w+", sentence.lower()))
    return hashlib.sha256(words.encode()).digest()[0] % 2 == 1


def assistant_requests(data: Path, part: str) -> list[str]:
    """CLINC150's requests, without the intent in which people give their name."""
    rows = json.loads((data / "eval/clinc150.json").read_text("utf-8"))[part]
    return [text for text, intent in rows if intent != "change_user_name"]


def read(path: Path) -> Iterator[Transcript]:
    with path.open("rb") as stream:
        yield from (one for one in formats.read(stream, path.name) if isinstance(one, Transcript))


def coding_conversations(data: Path, *, held_out: bool) -> list[list[str]]:
    """The typed turns of each real coding conversation, with replayed turns left out."""
    with (data / "files.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    seen: set[str] = set()
    conversations = []
    for row in rows:
        name = row["file"].removeprefix("transcripts/")
        real = name.partition("/")[0] in CODING_FORMATS and row["origin"].startswith("real")
        if not real or name.startswith(DEVELOPMENT_TRANSCRIPTS) == held_out:
            continue
        for transcript in read(data / row["file"]):
            turns = [t for t in transcript.turns if t.origin is Origin.TYPED and t.key not in seen]
            seen.update(turn.key for turn in turns)
            conversations.append([turn.text for turn in turns])
    return conversations
