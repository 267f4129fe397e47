"""A ``.learnings/`` folder: ``LEARNINGS.md``, ``ERRORS.md`` and ``FEATURE_REQUESTS.md``."""

import re
from dataclasses import replace

from foundation.text import markdown
from foundation.text.memory_entries import Note, Subject

_RECORD = re.compile(r"^#{2,3} \[?((?:LRN|ERR|FEAT)-[\w-]+)\]?(.*)$", re.MULTILINE)
_FIELD = re.compile(r"^#{3,4} +(.+?)[ \t]*$", re.MULTILINE)
_BOOKKEEPING = re.compile(
    r"^(?:\*\*(?:Logged|Priority|Status|Area)\b.*|-{3,}[ \t]*)$", re.MULTILINE
)
_WHAT = ("summary", "requested capability", "details", "")
_REMEDY = ("suggested action", "suggested fix")


def entries(text: str) -> list[Note]:
    records = list(_RECORD.finditer(text))
    if not records:
        return [replace(note, subject=Subject.EXPERIENCE) for note in markdown.entries(text)]
    notes, line, counted = [], 1, 0
    for record, end in zip(records, [*(r.start() for r in records[1:]), len(text)], strict=True):
        line, counted = line + text.count("\n", counted, record.start()), record.start()
        opening, *parts = _FIELD.split(_BOOKKEEPING.sub("", text[record.end() : end]))
        fields = {"": opening} | dict(zip(map(str.lower, parts[::2]), parts[1::2], strict=True))
        what = _first(fields, _WHAT) or record[2].strip()
        remedy = _first(fields, _REMEDY)
        if "YYYYMMDD" in record[1] or not what:
            continue
        if record[1].startswith("FEAT"):
            notes.append(Note(what, line, record[1], Subject.WISH))
        else:
            stop = "." if remedy and what[-1].isalnum() else ""
            notes.append(
                Note(f"{what}{stop} {remedy}".strip(), line, record[1], Subject.EXPERIENCE)
            )
    return notes


def _first(fields: dict[str, str], names: tuple[str, ...]) -> str:
    return next((fields[name].strip() for name in names if fields.get(name, "").strip()), "")
