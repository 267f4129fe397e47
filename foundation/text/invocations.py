"""Every program that a shell line would start, however it is wrapped, and the files it would write.

``shell.split`` says what a line was for. This says all that it does, and none that it only
mentions. The before-tool hook uses it, so it imports nothing that takes time.
"""
# ruff: noqa: PTH111, PTH112, PTH118, PTH119

import os

from foundation.text.shell_tokens import substitutions, tokens, unquote

_MOST_NESTED = 8
_KEYWORDS = {"if", "then", "elif", "else", "do", "while", "until", "{", "!"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
#: Programs that run the rest of their words, each with its flags that take a value.
_WRAPPERS = {
    "builtin": "",
    "caffeinate": "-t -w",
    "command": "",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "watch": "-n --interval",
    "xargs": "-I -J -n -P -L -d -E -s -a --max-args --max-procs --delimiter --arg-file",
}
#: Programs that change the files which they are given, with their flags that take a value.
_CHANGERS = {
    "git mv": "",
    "git rm": "",
    "mv": "-S",
    "rm": "",
    "tee": "",
    "touch": "-r -t -d",
    "truncate": "-s -r",
    "unlink": "",
}
_COPIERS = {"cp", "install", "ln", "mv", "rsync"}
_PATCH_HEADS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")


class Invocation:
    """``words`` have lost their quotes. ``folder`` is where the line has changed to by then."""

    def __init__(self, words: list[str], folder: str, outputs: list[str], text: str = "") -> None:
        self.words, self.folder, self._outputs, self._input = words, folder, outputs, text
        name = words[0].replace("\\", "/").rpartition("/")[2] if words else ""
        self.program = name.removesuffix(".exe")

    def written(self) -> list[str]:
        """The files that it plainly changes. What a script or a compiler writes is not known."""
        names = [*self._outputs, *self._changed()]
        return [resolve(name, self.folder) for name in names if name and name[:5] != "/dev/"]

    def _changed(self) -> list[str]:
        name, words = self.program, self.words[1:]
        if name == "git" and words and not {"--cached", "-n", "--dry-run"} & set(words):
            name, words = f"git {words[0]}", words[1:]
        if name in ("apply_patch", "applypatch"):
            return patched("\n".join([self._input, *words]))
        if name == "dd":
            return [word[3:] for word in words if word.startswith("of=")]
        if name in ("sed", "gsed", "perl"):
            return _edited_in_place(words)
        files = _operands(words, _CHANGERS.get(name, ""))
        changed = files if name in _CHANGERS else []
        if name in _COPIERS and len(files) > 1:
            target = words[words.index("-t") + 1] if "-t" in words[:-1] else files[-1]
            sources = [file for file in files if file != target]
            if target[-1:] in "/." or len(sources) > 1 or self._is_folder(target):
                copies = [os.path.join(target, os.path.basename(file)) for file in sources]
                return [*(sources if changed else []), *copies]
            return changed or [target]
        return changed

    def _is_folder(self, name: str) -> bool:
        path = resolve(name, self.folder)
        # A path from someone's file must not make Windows call on a network share.
        return "-t" in self.words or (not path.startswith("//") and os.path.isdir(path))


def invocations(line: str, folder: str = "", _depth: int = 0) -> list[Invocation]:
    """In order. A wrapper such as ``sudo`` is one, and so is what it runs."""
    found: list[Invocation] = []
    outer: list[str] = []
    for parts, operator in _commands(line) if _depth < _MOST_NESTED else ():
        for kind, text in parts:
            inner = substitutions(text, is_document=kind == "document") if kind != "literal" else ()
            found += [each for one in inner for each in invocations(one, folder, _depth + 1)]
        words, outputs, text = _read(parts)
        if words or outputs:
            found += _opened(words, folder, outputs, text, _depth)
        if words[:1] in (["cd"], ["pushd"]) and words[-1] != "-":
            folder = resolve(words[-1] if words[1:] else "~", folder)
        if operator == "(":
            outer.append(folder)
        elif operator == ")" and outer:
            folder = outer.pop()
    return found


def resolve(path: str, folder: str) -> str:
    """With forward slashes, whichever system it is from."""
    for name, value in (("HOME", "~"), ("PWD", ".")):
        for variable in (f"${name}", f"${{{name}}}"):
            if f"{path}/".startswith(f"{variable}/"):
                path = value + path[len(variable) :]
    path = (os.path.expanduser(path) if path[:2] in ("~", "~/") else path).replace("\\", "/")
    whole = path if path[1:3] == ":/" else os.path.join(folder.replace("\\", "/"), path)
    return os.path.normpath(whole).replace("\\", "/")


def patched(patch: str) -> list[str]:
    """The files that a text for ``apply_patch`` names."""
    lines = (line.partition(": ") for line in patch.splitlines())
    return [path.strip() for head, _colon, path in lines if head in _PATCH_HEADS]


def _commands(line: str) -> list[tuple[list[tuple[str, str]], str]]:
    """Each command's tokens, with the operator after it. Words that only look like a command are
    left out: an array's, a function's name, a pattern of ``case``, and a test in ``[[ ]]``."""
    found: list[tuple[list[tuple[str, str]], str]] = []
    parts: list[tuple[str, str]] = []
    until = previous = ""
    for kind, text in (*tokens(line), ("operator", "\n")):
        words = [word for _kind, word in parts[:6] if word not in _KEYWORDS]
        if until:
            until = "" if text == until or (text == "esac" and until == ")") else until
            parts += [("literal" if kind != "word" else "data", text)]
            if not until:
                found.append((parts, ""))
                parts = []
        elif (text == "[[" and not words) or (text == "in" and words[:1] == ["case"]):
            until = "]]" if text == "[[" else ")"
        elif kind != "operator":
            parts.append((kind, text))
        elif (text == "(" and parts and previous.endswith("=")) or previous + text == ";;":
            until = ")"
        else:
            found.append(([] if text == "(" and words else parts, text))
            parts = []
        previous = text
    return found


def _read(parts: list[tuple[str, str]]) -> tuple[list[str], list[str], str]:
    """A command's words, the files that its output goes to, and the text on its input."""
    words: list[str] = []
    outputs, text, redirect = [], "", ""
    for kind, part in parts:
        if kind == "redirect":
            redirect = part
        elif kind != "word":
            text = part
        elif redirect:
            if ">" in redirect and not (redirect[-1] == "&" and part.strip("-0123456789") == ""):
                outputs.append(unquote(part))
            text, redirect = unquote(part) if redirect == "<<<" else text, ""
        elif words or not (part in _KEYWORDS or _is_assignment(part)):
            words.append(unquote(part))
    if words[:1] == ["function"]:
        words = words[3:]
    return words, outputs, text


def _opened(
    words: list[str], folder: str, outputs: list[str], text: str, depth: int
) -> list[Invocation]:
    whole = Invocation(words, folder, outputs, text)
    program, rest, inner = whole.program, words[1:], []
    if program in _SHELLS:
        return [whole, *invocations(_script(rest, text), folder, depth + 1)]
    if program in _WRAPPERS:
        inner = [_wrapped(program, rest)]
    elif program == "find":
        starts = (n for n, word in enumerate(rest, 1) if word in ("-exec", "-execdir", "-ok"))
        inner = [_up_to_terminator(rest[start:]) for start in starts]
    if program in ("eval", "watch"):
        return [whole, *invocations(" ".join(inner[0] if inner else rest), folder, depth + 1)]
    inner = [each for each in inner if each and depth < _MOST_NESTED]
    return [whole, *(one for each in inner for one in _opened(each, folder, [], text, depth + 1))]


def _script(words: list[str], text: str) -> str:
    """What a shell is given to run: after ``-c``, or else on its input."""
    valued = [word for word in words if word[:1] in ("-", "+") and word[-1] in "oO"]
    operands = _operands([word for word in words if word[:1] != "+"], " ".join(valued))
    flags = words[: words.index(operands[0])] if operands else words
    if any(flag[:1] == "-" and flag[1:].isalpha() and "c" in flag for flag in flags):
        return "".join(operands[:1])
    return text if not operands or "-s" in flags else ""


def _wrapped(program: str, words: list[str]) -> list[str]:
    valued, start = _WRAPPERS[program].split(), 0
    while start < len(words) and (words[start][:1] == "-" or _is_assignment(words[start])):
        if program in ("command", "sudo") and words[start] in ("-v", "-V", "-l"):
            return []
        start += 2 if words[start] in valued else 1
    return words[start + (program == "timeout") :]


def _up_to_terminator(words: list[str]) -> list[str]:
    return words[: next((n for n, word in enumerate(words) if word in (";", "+")), len(words))]


def _edited_in_place(words: list[str]) -> list[str]:
    flags = [word for word in words if word[:1] == "-"]
    if not any(flag[1:].lstrip("Enprsuwzl07")[:1] == "i" or flag[:4] == "--in" for flag in flags):
        return []
    scripts = [flag for flag in flags if flag in ("-f", "--expression") or flag.endswith("e")]
    scripts = [flag for flag in scripts if flag != "--in-place"]
    files = [word for word in _operands(words, " ".join(scripts)) if word]
    return files if scripts else files[1:]


def _operands(words: list[str], valued: str) -> list[str]:
    end = words.index("--") if "--" in words else len(words)
    pairs = zip(["", *words], words[:end], strict=False)
    plain = [word for before, word in pairs if word[:1] != "-" and before not in valued.split()]
    return plain + words[end + 1 :]


def _is_assignment(word: str) -> bool:
    name, sign, _value = word.partition("=")
    return bool(sign) and name.removesuffix("+").isidentifier()
