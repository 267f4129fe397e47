"""Typed text in, statements out: rules find the candidates and the classifier sifts them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from foundation.text.embeddings import EmbeddingUnavailableError
from foundation.text.prose import Prose, plain
from foundation.text.sentences import Span, is_chinese
from profiles.statements import chinese, classifier, conf, english, retractions
from profiles.statements.candidates import Candidate, Strength
from profiles.statements.retractions import Retraction
from profiles.statements.topics import WISHES
from profiles.statements.values import VALUE_LENGTH, FactClaim, PreferenceClaim, Source, Statement

BRIEF_LENGTH = 1200

_RULES_CONFIDENCE = {Strength.CLEAR: 0.95, Strength.LIKELY: 0.7, Strength.POSSIBLE: 0.4}
# With no classifier to ask, these mark a remark about the thing at hand.
_AT_HAND = re.compile(r"\b(?:the|it|that|there|just)\b", re.IGNORECASE)


def extract(text: str, *, working: bool = False) -> list[Statement]:
    """The statements in one message, read with no conversation around it."""
    return StatementFinder(working=working).read(text)


class StatementFinder:
    """Reads the typed turns of one conversation, in order.

    ``working`` says that the agent uses tools in it, which raises the bar. ``model_error`` is
    set once the embedding model turns out to be unavailable; rules alone decide from then on.
    ``retractions`` are those of the turn that was read last.
    """

    def __init__(
        self, *, working: bool = False, use_model: bool = True, playing: bool = False
    ) -> None:
        self.model_error = ""
        self.retractions: list[tuple[Span, Retraction]] = []
        self._working = working
        self._use_model = use_model
        self.prose = Prose(playing=playing)

    def skip(self, text: str) -> None:
        """Take note of a turn that was read before: a role-play may have begun in it."""
        list(self.prose.own_sentences(text))

    def read(self, text: str) -> list[Statement]:
        return [
            Statement(
                found.start, found.end, found.text, found.claim, confidence, found.project_only
            )
            for found in self.candidates(text)
            if (confidence := self._confidence(found, text[found.start : found.end]))
        ]

    def candidates(self, text: str) -> Iterator[Candidate]:
        self.retractions = []
        for span in self.prose.own_sentences(text):
            sentence = plain(span.of(text))
            if taken_back := retractions.find(sentence):
                self.retractions.append((span, taken_back))
            language = chinese if is_chinese(sentence) else english
            for found in language.candidates(sentence):
                if 0 < len(found.text) <= VALUE_LENGTH and not _is_part_of_brief(found, text):
                    yield replace(found, start=span.start + found.start, end=span.start + found.end)

    def _confidence(self, found: Candidate, quote: str) -> float:
        """Zero for a candidate that is turned down."""
        by_rules = _RULES_CONFIDENCE[found.strength]
        if isinstance(found.claim, FactClaim) and found.claim.source is Source.INFERRED:
            by_rules = min(by_rules, _RULES_CONFIDENCE[Strength.LIKELY])
        if found.strength is Strength.CLEAR:
            return by_rules
        # While work is going on, "I want" and "I need" are about the work.
        if self._working and isinstance(found.claim, FactClaim) and found.claim.key == WISHES:
            return 0
        likely = found.strength is Strength.LIKELY
        # A rule is judged without "could you" or "make sure", which is how one-off requests open.
        score = self._score(found.text if _is_standing(found) else quote)
        if score is None:
            return by_rules if likely and not self._is_at_hand(found, quote) else 0
        threshold = conf.LIKELY_THRESHOLD() if likely else conf.POSSIBLE_THRESHOLD()
        if self._working and not _is_standing(found):
            threshold += conf.WORKING_MARGIN()
        return round((by_rules + score) / 2, 2) if score >= threshold else 0

    def _is_at_hand(self, found: Candidate, quote: str) -> bool:
        return self._working and not _is_standing(found) and bool(_AT_HAND.search(quote))

    def _score(self, quote: str) -> float | None:
        if not self._use_model or self.model_error:
            return None
        try:
            return classifier.probabilities([quote])[0]
        except EmbeddingUnavailableError as error:
            self.model_error = str(error)
            return None


def _is_part_of_brief(found: Candidate, text: str) -> bool:
    """In the brief for one task, "always" and "never" speak of that task."""
    is_rule = isinstance(found.claim, PreferenceClaim)
    return is_rule and len(text.strip()) > BRIEF_LENGTH and found.strength is not Strength.CLEAR


def _is_standing(found: Candidate) -> bool:
    standing = isinstance(found.claim, PreferenceClaim) and found.claim.standing
    return standing and found.strength is not Strength.POSSIBLE


Reader = StatementFinder  # Its name in 0.1.0.
