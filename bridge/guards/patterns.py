"""Whether a command or a path is one that a guard is about.

The before-tool hook uses this, so it imports nothing that takes time.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

#: Flags that come before a subcommand and take a value, and those that may.
_GLOBAL = {
    *("-C", "-c", "-R", "-H", "--repo", "--git-dir", "--work-tree", "--namespace", "--context"),
    *("--prefix", "--cwd", "--dir", "--directory", "--filter", "--workspace", "--project"),
    *("--profile", "--region", "--file", "--config", "--host", "--env-file", "--project-name"),
}
_PERHAPS_GLOBAL = {"-f", "-F", "-n", "-p", "-w"}
#: Flags whose value is prose, which may look like anything.
_PROSE = {"--message", "--title", "--body", "--subject", "--notes", "--grep", "--description"}
_SHORT_PROSE = {"git": "m", "gh": "tb", "glab": "t", "grep": "e", "rg": "e"}
#: For these, ``-race`` is one flag and not four.
_LONG_WITH_ONE_DASH = {
    *("go", "gofmt", "find", "java", "javac", "terraform", "tofu", "gcc", "g++", "clang"),
    *("ffmpeg", "openssl", "xcodebuild", "swiftc", "sqlite3", "mvn", "gradle", "gradlew"),
}
#: These hand what follows ``--`` to another program, as flags.
_PASSING_ON = {"npm", "pnpm", "yarn", "bun", "cargo", "mise", "just", "tox"}


class Arguments:
    """A command's words after its program, sorted into flags and the rest."""

    def __init__(self, program: str, words: "Sequence[str]") -> None:
        self._program = program
        #: Each flag with what may be its value, and each other word with the flag before it.
        self.flags: list[tuple[str, str]] = []
        self.operands: list[tuple[str, str]] = []
        before, is_over, is_prose = "", False, False
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if is_prose:
                before, is_prose = "", False
            elif is_over or word[:1] != "-" or word == "-":
                self.operands.append((word, before))
                before = ""
            else:
                name, sign, value = word.partition("=")
                is_over = word == "--" and program not in _PASSING_ON
                if value.lower() != "false":
                    self.flags.append((name, value if sign else following))
                    self.flags += self._cluster(word, following)
                before = "" if sign else word
                is_prose = before in _PROSE or self._ends_in_prose(before)

    def has(self, wanted: str) -> bool:
        """``wanted`` is a flag, perhaps with ``=VALUE``, or another word, anywhere."""
        return any(self._has(choice) for choice in wanted.split("|"))

    def begins_with(self, path: "Sequence[str]", start: int = 0, is_first: bool = True) -> bool:
        """Whether these are its first operands, when the values of flags are passed over."""
        for index in range(start, len(self.operands) if path else 0):
            word, flag = self.operands[index]
            is_value = is_first and flag in _GLOBAL
            fits = not is_value and any(fits_wildcards(each, word) for each in path[0].split("|"))
            if fits and self.begins_with(path[1:], index + 1, False):
                return True
            is_odd = is_first and (word[:1] == "+" or (flag and not _is_bare(word)))
            if not (is_odd or flag in _GLOBAL or flag in _PERHAPS_GLOBAL):
                break
        return not path

    def _has(self, wanted: str) -> bool:
        if wanted[:1] != "-":
            return any(fits_wildcards(wanted, word.removeprefix("./")) for word, _ in self.operands)
        name, sign, value = wanted.partition("=")
        if any(name == one and (not sign or fits_wildcards(value, its)) for one, its in self.flags):
            return True
        letters = [letter for letter, _value in self._cluster(wanted, "") if not sign]
        return len(letters) > 1 and all(map(self._has, letters))

    def _cluster(self, word: str, following: str) -> list[tuple[str, str]]:
        """``-am`` is ``-a -m``, and ``-XPOST`` is ``-X POST``."""
        letters: list[tuple[str, str]] = []
        if self._program in _LONG_WITH_ONE_DASH or len(word) < 3 or not word[1].isalpha():
            return letters
        for index, letter in enumerate(word[1:], 2):
            letters.append((f"-{letter}", word[index:] or following))
            is_last = letter in _SHORT_PROSE.get(self._program, "") or not word[index:].isalpha()
            if is_last or (letter.isupper() and len(word) - index > 2):
                break
        return letters

    def _ends_in_prose(self, flag: str) -> bool:
        last, value = (self._cluster(flag, "") or [(flag, "")])[-1]
        return len(last) == 2 and not value and last[1] in _SHORT_PROSE.get(self._program, "")


def is_about(command: "Sequence[str]", program: str, words: "Sequence[str]") -> bool:
    """Whether a program that is given these words does what the guard's ``command`` names.

    The plain words that follow the guard's program are its subcommand, and have to come first.
    Flags, paths and whatever follows either may stand anywhere.
    """
    if not any(fits_wildcards(name, program) for name in command[0].split("|")):
        return False
    given, wanted = Arguments(program, words), command[1:]
    count = next((n for n, word in enumerate(wanted) if not _is_bare(word)), len(wanted))
    asks_for_help = given.has("--help") and "--help" not in wanted
    return given.begins_with(wanted[:count]) and all(map(given.has, wanted[count:])) > asks_for_help


def is_excused(unless: "Sequence[str]", program: str, words: "Sequence[str]") -> bool:
    return any(map(Arguments(program, words).has, unless))


def covers(glob: str, path: str, root: str) -> bool:
    """As in ``.gitignore``: a glob with a slash begins at the root, and a folder holds its files.

    One that begins with a slash may also be a whole path, and one that begins with ``*/`` is
    meant for any depth.
    """
    before, _brace, rest = glob.partition("{")
    choices, is_closed, after = rest.partition("}")
    if is_closed and "," in choices and "{" not in after:
        return any(covers(before + each + after, path, root) for each in choices.split(","))
    steps = glob.removeprefix("./").rstrip("/").split("/")
    steps[:1] = ["**", "*"] if glob[:2] == "*/" else steps[:1]
    steps = [*["**"] * (len(steps) == 1 and glob[:2] != "./"), *steps]
    steps += ["*", "**"] if glob.endswith("/") or steps[-1] == "**" else ["**"]
    root = root.rstrip("/") + "/"
    if path.startswith(root) and _walks(list(filter(None, steps)), path[len(root) :].split("/")):
        return True
    is_whole = glob[:1] == "/" or glob[1:3] == ":/"
    if is_whole or (steps[0] == "**" and not path.startswith(root)):
        return _walks(steps, path.split("/") if is_whole else path.split("/")[-1:])
    return False


def fits_wildcards(pattern: str, text: str) -> bool:
    """``*`` is any text. Nothing else is special, so a URL may have its ``?``."""
    first, *rest = pattern.split("*")
    if not rest:
        return pattern == text
    position = len(first)
    for piece in rest[:-1]:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text.startswith(first) and text[position:].endswith(rest[-1])


def _walks(steps: list[str], names: list[str]) -> bool:
    reached = {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and _fits_name(step, names[n])}
    return len(names) in reached


def _fits_name(step: str, name: str) -> bool:
    """``[id].tsx`` is a name as well as a choice of letters."""
    if "?" not in step and "[" not in step:
        return fits_wildcards(step, name)
    from fnmatch import fnmatchcase

    return fits_wildcards(step, name) or fnmatchcase(name, step)


def _is_bare(word: str) -> bool:
    return word[:1].isalpha() and all(char.isalnum() or char in "-_:|" for char in word)
