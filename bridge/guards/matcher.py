"""What a tool call would do that a guard is about. The hook, ``guard check`` and the card's past
calls all ask here, so they agree. It imports nothing that takes time."""
# ruff: noqa: PTH110, PTH113, PTH118, PTH120, PTH123

import os

from bridge.guards import patterns
from foundation.text.invocations import Invocation, invocations, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    Shape = Mapping[str, Any]


class Deed:
    """A command that a guard names, or an edit of its path. ``is_allowed`` if a word excuses it."""

    def __init__(self, what: str, folder: str, *, is_allowed: bool = False) -> None:
        self.what, self.folder, self.is_allowed = what, folder, is_allowed


class Call:
    """A shell ``line``, or an edit of ``paths``, made in ``folder``.

    The ``name`` of its project shows where a path's root is, if the folder is not on this computer.
    """

    def __init__(
        self, folder: str, line: str = "", paths: "Sequence[str]" = (), name: str = ""
    ) -> None:
        self._name = name
        self.folder, self.line = resolve(folder, "") if folder else "/", line
        self.paths = [resolve(path, self.folder) for path in paths]
        self._invocations: list[Invocation] | None = None

    @property
    def invocations(self) -> list[Invocation]:
        if self._invocations is None:
            self._invocations = invocations(self.line, self.folder)
        return self._invocations

    def edits(self) -> list[str]:
        return [*self.paths, *(path for each in self.invocations for path in each.written())]

    def deeds(self, guard: "Shape") -> list[Deed]:
        """``guard`` is a guard's payload."""
        if glob := guard["path"]:
            glob = resolve(glob, "") if glob[:2] == "~/" else glob
            roots = ((path, self.root_of(path)) for path in self.edits())
            return [Deed(path, root) for path, root in roots if patterns.covers(glob, path, root)]
        return [
            Deed(
                " ".join([each.program, *each.words[1:]]),
                _moved(each),
                is_allowed=patterns.is_excused(guard["unless"], each.program, each.words[1:]),
            )
            for each in self.invocations
            if each.words and patterns.is_about(guard["command"], each.program, each.words[1:])
        ]

    def breaches(
        self, guards: "Sequence[Shape]", project_at: "Callable[[str], str]"
    ) -> "list[tuple[Shape, Deed]]":
        """Each guard that it breaks. One with a ``project`` holds where the deed is done."""
        found = []
        for guard in guards:
            for deed in (deed for deed in self.deeds(guard) if not deed.is_allowed):
                if not guard["project"] or guard["project"] == project_at(
                    self.place_of(deed.folder)
                ):
                    found.append((guard, deed))
                    break
        return found

    def place_of(self, path: str) -> str:
        """The folder that stands for its project."""
        return _main_checkout(self.root_of(path))

    def root_of(self, path: str) -> str:
        """Its repository. What is in none is taken to be of the folder that the call is made in."""
        if repository := _repository_of(path):
            return repository
        own = _repository_of(self.folder) or self.folder
        above, named, _below = path.partition(f"/{self._name}/")
        is_outside = self._name and named and not path.startswith(f"{own}/")
        return f"{above}/{self._name}" if is_outside else own


def refusal(breaches: "Sequence[tuple[Shape, Deed]]") -> str:
    """What the agent is told. The tags keep the rules out of the stored conversation."""
    if not breaches:
        return ""
    guard, deed = breaches[0]
    what = f"this edit of {deed.what}" if guard["path"] else f"`{deed.what[:80]}`"
    rules = "".join(dict.fromkeys(guard["why"] for guard, _deed in breaches))
    way_on = (
        "It is always refused. Follow the rule, and do not look for a way around the guard."
        if any(guard["block"] for guard, _deed in breaches)
        else "Follow the rule. If the person asked for an exception, make the same call again."
    )
    return (
        f"A Signoff guard stopped {what}, and nothing in the call was done. The person's rule:\n"
        f"<signoff-context>\n{rules}</signoff-context>\n{way_on}"
    )


def _repository_of(path: str) -> str:
    # A path from someone's file must not make Windows call on a network share.
    home = resolve("~", "")
    while path != home and path != os.path.dirname(path) and not path.startswith("//"):
        if os.path.exists(os.path.join(path, ".git")):
            return path
        path = os.path.dirname(path)
    return ""


def _main_checkout(root: str) -> str:
    """A worktree is of its repository's project."""
    if not os.path.isfile(pointer := os.path.join(root, ".git")):
        return root
    with open(pointer, encoding="utf-8", errors="replace") as stream:
        git = resolve(stream.read(4096).partition("gitdir:")[2].strip(), root)
    main, is_worktree, _name = git.partition("/.git/worktrees/")
    return main if is_worktree else root


def _moved(each: Invocation) -> str:
    is_moved = each.program in ("git", "make", "go", "pnpm") and each.words[1:2] == ["-C"]
    return resolve("".join(each.words[2:3]), each.folder) if is_moved else each.folder
