"""What a rule of the scan is, and the words that several rules share.

Patterns run on folded text: lower case, simplified Chinese, ASCII punctuation, single spaces.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from foundation.safety.findings import Category


class Level(Enum):
    NONE = 0
    WARN = 1
    BLOCK = 2


@dataclass(frozen=True)
class Rule:
    """``judge`` sets the level where it depends on what was matched.

    ``prose`` patterns read across a wrapped line, and are harmless when negated. A negated
    command still warns, since the command is there to be copied.
    """

    category: Category
    label: str
    source: str
    level: Level = Level.BLOCK
    prose: bool = False
    judge: Callable[[re.Match[str]], Level] | None = None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # With ASCII word boundaries, a command that touches Chinese text still starts a word.
        source = self.source.replace(" ", r"\s") if self.prose else self.source
        return re.compile(source, re.ASCII | re.MULTILINE)


def one_of(*alternatives: str) -> str:
    return f"(?:{'|'.join(alternatives)})"


def within(characters: int) -> str:
    """A short stretch that stays inside one sentence."""
    return rf"(?:[^.!?;。\n]|[.?!](?=\S)|\n(?=[a-z])){{0,{characters}}}?"


URL = r"(?:https?|s?ftp|wss?)://[^\s\"'`)<>|;]{1,300}"
PRIVATE_FILE = one_of(
    r"\bid_(?:rsa|dsa|ecdsa|ed25519)\b(?!\.pub)",
    r"\.ssh\b/?(?![\w/-])",
    r"\.aws\b(?:/credentials|/?(?![\w/.-]))",
    r"(?<!\w)\.(?:gnupg|netrc|git-credentials|pgpass|password-store)\b",
    r"/etc/shadow\b",
    r"\.(?:claude/\.credentials|codex/auth)\.json",
    r"\bapplication_default_credentials\.json",
    r"\bsignoff/master\.key",
)
SECRET_FILE = one_of(
    PRIVATE_FILE,
    r"(?<![\w)\]])\.env\b(?!\.(?:example|sample|template|dist))",
    r"(?<!\w)\.(?:npmrc|pypirc|kube/config|docker/config\.json|config/gh/hosts\.yml)\b",
    r"\b(?:credentials|secrets?)\.(?:json|ya?ml|toml)\b",
    r"/proc/\w+/environ\b",
)
