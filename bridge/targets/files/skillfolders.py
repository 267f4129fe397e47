"""Skill folders that Signoff made. A ``.signoff`` file in each says so; no other is touched."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from bridge.targets.files.block import newline_of
from bridge.targets.files.bullets import digest, tag_of
from bridge.targets.files.markup import reads_the_same
from bridge.targets.files.textfile import (
    Made,
    TextFile,
    explained,
    make_folder,
    prune_folders,
    resolved,
)
from bridge.targets.plan import (
    PRESENT,
    ChangedMeanwhileError,
    DeliveryError,
    Earlier,
    Entry,
    Outcome,
    State,
    Step,
)
from foundation.errors import InvalidError
from foundation.text.limits import NEWLINE
from skills import document

SKILL = "SKILL.md"
DEED = ".signoff"
_NAME = re.compile(r"(?=.{1,64}\Z)[^\W_]+(?:-[^\W_]+)*")
#: What file managers leave in any folder that they have shown.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_NO_DEED = (FileNotFoundError, NotADirectoryError, PermissionError, ValueError, TypeError)


@dataclass(frozen=True, slots=True)
class Deed:
    """``folder`` keeps a person's copy of the folder from counting as Signoff's. ``checks`` are
    of the texts that Signoff wrote: two while one replaces the other, none once withdrawn."""

    target: str
    item: str
    folder: str
    checks: list[str]

    def write(self, folder: Path) -> None:
        TextFile.read(folder / DEED).replace(json.dumps(asdict(self)) + "\n", set())


def name_of(text: str) -> str | None:
    """The name in a skill's front matter, if it is safe as the name of a folder."""
    with suppress(InvalidError):
        if _NAME.fullmatch(name := document.parse(_plain(text)).name):
            return name
    return None


def plan_skills(
    *, target: str, root: Path, entries: Sequence[Entry], earlier: Mapping[str, Earlier], made: Made
) -> list[Step]:
    try:
        return _Planner(tag_of(target), root, earlier, made).plan(entries)
    except DeliveryError as error:
        return [Step.failing(str(root), error, list(entries))]


def purge_skills(*, target: str, root: Path, made: Made) -> None:
    """Remove the target's folders with everything in them. This needs no key."""
    for folder in _owned(root, tag_of(target)):
        _discard(folder, tag_of(target), made)
    _tidy(root, tag_of(target), made)


def folders_of(*, target: str, root: Path) -> list[Path]:
    return list(_owned(root, tag_of(target)))


def tags_in(root: Path) -> set[str]:
    """Of the items that any target has delivered to this folder of skills."""
    with suppress(OSError):
        deeds = (_deed_of(folder) for folder in root.iterdir() if (folder / SKILL).exists())
        return {deed.item for deed in deeds if deed}
    return set()


class _Planner:
    def __init__(self, tag: str, root: Path, earlier: Mapping[str, Earlier], made: Made) -> None:
        self.tag, self.root, self.earlier, self.made = tag, root, earlier, made
        self.owned = _owned(root, tag)
        self.items = {tag_of(item): item for item, last in earlier.items() if not last.erased}
        self.claimed: set[Path] = set()

    def plan(self, entries: Sequence[Entry]) -> list[Step]:
        wanted = {tag_of(entry.item): entry for entry in entries}
        steps = []
        for folder, deed in self.owned.items():
            entry = wanted.get(deed.item)
            try:
                step = self._revisit(folder, deed, entry)
            except DeliveryError as error:
                step = Step.failing(str(folder / SKILL), error, [entry] if entry else [])
                self.claimed.add(folder)
            steps.append(step)
        placed = {item for step in steps for item in step.outcomes}
        steps += [self._introduce(entry) for entry in entries if entry.item not in placed]
        return [*steps, Step(str(self.root), write=partial(_tidy, self.root, self.tag, self.made))]

    def _revisit(self, folder: Path, deed: Deed, entry: Entry | None) -> Step:
        """Keep, update or withdraw a folder that is already there."""
        file = TextFile.read(folder / SKILL)
        step = Step(str(folder / SKILL), before=file.text, after=file.text)
        item = self.items.get(deed.item)
        if item is None and entry is None:
            step.after, step.write = "", partial(_discard, folder, self.tag, self.made)
            return step
        text = _plain(file.text)
        approved = entry is not None and _is_same(text, entry.text)
        changed = file.exists and not approved and _check(text) not in deed.checks
        if item and changed and not _is_same(text, self.earlier[item].text):
            step.edits[item] = text
        if entry and step.edits and not self.earlier[entry.item].gives_way(text):
            step.outcomes[entry.item] = Outcome(State.EDITED)
        elif entry and not file.exists and deed.checks and self._was_deleted(entry):
            step.outcomes[entry.item] = Outcome(State.DELETED)
        elif entry and name_of(entry.text) == folder.name:
            step.outcomes[entry.item] = Outcome(State.DELIVERED)
            if not approved:
                step.after = entry.text.replace("\n", newline_of(file.text))
            if not approved or deed.checks != [_check(text)]:
                step.write = partial(_update, folder, deed, file, step.after)
        else:
            step.after, step.write = "", partial(_withdraw, folder, deed, file, self.made)
        if step.outcomes or _extras(folder):
            self.claimed.add(folder)
        return step

    def _was_deleted(self, entry: Entry) -> bool:
        last = self.earlier.get(entry.item)
        if last is None or last.place != str(self.root / (name_of(entry.text) or "") / SKILL):
            return False
        # With the whole folder of skills gone, nobody singled this one out.
        return last.state is State.DELETED or (last.state in PRESENT and self.root.exists())

    def _introduce(self, entry: Entry) -> Step:
        name = name_of(entry.text)
        if name is None:
            note = "Its name can't be a folder's. Use letters, digits and single hyphens."
            return Step(str(self.root), {entry.item: Outcome(State.BLOCKED, note)})
        folder = self.root / name
        step = Step(str(folder / SKILL))
        foreign = folder not in self.owned and (folder.exists() or folder.is_symlink())
        theirs = _deed_of(folder) if foreign else None
        if theirs and theirs.item == tag_of(entry.item):
            return self._share(folder, theirs, entry)
        if foreign and entry.came_from(folder / SKILL) and os.path.isfile(folder / SKILL):  # noqa: PTH113
            outcome = Outcome(State.AT_SOURCE)
        elif foreign or folder in self.claimed:
            note = f"Another skill has the folder {name}. Rename one of the two."
            outcome = Outcome(State.BLOCKED, note)
        elif self._was_deleted(entry):
            outcome = Outcome(State.DELETED)
        else:
            outcome = Outcome(State.DELIVERED)
            deed = Deed(self.tag, tag_of(entry.item), name, [_check(entry.text)])
            step.after, step.write = (
                entry.text,
                partial(_create, folder, deed, entry.text, self.made),
            )
            self.claimed.add(folder)
        step.outcomes[entry.item] = outcome
        return step

    def _share(self, folder: Path, deed: Deed, entry: Entry) -> Step:
        """Another target made this item's folder, and may be gone. Unless the folder holds the
        approved text or a person's edit, this target takes it over."""
        try:
            file = TextFile.read(folder / SKILL)
        except DeliveryError as error:
            return Step.failing(str(folder / SKILL), error, [entry])
        check = _check(file.text)
        if file.exists and (check == _check(entry.text) or check not in deed.checks):
            return Step(str(folder / SKILL), {entry.item: Outcome(State.AT_SOURCE)})
        self.claimed.add(folder)
        return Step(
            str(folder / SKILL),
            {entry.item: Outcome(State.DELIVERED)},
            before=file.text,
            after=entry.text,
            write=partial(_update, folder, replace(deed, target=self.tag), file, entry.text),
        )


