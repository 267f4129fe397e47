from django.urls import reverse

from bridge.context.models import LastTopic, Serving
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people.agents import ensure_agent
from learning.review.models import Scope
from tests.bridge.asking import ask, in_project, skill
from tests.helpers import approved


def test_it_shows_what_an_agent_would_get_and_why_and_records_nothing(web, person, agent):
    shop = in_project(person, "shop")
    approved(person, "preference", "Never use <b>npm</b>", shop)
    skill(person, "cut-a-release", "Publish a new version of the package.")
    skill(person, "tidy-imports", "Sort and prune Python imports.")
    asked = {"query": "publish the package", "agent": agent.pk, "before": "Suggest a soup recipe"}
    page = web.get(reverse("playground"), {**asked, "project": shop.project_id})
    assert not Serving.objects.exists()
    assert not LastTopic.objects.exists()
    assert page.context["text"] == ask(person, asked["query"], agent, shop)["text"]
    for words in ("&lt;b&gt;npm", "It fits the request", "It does not fit", "New task"):
        assert words in page.text
    assert "1 approved item is for another project" in web.get(reverse("playground"), asked).text


def test_empty_it_says_what_to_do(web):
    assert "Approve one in the inbox" in web.get(reverse("playground")).text


def test_a_reviewer_sees_a_person_only_as_their_own_agent_does(sign_in, person, agent, converse):
    converse("Hello there")
    other = ensure_agent(name="other", actor=CLI)[0]
    approved(person, "fact", "Lives in Lisbon", Scope(agent_id=other.pk))
    reviewer = sign_in("rui", Role.REVIEWER, [agent])
    page = reviewer.get(reverse("playground"), {"person": person.pk, "agent": other.pk})
    assert page.status_code == 200
    assert "Lisbon" not in page.text
    member = sign_in("ana", Role.MEMBER)
    assert member.get(reverse("playground"), {"person": person.pk}).status_code == 404


def test_it_says_why_a_scenario_or_a_methodology_is_not_served(web, person):
    steps = "description: Merge a pull request\nexamples: [merge pull request 4, merge this PR]"
    approved(person, "scenario", steps)
    approved(person, "methodology", "A pull request under 200 lines is reviewed within a day.")
    approved(person, "methodology", "Rye bread keeps longer.")
    approved(person, "methodology", "Wait a day.\nRole: trader")

    def reasons(query):
        entries = web.get(reverse("playground"), {"query": query}).context["passed_over"]
        return {entry.title[:5]: (entry.score, entry.why) for entry in entries}

    near = reasons("close pull request 4")
    assert near["Merge"][0] > 0.54
    assert "asks for another action" in near["Merge"][1]
    assert "unproven" in near["A pul"][1]
    assert near["Rye b"][1] == "It needs a score of 0.30."
    assert "in the role “trader”" in near["Wait "][1]
    assert "It needs a score of 0.54" in reasons("handle the refund request")["Merge"][1]
    assert "Merge" not in reasons("merge pull request 9")
