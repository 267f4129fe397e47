"""A scenario's examples are people's words, so they go when those words are erased."""

from collections import defaultdict

from django.db.models import QuerySet

from conversations.models import Conversation
from foundation.audit.actors import Actor
from foundation.people.models import Person, Receipt
from learning.review.models import Cursor, Item, Revision
from scenarios import match_index, requests
from scenarios.discovery.collector import CURSOR
from scenarios.models import Matched, Request


def with_conversation(conversation: Conversation, actor: Actor) -> None:
    _remove_examples(Request.objects.filter(conversation=conversation))


def with_quotes(conversation: Conversation) -> None:
    rows = Request.objects.filter(conversation=conversation).select_related("turn")
    changed = [row.pk for row in rows if requests.gist(row.turn.value().text) != row.gist]
    _remove_examples(rows.filter(pk__in=changed))
    rows.filter(pk__in=changed).delete()
    Cursor.objects.filter(conversation=conversation, extractor=CURSOR).delete()


def with_person(person: Person, receipt: Receipt) -> None:
    _remove_examples(
        Request.objects.filter(person=person, matches__item__person__pool_of__isnull=False)
    )


def _remove_examples(rows: QuerySet[Request]) -> None:
    """Erasure is the one thing that rewrites a revision. What an agent reads does not change."""
    erased: dict[Item, set[str]] = defaultdict(set)
    for match in Matched.objects.filter(request__in=rows, founding=True).select_related(
        "request", "item"
    ):
        erased[match.item].add(match.request.gist.casefold())
    for item, gists in erased.items():
        for revision in Revision.objects.filter(item=item):
            kept = [text for text in revision.data["examples"] if text.casefold() not in gists]
            revision.data = revision.data | {"examples": kept}
            revision.save(update_fields=["data"])
        match_index.forget(item)
        match_index.store_centres.enqueue(item.person_id)
