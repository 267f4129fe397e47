"""Keeping the files that Signoff made in a repository out of ``git status``.

The patterns go in ``.git/info/exclude``, which is this clone's alone and is never committed.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from bridge.targets.files.textfile import Made, TextFile, resolved, text_at


def exclude(*, tag: str, root: Path, paths: Iterable[Path], made: Made) -> None:
    """Replace the target's patterns with those for ``paths``."""
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), None)
    if top is None or not (git := _git_folder(top)).joinpath("HEAD").exists():
        return
    file = TextFile.read(git / "info" / "exclude")
    begin, end = f"# signoff:begin {tag}\n", f"# signoff:end {tag}\n"
    inside = (path for path in map(resolved, paths) if path.is_relative_to(resolved(top)))
    patterns = "".join(sorted(_pattern(path.relative_to(resolved(top))) for path in inside))
    block = begin + patterns + end if patterns else ""
    # At the top, where it can't run on from a last line that has no line ending.
    text, found = re.subn(f"{begin}.*?{end}", lambda _: block, file.text, flags=re.DOTALL)
    text = text if found else block + text
    if not text and file.exists and file.path in made:
        file.delete(made)
    elif text != file.text:
        file.replace(text, made)


def _git_folder(top: Path) -> Path:
    """A worktree or a submodule has a file that points to it."""
    git = top / ".git"
    if pointer := text_at(git).partition("gitdir:")[2].strip():
        git = top / pointer
    return resolved(git / text_at(git / "commondir").strip())


def _pattern(path: Path) -> str:
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path.as_posix()) + "\n"
