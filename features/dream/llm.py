"""The dream's two questions to an LLM. Code checks each answer before it is used."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from conversations.transcript import Turn
from features.dream.remarks import Remark
from features.dream.sections import Section
from features.search.abstracts import excerpt
from foundation.safety.secrets import mask
from foundation.text.compare import Relation, compare
from foundation.text.terms import terms
from learning.llm.ask import Prompt, ask
from learning.study.checks import Record
from learning.study.likeness import NEGATION

DIGEST = Prompt(Path(__file__).with_name("digest.txt"))
CONSOLIDATE = Prompt(Path(__file__).with_name("consolidate.txt"))

# The share of a written sentence's terms that must come from what it was written from.
GROUNDED = 0.5


class Quoted(BaseModel):
    text: str
    quote: str


class Written(BaseModel):
    summary: str
    decisions: list[Quoted]
    background: list[Quoted]


class Advice(BaseModel):
    action: Literal["merge", "generalise", "conflict", "none"]
    notes: list[int]
    text: str


def write_notes(turns: Sequence[Turn]) -> tuple[str, list[Remark]]:
    """A summary, and the remarks whose quotes the person really typed."""
    notes = ask(DIGEST, {"messages": excerpt(turns)}, Written, max_tokens=600).value
    record = Record(turns)
    found = []
    for section, claims in (
        (Section.DECISIONS, notes.decisions),
        (Section.BACKGROUND, notes.background),
    ):
        for claim in claims:
            for ground in record.find(claim.quote, typed_only=True)[:1]:
                turn, quote = ground.turn, ground.citation.quote
                holds = _follows(claim.text, [turn.text]) and not record.unheld(claim.text)
                found.append(Remark(section, mask(claim.text) if holds else quote, turn.id, quote))
    return mask(notes.summary), found


def advise(texts: Sequence[str]) -> Advice | None:
    """Its ``notes`` are indexes into ``texts``. None for advice that does not hold up."""
    numbered = [{"number": number, "text": text} for number, text in enumerate(texts, 1)]
    advice = ask(CONSOLIDATE, {"notes": numbered}, Advice, max_tokens=300).value
    chosen = sorted({number - 1 for number in advice.notes})
    if advice.action == "none" or len(chosen) < 2 or chosen[0] < 0 or chosen[-1] >= len(texts):
        return None
    sources = [texts[at] for at in chosen]
    is_unheld = Record([], known="\n".join(sources)).unheld(advice.text)
    if advice.action != "conflict" and (is_unheld or not _follows(advice.text, sources)):
        return None
    return Advice(action=advice.action, notes=chosen, text=mask(advice.text))


def _follows(text: str, sources: Sequence[str]) -> bool:
    own = set(terms(text))
    new = own.difference(*map(terms, sources))
    return (
        bool(own)
        and len(new) <= (1 - GROUNDED) * len(own)
        and not any(term[0].isdigit() for term in new)
        and bool(NEGATION.search(text)) == any(map(NEGATION.search, sources))
        and all(compare(text, source) is not Relation.CONTRADICTION for source in sources)
    )
