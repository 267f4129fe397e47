"""A digest is an item like any other: it reaches an agent only when it has been signed off."""

import re
from contextlib import suppress
from datetime import date

from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field

from learning.review.kinds import Kind, register

_HEADING = re.compile(r"\s*Notes from (\d{4}-\d\d-\d\d)\b:?")


class DigestText(BaseModel):
    day: date
    body: str = Field(min_length=1, max_length=8000)


@register
class DigestKind(Kind[DigestText]):
    name = "digest"
    label = _("Digest")
    plural = _("Digests")
    about = _("Each night, a day's conversations in each project are summed up in a digest.")
    payload = DigestText

    def text(self, payload: DigestText) -> str:
        return f"Notes from {payload.day.isoformat()}\n{payload.body}"

    def from_text(self, text: str) -> DigestText:
        return _read(text, timezone.localdate())

    def edited(self, payload: DigestText, text: str) -> DigestText:
        return _read(text, payload.day)

    def facet(self, payload: DigestText) -> str:
        return payload.day.isoformat()


def _read(text: str, day: date) -> DigestText:
    if heading := _HEADING.match(text):
        with suppress(ValueError):
            day, text = date.fromisoformat(heading[1]), text[heading.end() :]
    return DigestText(day=day, body=text.strip())
