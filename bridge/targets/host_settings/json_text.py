"""JSON, and the comments, bare keys and trailing commas that Gemini CLI and OpenClaw allow."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bridge.targets.files.block import newline_of
from bridge.targets.host_settings.addition import Addition, nested, taken

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\r\n]*|/\*.*?\*/)
    |"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|[{}\[\]:,]|[\w$.+-]+|(?P<bad>.)""",
    re.DOTALL | re.VERBOSE,
)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(slots=True)
class _Node:
    """``lead`` is where its key starts, and ``comma`` where the one after it stands."""

    lead: int
    start: int
    end: int = 0
    opener: str = ""
    key: str = ""
    scalar: Any = None
    comma: int | None = None
    children: list["_Node"] = field(default_factory=list)

    def child(self, key: str) -> "_Node | None":
        return next((child for child in reversed(self.children) if child.key == key), None)

    @property
    def value(self) -> Any:
        if self.opener == "{":
            return {child.key: child.value for child in self.children}
        return [child.value for child in self.children] if self.opener else self.scalar


def load(text: str) -> Any:
    return _Parser(text).document().value


def add(text: str, addition: Addition) -> str:
    keys = addition.keys
    value = [addition.value] if addition.append else addition.value
    if not text.strip():
        addition.created, addition.displaced = len(keys) + addition.append, text
        return json.dumps(nested(keys, value), indent=2, ensure_ascii=False) + "\n"
    trail = _trail(_Parser(text).document(), keys)
    holder, missing = trail[-1], keys[len(trail) - 1 :]
    if not missing and not addition.append:
        if holder.value != value:
            raise taken(addition)
        return text
    if holder.opener != ("{" if missing else "["):
        name = ".".join(keys[: len(trail) - 1]) or "its top level"
        raise ValueError(f"{name} is not {'an object' if missing else 'a list'}")
    if not missing and addition.value in holder.value:
        return text
    addition.created = len(missing) - (not addition.append)
    addition.displaced = None
    if not holder.children and not (inside := text[holder.start + 1 : holder.end - 1]).strip():
        addition.displaced = inside
    if missing:
        return _insert(text, holder, f"{json.dumps(missing[0])}: ", nested(missing[1:], value))
    return _insert(text, holder, "", addition.value)


def remove(text: str, addition: Addition) -> str:
    if not text.strip():
        return text
    trail = _trail(_Parser(text).document(), addition.keys)
    if len(trail) <= len(addition.keys):
        return text
    if addition.append:
        ours = [node for node in trail[-1].children if _is_ours(node.value, addition.value)]
        if not ours:
            return text
        trail.append(ours[-1])
    # What Signoff created goes with it, unless the person has put something else there since.
    spare = addition.created
    while spare and len(trail) > 1 and len(trail[-2].children) == 1:
        trail.pop()
        spare -= 1
    displaced = None if spare else addition.displaced
    if len(trail) == 1:
        return displaced or ""
    return _cut(text, trail[-2], trail[-1], displaced)


def _is_ours(found: Any, added: Any) -> bool:
    """A hook is still Signoff's after its timeout was changed, as long as it runs nothing else."""
    return bool(found == added or _commands(found) == _commands(added) != [])


def _commands(value: Any) -> list[Any]:
    hooks = value.get("hooks") if isinstance(value, dict) else None
    if not isinstance(hooks, list):
        return []
    return [hook.get("command") if isinstance(hook, dict) else hook for hook in hooks]


def _trail(root: _Node, keys: list[str]) -> list[_Node]:
    trail = [root]
    for key in keys:
        if (node := trail[-1].child(key)) is None:
            break
        trail.append(node)
    return trail


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _insert(text: str, holder: _Node, label: str, value: Any) -> str:
    step = found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "
    outer, last = _indent_at(text, holder.start), holder.children[-1] if holder.children else None
    if last and "\n" not in text[holder.start : last.lead]:
        member = f", {label}{json.dumps(value, ensure_ascii=False)}"
        return text[: last.end] + member + text[last.end :]
    newline = newline_of(text)
    indent = _indent_at(text, last.lead) if last else outer + step
    lines = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}"
    member = lines.replace("\n", newline + indent)
    if last:
        return f"{text[: last.end]},{member}{text[last.end :]}"
    inside = text[holder.start + 1 : holder.end - 1]
    rest = inside if inside.strip() else newline + outer
    return text[: holder.start + 1] + member + rest + text[holder.end - 1 :]


def _cut(text: str, holder: _Node, node: _Node, displaced: str | None) -> str:
    index = next(index for index, child in enumerate(holder.children) if child is node)
    comma = holder.children[index - 1].comma if index else None
    start = (comma or holder.start) + 1
    if text[start : node.lead].strip():
        # A comment of the person's stands there, and may need its line ending.
        start = node.lead
    if comma:
        return text[:comma] + text[comma + 1 : start] + text[node.end :]
    rest = text[node.end : holder.end - 1]
    if node.comma:
        rest = text[node.end : node.comma] + text[node.comma + 1 : holder.end - 1]
    inside = text[holder.start + 1 : start] + rest
    if not inside.strip():
        inside = displaced or ""
    return text[: holder.start + 1] + inside + text[holder.end - 1 :]


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: Iterator[re.Match[str]] = (
            token for token in _TOKEN.finditer(text) if not token["space"]
        )

    def document(self) -> _Node:
        try:
            root = self._node(self._next())
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if extra := next(self.tokens, None):
            raise self._unexpected(extra)
        return root

    def _next(self) -> re.Match[str]:
        if token := next(self.tokens, None):
            return token
        raise ValueError("it is not valid JSON, as it ends too early")

    def _unexpected(self, token: re.Match[str]) -> ValueError:
        line = self.text.count("\n", 0, token.start()) + 1
        return ValueError(f"it is not valid JSON at line {line}")

    def _node(self, token: re.Match[str]) -> _Node:
        node = _Node(token.start(), token.start(), token.end())
        if token[0] not in _CLOSERS:
            node.scalar = self._scalar(token)
            return node
        node.opener, closer = token[0], _CLOSERS[token[0]]
        token = self._next()
        while token[0] != closer:
            child = self._member(token) if node.opener == "{" else self._node(token)
            node.children.append(child)
            token = self._next()
            if token[0] == ",":
                child.comma, token = token.start(), self._next()
            elif token[0] != closer:
                raise self._unexpected(token)
        node.end = token.end()
        return node

    def _member(self, token: re.Match[str]) -> _Node:
        key = str(self._scalar(token))
        if (colon := self._next())[0] != ":":
            raise self._unexpected(colon)
        node = self._node(self._next())
        node.key, node.lead = key, token.start()
        return node

    def _scalar(self, token: re.Match[str]) -> Any:
        if token["bad"] or token[0][0] in "{}[]:,":
            raise self._unexpected(token)
        with suppress(ValueError):
            return json.loads(token[0])
        return token[0].strip("'\"")
