"""Pieces that the scenario and methodology payloads share."""

import re
from collections.abc import Collection
from typing import Annotated, Any

import yaml
from pydantic import BeforeValidator

from foundation.errors import InvalidError


def _one_line(value: object) -> object:
    # To YAML, a list's entry such as "- Run: make test" is a mapping.
    if isinstance(value, dict) and [type(each) for each in value.values()] == [str]:
        value = "{}: {}".format(*next(iter(value.items())))
    return " ".join(value.split()) if isinstance(value, str) else value


Line = Annotated[str, BeforeValidator(_one_line)]


class _PlainLoader(yaml.BaseLoader):
    """Every scalar stays text, so a keyword such as ``no`` or ``3.10`` is what was written."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise InvalidError("The YAML uses an alias (*name). Write the value out instead.")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """A repeated key would silently replace the first, and a null would be read as a word."""
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, value in node.value:
            if key.value in seen:
                raise InvalidError(
                    f"Line {key.start_mark.line + 1} has “{key.value}” a second time. Join the "
                    "two, or put a line of --- between two documents."
                )
            seen.add(key.value)
            if value.value in ("~", "null", "Null", "NULL") and not value.style:
                del mapping[key.value]
        return mapping


def load_yaml(text: str) -> list[Any]:
    """The documents in the text, which may have been pasted from a chat or a web page."""
    text = re.sub(r"^```.*", "", text.replace("\xa0", " "), flags=re.MULTILINE)
    try:
        return list(yaml.load_all(text, _PlainLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = "indent it with spaces, not tabs" if "'\\t'" in str(error) else error.problem
        raise InvalidError(f"Line {line} is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InvalidError("This is not a YAML text file, or is nested too deeply.") from None


def as_mapping(text: str, required: str) -> dict[str, Any] | None:
    """The text as YAML or JSON, if it is written as a mapping with the required key."""
    if not re.search(rf'^(?:\s*\{{.*"{required}"|{required}) *:', text, re.MULTILINE | re.DOTALL):
        return None
    documents = load_yaml(text)
    return documents[0] if len(documents) == 1 and isinstance(documents[0], dict) else None


def labelled_lines(text: str, labels: Collection[str]) -> tuple[list[str], dict[str, str]]:
    """Splits off the lines, after the first, that read ``Label: value``."""
    plain: list[str] = []
    values: dict[str, str] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        label, colon, value = line.partition(":")
        if plain and colon and label.lower() in labels:
            values[label.lower()] = value.strip()
        else:
            plain.append(line)
    return plain, values
