"""Which items a target should hold, as the entries that it is given."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bridge.targets.models import Target
from bridge.targets.plan import Entry, Topic
from features.memory_audit.origins import files_holding, written_by
from learning.review.drafts import Source
from learning.review.models import Item, Revision
from learning.review.states import State

TRIAL_LABEL = "(On trial) "

# By kind and facet, then by kind. A kind that is not named here counts as a lesson.
_TOPICS = {
    ("fact", "style"): Topic.STYLE,
    ("fact", ""): Topic.FACTS,
    ("preference", "hard_constraint"): Topic.RULES,
    ("preference", "personal_style"): Topic.STYLE,
    ("preference", ""): Topic.WORKFLOW,
    ("lesson", "error_avoidance"): Topic.TOOLS,
    ("lesson", "tool_preference"): Topic.TOOLS,
    ("lesson", "wish"): Topic.WISHES,
    ("memory", ""): Topic.WORKFLOW,
    ("methodology", ""): Topic.METHODS,
    ("scenario", ""): Topic.PLAYBOOKS,
    ("skill", ""): Topic.SKILLS,
    ("digest", ""): Topic.DIGESTS,
}
_SESSION = r"(?:(?:an?|each|every|the|any|our) )?(?:new )?(?:session|conversation|chat)s?\b"
_AT_STARTUP = re.compile(
    rf"\b(?:(?:start|beginning) of|(?:start|begin|open)(?:n?ing|s)?) {_SESSION}"
    rf"|\b(?:when|whenever|as) {_SESSION} (?:start|begin|open)"
    r"|^(?:always,? )?(?:on|at) (?:start-?up|boot)\b|\b(?:on|at) session start"
    r"|\bwhen(?:ever)? you (?:start up|wake up|boot)\b"
    r"|(?:会话|对话)(?:开始|启动)|开始(?:新的?)?(?:会话|对话)|^(?:每次)?启动(?:时|后)",
    re.IGNORECASE,
)


def topic_of(item: Item, revision: Revision) -> Topic:
    facet = item.spec.facet(revision.payload)
    topic = _TOPICS.get((item.kind, facet)) or _TOPICS.get((item.kind, ""), Topic.LESSONS)
    instructs = topic in (Topic.RULES, Topic.WORKFLOW, Topic.LESSONS)
    return Topic.STARTUP if instructs and _AT_STARTUP.search(revision.text) else topic


def entry_of(item: Item, revision: Revision, sources: Iterable[Path] = ()) -> Entry | None:
    """None for an item that is for people only, or for a role, which a file can't ask about."""
    if getattr(revision.payload, "role", ""):
        return None
    topic = topic_of(item, revision)
    if topic is not Topic.WISHES and not item.spec.reaches_agents(revision.payload):
        return None
    # What an agent wrote for itself is followed by ``written_by``, as its file changes.
    was_audited = item.source == Source.MEMORY and item.origin and not item.agent_id
    origin = [Path(item.origin)] if was_audited else []
    files = frozenset([*origin, *sources])
    entry = Entry(item.pk, revision.text, topic, item.kind, revision.number, revision.data, files)
    return replace(entry, for_one_agent=item.scope_agent_id is not None)


def served_entries(target: Target) -> list[Entry]:
    items = Item.objects.reaching(target.person, target.scope).served()
    if not target.everywhere:
        items = items.filter(project=target.project_id)
    items = items.order_by("created_at", "pk")
    destination, sources, entries = target.destination, files_holding(i.pk for i in items), []
    known = written_by(target.type, target.person_id)
    for item in items:
        entry = item.approved and entry_of(item, item.approved, sources.get(item.pk, ()))
        if entry and destination.takes(entry):
            entry = replace(entry, known=item.pk in known)
            on_trial = item.state == State.TRIAL
            entries.append(replace(entry, text=TRIAL_LABEL + entry.text) if on_trial else entry)
    return ranked(entries, stale=(item.pk for item in items if item.state == State.STALE))


def ranked(entries: Iterable[Entry], stale: Iterable[str] = ()) -> list[Entry]:
    """In the order in which they get room: by topic, the oldest first, and stale items last."""
    topics, stale = list(Topic), set(stale)
    return sorted(entries, key=lambda entry: (entry.item in stale, topics.index(entry.topic)))


def in_scope(item: Item | Revision, target: Target) -> bool:
    """As ``served_entries`` decides it, for what need not be served yet."""
    if item.scope_agent_id not in (None, target.agent_id):
        return False
    return item.project_id == target.project_id if item.project_id else target.everywhere
