"""The kind for an entry of a memory file that no other kind takes.

It has no ``statement``, so approving one entry never supersedes another: files hold fragments
that only look opposed. The audit compares them, and shows what it finds on each card.
"""

from typing import Annotated

from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, StringConstraints

from learning.review import kinds


class Memory(BaseModel):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]


@kinds.register
class MemoryKind(kinds.Kind[Memory]):
    name = "memory"
    label = _("Memory entry")
    plural = _("Memory entries")
    about = _("Instructions and notes from your agents' own memory files, audited or watched.")
    payload = Memory

    def text(self, payload: Memory) -> str:
        return payload.text

    def from_text(self, text: str) -> Memory:
        return Memory(text=text)
