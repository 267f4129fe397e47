"""Reading conversations with no LLM, and going back over them once a missing model is there."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from conversations.transcript import Origin, Turn
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import NotYetError, job
from foundation.people.models import learns_any
from foundation.text import embeddings
from foundation.text.prose import disowns
from foundation.text.served import without_served
from learning.review.extractors import SPOKEN, Reading, extractor_of_many
from learning.review.models import Cursor, Item
from learning.study import leftovers
from learning.study.jobs import take_over
from learning.study.tally import Fate, Tally
from profiles import loops
from profiles.facts.proposals import SOURCE, propose_from
from profiles.statements import classifier
from profiles.statements.extract import StatementFinder

EXTRACTOR = SOURCE


@extractor_of_many(EXTRACTOR, _("Find facts and preferences"), loops.PROFILE)
def read_conversation(readings: Sequence[Reading]) -> str:
    if not (spoken := [reading for reading in readings if reading.is_spoken]):
        return gettext("Not read: a script wrote these prompts.")
    fates: Counter[Fate] = Counter()
    model_error = max([_read(reading, fates) for reading in spoken])
    note = gettext("New: %(new)d. Repeats: %(repeats)d. Rejected before or outdated: %(left)d.") % {
        "new": fates[Fate.PROPOSED],
        "repeats": fates[Fate.JOINED] + fates[Fate.TOLD],
        "left": fates[Fate.REJECTED],
    }
    if model_error:
        await_model.enqueue(None)
        return f"{note} {_without_model(model_error)}"
    return note


def _read(reading: Reading, fates: Counter[Fate]) -> str:
    """Says why the embedding model could not be asked, if it could not."""
    conversation = reading.conversation
    # The last typed turn is gone over again, since the next may disown it.
    start, playing = last = reading.bookmark.get("last_typed", (0, False))
    finder = StatementFinder(working=conversation.tool_calls > 0, playing=playing)
    tally, turns = Tally(reading.person, conversation.project_id), reading.since(start)
    for index, text in _own_words(turns):
        last = start + index, finder.prose.playing
        if start + index < reading.position:
            finder.skip(text)
        elif (statements := finder.read(text)) or finder.retractions:
            so_far = reading.turns[: start + index + 1]
            found = propose_from(tally, conversation, so_far, statements, finder.retractions)
            fates.update(outcome.fate for outcome in found)
    # Without the model the cursor stays, which is what marks these turns for a second reading.
    if not finder.model_error:
        reading.advance(last_typed=last)
    return finder.model_error


@job("profile.await_model", _("Read again with the embedding model"), queue=Queue.EXTRACT)
def await_model(run: Job) -> None:
    try:
        embeddings.embed([], model=classifier.model_name())
    except embeddings.EmbeddingUnavailableError as error:
        wait = timedelta(seconds=embeddings.RETRY_SECONDS())
        raise NotYetError(_without_model(str(error)), wait) from error
    read_to_the_end = Cursor.objects.filter(
        conversation=OuterRef("pk"), extractor=EXTRACTOR, position__gte=OuterRef("turn_count")
    )
    unread = Conversation.objects.filter(
        ~Exists(read_to_the_end), SPOKEN, learns_any(loops.PROFILE)
    )
    for pk, person_id in unread.values_list("pk", "person"):
        read_conversation.enqueue(person_id, conversation=pk)


@leftovers.still_found(SOURCE)
def _is_still_found(item: Item) -> bool:
    for conversation in Conversation.objects.filter(
        SPOKEN, pk__in=item.evidence.values("conversation")
    ):
        reader, turns = (
            StatementFinder(working=conversation.tool_calls > 0),
            conversation.read_turns(),
        )
        for _position, text in _own_words(turns):
            if any(found.text == item.head.text for found in reader.read(text)):
                return True
    return False


def _own_words(turns: Sequence[Turn]) -> Iterator[tuple[int, str]]:
    """Each typed turn's position and text, but for one that the next says was somebody else's."""
    typed = [(n, without_served(t.text)) for n, t in enumerate(turns) if t.origin is Origin.TYPED]
    for (position, text), (_next, following) in pairwise([*typed, (0, "")]):
        if not disowns(following):
            yield position, text


def _without_model(cause: str) -> str:
    return gettext(
        "%(cause)s Meanwhile rules alone look for facts and preferences, and find fewer. "
        "These conversations will be read again when the model is there."
    ) % {"cause": cause}


take_over("profile.llm")
