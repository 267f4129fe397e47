"""The study's parts of other pages: the offer of a reader, and what can be cleared."""

from typing import Any

from django.db.models import F, Q, QuerySet, Sum
from django.http import HttpRequest

from conversations.models import Conversation
from foundation.accounts.access import Viewer
from foundation.people.models import Person
from foundation.web.panels import panel
from learning.llm import configuration
from learning.llm.models import Hold, Usage
from learning.review.models import Item
from learning.review.states import State
from learning.study import jobs, status
from learning.study.ledger import SOURCE
from learning.study.models import Leftover
from learning.study.prompt import PROMPT

# For an estimate before anything has been read. docs/benchmarks/study.md has the measure.
USUAL_TOKENS = 1000


def in_view(request: HttpRequest, viewer: Viewer) -> QuerySet[Conversation]:
    """One person's conversations, and whoever else's wait for an admin's go-ahead."""
    held = Q() if viewer.chosen_person(request) else Q(pk__in=Hold.objects.values("conversation"))
    return viewer.visible(Conversation.objects.filter(Q(person=viewer.subject(request)) | held))


def offer_for(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    conversations, configured = in_view(request, viewer), configuration.is_configured()
    return {
        "status": status.of(conversations),
        "configured": configured,
        "notice": configuration.notice(),
        "daily_tokens": configuration.daily_tokens(),
        "needs_model": "" if configured else status.language_notice(conversations),
        "usual_tokens": USUAL_TOKENS,
        "chosen": viewer.chosen_person(request),
    }


@panel("import", "study/offer.html", order=5)
def after_import(request: HttpRequest, viewer: Viewer, subject: Any) -> dict[str, Any] | None:
    context = offer_for(request, viewer)
    return context if context["status"].left.conversations else None


@panel("jobs", "study/offer.html", order=5)
@panel("settings", "study/offer.html", order=5)
def while_held(request: HttpRequest, viewer: Viewer, subject: Any) -> dict[str, Any] | None:
    is_held = configuration.is_configured() and viewer.visible(Hold.objects.all()).exists()
    return after_import(request, viewer, subject) if is_held else None


@panel("welcome_end", "study/offer.html", order=5)
def first_run(request: HttpRequest, viewer: Viewer, subject: Any) -> dict[str, Any] | None:
    return offer_for(request, viewer)


@panel("card", "study/old.html")
def old_proposal(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    is_old = item.state == State.PENDING and Leftover.objects.filter(item=item).exists()
    return {} if is_old and viewer.can_write else None


@panel("insights", "llm/cost.html")
def cost(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any] | None:
    """Usage is not kept by person, so it is shown only for the whole installation."""
    if not viewer.sees_all or not viewer.whose.is_everyone:
        return None
    usage = Usage.objects.filter(prompt=PROMPT.name)
    if not (tokens := usage.aggregate(all=Sum(F("tokens_in") + F("tokens_out")))["all"]):
        return None
    approved = Item.objects.filter(source=SOURCE, approved__isnull=False).count()
    figures = {"tokens": tokens, "approved": approved, "per_item": tokens // (approved or 1)}
    return {"costs": [{"label": jobs.read.label, **figures}]}
