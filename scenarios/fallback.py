"""Asks the LLM about a request that the classifier could not place, once for each request."""

import logging
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from foundation.jobs import schedules
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.llm.ask import LlmError, Prompt, ask, is_configured
from learning.review.models import Item
from scenarios import conf, requests
from scenarios.models import Ruling

PROMPT = Prompt(Path(__file__).with_name("choose_scenario.txt"))

_OFFERED = 20
_KEPT = timedelta(days=30)

logger = logging.getLogger(__name__)


class Choice(BaseModel):
    scenarios: list[int]


def choose(person: Person, query: str, served: list[Item]) -> list[Item]:
    """A model that fails or dawdles must not cost the agent the rest of its context."""
    may_ask = conf.LLM_FALLBACK() and not person.paused and is_configured()
    if not (may_ask and requests.is_request(query)):
        return []
    gist = requests.gist(query)
    revisions = sorted(item.approved_id or "" for item in served)
    lookup = person.sealing_key().digest("ruling", gist.casefold(), *revisions)
    ruling = Ruling.objects.filter(person=person, lookup=lookup).first()
    if ruling is None:
        try:
            chosen = _ask(gist, _nearest(gist, served))
        except LlmError as error:
            logger.warning("The LLM could not match a request: %s", type(error).__name__)
            return []
        with transaction.atomic():
            lock(person.pk)
            ruling = Ruling.objects.create(person=person, lookup=lookup, items=chosen)
    return [item for item in served if item.pk in ruling.items]


def _nearest(gist: str, served: list[Item]) -> list[Item]:
    if len(served) <= _OFFERED:
        return served
    from scenarios.classifier import Classifier
    from scenarios.match_index import profiles_of

    scores = {match.id: match.score for match in Classifier(profiles_of(served)).rank(gist)}
    return sorted(served, key=lambda item: -scores.get(item.pk, 0))[:_OFFERED]


def _ask(gist: str, offered: list[Item]) -> list[str]:
    payloads = (item.approved.payload for item in offered if item.approved)
    listed = [
        {"number": number, "description": payload.description, "examples": payload.examples[:2]}
        for number, payload in enumerate(payloads, 1)
    ]
    answer = ask(PROMPT, {"request": gist, "scenarios": listed}, Choice, max_tokens=64, quick=True)
    return [item.pk for number, item in enumerate(offered, 1) if number in answer.value.scenarios]


@schedules.every(timedelta(days=1))
@job("scenarios.prune", _("Clear out the LLM's old scenario matches"))
def _prune(run: Job) -> None:
    Ruling.objects.filter(at__lt=timezone.now() - _KEPT).delete()
