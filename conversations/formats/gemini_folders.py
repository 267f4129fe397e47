"""What Gemini CLI keeps beside a conversation: its project's path, and whether a person typed."""

import hashlib
from pathlib import Path

from conversations.formats.values import decoded, mapping, objects
from conversations.locations import name_for_folder_hash
from conversations.transcript import Transcript


def complete(transcript: Transcript, file: Path) -> None:
    """``file`` is in ``~/.gemini/tmp/<project>/chats``, unless it has been copied elsewhere."""
    folder = next((each.parent for each in file.parents if each.name == "chats"), None)
    if folder is None:
        return
    marked = _text(folder / ".project_root").strip()
    listed = mapping(decoded(_text(folder.parent.parent / "projects.json"))).get("projects")
    for root in (marked, *mapping(listed)):
        hashed = hashlib.sha256(root.encode(errors="replace")).hexdigest()
        if transcript.project == name_for_folder_hash(hashed):
            transcript.project, transcript.cwd = "", root
    # Only the interactive screen logs prompts. A log that is half written says nothing.
    log = decoded(_text(folder / "logs.json")) if (folder / "logs.json").exists() else []
    if marked and isinstance(log, list):
        transcript.headless = all(row.get("sessionId") != transcript.id for row in objects(log))


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace") if file.is_file() else ""
    except OSError:
        return ""
