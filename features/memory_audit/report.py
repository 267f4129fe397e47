"""The audit's one report, as plain values that the page and the command both show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.db.models import Count, QuerySet

from conversations.models import Conversation
from conversations.turn_text import text_of
from features.memory_audit import hosts
from features.memory_audit.models import MemoryAudit, MemoryEntry, MemoryLink, MemorySource, Verdict
from foundation.people.models import Person
from foundation.text import limits
from learning.review.models import Item
from learning.review.states import State

Json = dict[str, Any]

SHOWN_CHARS = 400


def report(person: Person, conversations: QuerySet[Conversation] | None = None) -> Json:
    """Quotes come only from ``conversations``, where a reader may not see them all."""
    counted = MemorySource.objects.filter(person=person).annotate(count=Count("entries"))
    sources = {source.pk: source for source in sorted(counted, key=lambda source: source.path)}
    items = _Items(person, sources)
    links = MemoryLink.objects.filter(person=person, item__in=items.audited).order_by(
        "item__created_at"
    )
    pairs = list(links.exclude(other=None).select_related("other__head"))
    quoted = links.exclude(turn=None)
    if conversations is not None:
        quoted = quoted.filter(turn__conversation__in=conversations)
    heard = _heard(quoted, items)
    findings = [
        {"source": source.name, "path": source.path, **finding}
        for source in sources.values()
        for finding in source.findings
    ]
    return {
        "sources": [
            {
                "id": pk,
                "source": s.name,
                "path": s.path,
                "entries": s.count,
                "watched": s.is_watched,
                "read_at": s.read_at.isoformat(),
            }
            for pk, s in sources.items()
        ],
        "entries": sum(source.count for source in sources.values()),
        "pending": Item.objects.filter(pk__in=items.audited, state=State.PENDING).count(),
        "duplicates": list(_duplicates(pairs, items)),
        "contradictions": [
            [items.shown(link.item_id), items.shown(link.other_id, link.other)]
            for link in pairs
            if link.verdict == Verdict.CONTRADICTS
        ],
        "secrets": [each for each in findings if each["secret"]],
        "safety": [each for each in findings if not each["secret"]],
        "oversized": list(_oversized(list(sources.values()))),
        "contradicted": heard[Verdict.CONTRADICTS],
        "supported": heard[Verdict.AGREES],
        "skipped": list(_skipped(person, sources.values())),
    }


class _Items:
    def __init__(self, person: Person, sources: dict[str, Any]) -> None:
        entries = MemoryEntry.objects.filter(person=person)
        self.audited = entries.values("item")
        self.places: dict[str, list[Json]] = defaultdict(list)
        self._items: dict[str, Item] = {}
        for entry in entries.select_related("item__head").order_by("source__read_at", "position"):
            if source := sources.get(entry.source_id):
                self._items[entry.item_id] = entry.item
                self.places[entry.item_id].append(
                    {
                        "source": source.name,
                        "path": source.path,
                        "line": entry.line,
                        "place": entry.place,
                    }
                )

    def shown(self, pk: str | None, item: Item | None = None) -> Json:
        """An item with no places is one that Signoff learned, or that was added by hand."""
        item = item or self._items[str(pk)]
        text = item.head.title if item.spec.is_document else item.head.text
        return {
            "item": item.pk,
            "kind": item.kind,
            "state": item.state,
            "text": text if len(text) <= SHOWN_CHARS else text[:SHOWN_CHARS] + "…",
            "places": self.places.get(item.pk, []),
        }


def _duplicates(pairs: list[MemoryLink], items: _Items) -> Iterator[list[Json]]:
    """Groups of entries that say one thing. The very same words are one item in several places."""
    groups = {pk: {pk: items.shown(pk)} for pk, places in items.places.items() if len(places) > 1}
    for link in (link for link in pairs if link.verdict == Verdict.AGREES):
        group = groups.setdefault(link.item_id, {link.item_id: items.shown(link.item_id)})
        other = str(link.other_id)
        group.update(groups.get(other) or {other: items.shown(other, link.other)})
        groups.update(dict.fromkeys(group, group))
    for group in {id(group): group for group in groups.values()}.values():
        yield list(group.values())


def _heard(links: QuerySet[MemoryLink], items: _Items) -> dict[str, list[Json]]:
    found: dict[str, dict[str, Json]] = {verdict: {} for verdict in Verdict.values}
    newest_first = links.order_by("item__created_at", "-turn__conversation__last_at")
    for link in newest_first.select_related("turn__conversation"):
        if link.turn is None:
            continue
        turn, conversation = link.turn.value(), link.turn.conversation
        entry = found[link.verdict].setdefault(
            link.item_id, items.shown(link.item_id) | {"evidence": []}
        )
        entry["evidence"].append(
            {
                "conversation": conversation.source_id,
                "conversation_id": conversation.pk,
                "turn": turn.id,
                "at": (turn.at or conversation.started_at).date().isoformat(),
                "quote": text_of(turn)[link.start : link.end],
                "command": turn.call is not None,
            }
        )
    return {verdict: list(entries.values()) for verdict, entries in found.items()}


def _oversized(sources: list[Any]) -> Iterator[Json]:
    together: dict[tuple[limits.Limit, Path], list[int]] = defaultdict(list)
    measured = [(source, size) for source in sources for size in source.sizes]
    by_codex = {
        Path(s.path).parent: size["size"]
        for s, size in measured
        if size["host"] == limits.CODEX.host
    }
    for source, size in measured:
        folder = Path(source.path).parent
        if size["size"] > size["limit"]:
            yield {"source": source.name, "path": source.path, "files": 1, **size}
        if size["host"] == limits.OPENCLAW_WORKSPACE.host:
            together[limits.OPENCLAW_WORKSPACE, folder].append(size["size"])
        elif size["host"] == limits.CODEX.host:
            # Codex reads each one from the root down to the folder. Its own is not counted.
            together[limits.CODEX, folder] = [
                count for above, count in by_codex.items() if folder.is_relative_to(above)
            ]
    for (limit, folder), counts in together.items():
        if len(counts) > 1 and sum(counts) > limit.size:
            place = {"source": f"{folder.name}/", "path": str(folder), "files": len(counts)}
            yield place | hosts.measured(limit, sum(counts))


def _skipped(person: Person, sources: Iterable[MemorySource]) -> Iterator[Json]:
    for audit in MemoryAudit.objects.filter(person=person).order_by("created_at"):
        yield from audit.skipped
    for source in sources:
        yield from ({"path": source.path, "reason": reason} for reason in source.left_out)
