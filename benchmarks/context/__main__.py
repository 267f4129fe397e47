"""Time POST /context beside /healthz on a real server, for a person with 100 facts and 50 skills.

Usage: python -m benchmarks.context [--rounds N] [--database-url URL]
"""

import argparse
import http.client
import itertools
import json
import statistics
import sys
import time
from collections import defaultdict
from typing import Any

from benchmarks import harness

GOALS = {"no query": 3, "a query": 6}
WARM_UP = 30

_VERBS = ("deploy", "migrate", "profile", "audit", "restore")
_THINGS = (
    "billing service",
    "search index",
    "mobile app",
    "order database",
    "image cache",
    "mail queue",
    "report generator",
    "login gateway",
    "video encoder",
    "warehouse feed",
)
_TASKS = list(itertools.product(_VERBS, _THINGS))


def fill() -> str:
    """Approve the items through the product's own functions, and give an agent's token."""
    harness.start_django()
    from foundation.audit.actors import CLI
    from foundation.people.directory import ensure_person
    from foundation.tokens.actions import create_agent_token
    from learning.review import decisions, proposals

    person = ensure_person("me")
    texts = [("fact", f"shelf {n}: holds the notes of project number {7 * n}") for n in range(100)]
    texts += [("skill", _skill(verb, thing)) for verb, thing in _TASKS]
    for kind, text in texts:
        item = proposals.add(person=person, kind=kind, text=text, actor=CLI)
        decisions.approve(item=item, revision=1, actor=CLI)
    # An unbound token, which costs one more look-up than a bound one.
    return create_agent_token(actor=CLI, agent_name="benchmark")[1]


def _skill(verb: str, thing: str) -> str:
    name = f"{verb}-{thing.replace(' ', '-')}"
    steps = "".join(f"{n}. Run `make {name}-step-{n}` and read its output.\n" for n in range(1, 13))
    about = f"Use when asked to {verb} the {thing}, or to check that this went well."
    return f"---\nname: {name}\ndescription: {about}\n---\n{steps}"


def measure(port: int, token: str, rounds: int) -> dict[str, list[float]]:
    """The three take turns on one connection, so that a busy machine slows them alike."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    times: dict[str, list[float]] = defaultdict(list)
    for number in range(-WARM_UP, rounds):
        verb, thing = _TASKS[number % len(_TASKS)]
        # No query comes twice, so none can be answered from a cache.
        query = f"Could you {verb} the {thing} for ticket {number + WARM_UP} before we ship today?"
        bodies: dict[str, Any] = {"healthz": None, "no query": {}, "a query": {"query": query}}
        for name, body in bodies.items():
            started = time.perf_counter()
            if body is None:
                connection.request("GET", "/healthz")
            else:
                connection.request("POST", "/api/v1/context", json.dumps(body), headers)
            response = connection.getresponse()
            answer = response.read()
            if number >= 0:
                times[name].append(1000 * (time.perf_counter() - started))
            expected = f"make {verb}-{thing.replace(' ', '-')}" if body else "shelf"
            if response.status != 200 or (body is not None and expected not in answer.decode()):
                sys.exit(f"The answer to “{name}” is wrong: {response.status} {answer[:400]!r}")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--database-url", default="", help="An empty PostgreSQL database.")
    arguments = parser.parse_args()
    with harness.scratch(arguments.database_url):
        token = fill()
        with harness.server() as (port, _link):
            times = measure(port, token, arguments.rounds)
    baseline = statistics.median(times["healthz"])
    for name, each in times.items():
        p50, p95 = statistics.median(each), statistics.quantiles(each, n=20)[-1]
        goal = f"  {p50 / baseline:.2f}x (goal {GOALS[name]}x)" if name in GOALS else ""
        print(f"{name:9} p50 {p50:6.2f} ms  p95 {p95:6.2f} ms{goal}")


if __name__ == "__main__":
    main()
