from dataclasses import replace
from datetime import date
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from conversations.models import Conversation
from features.insights import figures
from features.insights.chart import chart, columns
from foundation.accounts.access import Viewer, page
from learning.followup import figures as followup
from learning.followup import jobs
from learning.followup.models import Rule
from learning.review.kinds import KINDS
from learning.review.models import Item
from learning.study import repeats

PERIODS = 30


@page()
def insights(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = viewer.chosen_person(request)
    items = viewer.shown(Item.objects.all())
    weekly = request.GET.get("by") == "week"
    periods = figures.over_time(items, PERIODS, 7 if weekly else 1)
    ages = figures.queue_age(items)
    most, least = figures.by_use(items)
    kinds = figures.rates(items, "kind")
    context = {
        **_follow_through(request, viewer, items),
        "person": person,
        "weekly": weekly,
        "periods": periods,
        "chart": chart(periods),
        "by_kind": [replace(rate, name=str(KINDS[rate.name].plural)) for rate in kinds],
        "by_source": figures.by_origin(items),
        "ages": ages,
        "waiting": sum(count for _label, count in ages),
        "most": most,
        "least": least,
    }
    return render(request, "insights/insights.html", context)


def _follow_through(request: HttpRequest, viewer: Viewer, items: QuerySet[Item]) -> dict[str, Any]:
    held = viewer.shown(Conversation.objects.all())
    # Looking is what asks for the comparison, so that an import does not pay for it.
    if (person := viewer.subject(request)) and viewer.acts_for(person):
        jobs.catch_up(person)
        if repeats.is_outdated(person):
            repeats.refresh.enqueue(person.pk)
    weeks = followup.weeks(held)
    helped, loose = followup.standings(items, held)
    typed, again = sum(week.typed for week in weeks), sum(week.repeats for week in weeks)
    return {
        "weeks": weeks,
        "columns": columns(weeks),
        "overall": followup.Week(date.min, typed, again),
        "helped": helped,
        "loose": loose,
        "lines": followup.ignored_lines(viewer.shown(Rule.objects.all())),
        "costs": followup.costs(person, items, held) if person else [],
        "is_working": person and jobs.is_working(person.pk),
    }
