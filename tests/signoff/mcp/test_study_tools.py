import pytest

from bridge.agents import study
from bridge.callers import AgentCaller
from foundation.errors import ForbiddenError, NotFoundError
from foundation.people import directory
from learning.review.models import Item
from tests.learning.study.notes import data_of, note, typed_in


@pytest.fixture
def caller(agent, converse):
    converse("About the blog.", project="blog")
    converse("short replies please", project="shop")

    def caller(*scopes, **more):
        return AgentCaller(key="k", agent=agent, scopes=frozenset(scopes), project="shop", **more)

    return caller


def fetch(caller, project=None, everything=False):
    return study.next_packet(caller, named=None, project=project, everything=everything)


def test_an_agent_studies_its_own_project_and_can_only_propose(caller):
    packet = fetch(caller("study"))
    assert typed_in(data_of(packet)) == ["short replies please"]
    notes = [note("Reply briefly.", "short replies please", state="active", approved=True)]
    answer = study.answer(caller("study"), packet=packet["packet"], notes=notes, named=None)
    assert (answer["kept"], answer["left"], Item.objects.get().state) == (1, 0, "pending")
    assert fetch(caller("study")) == {"packet": None}


@pytest.mark.parametrize(
    ("scope", "asked"),
    [("search", {}), ("study", {"project": "blog"}), ("study", {"everything": True})],
)
def test_more_needs_a_scope_that_only_a_person_gives(caller, scope, asked):
    with pytest.raises(ForbiddenError, match="scope"):
        fetch(caller(scope), **asked)
    assert fetch(caller("study-all"), **asked)["packet"]


def test_a_packet_of_another_project_or_person_cannot_be_answered(caller):
    given = {"packet": fetch(caller("study-all"), "blog")["packet"], "notes": [], "named": None}
    with pytest.raises(ForbiddenError):
        study.answer(caller("study"), **given)
    with pytest.raises(NotFoundError):
        study.answer(caller("study-all", bound=directory.ensure_person("zed").identifier), **given)
