"""Shapes that several routes share. Keys may be added to a response, but none is taken away."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from foundation.people.directory import LONGEST_IDENTIFIER

# An application's ids are often numbers, which a conversation's ``id`` and ``person`` may be too.
_Id = Annotated[str, Field(coerce_numbers_to_str=True)]

PersonName = Annotated[
    _Id | None,
    Field(max_length=LONGEST_IDENTIFIER, description="Default: the token's person, else `me`."),
]
ProjectName = Annotated[
    str | None, Field(max_length=4096, description="A project's name, or a folder inside it.")
]

Query = Annotated[str | None, Field(description="The person's request. Only its opening is read.")]
ConversationId = Annotated[
    _Id | None,
    Field(max_length=512, description="The id of the conversation, so that its outcome counts."),
]
Role = Annotated[str | None, Field(max_length=100, description="Include this role's lessons.")]
Unproven = Annotated[bool, Field(description="Include methodologies that are not proven yet.")]
Result = Literal["success", "failure", "aborted", "cancelled"]
OutcomeKey = Annotated[
    _Id | None, Field(max_length=256, description="An outcome is counted once for each key.")
]


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Quote(Open):
    conversation: str
    quote: str


class Trust(Open):
    uses: int
    successes: int
    lower_bound: float


class Item(Open):
    id: str
    kind: str
    state: str
    revision: int
    person: str
    text: str
    flags: list[str]
    evidence: list[Quote]
    trust: Trust


class ItemLink(BaseModel):
    id: str
    kind: str
    url: str = Field(description="The item's page, for the person to open.")


class ItemState(ItemLink):
    """What an agent may know about any item: no word of its text."""

    state: str
    revision: int
    served: bool
    waiting: bool = Field(description="Something about it waits for a reviewer.")
    explanation: str
    trust: Trust
