"""Time an approval, with the next card in its response, beside /healthz on a real server.

python -m benchmarks.decision [--pending N] [--rounds N]
"""

import argparse
import http.client
import re
import statistics
import sys
import time
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode

from benchmarks import harness

GOAL = 15
PER_PERSON = 50


def fill(count: int) -> None:
    """Preferences with a quote each, as the extractor would propose them."""
    from django.db import transaction

    from conversations.store import store
    from conversations.transcript import Origin, Transcript, Turn
    from foundation.audit.actors import CLI
    from foundation.people.agents import ensure_agent
    from foundation.people.directory import ensure_person
    from learning.review import proposals, relations
    from learning.review.citations import Citation
    from learning.review.drafts import Draft
    from learning.review.kinds import kind_named

    agent, kind = ensure_agent(name="benchmark", actor=CLI)[0], kind_named("preference")
    # Comparing drafts with each other is not what is measured, and would take most of the time.
    relations.find = lambda person, draft: relations.Related()
    for first in range(0, count, PER_PERSON):
        numbers = range(first, min(first + PER_PERSON, count))
        turns = [Turn(str(n), Origin.TYPED, f"Always file report {n} by noon.") for n in numbers]
        with transaction.atomic():
            person = ensure_person(f"person-{first}")
            transcript = Transcript(f"c{first}", "signoff", turns)
            conversation = store(transcript=transcript, person=person, agent=agent).conversation
            for turn in conversation.read_turns() if conversation else ():
                draft = Draft(
                    kind=kind.name,
                    payload=kind.parse(turn.text),
                    source="benchmark",
                    citations=[Citation(turn.id)],
                )
                proposals.propose(person=person, draft=draft)
    finish_jobs()


def finish_jobs() -> None:
    from foundation.jobs.batches import batch

    with batch() as jobs:
        jobs.adopt_orphans()
        jobs.finish()


def form_of(page: str) -> dict[str, str]:
    """What pressing A sends or, at the end of the day's list, the button for more."""
    fields = dict(re.findall(r'name="(item|revision|then)" value="(\w*)"', page))
    return {**fields, "action": "approve" if "item" in fields else "more"}


def measure(port: int, link: str, rounds: int) -> tuple[float, float]:
    connection, cookies = http.client.HTTPConnection("127.0.0.1", port), SimpleCookie()

    def ask(method: str, path: str, form: dict[str, str] | None = None) -> tuple[float, str]:
        headers = {"Cookie": "; ".join(f"{name}={c.value}" for name, c in cookies.items())}
        if form:
            headers |= {
                "HX-Request": "true",
                "X-CSRFToken": cookies["signoff_csrf"].value,
                "Content-Type": "application/x-www-form-urlencoded",
            }
        started = time.perf_counter()
        connection.request(method, path, urlencode(form) if form else None, headers)
        response = connection.getresponse()
        page = response.read().decode()
        took = time.perf_counter() - started
        if response.status >= 400:
            sys.exit(f"{method} {path} gave {response.status}.")
        for header in response.headers.get_all("Set-Cookie", []):
            cookies.load(header)
        return 1000 * took, page

    ask("GET", link)
    page = ask("GET", "/")[1]
    baseline: list[float] = []
    decisions: list[float] = []
    while len(decisions) < rounds:
        form = form_of(page)
        took, page = ask("POST", "/", form)
        if form["action"] == "approve":
            decisions.append(took)
        # A person reads the card, and meanwhile the decision's jobs run.
        time.sleep(0.1)
        ask("GET", "/healthz")
        baseline.append(ask("GET", "/healthz")[0])
    return statistics.median(baseline), statistics.median(decisions)


def queries() -> int:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from foundation.accounts.links import new_link, owner

    client: Any = Client(SERVER_NAME="localhost")
    client.get(new_link(owner()))
    form = form_of(client.get("/").text)
    with CaptureQueriesContext(connection) as captured:
        client.post("/", form, headers={"HX-Request": "true"})
    return len(captured)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pending", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=150)
    given = parser.parse_args()
    with harness.scratch():
        harness.start_django()
        fill(10)
        few = queries()
        fill(given.pending)
        many = queries()
        with harness.server() as (port, link):
            baseline, decision = measure(port, link, given.rounds)
    print(
        f"{given.pending:,} pending: decision p50 {decision:.1f} ms, /healthz {baseline:.2f} ms, "
        f"{decision / baseline:.1f}x (goal {GOAL}x); {many} queries, and {few} with 10 pending"
    )


if __name__ == "__main__":
    main()
