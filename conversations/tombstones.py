"""Keeping a forgotten person's older conversations from coming back by themselves."""

from dataclasses import replace

from conversations.models import Conversation, ConversationTombstone
from conversations.transcript import Transcript
from foundation.encryption import keys
from foundation.people.models import Person, Receipt, Tombstone


def after_cutoff(transcript: Transcript, person: Person) -> Transcript:
    """The part that is known to be newer than the person's last erasure."""
    tombstone = Tombstone.objects.filter(lookup=person.lookup).first()
    if tombstone is None:
        return transcript
    started_at = transcript.started_at
    is_old = (started_at is not None and started_at <= tombstone.cutoff) or (
        ConversationTombstone.objects.filter(lookup=lookup_of(person, transcript.id)).exists()
    )
    turns = [
        turn for turn in transcript.turns if (turn.at > tombstone.cutoff if turn.at else not is_old)
    ]
    if len(turns) == len(transcript.turns):
        return transcript
    return replace(transcript, turns=turns, title="", started_at=None)


def remember(person: Person, receipt: Receipt) -> None:
    conversations = Conversation.objects.filter(person=person).only("person", "source_id")
    ConversationTombstone.objects.bulk_create(
        [
            ConversationTombstone(lookup_of(person, row.source_id))
            for row in conversations.iterator()
        ],
        ignore_conflicts=True,
        batch_size=500,
    )


def lookup_of(person: Person, source_id: str) -> str:
    return keys.installation_key().digest("conversation", person.lookup, source_id)
