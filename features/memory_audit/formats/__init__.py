"""Read one memory source into entries. Sources are only ever opened for reading."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _

from conversations.formats.sqlite import open_copy, open_read_only
from features.memory_audit import conf
from features.memory_audit.formats import learnings, mem0, palace
from foundation.errors import InvalidError
from foundation.text import markdown
from foundation.text.decoding import decoder_for, intact
from foundation.text.memory_entries import Contents, Note, Subject

_SQLITE = b"SQLite format 3\0"
# Markdown may begin with a bracket too, as a link, a badge, a tick box or an example does.
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*\]\s*\Z')
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*m|\0")
_LEARNINGS = ("learnings.md", "errors.md", "feature_requests.md")
_TEXT_SUFFIXES = ("", ".md", ".mdc", ".markdown", ".txt")


Layout = Callable[[str, Path], list[Note]]


def read_path(path: Path, person: str, layout: Layout | None = None) -> Contents:
    """``path`` is a file, or the folder of a palace."""
    try:
        if database := next((path / n for n in palace.DATABASES if (path / n).is_file()), None):
            return _capped(palace.read(open_read_only(database), conf.MAX_ENTRIES()))
        if path.exists() and not path.is_file():
            raise InvalidError(_("It is not a regular file."))
        with path.open("rb") as stream:
            return read_bytes(stream.read(_max_bytes() + 1), path, person, layout)
    except OSError as error:
        raise InvalidError(_("It can't be read: %s.") % (error.strerror or error)) from None


def read_bytes(data: bytes, path: Path, person: str, layout: Layout | None = None) -> Contents:
    """``layout`` splits a text file whose writer is known."""
    if len(data) > _max_bytes():
        raise _too_large(f"{conf.MAX_FILE_MB()} MB", conf.MAX_FILE_MB.variable)
    if data.startswith(_SQLITE):
        return _capped(palace.read(open_copy(data), conf.MAX_ENTRIES()))
    text = decoder_for(data).decode(data, final=True).replace("\r\n", "\n").replace("\r", "\n")
    is_text = path.suffix.lower() in _TEXT_SUFFIXES
    is_export = '"memory"' in text[:2000] and text.rstrip().endswith(("}", "]"))
    is_json = _JSON.match(text) and not layout and (is_export or not is_text)
    if is_json or path.suffix.lower() in (".json", ".jsonl"):
        return _capped(mem0.read(data, person))
    if "\0" in text or not is_text:
        raise InvalidError(
            _(
                "This is not a memory file that Signoff reads. It reads Markdown instruction and "
                "memory files, Cursor rules, skills, mem0 exports and MemPalace palaces."
            )
        )
    if len(intact(text)) > conf.MAX_TEXT_KB() * 1024:
        raise _too_large(f"{conf.MAX_TEXT_KB()} KB", conf.MAX_TEXT_KB.variable)
    return _capped(Contents((layout or _notes)(markdown.without_own_blocks(text), path), text))


def _notes(text: str, path: Path) -> list[Note]:
    name = path.name.lower()
    if name == "skill.md":
        return [Note(text, 1, subject=Subject.PROCEDURE)]
    text = _plain(text)
    if name in _LEARNINGS or path.parent.name == ".learnings":
        return learnings.entries(text)
    # With one entry, a file of Hermes's has no section sign.
    in_sections = markdown.has_sections(text) or path.parts[-3:-1] == (".hermes", "memories")
    notes = markdown.sections(text) if in_sections else markdown.entries(text)
    if name == "user.md" or markdown.front_matter(text).get("type") == "user":
        return [replace(note, subject=Subject.PERSON) for note in notes]
    return notes


def _capped(contents: Contents) -> Contents:
    contents.notes = [note for note in map(_tidied, contents.notes) if note.text.strip()]
    if len(contents.notes) > conf.MAX_ENTRIES():
        del contents.notes[conf.MAX_ENTRIES() :]
        contents.left_out.append(
            _("Only the first %(count)d entries were taken. Raise %(setting)s for the rest.")
            % {"count": conf.MAX_ENTRIES(), "setting": conf.MAX_ENTRIES.variable}
        )
    return contents


def _tidied(note: Note) -> Note:
    """A whole SKILL.md is kept as it is written."""
    if note.subject is Subject.PROCEDURE:
        return note
    lines = _plain(note.text).split("\n")
    return replace(note, text="\n".join(line.rstrip() for line in lines))


def _plain(text: str) -> str:
    """Without what an editor or a terminal left in it."""
    return _TERMINAL_CODES.sub("", text).replace("\xa0", " ")


def _max_bytes() -> int:
    return conf.MAX_FILE_MB() * 1024 * 1024


def _too_large(size: str, setting: str) -> InvalidError:
    return InvalidError(
        _("It is larger than %(size)s. Split it, or raise %(setting)s.")
        % {"size": size, "setting": setting}
    )


def folder_for(data: bytes, number: int) -> Path:
    """A folder for an uploaded file that has none: the name that it gives itself, if any."""
    head = decoder_for(data).decode(data[:20_000]).replace("\r\n", "\n")
    name = markdown.front_matter(head).get("name")
    is_plain = isinstance(name, str) and re.fullmatch(r"\w[\w -]{0,63}", name)
    return Path(str(name) if is_plain else f"upload-{number + 1}")
