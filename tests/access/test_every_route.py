"""Every route and tool, as every caller. The policy is in docs/teams.md."""

from collections import defaultdict
from urllib.parse import urlsplit

import pytest
from django.urls import URLResolver, get_resolver, resolve

from tests.access.cases import EVERYONE, HER_AGENTS, SEE_ALL, Case
from tests.access.pages import HER_LINK, OTHER_LINKS, PAGES
from tests.access.programs import MCP, REST
from tests.access.world import ELSEWHERE, HERS, MARKUP, UNAPPROVED

pytestmark = pytest.mark.django_db

ROUTES = PAGES + HER_LINK + OTHER_LINKS + REST
METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE"}
# The libraries' own views, which read on any method.
ANY_METHOD = {"settings/language/", "api/v1/openapi.json"}


def hidden_words(case, caller, allowed):
    if allowed and (case in HER_LINK or caller in SEE_ALL):
        return set()
    if allowed and caller == "reviewer":
        return {ELSEWHERE}
    if allowed and caller in HER_AGENTS:
        # The search scope opens all of a person's history, and nothing else does.
        return {UNAPPROVED} if "search" in case.url else {UNAPPROVED, ELSEWHERE}
    return {HERS, ELSEWHERE, UNAPPROVED}


def faults(case, caller, answer, allowed):
    text = answer.text.casefold()
    if not allowed:
        if not answer.refused:
            yield f"was not refused, and got {answer.status}"
        if answer.changed:
            yield f"changed {answer.changed}"
    elif answer.refused or (answer.status != case.status if case.status else answer.status >= 400):
        yield f"got {answer.status}: {answer.text[-400:]}"
    elif caller in case.shown and HERS not in text:
        yield "was not shown her words"

    for word in hidden_words(case, caller, allowed):
        if (at := text.find(word)) >= 0:
            yield f"was shown “{text[max(at - 150, 0) : at + 20]}”"
    if answer.is_html and MARKUP in text:
        yield "got her words as markup"
    if caller == "auditor" and answer.changed - {"audit_entry", "audit_chainend"}:
        yield f"changed {answer.changed}"


@pytest.mark.parametrize("case", ROUTES + MCP, ids=str)
def test_only_the_listed_callers_get_through(trier, case, monkeypatch):
    if case.url != "/navigation/":
        # A third of each page's time. It is the same on all of them, and has a route of its own.
        monkeypatch.setattr("features.dashboard.navigation.navigation", lambda viewer, path: [])
    found = []
    # What is open to all never asks who is calling.
    for caller in ["nobody", "other person"] if case.allowed == EVERYONE else sorted(EVERYONE):
        answer = trier.attempt(case, caller, by_token=case.takes_token)
        found += [f"{caller} {x}" for x in faults(case, caller, answer, caller in case.allowed)]
    # A token opens no page, and a session opens no route that takes a token.
    if case.allowed != EVERYONE:
        answer = trier.attempt(case, "admin", by_token=not case.takes_token)
        found += [f"the wrong credential {x}" for x in faults(case, "nobody", answer, False)]
    assert not found, "\n".join(found)


def test_a_change_is_noticed_and_taken_back(trier):
    erasing = Case("POST /items/$fact/erase/", EVERYONE, {"confirm": "erase"})
    assert "review_item" in trier.attempt(erasing, "owner", by_token=False).changed
    assert "review_item" in trier.attempt(erasing, "owner", by_token=False).changed
    removing = Case("POST /agents/targets/$private_target/remove/", EVERYONE)
    notes = trier.world.home / "notes.md"
    assert (
        f"{trier.world.home}/notes.md" in trier.attempt(removing, "admin", by_token=False).changed
    )
    assert HERS in notes.read_text()


def routes_under(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes_under(entry, route) if isinstance(entry, URLResolver) else [route]


def cases_by_route(trier):
    listed = defaultdict(list)
    for case in ROUTES:
        listed[resolve(urlsplit(trier.filled(case.url)).path).route].append(case)
    return listed


def test_the_table_lists_every_route(trier):
    assert set(routes_under(get_resolver())) - cases_by_route(trier).keys() == set()


def test_no_route_answers_a_method_that_the_table_does_not_list(trier):
    answering = []
    for route, cases in cases_by_route(trier).items():
        if route in ANY_METHOD:
            continue
        for method in METHODS - {case.method for case in cases}:
            case = Case(f"{method} {cases[0].url}", set())
            status = trier.attempt(case, "admin", by_token=case.takes_token).status
            if status != 405 and (cases[0].allowed or status not in (403, 404)):
                answering.append(f"{case}: {status}")
    assert answering == []


def test_the_table_lists_every_tool():
    import signoff.mcp.http  # noqa: F401
    from signoff.mcp.registry import TOOLS

    assert {case.tool for case in MCP} == TOOLS.keys()
