from typing import Any

from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from conversations.models import Conversation
from features.search.engine import DEFAULT_LIMIT, MOST_RESULTS, search
from features.search.forms import SearchForm
from features.search.models import Synopsis
from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError

# Suggestions for the filters come from this many of the latest conversations.
_SUGGESTING = 100
_LISTED = 8


@page()
def search_page(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person, form = viewer.subject(request), SearchForm(request.GET)
    conversations = viewer.visible(Conversation.objects.filter(person=person))
    context: dict[str, Any] = {"form": form, "person": person, "most": MOST_RESULTS}
    if form.is_valid() and (form.cleaned_data["q"] or form.is_filtered()):
        whole = viewer.sees_all or person == viewer.person
        try:
            found = search(
                person=person, among=None if whole else conversations, **form.arguments()
            )
        except InvalidError as error:
            form.add_error(None, str(error))
        else:
            hits = [result.conversation for result in found.results if result.conversation]
            prefetch_related_objects(hits, "agent", "project", "synopsis")
            more = len(found.results) == DEFAULT_LIMIT and not form.cleaned_data["limit"]
            context |= {"found": found, "has_more": more}
    only_results = request.headers.get("HX-Target") == "results"
    if not only_results or "found" not in context:
        synopses = Synopsis.objects.filter(conversation__in=conversations)
        related = synopses.select_related("conversation__agent", "conversation__project")
        context |= _recent(list(related.order_by("-conversation__last_at")[:_SUGGESTING]))
    template = "search/search.html#results" if only_results else "search/search.html"
    return render(request, template, context, status=422 if form.errors else 200)


def _recent(synopses: list[Synopsis]) -> dict[str, Any]:
    conversations = [synopsis.conversation for synopsis in synopses]
    return {
        "recent": synopses[:_LISTED],
        "suggestions": {
            "agents": sorted({each.agent.name for each in conversations}),
            "projects": sorted({each.project.label for each in conversations if each.project}),
            "tools": sorted({tool for synopsis in synopses for tool in synopsis.tools}),
        },
    }
