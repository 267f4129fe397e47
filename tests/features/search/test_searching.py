from datetime import UTC, date, datetime

import pytest

from conversations.transcript import CallStatus
from features.search import notes
from features.search.engine import search
from features.search.filters import Filters
from foundation.audit.actors import CLI
from foundation.errors import InvalidError
from foundation.people.agents import ensure_agent
from foundation.people.directory import ensure_person
from learning.review import decisions
from learning.review.models import Scope
from tests.helpers import approve, pending, reply, shell


def test_a_conversation_is_found_before_any_job_has_run(converse, cli):
    converse("Hello.", reply("The invoice totals were rounded wrongly."), id="c1")
    (result,) = cli.json("search", "rounding invoices")
    assert (result["conversation"], result["turn"]) == ("c1", 1)
    assert result["type"] == "quoted_history"
    assert [result["snippet"][a:b] for a, b in result["highlights"]] == ["invoice", "rounded"]


def test_results_are_five_by_default_and_twenty_at_most(converse, cli):
    for number in range(22):
        converse(f"Deploy number {number}.")
    assert len(cli.json("search", "deploy")) == 5
    assert len(cli.json("search", "deploy", "--limit", 100)) == 20
    assert cli("search", "deploy", "--limit", 0).exit_code == 2


@pytest.mark.parametrize("query", ["", "  ", "x" * 513])
def test_an_empty_or_overlong_query_is_refused(person, query):
    with pytest.raises(InvalidError, match="query"):
        search(person=person, query=query)


@pytest.mark.parametrize("query", ["'; DROP TABLE--", '"(*', "\x00", "\ud83d", "é" * 512, "the"])
def test_any_text_is_a_query(converse, find, query):
    converse("Something else entirely.")
    assert find(query) == []


def test_one_person_never_finds_what_another_said(converse, find, cli):
    other = ensure_person("ana")
    converse("My passport expired.", person=other, id="hers")
    assert find("passport") == []
    assert find("passport", person=other) == ["hers"]
    assert cli.json("search", "passport", "--person", "nobody") == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"agent": "CODER"}, ["b"]),
        ({"agent": "nobody"}, []),
        ({"project": "Shop"}, ["a"]),
        ({"since": date(2025, 6, 1)}, ["b"]),
        ({"until": date(2025, 1, 1)}, ["a"]),
        ({"tool": "bash"}, ["b"]),
        ({"errors": True}, ["b"]),
        ({"errors": False}, ["a"]),
        ({"outcome": "success"}, ["a"]),
        ({"outcome": "unknown"}, ["b"]),
        ({"outcome": "failure"}, []),
        ({"project": "shop", "tool": "Bash"}, []),
    ],
)
def test_filters_narrow_the_results(converse, find, filters, expected):
    january, june = datetime(2025, 1, 1, 23, tzinfo=UTC), datetime(2025, 6, 1, tzinfo=UTC)
    converse("Deploy it.", id="a", project="shop", started_at=january, succeeded=True)
    coder = ensure_agent(name="coder", actor=CLI, learn=False)[0]
    failed = shell("make", "no rule", CallStatus.FAILED)
    converse("Deploy it.", failed, id="b", agent=coder, started_at=june)
    assert find("deploy", **filters) == expected


def test_impossible_filters_are_refused():
    with pytest.raises(InvalidError, match="Swap"):
        Filters(since=date(2025, 2, 1), until=date(2025, 1, 1))


def test_a_search_of_an_unchanged_index_makes_two_queries(
    converse, find, django_assert_num_queries
):
    for _ in range(5):
        converse("Deploy it.")
    find("deploy")
    with django_assert_num_queries(2):
        assert len(find("deploy")) == 5


def test_an_item_is_found_only_while_it_is_served_and_in_its_scope(
    person, agent, find, monkeypatch
):
    item = pending(person, "fact", "Likes haiku.", Scope(agent_id=agent.pk))
    monkeypatch.setattr(notes, "searchable", lambda person, ids: ids.append(item.pk))
    assert find("haiku") == []
    approve(item)
    (result,) = search(person=person, query="haiku", scope=Scope(agent.pk)).json()
    assert (result["type"], result["item"]) == ("approved_item", item.pk)
    assert search(person=person, query="haiku", scope=Scope()).results == []
    decisions.retire(item=item, revision=1, actor=CLI)
    assert find("haiku") == []
