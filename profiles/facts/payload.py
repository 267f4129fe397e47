"""A fact's fields, and how they are found in a line that someone wrote by hand."""

import re

from pydantic import BaseModel, ConfigDict, Field, field_validator

from foundation.text.attributes import attribute_of
from foundation.text.sentences import is_chinese
from profiles.statements import verbs
from profiles.statements.extract import StatementFinder
from profiles.statements.values import KEY_LENGTH, VALUE_LENGTH, Category, FactClaim, Source

GENERAL_KEY = "about"
# From this many words, or characters of Chinese, a value is taken to make sense by itself.
_SENTENCE_LENGTH = 5
_LABELLED = re.compile(r"(?P<key>\w[\w'-]*(?: [\w'-]+){0,2})(?:: |：)(?P<value>.+)")


class Fact(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    category: Category
    key: str = Field(min_length=1, max_length=KEY_LENGTH)
    value: str = Field(min_length=1, max_length=VALUE_LENGTH)
    confidence: float = Field(default=1, ge=0, le=1)
    source: Source = Source.EXPLICIT
    # The value means nothing alone ("Neovim"), so agents read it after its key.
    labelled: bool = False

    @field_validator("key", "value")
    @classmethod
    def _on_one_line(cls, text: str) -> str:
        return " ".join(text.split())

    @property
    def text(self) -> str:
        return f"{self.key}: {self.value}" if self.labelled else self.value


def needs_its_key(value: str) -> bool:
    """Whether a value is a bare name, such as "New York", and not a phrase with a verb."""
    if is_chinese(value):
        return len(value) < _SENTENCE_LENGTH and not _claim_in(value)
    words = value.lower().split()
    has_verb = any(word in ("i", "is", "are") or verbs.is_finite(word) for word in words[:-1])
    return len(words) < _SENTENCE_LENGTH and not has_verb


def fact_from(text: str) -> Fact:
    """The words are kept as they are. The category and the key are guessed from them."""
    text = " ".join(text.split())
    claim = _claim_in(text)
    if pair := _LABELLED.fullmatch(text):
        category = claim.category if claim else Category.CONTEXT
        return Fact(category=category, key=pair["key"], value=pair["value"], labelled=True)
    if claim:
        return Fact(category=claim.category, key=claim.key[:KEY_LENGTH], value=text)
    attribute = attribute_of(text)
    key = attribute.key[:KEY_LENGTH] if attribute else GENERAL_KEY
    return Fact(category=Category.CONTEXT, key=key, value=text)


def under_key(fact: Fact, key: str, previous: Fact | None) -> Fact:
    """With the key from a form. The words stay as typed, unless they are a bare value."""
    is_leftover = previous is not None and key == previous.key
    if fact.labelled and (is_leftover or fact.key.casefold() == key.casefold()):
        return fact
    was_whole = is_leftover and previous is not None and not previous.labelled
    names_key = fact.labelled or fact.text.casefold().startswith(f"{key.casefold()}:")
    is_bare = not (was_whole or names_key) and needs_its_key(fact.text)
    return Fact(category=fact.category, key=key, value=fact.text, labelled=is_bare)


def _claim_in(text: str) -> FactClaim | None:
    """Read "Lives in Lisbon" as the person would have said it."""
    if is_chinese(text):
        spoken = f"我{text.removeprefix('用户')}"
    else:
        verb, _, rest = re.sub(r"(?i)^(?:the )?user ", "", text).partition(" ")
        spoken = f"I {verbs.first_person(verb)} {rest}"
    for wording in (text, spoken):
        for found in StatementFinder().candidates(wording):
            if isinstance(found.claim, FactClaim):
                return found.claim
    return None