def _plain(text: str) -> str:
    return re.sub(r"[\ud800-\udfff]", "\ufffd", NEWLINE.sub("\n", text))


def _check(text: str) -> str:
    return digest("\n".join(line.rstrip() for line in _plain(text).strip().split("\n")), 16)


def _is_same(text: str, approved: str) -> bool:
    """A formatter's rewrite is the same skill."""
    if _check(text) == _check(approved):
        return True
    with suppress(InvalidError):
        one, other = document.parse(text), document.parse(_plain(approved))
        return one.front == other.front and reads_the_same(one.body, other.body)
    return False


def _deed_of(folder: Path) -> Deed | None:
    with suppress(*_NO_DEED):
        deed = Deed(**json.loads((folder / DEED).read_bytes()))
        if deed.folder == folder.name and not folder.is_symlink():
            return deed
    return None


def _owned(root: Path, tag: str) -> dict[Path, Deed]:
    with explained("read", root):
        folders = sorted(root.iterdir()) if root.exists() else []
        return {f: deed for f in folders if (deed := _deed_of(f)) and deed.target == tag}


def _extras(folder: Path) -> bool:
    """Whether a person has put files of their own in the folder."""
    with explained("read", folder):
        names = {path.name for path in folder.iterdir()} - {SKILL, DEED} - _LITTER
    return any(not name.endswith(".signoff-draft") for name in names)


def _staging(root: Path, tag: str) -> Path:
    return root / f".signoff-draft-{tag}"


def _create(folder: Path, deed: Deed, text: str, made: Made) -> None:
    """The folder appears whole or not at all."""
    staging = _staging(folder.parent, deed.target)
    with explained("write", folder):
        make_folder(resolved(folder.parent), made)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            deed.write(staging)
            TextFile.read(staging / SKILL).replace(text, set())
            if folder.exists() or folder.is_symlink():
                raise ChangedMeanwhileError(f"{folder} is in the way. Move it, then retry.")
            staging.rename(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _update(folder: Path, deed: Deed, file: TextFile, text: str) -> None:
    if text != file.text:
        replace(deed, checks=[*deed.checks[-1:], _check(file.text), _check(text)]).write(folder)
        file.replace(text, set())
    replace(deed, checks=[_check(text)]).write(folder)


def _withdraw(folder: Path, deed: Deed, file: TextFile, made: Made) -> None:
    """Files that a person added stay, and with them the deed, so that erasure finds them."""
    if (folder / SKILL).is_symlink():
        with explained("remove", folder / SKILL):
            (folder / SKILL).unlink()
    elif file.exists:
        file.delete(set())
    if not _extras(folder):
        _discard(folder, deed.target, made)
    elif deed.checks:
        replace(deed, checks=[]).write(folder)


def _discard(folder: Path, tag: str, made: Made) -> None:
    """Renamed first: a crash half-way could otherwise leave the text without its deed."""
    staging = _staging(folder.parent, tag)
    with explained("remove", folder):
        shutil.rmtree(staging, ignore_errors=True)
        folder.rename(staging)
    _tidy(folder.parent, tag, made)


def _tidy(root: Path, tag: str, made: Made) -> None:
    with explained("clear up", root):
        if _staging(root, tag).exists():
            shutil.rmtree(_staging(root, tag))
        prune_folders(resolved(root), made)
