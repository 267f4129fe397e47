"""YAML, for Hermes: one entry of a top-level mapping, or one element of such an entry's list."""

import json
import re
from typing import Any

import yaml

from bridge.targets.files.block import newline_of
from bridge.targets.host_settings.addition import Addition, taken

_Pair = tuple[yaml.Node, yaml.Node]


def add(text: str, addition: Addition) -> str:
    if len(addition.keys) == 1:
        return _add_line(text, addition)
    section, name = addition.keys
    data, newline = _load(text), newline_of(text)
    entries = data.get(section) or {}
    if not isinstance(entries, dict):
        raise ValueError(f"{section} is not a mapping")
    if name in entries and addition.append:
        return _prepend(text, data, addition)
    if name in entries:
        if entries[name] != addition.value:
            raise taken(addition)
        return text
    value = [addition.value] if addition.append else addition.value
    line = f"{name}: {json.dumps(value, ensure_ascii=False)}"
    pair = _pair(yaml.compose(text, yaml.SafeLoader), section)
    if pair is None:
        addition.created = 1
        block = f"{section}:{newline}  {line}"
        changed = text + (block + newline if _ends_line(text) else newline + block)
    elif entries:
        mark = pair[1].value[0][0].start_mark
        after = ", " if _is_flow(pair[1]) else newline + " " * mark.column
        changed = text[: mark.index] + line + after + text[mark.index :]
    else:
        start, end = pair[0].end_mark.index, pair[1].end_mark.index
        addition.displaced = text[start:end]
        changed = f"{text[:start]}:{newline}  {line}{text[end:]}"
    return _checked(changed, data | {section: entries | {name: value}}, section)


def remove(text: str, addition: Addition) -> str:
    if len(addition.keys) == 1:
        line = re.escape(f"{addition.keys[0]}: {addition.value}")
        return re.sub(rf"(?m)^{line}\r?\n|\r?\n{line}\Z", "", text, count=1)
    section, name = addition.keys
    data = _load(text)
    outer = _pair(yaml.compose(text, yaml.SafeLoader), section)
    if outer is None or (ours := _pair(outer[1], name)) is None:
        return text
    if addition.append and (addition.created < 0 or data[section][name] != [addition.value]):
        return _drop(text, data, ours[1], addition)
    del data[section][name]
    pairs: list[_Pair] = outer[1].value
    index, end = pairs.index(ours), _end_of(ours[1])
    start = ours[0].start_mark.index
    if index:
        changed = text[: _line_end(text, start, outer[1], pairs[index - 1])] + text[end:]
    elif len(pairs) > 1:
        gap = text[end : pairs[1][0].start_mark.index]
        changed = text[:start] + text[end + len(gap) - len(gap.lstrip(", \r\n")) :]
    elif addition.created:
        head, tail = text[: outer[0].start_mark.index], text[max(end, _end_of(outer[1])) :]
        newline = newline_of(text)
        changed = head + tail.removeprefix(newline) if tail else head.removesuffix(newline)
    else:
        head, tail = text[: outer[0].end_mark.index], text[max(end, _end_of(outer[1])) :]
        changed = head + (addition.displaced or ": {}") + tail
    return _checked(changed, data, section)


def _add_line(text: str, addition: Addition) -> str:
    [key], newline = addition.keys, newline_of(text)
    if key in _load(text):
        return text
    line = f"{key}: {addition.value}"
    changed = text + (line + newline if _ends_line(text) else newline + line)
    return _checked(changed, _load(text) | {key: addition.value}, key)


def _prepend(text: str, data: dict[str, Any], addition: Addition) -> str:
    """``created`` becomes -1: not even the list is Signoff's."""
    section, name = addition.keys
    outer = _pair(yaml.compose(text, yaml.SafeLoader), section)
    pair = outer and _pair(outer[1], name)
    if not pair or not isinstance(elements := data[section][name], list):
        raise ValueError(f"{section}.{name} is not a list")
    if addition.value in elements:
        return text
    addition.created, mark, word = -1, pair[1].start_mark, json.dumps(addition.value)
    if _is_flow(pair[1]):
        at, inserted = mark.index + 1, word + ", " * bool(elements)
    else:
        at, inserted = mark.index, f"- {word}{newline_of(text)}{' ' * mark.column}"
    elements.insert(0, addition.value)
    return _checked(text[:at] + inserted + text[at:], data, section)


def _drop(text: str, data: dict[str, Any], node: yaml.Node, addition: Addition) -> str:
    section, name = addition.keys
    elements = data[section][name]
    if not isinstance(elements, list) or addition.value not in elements:
        return text
    index = elements.index(addition.value)
    start, end = node.value[index].start_mark.index, node.value[index].end_mark.index
    del elements[index]
    if not elements:
        changed = text[: node.start_mark.index] + " " * (not _is_flow(node)) + "[]"
        changed += text[_end_of(node) :]
    elif _is_flow(node) and not index:
        changed = text[:start] + text[node.value[1].start_mark.index :]
    elif _is_flow(node):
        changed = text[: node.value[index - 1].end_mark.index] + text[end:]
    else:
        changed = text[: text.rindex("-", 0, start)].rstrip(" ").rstrip("\r\n") + text[end:]
    return _checked(changed, data, section)


def _line_end(text: str, start: int, mapping: yaml.Node, previous: _Pair) -> int:
    """Where what stands before an entry ends, a comment of the person's included."""
    return _end_of(previous[1]) if _is_flow(mapping) else len(text[:start].rstrip())


def _ends_line(text: str) -> bool:
    return not text or text.endswith(("\n", "\r"))


def _is_flow(node: yaml.Node) -> bool:
    return bool(getattr(node, "flow_style", False))


def _end_of(node: yaml.Node) -> int:
    """A block's own end mark lies past the comments that follow it."""
    if isinstance(node, yaml.ScalarNode) or _is_flow(node):
        return int(node.end_mark.index)
    last = node.value[-1]
    return _end_of(last[1] if isinstance(last, tuple) else last)


def _pair(mapping: yaml.Node | None, key: str) -> _Pair | None:
    pairs: list[_Pair] = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next((pair for pair in reversed(pairs) if pair[0].value == key), None)


def _load(text: str) -> dict[str, Any]:
    try:
        data = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(
            f"it is not valid YAML{f' at line {mark.line + 1}' if mark else ''}"
        ) from None
    if not isinstance(data, dict):
        raise ValueError("its top level is not a mapping")
    return data


def _checked(text: str, expected: dict[str, Any], section: str) -> str:
    """YAML has many spellings, so no edit is trusted until it has been read back."""
    try:
        found = _load(text)
    except ValueError:
        found = {section: ["unreadable"]}
    if found | {section: found.get(section) or {}} != expected:
        raise ValueError(f"Signoff can't change {section} safely in the way that it is written")
    return text
