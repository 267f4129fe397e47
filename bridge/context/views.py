from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from bridge.context import topics
from bridge.context.composer import LONGEST_QUERY, Request, compose, passed_over
from bridge.context.gist import Gist
from bridge.context.models import Serving
from conversations.models import Conversation
from foundation.accounts.access import Viewer, page
from foundation.people.models import Agent, Person, Project
from foundation.web import panels
from learning.review.models import Item
from learning.review.states import State

_PASSED_OVER_SHOWN = 10
_SERVINGS_SHOWN = 20


class PlaygroundForm(forms.Form):
    query = forms.CharField(
        label=_("Request"),
        required=False,
        max_length=LONGEST_QUERY,
        widget=forms.TextInput({"placeholder": _("What you would type to the agent")}),
    )
    agent = forms.ChoiceField(label=_("Agent"), required=False)
    project = forms.ChoiceField(label=_("Project"), required=False)
    before = forms.CharField(
        label=_("The request before it"), required=False, max_length=LONGEST_QUERY
    )
    role = forms.CharField(label=_("Role"), required=False, max_length=100)
    unproven = forms.BooleanField(label=_("Ask for unproven rules too"), required=False)

    def __init__(self, request: HttpRequest, viewer: Viewer, person: Person | None) -> None:
        agents, anyone = viewer.agents(), []
        # A reviewer sees another person only as one of the reviewer's own agents does.
        if viewer.sees_all or person == viewer.person:
            talked_to = Conversation.objects.filter(person=person).values("agent")
            agents = Agent.objects.filter(Q(pk__in=agents) | Q(pk__in=talked_to))
            anyone = [("", gettext("Any"))]
        named = anyone + list(agents.order_by("name").values_list("pk", "name"))
        data = request.GET.dict()
        data["agent"] = data.get("agent") or (named[0][0] if named else "")
        super().__init__(data, label_suffix="")
        projects = sorted(Project.objects.filter(person=person), key=lambda each: each.label)
        self.fields["agent"].choices = named  # type: ignore[attr-defined]
        places = [("", gettext("None")), *((each.pk, each.label) for each in projects)]
        self.fields["project"].choices = places  # type: ignore[attr-defined]


@page()
def playground(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person = viewer.subject(request)
    form = PlaygroundForm(request, viewer, person)
    context = {"form": form, "person": person, "chosen": viewer.chosen_person(request)}
    if form.is_valid():
        context |= _preview(viewer, person, form.cleaned_data)
    return render(request, "context/playground.html", context)


def _preview(viewer: Viewer, person: Person | None, cleaned: dict[str, Any]) -> dict[str, Any]:
    asked = Request(
        person=person,
        agent=Agent.objects.filter(pk=cleaned["agent"]).first(),
        project_id=cleaned["project"] or None,
        query=cleaned["query"],
        role=cleaned["role"],
        unproven=cleaned["unproven"],
    )
    gist = asked.gist()
    earlier = topics.Topic().after(Gist(cleaned["before"])) if cleaned["before"] else None
    shown = compose(asked, gist, new_task=bool(gist and topics.begins_task(gist, earlier)))
    nearest = passed_over(asked, shown)
    own = viewer.visible(Item.objects.filter(person=person))
    return {
        "shown": shown,
        "text": shown.block.text,
        "passed_over": nearest[:_PASSED_OVER_SHOWN],
        "passed_over_count": len(nearest),
        "more_passed_over": len(nearest[_PASSED_OVER_SHOWN:]),
        "elsewhere": own.served().count() - own.served().reaching(person, asked.scope).count(),
        "pending": own.filter(state=State.PENDING).count(),
    }


@panels.panel("item", "context/servings.html", 60)
def _servings(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    rows = viewer.visible(Serving.objects.filter(item=item)).select_related("revision", "person")
    servings = list(rows.order_by("-last_at")[:_SERVINGS_SHOWN])
    return {"item": item, "servings": servings} if servings else None
