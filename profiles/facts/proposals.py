"""What the rules find in a typed turn becomes proposals here: statements, and retractions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conversations.models import Conversation
from conversations.transcript import Origin, Turn
from foundation.errors import InvalidError
from foundation.text.sentences import Span
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import plain_errors
from learning.review.models import Item, Scope
from learning.study.ledger import Entry
from learning.study.retraction import change, is_later, retract
from learning.study.tally import Outcome, Tally
from profiles.facts.payload import Fact, needs_its_key
from profiles.preferences.values import Preference
from profiles.statements.retractions import Retraction
from profiles.statements.values import KEY_LENGTH, FactClaim, Statement

SOURCE = "profile.rules"
# A shorter quote can stand in an agent's reply by chance.
SHORTEST_ECHO = 30


def propose_from(
    tally: Tally,
    conversation: Conversation,
    turns: Sequence[Turn],
    statements: Sequence[Statement],
    retractions: Sequence[tuple[Span, Retraction]],
) -> Iterator[Outcome]:
    """From the last of the turns. In an earlier one, an agent may have said it first."""
    *earlier, turn = turns
    drafts = {
        Span(each.start, each.end): _draft(conversation, turn, each)
        for each in statements
        if not _is_copied(turn.text[each.start : each.end], earlier)
        if not _is_pasted_from_context(conversation, turn, each)
    }
    for span, retraction in retractions:
        said = [Citation(turn.id, span.of(turn.text))]
        for old in [entry for entry in tally.entries if _is_ended(entry, retraction, said)]:
            within = [own for own in drafts if span.start <= own.start < span.end]
            stated = [drafts.pop(own) for own in within]
            successor = _successor(old, retraction, said) or next(iter(stated), None)
            if successor and not retraction.either_way:
                yield change(tally, old, successor)
            else:
                yield retract(tally, old, said, SOURCE)
        if retraction.either_way:
            # "Forget that I live in Lisbon" is no way of saying where one lives.
            drafts = {own: d for own, d in drafts.items() if not span.start <= own.start < span.end}
    yield from map(tally.add, drafts.values())


def _is_ended(entry: Entry, retraction: Retraction, said: list[Citation]) -> bool:
    item = entry.item
    if item is None or entry.has_ended or not item.spec.statement(item.head.payload):
        return False
    return retraction.ends(entry.gist) and is_later(said, entry)


def _successor(old: Entry, retraction: Retraction, said: list[Citation]) -> Draft | None:
    if old.item is None or not (text := retraction.reworded(old.gist)):
        return None
    try:
        with plain_errors():
            payload = old.item.spec.from_text(text)
    except InvalidError:
        return None
    draft = Draft(kind=old.item.kind, payload=payload, source=SOURCE, citations=said)
    return replace(draft, scope=old.item.scope, agent_id=old.item.agent_id, confidence=0.8)


def _draft(conversation: Conversation, turn: Turn, statement: Statement) -> Draft:
    quote, claim = turn.text[statement.start : statement.end], statement.claim
    payload: Fact | Preference
    if isinstance(claim, FactClaim):
        kind, payload = "fact", _fact(statement, claim, quote)
    else:
        kind = "preference"
        payload = Preference(text=statement.text, type=claim.type, standing=claim.standing)
    return Draft(
        kind=kind,
        payload=payload,
        source=SOURCE,
        citations=[Citation(turn.id, quote)],
        scope=Scope(project_id=conversation.project_id if statement.project_only else None),
        agent_id=conversation.agent_id,
        confidence=statement.confidence,
    )


def _fact(statement: Statement, claim: FactClaim, quote: str) -> Fact:
    return Fact(
        category=claim.category,
        key=claim.key[:KEY_LENGTH],
        value=statement.text,
        confidence=statement.confidence,
        source=claim.source,
        labelled=statement.text in quote and needs_its_key(statement.text),
    )


def _is_copied(quote: str, earlier: Sequence[Turn]) -> bool:
    return len(quote) >= SHORTEST_ECHO and any(
        turn.origin is Origin.AGENT and quote in turn.text for turn in earlier
    )


def _is_pasted_from_context(conversation: Conversation, turn: Turn, statement: Statement) -> bool:
    """A line of a served list, pasted without the block around it, is still Signoff's own."""
    opening = turn.text.rfind("\n", 0, statement.start) + 1
    line = turn.text[opening:].partition("\n")[0].strip()
    if not line.startswith("- "):
        return False
    approved = Item.objects.filter(
        person=conversation.person_id, kind__in=("fact", "preference"), approved__isnull=False
    )
    served = {item.approved.text for item in approved.select_related("approved") if item.approved}
    return line[2:].rstrip(".") in {text.rstrip(".") for text in served}
