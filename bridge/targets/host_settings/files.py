"""Additions to a settings file on disk, planned first so that they can be shown."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bridge.targets.files.textfile import Made, TextFile
from bridge.targets.host_settings import Addition, syntax_of
from bridge.targets.plan import DeliveryError
from foundation.web.highlights import DiffLine


@dataclass(frozen=True)
class Rewrite:
    """``added`` leaves out what the person had already, which is not Signoff's to take back."""

    path: Path
    file: TextFile
    text: str
    added: list[Addition]

    @property
    def changes(self) -> bool:
        return self.text != self.file.text

    @property
    def is_whole(self) -> bool:
        """The file is Signoff's own: a plugin or a skill."""
        return any(not addition.keys for addition in self.added)

    @property
    def lines(self) -> list[DiffLine]:
        """Only Signoff's own entries, since the lines around them may hold a person's API keys."""
        text = ""
        for addition in map(replace, self.added):
            text = syntax_of(self.path, addition).add(text, addition)
        return [DiffLine("added", "+", line) for line in text.splitlines()]

    def write(self, made: Made) -> None:
        if not self.changes:
            self.file.tidy(made)
        elif not self.text and self.file.path in made:
            # Python leaves this beside a plugin that it has loaded.
            if self.path.suffix == ".py":
                shutil.rmtree(self.path.with_name("__pycache__"), ignore_errors=True)
            self.file.delete(made)
        else:
            self.file.replace(self.text, made, private=True)
            if not self.added:
                made.discard(self.file.path)


def plan_rewrite(
    path: Path, *, remove: Sequence[Addition], add: Sequence[Addition] = ()
) -> Rewrite:
    file = TextFile.read(path)
    text, added = file.text, []
    try:
        for addition in reversed(remove):
            text = syntax_of(path, addition).remove(text, addition)
        for addition in map(replace, add):
            before, text = text, syntax_of(path, addition).add(text, addition)
            if text != before:
                added.append(addition)
    except ValueError as error:
        raise DeliveryError(
            f"{path} was left alone, because {error}. Correct that, then try again."
        ) from None
    return Rewrite(path, file, text, added)
