"""A kind with a loop of its own, and all that it needs to say."""

import re

from pydantic import BaseModel

from foundation.people.models import Loop
from learning.review import kinds
from learning.study.kinds import Studied


class Term(BaseModel):
    word: str
    meaning: str


@kinds.register
class TermKind(kinds.Kind[Term], Studied):
    name, label, plural, order = "term", "Term", "Terms", 70
    about = "What words mean here."
    payload = Term
    loop = Loop("glossary", "Words and their meanings")
    described = "what a word means in this project"
    digest_heading = "Vocabulary"

    def text(self, payload):
        return f"{payload.word} means {payload.meaning}"

    def from_text(self, text):
        word, _, meaning = text.partition(" means ")
        return Term(word=word, meaning=meaning)

    def from_note(self, note):
        return self.parse(note.text)

    def from_memory(self, text, subject):
        return self.parse(text) if re.match(r"\w+ means ", text) else None
