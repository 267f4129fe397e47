"""What a card shows about an item: why it is here, its claim, and its evidence."""

from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import or_
from typing import Any

from django.db.models import Q
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from conversations.display import ShownTurn, shown
from conversations.models import Conversation, StoredTurn
from conversations.transcript import Origin
from foundation.accounts.access import Viewer
from foundation.web.highlights import DiffLine, diff
from learning.review import pools
from learning.review.drafts import Source
from learning.review.kinds import kind_named
from learning.review.models import Evidence, Item, Revision
from learning.review.states import ENDED, Attention

TURNS_PER_EXCERPT = 6


@dataclass(frozen=True)
class Excerpt:
    conversation: Conversation
    first: StoredTurn
    turns: list[ShownTurn]


def card(viewer: Viewer, item: Item, *, excerpts: int, seen: int | None = None) -> dict[str, Any]:
    """``seen`` is an outdated revision that the reviewer tried to decide on."""
    head = item.head
    earlier = item.revisions.filter(number=seen).first() if seen else None
    earlier = earlier or (item.approved if item.has_waiting_revision else None)
    replaced, replaced_unseen = _replaced(viewer, item)
    similar = None
    if item.attention and item.similar_to_id:
        similar = viewer.visible(Item.objects.filter(pk=item.similar_to_id)).first()
    findings = item.spec.findings(head.payload)
    labels = {(not found.blocking, found.label) for found in findings}
    labels |= {(False, _("the personal detail “%s”") % one) for one in pools.details_in(item)}
    return {
        "item": item,
        "revision": head,
        "payload": head.payload,
        "findings": findings,
        "finding_labels": sorted(labels),
        "blocked": any(not is_warning for is_warning, _label in labels),
        "facet": item.spec.facets.get(item.spec.facet(head.payload), ""),
        "why": _why(item, replaced),
        "caution": kind_named(item.kind).caution(item) if item.attention else "",
        "earlier": earlier,
        "lines": changes_between(earlier, head) if earlier else [],
        "replaced": replaced,
        "replaced_unseen": replaced_unseen,
        "withdraws_only": not item.spec.reaches_agents(head.payload),
        "similar": similar if similar and similar.state not in ENDED else None,
        "excerpts": _excerpts(viewer, item, excerpts),
        "more_conversations": max(item.conversation_count - excerpts, 0),
        "provenance": _provenance(item),
    }


def changes_between(old: Revision | None, new: Revision) -> list[DiffLine]:
    lines = diff(old.text if old else "", new.text)
    if old and old.scope != new.scope:
        lines[:0] = [
            DiffLine("removed", "−", old.scope_in_words),
            DiffLine("added", "+", new.scope_in_words),
        ]
    return lines


def _replaced(viewer: Viewer, item: Item) -> tuple[list[Item], int]:
    """What approval would retire, and how many more of those the viewer may not see."""
    # A row of the inbox knows already.
    if not (item.awaits_sign_off and getattr(item, "is_replacement", True)):
        return [], 0
    live = item.replaces.exclude(state__in=ENDED)
    seen = list(viewer.visible(live).select_related("head", "approved"))
    return seen, 0 if viewer.sees_all else live.count() - len(seen)


def _why(item: Item, replaced: list[Item]) -> str:
    if item.attention == Attention.CHANGED and item.approved:
        changed = _("It has changed. Revision %d stays in use until you approve this one.")
        return f"{item.head.reason} {changed % item.approved.number} {_replacing(replaced)}".strip()
    if item.attention == Attention.GRADUATE:
        return _("Approve it to serve it without the trial label.")
    if item.attention == Attention.STANDING:
        return _("A standing decision activated it. Approve to keep it, or reject to withdraw it.")
    if item.attention == Attention.NOT_STICKING:
        return _("It has come up again since you approved it.")
    if item.attention == Attention.RETIRE:
        return _("It is proposed for retirement. Approving retires it; rejecting keeps it.")
    is_new = item.attention == Attention.NEW and not item.summary
    return _replacing(replaced) or (_("It is new.") if is_new else "")


def _replacing(replaced: list[Item]) -> str:
    if len(replaced) > 1:
        return _("Approving it retires the %d items that it replaces.") % len(replaced)
    if replaced and replaced[0].approved and replaced[0].approved.approved_at:
        day = date_format(localtime(replaced[0].approved.approved_at), "MONTH_DAY_FORMAT")
        return _("It replaces “%(old)s”, approved on %(day)s. Approving retires that one.") % {
            "old": replaced[0].current.title,
            "day": day,
        }
    return _("It replaces the proposal “%s”.") % replaced[0].current.title if replaced else ""


def _provenance(item: Item) -> str:
    """What is said in place of a quote."""
    agent = item.agent.name if item.source == Source.AGENT and item.agent else _("an agent")
    return {
        Source.HAND: _("Added by hand, so there is no quote."),
        Source.AGENT: _("Proposed by %s. Nothing that the person typed backs it.") % agent,
        Source.MEMORY: _("Read from the memory file %s.") % item.origin,
        Source.SHARED: _("A reviewer shared it from one person's items."),
        Source.BUILT_IN: _("It comes with Signoff."),
        Source.DECISION: _("Drawn from a decision that an agent recorded, and its result."),
    }.get(item.source, "")


def _excerpts(viewer: Viewer, item: Item, most: int) -> list[Excerpt]:
    if not item.conversation_count:
        return []
    cited = viewer.visible(item.evidence.all())
    cited = cited.order_by("-conversation__started_at", "conversation", "turn__position")
    rows = cited.select_related("turn", "conversation__agent", "conversation__project")
    groups: list[list[Evidence]] = []
    for _id, pieces in groupby(rows[: most * 40], key=lambda piece: piece.conversation_id):
        groups.append(list(pieces)[:TURNS_PER_EXCERPT])
    groups = groups[:most]
    around = _neighbours([piece for group in groups if len(group) == 1 for piece in group])
    excerpts = []
    for group in groups:
        turns = {
            piece.turn.position: shown(piece.turn.value(), (piece.start, piece.end))
            for piece in group
        }
        for row in around:
            if row.conversation_id == group[0].conversation_id:
                turns[row.position] = shown(row.value(), aside=True)
        in_order = [turns[position] for position in sorted(turns)]
        excerpts.append(Excerpt(group[0].conversation, group[0].turn, in_order))
    return excerpts


def _neighbours(pieces: list[Evidence]) -> list[StoredTurn]:
    places = [
        Q(conversation=piece.conversation_id, position__in=(at - 1, at + 1))
        for piece in pieces
        for at in [piece.turn.position]
    ]
    rows = StoredTurn.objects.filter(reduce(or_, places)) if places else ()
    return [row for row in rows if row.origin != Origin.HARNESS]
