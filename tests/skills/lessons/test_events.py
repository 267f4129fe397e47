import pytest

from foundation.audit.actors import CLI
from foundation.people import agents
from foundation.tokens.actions import create_token
from learning.review.models import Item
from skills.lessons import jobs
from skills.lessons.models import StoredSignal


@pytest.fixture
def send(client, person, agent):
    _, secret = create_token(actor=CLI, agent=agent, person=person, scopes=[])

    def send(type, **fields):
        return client.post(
            "/api/v1/events",
            {"type": type, **fields},
            content_type="application/json",
            headers={"Authorization": f"Bearer {secret}"},
        )

    return send


@pytest.fixture
def learned(person, agent, run_jobs):
    def learned(kind="lesson"):
        jobs.review.enqueue(person.pk, agent=agent.pk)
        run_jobs()
        return [item.head.title for item in Item.objects.filter(kind=kind)]

    return learned


def test_an_event_counts_once_for_its_key(send, learned):
    answers = [send("task_success", key="k", approach="page through results") for _ in range(3)]
    assert [(a.status_code, a.json()["counted"]) for a in answers] == [
        (202, True),
        (202, False),
        (202, False),
    ]
    assert learned() == []
    for key in "lm":
        send("task_success", key=key, approach="Page through results.")
    assert learned() == ["Page through results."]
    assert Item.objects.get().source == "agent"


def test_reported_errors_corrections_preferences_and_wishes_become_lessons(send, learned):
    for port in (5431, 5432):
        send(
            "task_success", error=f"db:{port} is asleep", fix="wake it", tools=["sql"], project="a"
        )
    send("user_correction", text="No, always answer in French")
    assert send("user_correction", text="No problem!").json() == {"counted": False}
    send("task_failure", tools=["scrape"], task_kind="find prices")
    for _ in range(3):
        send("task_success", tools=["price_api"], task_kind="find prices")
    send("task_failure", missing="send a fax")
    assert sorted(learned()) == [
        "Always answer in French.",
        "Missing ability: send a fax.",
        "To find prices, use price_api rather than scrape.",
        "Wake it.",
    ]


def test_a_reported_sequence_feeds_the_skills(send, learned):
    for _ in range(3):
        send("repeated_pattern", tools=["find_order", "issue_refund"])
    assert learned("skill") == ["issue-refund"]


def test_ten_reported_tasks_bring_on_a_review(send, run_jobs):
    for count in range(10):
        run_jobs()
        assert StoredSignal.objects.filter(reviewed=False).count() == count
        send("task_success")
    run_jobs()
    assert not StoredSignal.objects.filter(reviewed=False).exists()


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"type": "applause"}, 422, "task_success"),
        ({"type": "prompt_quality"}, 422, "rating"),
        ({"type": "user_correction"}, 422, "text"),
        ({"type": "task_success", "tool": "x"}, 422, "tool"),
        ({"type": "task_success", "at": "0001-01-01T00:00:00+10:00"}, 422, "at"),
        ({"type": "task_success", "person": "someone-else"}, 403, ""),
    ],
)
def test_a_bad_event_is_refused_with_its_cause(send, fields, status, cause):
    answer = send(**fields)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)
    assert not StoredSignal.objects.exists()


def test_an_agent_that_learns_no_lessons_is_told_so(send, agent):
    agents.set_switches(agent=agent, switches={"learns_lessons": False}, actor=CLI)
    assert send("task_success").status_code == 409


def test_insights_sets_search_hits_and_ratings_against_success(send, learned, web):
    for task, hit, result in [
        ("a", True, "success"),
        ("b", True, "failure"),
        ("c", False, "failure"),
    ]:
        send("search_hit", task=task, success=hit)
        send("prompt_quality", task=task, rating=4)
        send(f"task_{result}", task=task, error="<b>quota</b> exceeded")
    learned()
    page = web.get("/insights/", follow=True)
    rates = page.context["searches"] + page.context["ratings"]
    assert [(rate.tally.uses, rate.percent) for rate in rates] == [(2, 50), (1, 0), (3, 33)]
    assert "&lt;b&gt;quota" in page.text
