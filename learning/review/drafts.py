"""What is put forward for review, and where it comes from."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from learning.review.citations import Citation
from learning.review.models import EVERYWHERE, Item, Scope


class Source:
    """The sources that stand in for evidence. Any other source is an extractor's name."""

    HAND = "hand"
    AGENT = "agent"
    MEMORY = "memory"
    BUILT_IN = "built_in"
    DECISION = "decision"
    SHARED = "shared"
    NEED_NO_EVIDENCE = (HAND, AGENT, MEMORY, BUILT_IN, DECISION, SHARED)


@dataclass(frozen=True, kw_only=True)
class Draft:
    kind: str
    payload: BaseModel
    source: str
    citations: Sequence[Citation] = ()
    scope: Scope = EVERYWHERE
    agent_id: str | None = None
    confidence: float = 1
    summary: str = ""
    origin: str = ""
    held: bool = False
    # Approval supersedes these. Contradictions need not be listed: they are found.
    replaces: Sequence[Item] = ()
