"""``SKILL.md`` as the Agent Skills format defines it: reading one, and writing a valid one."""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import yaml

from conversations.calls import details
from foundation.errors import InvalidError
from foundation.text.markdown import front_matter_fields
from skills import conf

MAX_NAME = 64
MAX_PUBLISHED_DESCRIPTION = 1024
_STANDARD_KEYS = {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
_GRANTING_KEYS = {"allowed-tools", "hooks"}
_FRONT = re.compile(r"\A\ufeff?\s*---[ \t]*\r?\n(.*?)^---[ \t]*\r?$\n?", re.DOTALL | re.MULTILINE)
_EMBEDDED_COMMAND = re.compile(r"(?:^|\s)!`[^`\n]+`|^[ \t>]*(?:```+|~~~+)[ \t]*!", re.MULTILINE)
_EXAMPLE = "Start it with a line of ---, then name: and description:, then --- again."


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    description: str
    body: str
    front: dict[str, Any]

    @property
    def synthesized(self) -> bool:
        metadata = self.front.get("metadata")
        return isinstance(metadata, dict) and metadata.get("origin") == "synthesized"

    @property
    def grants(self) -> list[str]:
        """What would let the skill act without the person being asked."""
        keys = sorted(_GRANTING_KEYS.intersection(self.front))
        return keys + ["an embedded shell command"] * bool(_EMBEDDED_COMMAND.search(self.body))


def has_front_matter(text: str) -> bool:
    return bool(re.match(r"\ufeff?\s*---[ \t]*\r?\n", text))


def parse(text: str) -> Document:
    """Reads any published skill, however large, and whatever other keys it has."""
    match = _FRONT.match(text)
    if not match:
        raise InvalidError(f"This SKILL.md has no complete front matter. {_EXAMPLE}")
    front = front_matter_fields(match[1])
    name, description = front.get("name"), front.get("description")
    if not isinstance(name, str) or not name.strip():
        raise InvalidError(f"This SKILL.md has no name. {_EXAMPLE}")
    if not isinstance(description, str) or not description.strip():
        raise InvalidError("This SKILL.md has no description. Add one that says when to use it.")
    return Document(name.strip(), description.strip(), text[match.end() :], front)


def check_synthesized(text: str) -> Document:
    """Raises unless the text keeps to the limits on what Signoff itself writes."""
    document = parse(text)
    if (size := len(text.encode())) > conf.MAX_BYTES():
        raise InvalidError(
            f"This skill has {size:,} bytes. Shorten it to {conf.MAX_BYTES():,} or fewer."
        )
    if document.grants:
        raise InvalidError(
            f"A synthesized skill may not hold {' or '.join(document.grants)}. Take that out."
        )
    check_standard(text, conf.MAX_DESCRIPTION())
    return document


def check_name(name: str) -> None:
    if name != slug(name):
        raise InvalidError(
            f"A skill's name is 1 to {MAX_NAME} lowercase letters, digits and single hyphens. "
            f"Try {slug(name)}."
        )


def check_standard(text: str, max_description: int = MAX_PUBLISHED_DESCRIPTION) -> None:
    """Raises for what the format's reference validator refuses."""
    document = parse(text)
    check_name(document.name)
    if len(document.description) > max_description:
        raise InvalidError(
            f"The description has {len(document.description):,} characters. "
            f"Shorten it to {max_description:,} or fewer."
        )
    if extra := sorted(set(document.front) - _STANDARD_KEYS):
        raise InvalidError(f"Agent Skills has no key {extra[0]!r}. Move it under metadata.")
    source = text[: len(text) - len(document.body)].strip().removeprefix("---").removesuffix("---")
    try:
        tokens = {type(token) for token in yaml.scan(source)}
        yaml.load(source, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise InvalidError(
            "The front matter is not valid YAML. Put its values in quotes."
        ) from None
    refused = {yaml.FlowMappingStartToken, yaml.FlowSequenceStartToken, yaml.AnchorToken}
    if tokens & refused or "---" in source:
        raise InvalidError("Write the front matter without [ ], { }, anchors or a further ---.")


def build(name: str, description: str, body: str, *, synthesized: bool = True) -> str:
    """A valid ``SKILL.md``. The name and description are made to fit; the body is not."""
    summary = re.sub(r"-{3,}", "-", details.one_line(description))
    summary = details.clip(summary.replace("<", "").replace(">", ""), conf.MAX_DESCRIPTION())
    front = [f"name: {_scalar(slug(name))}", f"description: {_scalar(summary)}"]
    if synthesized:
        front += ["metadata:", "  origin: synthesized", "  generator: signoff"]
    text = "\n".join(["---", *front, "---", "", body.strip(), ""])
    if synthesized:
        check_synthesized(text)
    return text


def renamed(text: str, name: str) -> str:
    return re.sub(r"(?m)^name:[^\r\n]*", f"name: {_scalar(slug(name))}", text, count=1)


def slug(text: str) -> str:
    """Hosts take only ASCII names, so a name in another script gives way to a digest of it."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    name = "-".join(re.findall(r"[a-z0-9]+", plain))
    if len(name) > MAX_NAME:
        name = name[: MAX_NAME + 1].rsplit("-", 1)[0][:MAX_NAME]
    return name or f"skill-{digest(text)[:8]}"


def digest(text: str) -> str:
    """SHA-256 of the content, whatever its line endings and trailing space."""
    lines = (line.rstrip() for line in text.lstrip("\ufeff").strip().splitlines())
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()


def _scalar(value: str) -> str:
    plain = re.fullmatch(r"[a-z][a-z0-9-]*", value) and yaml.safe_load(value) == value
    return value if plain else json.dumps(value, ensure_ascii=False)
