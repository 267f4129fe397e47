"""Putting a stored message, such as a job's note, into the language of whoever reads it now.

What is stored is the finished text, in the language of the job or the person that wrote it. The
catalogues say which message it was.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils import translation

_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?([ds%])")
_BREAK = re.compile(r"(?<=[.:]) |(?<=[。：]) ?")
_LONGEST, _MOST_BREAKS = 2000, 8


def in_english(message: str) -> str:
    """Marks a message for the catalogues, in code that runs without Django's settings."""
    return message


@dataclass(frozen=True)
class _Form:
    """One way in which a message may have been written."""

    text: str
    message: str
    plural: str

    @property
    def words(self) -> list[str]:
        return _PLACEHOLDER.split(self.text)[::3]

    def retell(self, stored: str) -> str | None:
        slots = _PLACEHOLDER.findall(self.text)
        groups = [{"d": r"(\d+)", "s": "(.+?)", "%": "(%)"}[kind] for _name, kind in slots]
        parts = zip(self.words, [*groups, ""], strict=True)
        found = re.fullmatch("".join(re.escape(w) + group for w, group in parts), stored, re.DOTALL)
        if found is None:
            return None
        values = dict(zip(slots, found.groups(), strict=True))
        count = next(
            (int(value) for value in values.values() if re.fullmatch(r"\d{1,9}", value)), 2
        )
        ours = (
            translation.ngettext(self.message, self.plural, count)
            if self.plural
            else translation.gettext(self.message)
        )

        def filled(slot: re.Match[str]) -> str:
            # A value is somebody's name or path, unless it is a sentence in its turn.
            value = values.get((slot[1] or "", slot[2]), "%")
            return retold(value) if value.endswith((".", "。")) else value

        return _PLACEHOLDER.sub(filled, ours.strip())


def retold(stored: str) -> str:
    """What no catalogue knows stays as it is."""
    if not stored or len(stored) > _LONGEST:
        return stored
    breaks = [found.end() for found in _BREAK.finditer(stored)][:_MOST_BREAKS]
    cuts = sorted({0, *breaks, len(stored)})
    # For each cut, the best telling of the rest: the one that accounts for the most words.
    best = {len(stored): (0, "")}
    for start in reversed(cuts[:-1]):
        tellings = []
        for end in (cut for cut in cuts if cut > start):
            known, told = _told(stored[start:end].rstrip())
            gap = "" if told.endswith(("。", "：")) or end == len(stored) else " "
            tellings.append((known + best[end][0], told + gap + best[end][1]))
        best[start] = max(tellings, key=lambda telling: telling[0])
    return best[0][1] if best[0][0] else stored


def _told(stored: str) -> tuple[int, str]:
    plain, with_values = _forms(translation.get_language())
    if form := plain.get(stored):
        return len(stored), form.retell(stored) or stored
    for size, longest, form in with_values:
        if longest in stored and (told := form.retell(stored)):
            return size, told
    return 0, stored


@cache
def _forms(reader: str) -> tuple[dict[str, _Form], list[tuple[int, str, _Form]]]:
    """Those of the other languages. Of those with values, the most telling come first."""
    forms = [form for language, form in _catalogued() if language != reader]
    sized = [(len("".join(form.words)), max(form.words, key=len), form) for form in forms]
    with_values = [each for each in sized if each[2].words[1:] and re.search(r"\w", each[1])]
    plain = {form.text: form for form in forms if not form.words[1:]}
    return plain, sorted(with_values, key=lambda each: -each[0])


def _catalogued() -> Iterator[tuple[str, _Form]]:
    import polib

    for language, _name in settings.LANGUAGES[1:]:
        folder = Path(settings.LOCALE_PATHS[0], translation.to_locale(language), "LC_MESSAGES")
        for entry in polib.mofile(str(folder / "django.mo")):
            texts = [("en", entry.msgid), ("en", entry.msgid_plural)]
            texts += [(language, text) for text in (entry.msgstr, *entry.msgstr_plural.values())]
            for written_in, text in texts:
                if text and not entry.msgctxt:
                    yield written_in, _Form(text.strip(), entry.msgid, entry.msgid_plural)
