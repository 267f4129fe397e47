"""Which conversations no prompt may hold a word of, whichever job writes it."""

from learning.llm.models import is_held
from learning.review.models import Cursor
from learning.study.unread import SKIPPED


def is_withheld(conversation_id: str) -> bool:
    """It waits for someone to see the estimate, or they chose never to have it read."""
    skipped = Cursor.objects.filter(conversation=conversation_id, extractor=SKIPPED)
    return is_held(conversation_id) or skipped.exists()
