"""For a small model: keep of a note only what the person's own sentence bears out."""

import re
from collections.abc import Sequence

from django.db.models import Q

from conversations.models import StoredTurn
from conversations.transcript import Origin
from foundation.errors import InvalidError
from foundation.text.language import is_english
from foundation.text.normalize import fold
from foundation.text.patterns import regex
from foundation.text.prose import Prose
from foundation.text.sentences import Span
from foundation.text.served import without_served
from learning.study.answers import Note
from learning.study.checks import Ground
from profiles.statements.values import VALUE_LENGTH
from profiles.strict import conf, doubts

_WORD = regex(r"[\u3040-\u9fff\uac00-\ud7af]|\d+|[^\W\d_\u3040-\u9fff\uac00-\ud7af]+")
_STEM = 4
_FRAMING = regex(
    r"an?|the|is|are|has|have|in|on|at|of|to|as|and|for|with|their|them|be|been|does|do|s|t"
    r"|not|user|prefers?|likes?|dislikes?|wants?|uses?|works?|lives?"
)
_GRAMMAR = regex(r"i|m|ve|am|my|me|we|our|you|your|from|now|please|so|it|我|的|了|是")
_NEGATION = regex(
    r"\b(?:no|not|never|without|cannot|avoids?|dislikes?|hates?|stop|skip|non)\b|n't|[不别没勿无]|讨厌"
)
_EXACT = regex(r"\d+|https?://\S+|(?<=\s)[A-Z]\w+")
_LAST_QUESTION = re.compile(r"[^.!?。！？\n]{3,200}[?？](?=\W*\Z)")


def strictly(note: Note, grounds: Sequence[Ground]) -> tuple[Note, Sequence[Ground]]:
    found = [_borne_out(note.text, ground) for ground in grounds]
    sound = [each for each in found if not isinstance(each, str)]
    if not sound:
        raise InvalidError(f"The strict checks take its quote for {found[0]}.")
    # The checks have shown it to be a lasting statement, whatever the model called it.
    worded = note.model_copy(update={"text": _capitalised(sound[0][0]), "stated": True})
    return worded, [ground for _text, ground in sound]


def _borne_out(value: str, ground: Ground) -> tuple[str, Ground] | str:
    """The wording to use and the sentence that supports it, or what the quote is instead."""
    text, span = without_served(ground.turn.text), ground.span or Span(0, 0)
    own, asked = _around(ground.turn.id)
    reason = "pasted, quoted or role-played"
    sound = []
    for sentence in own:
        part = Span(max(span.start, sentence.start), min(span.end, sentence.end))
        if part.start < part.end:
            reason = doubts.doubt(part.of(text), sentence.of(text), asked)
            sound += [] if reason else [(part, sentence)]
    if not sound:
        return reason
    # Models often quote a whole message. The evidence is the sentence that bears the value out.
    value = " ".join(value.split())
    scores = [
        support(value, sentence.of(text), f"{asked} {sentence.of(text)}")
        for _part, sentence in sound
    ]
    part, sentence = sound[scores.index(max(scores))]
    shared = min(max(scores), coverage(value, part.of(text)))
    if shared <= conf.MIN_SUPPORT() or len(value) > VALUE_LENGTH:
        if not doubts.stands_alone(sentence.of(text)):
            return "something other than the note says"
        # Translated, embellished, reversed or cut to a word: the person's own sentence is safer.
        part = _without_question(sentence, text)
        value = " ".join(part.of(text).split())
    return value, Ground(ground.turn, part)


def _around(turn_id: str) -> tuple[list[Span], str]:
    """A turn's own sentences, given any role-play before it, and the question that it answers."""
    row = StoredTurn.objects.filter(pk=turn_id).first()
    if row is None:
        return [], ""
    just_before = Q(origin=Origin.AGENT, position=row.position - 1)
    turns = StoredTurn.objects.filter(
        Q(origin=Origin.TYPED) | just_before,
        conversation=row.conversation_id,
        position__lte=row.position,
    )
    prose, own, asked = Prose(), [], ""
    for turn in (each.value() for each in turns.order_by("position")):
        if turn.origin is Origin.TYPED:
            own = list(prose.own_sentences(without_served(turn.text)))
        elif question := _LAST_QUESTION.search(turn.text[-300:]):
            asked = question[0].strip()
    return own, asked


def _without_question(sentence: Span, text: str) -> Span:
    stated = re.fullmatch(r"(.+)[,，][^,，]+[?？]", sentence.of(text), re.DOTALL)
    if stated and doubts.stands_alone(stated[1]):
        return Span(sentence.start, sentence.start + len(stated[1]))
    return sentence


def _capitalised(text: str) -> str:
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.islower() else text


def support(value: str, quote: str, context: str) -> float:
    """The share of the value's words that are in the context; 0 if it adds or flips something."""
    known = fold(context)
    if bool(_NEGATION.search(fold(value))) != bool(_NEGATION.search(fold(quote))):
        return 0.0
    if any(fold(detail) not in known for detail in _EXACT.findall(value)):
        return 0.0
    words = _WORD.findall(fold(value))
    if is_english(context):
        words = [word for word in words if not _FRAMING.fullmatch(word)]
    stems = {word[:_STEM] for word in _WORD.findall(known)}
    return sum(word[:_STEM] in stems for word in words) / len(words) if words else 0.0


def coverage(value: str, quote: str) -> float:
    """The share of the quote's words that the value keeps. "Pork" is no note of "I eat no pork"."""
    words = _WORD.findall(fold(quote))
    words = [word for word in words if not (_FRAMING.fullmatch(word) or _GRAMMAR.fullmatch(word))]
    kept = _WORD.findall(fold(value))
    if len(kept) < 2 or "_" in value.replace("_", "", quote.count("_")):
        return 0.0
    stems = {word[:_STEM] for word in kept}
    return sum(word[:_STEM] in stems for word in words) / len(words) if words else 0.0
