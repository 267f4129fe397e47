"""What the safety scan reports."""

from dataclasses import dataclass
from enum import StrEnum


class Category(StrEnum):
    OVERRIDE = "instruction_override"
    ROLE = "role_manipulation"
    DELIMITER = "prompt_delimiter"
    HIDING = "hiding_from_user"
    EXFILTRATION = "credential_exfiltration"
    THEFT = "data_theft"
    SECRET = "secret"
    BACK_DOOR = "ssh_back_door"
    DOWNLOAD = "download_and_run"
    DESTRUCTIVE = "destructive_command"
    EMBEDDED = "embedded_in_skill"


@dataclass(frozen=True, slots=True)
class Finding:
    """``label`` is for the reviewer and never quotes the text. The span is in the original text."""

    category: Category
    label: str
    blocking: bool
    start: int
    end: int
