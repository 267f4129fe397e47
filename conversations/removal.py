"""Taking things out of stored conversations: a quote, or a whole conversation."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation, TurnTombstone
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.data_rights.scrubber import scrub_soon
from foundation.hooks import Hook
from foundation.people.directory import lock

BLANK = "█"

DELETED = Action("conversation.deleted", _("Deleted a conversation"))


@Hook
def deleting(conversation: Conversation, actor: Actor) -> None:
    """Inside the transaction, before the conversation and the rows that point to it go."""


@Hook
def blanked(conversation: Conversation) -> None:
    """Inside the transaction: words were blanked, so whatever was derived from them is old."""


@transaction.atomic
def delete_conversation(*, conversation: Conversation, actor: Actor) -> None:
    lock(conversation.person_id)
    deleting(conversation, actor)
    TurnTombstone.objects.bulk_create(
        [
            TurnTombstone(person_id=conversation.person_id, lookup=lookup)
            for lookup in conversation.turns.values_list("lookup", flat=True)
        ],
        ignore_conflicts=True,
        batch_size=500,
    )
    DELETED.record(actor, person=conversation.person_id, conversation=conversation.pk)
    conversation.delete()
    scrub_soon()


@transaction.atomic
def blank(*, conversation: Conversation, quotes: Collection[str]) -> None:
    """Overwrite the quotes wherever they stand, at the same length so that other spans hold."""
    lock(conversation.person_id)
    longest_first = sorted((quote for quote in quotes if quote.strip(BLANK)), key=len, reverse=True)
    for row in conversation.turns.all():
        if (body := _blanked(row.body, longest_first)) != row.body:
            row.body = body
            row.save(update_fields=["body"])
    # A title is often the opening words cut short, which may end in the middle of a quote.
    title = _blanked(conversation.title, [" ".join(quote.split()) for quote in longest_first])
    for start in range(len(title) - 3):
        if any(quote.startswith(title[start:]) for quote in longest_first):
            title = title[:start].ljust(len(title), BLANK)
            break
    conversation.refresh_from_db(fields=["edition"])
    conversation.title, conversation.edition = title, conversation.edition + 1
    conversation.save(update_fields=["title", "edition"])
    blanked(conversation)


def _blanked(value: Any, quotes: list[str]) -> Any:
    if isinstance(value, dict):
        return {name: _blanked(part, quotes) for name, part in value.items()}
    if isinstance(value, list):
        return [_blanked(part, quotes) for part in value]
    if isinstance(value, str):
        for quote in quotes:
            value = value.replace(quote, BLANK * len(quote))
    return value
