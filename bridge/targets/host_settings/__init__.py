"""Adding entries to a host's settings, and taking them back, with the rest left as it was typed.

Loading and saving would lose comments, order and spacing, so each syntax edits the text itself.
"""

from pathlib import Path

from bridge.targets.host_settings import json_text, toml_text, whole_text, yaml_text
from bridge.targets.host_settings.addition import Addition, Syntax

__all__ = ["Addition", "syntax_of"]


def syntax_of(path: Path, addition: Addition | None = None) -> Syntax:
    if addition and not addition.keys:
        return whole_text
    if path.suffix == ".toml":
        return toml_text
    return yaml_text if path.suffix == ".yaml" else json_text
