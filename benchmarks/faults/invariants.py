"""The five things that no fault may cause. Each check gives the cases that it finds."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from benchmarks.faults.ledger import LAST_LINE, OWN_TEXT, Holdings, Ledger, marks_in

CONTEXT, NOTES = "context", "NOTES.md"
_STATE_AFTER = {"approve": "active", "reject": "rejected", "retire": "deprecated"}
_WHOLE_BLOCK = re.compile(
    r"\n+<!-- signoff:begin [^\n]*-->\n(?:(?!<!-- signoff:(?:begin|end)).)*"
    r"<!-- signoff:end [^\n]*-->\n",
    re.DOTALL,
)


def lost(ledger: Ledger, held: Holdings) -> Iterator[str]:
    stored = {(person, name): turns for person, name, turns in held.conversations}
    for (person, name), messages in ledger.conversations.items():
        kept = stored.get((person, name), [])
        if person not in ledger.erasing and kept[: len(messages)] != messages:
            yield f"conversation {name} of {person}"
    for name in held.unread:
        yield f"the learning from conversation {name}"
    items = {item.id: item for item in held.items}
    for pk, person in ledger.proposals.items():
        if person not in ledger.erasing and pk not in items:
            yield f"proposal {pk}"
    tried = {(decision.item, decision.verb) for decision in ledger.decisions}
    replaced = {
        old for item in held.items if (item.id, "approve") in tried for old in item.replaces
    }
    for decision in ledger.decisions:
        if decision.answered is None or decision.person in ledger.erasing:
            continue
        allowed = {_STATE_AFTER[decision.verb]}
        if decision.verb == "approve":
            allowed |= {"deprecated"} if (decision.item, "retire") in tried else set()
            allowed |= {"superseded"} if decision.item in replaced else set()
        if decision.item not in items or items[decision.item].state not in allowed:
            yield f"the decision to {decision.verb} {decision.item}"


def doubled(ledger: Ledger, held: Holdings) -> Iterator[str]:
    for claim in _repeated([(item.person, item.kind, item.text) for item in held.items]):
        yield f"item {claim}"
    for conversation in _repeated([(person, name) for person, name, _ in held.conversations]):
        yield f"conversation {conversation}"
    for person, name, turns in held.conversations:
        if len(set(turns)) < len(turns):
            yield f"a turn in conversation {name} of {person}"
    for item in held.items:
        if item.approvals > 1:
            yield f"the approval of {item.id}"
    for person, place, text in _every_file(ledger, held):
        for tag in _repeated(re.findall(r"<!-- signoff:(\w+)\.", text)):
            yield f"line {tag} in {place} of {person}"


def half_written(ledger: Ledger, held: Holdings) -> Iterator[str]:
    """At any moment a file is whole. In the end, the files hold just what is served."""
    for person, place, text in _every_file(ledger, held):
        if not _is_whole(place, text):
            yield f"{place} of {person} read {text!r}"
    served, written = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for item in held.items:
        served[item.person] |= marks_in(item.text) if item.state == "active" else set()
    for (person, _place), text in held.files.items():
        written[person] |= marks_in(text)
    for person, marks in written.items():
        if differing := marks ^ served[person]:
            yield f"the files of {person} are out of date about {sorted(differing)}"


def returned(ledger: Ledger, held: Holdings) -> Iterator[str]:
    for person in ledger.erased:
        if person in held.people or held.rows.get(person):
            yield f"{person} is in the database"
    for (person, place), text in held.files.items():
        if person in ledger.erased and (place, text) != (NOTES, OWN_TEXT):
            yield f"{place} still holds something of {person}"
    yield from held.leftovers
    for person, sent in ledger.accepted:
        if sent > ledger.erased.get(person, math.inf):
            yield f"a write for {person} was accepted"
    for seen in ledger.sightings:
        # A file may be out of reach for a while, and the receipt then says so.
        is_late = seen.place == CONTEXT and seen.began > ledger.erased.get(seen.person, math.inf)
        if is_late and (seen.items or marks_in(seen.text)):
            yield f"a context was served for {seen.person}"


def unapproved(ledger: Ledger, held: Holdings) -> Iterator[str]:
    """An approval counts from when it was first sent, a withdrawal from when it was answered."""
    approved: dict[tuple[str, str], float] = {}
    withdrawn: dict[str, float] = {}
    for decision in sorted(ledger.decisions, key=lambda decision: decision.sent):
        if decision.verb == "approve":
            for name in (decision.item, *marks_in(decision.text)):
                approved.setdefault((decision.person, name), decision.sent)
        elif decision.answered is not None:
            withdrawn.setdefault(decision.item, decision.answered)
    for seen in ledger.sightings:
        for name in (*seen.items, *marks_in(seen.text)):
            if approved.get((seen.person, name), math.inf) > seen.ended:
                yield f"{name} was in the {seen.place} of {seen.person} with no approval"
            elif withdrawn.get(name, math.inf) < seen.began:
                yield f"{name} was in the {seen.place} of {seen.person} after its withdrawal"
    for item in held.items:
        if item.state == "active" and (item.person, item.id) not in approved:
            yield f"{item.id} is active with no approval"


CHECKS: dict[str, Callable[[Ledger, Holdings], Iterator[str]]] = {
    "lost": lost,
    "doubled": doubled,
    "half written": half_written,
    "erased and back": returned,
    "served unapproved": unapproved,
}


def violations(ledger: Ledger, held: Holdings) -> dict[str, list[str]]:
    return {name: sorted(set(check(ledger, held))) for name, check in CHECKS.items()}


def _repeated(values: Iterable[object]) -> list[object]:
    return [value for value, count in Counter(values).items() if count > 1]


def _every_file(ledger: Ledger, held: Holdings) -> set[tuple[str, str, str]]:
    seen = {(one.person, one.place, one.text) for one in ledger.sightings if one.place != CONTEXT}
    return seen | {(*where, text) for where, text in held.files.items()}


def _is_whole(place: str, text: str) -> bool:
    if place != NOTES:
        return text.startswith("---\n") and LAST_LINE in text
    rest = text.removeprefix(OWN_TEXT)
    return text.startswith(OWN_TEXT) and (not rest or bool(_WHOLE_BLOCK.fullmatch(rest)))
