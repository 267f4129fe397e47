"""The inbox, context and search on PostgreSQL, with 10,000 people and with a tenth of them.

python -m benchmarks.load [--people N] [--rounds N] [--keep FOLDER]

Both installations run at once and are asked in turn, so a busy machine slows both alike.
"""

import argparse
import multiprocessing
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import Any

import httpx2
import psycopg

from benchmarks import harness
from benchmarks.services import START_SECONDS, Postgres, Process, free_port, within

GOAL = 1.5
WARM_UP = 5
ROLES = {"admin": "me", "reviewer": "reviewer", "member": "person-0"}
QUERIES = ("cancel my booking", "where is the parcel", "the price of my plan", "return an order")


@dataclass
class Site:
    people: int
    agents: list[httpx2.Client]
    users: dict[str, httpx2.Client]

    def healthz(self) -> None:
        self.agents[0].get("/healthz").raise_for_status()

    def inbox(self, role: str) -> None:
        page = self.users[role].get("/").raise_for_status()
        assert "vegetarian" in page.text, "The inbox is empty."

    def context(self, person: int, query: str) -> None:
        body = {"person": f"person-{person}", "query": query}
        reply = self._agent(person).post("/api/v1/context", json=body).raise_for_status()
        assert "Lisbon" in reply.json()["text"], "The context lacks an approved fact."

    def search(self, person: int, query: str) -> None:
        asked = {"person": f"person-{person}", "q": query}
        reply = self._agent(person).get("/api/v1/search", params=asked).raise_for_status()
        assert reply.json(), "The search found nothing."

    def _agent(self, person: int) -> httpx2.Client:
        return self.agents[person % len(self.agents)]


def prepare(people: int, env: dict[str, str]) -> tuple[list[str], dict[str, str]]:
    """In a process of its own. Gives a token for each agent and a sign-in link for each role."""
    os.environ.update(env)
    harness.start_django()

    from benchmarks import population
    from conversations.models import StoredTurn
    from foundation.accounts import links, users
    from foundation.audit.actors import CLI
    from foundation.people.models import Agent, Person
    from foundation.tokens.actions import create_token

    if not Person.objects.exists():
        population.populate(people)
    if Person.objects.count() != people:
        raise RuntimeError("The kept folder holds an unfinished build. Delete it.")
    print(f"{people:,} people, {StoredTurn.objects.count():,} turns", flush=True)
    agents = Agent.objects.order_by("name")
    return (
        [create_token(actor=CLI, agent=agent, scopes=["search"])[1] for agent in agents],
        {role: links.new_link(users.get_user(name)) for role, name in ROLES.items()},
    )


@contextmanager
def site(people: int, folder: Path, postgres: Postgres) -> Iterator[Site]:
    name, port = f"people_{people}", free_port()
    with (
        psycopg.connect(postgres.url(), autocommit=True) as admin,
        suppress(psycopg.errors.DuplicateDatabase),
    ):
        admin.execute(f"CREATE DATABASE {name}")
    env = {"SIGNOFF_HOME": str(folder / name), "SIGNOFF_DATABASE_URL": postgres.url(name)}
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        tokens, links = pool.apply(prepare, (people, env))
    command = [*harness.SIGNOFF, "serve", "--port", port, "--no-browser"]
    server = Process(command, folder / f"{name}.log", os.environ | env)
    client = partial(
        httpx2.Client, base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False
    )
    found = Site(
        people,
        [client(headers={"Authorization": f"Bearer {token}"}) for token in tokens],
        {role: client() for role in links},
    )
    server.start()
    try:
        if not within(START_SECONDS, partial(_is_up, found)):
            sys.exit(f"The server did not start. See {server.log}.")
        for role, link in links.items():
            found.users[role].get(link)
        yield found
    finally:
        server.kill()


def _is_up(found: Site) -> bool:
    with suppress(httpx2.TransportError):
        found.healthz()
        return True
    return False


def requests_of(found: Site, person: int, query: str) -> dict[str, Callable[[], Any]]:
    """Nobody is asked about in two rounds, so the first request finds nothing of theirs cached."""
    return {
        **{f"inbox, {role}": partial(found.inbox, role) for role in ROLES},
        "context, first": partial(found.context, person, query),
        "context, again": partial(found.context, person, query),
        "search, first": partial(found.search, person, query),
        "search, again": partial(found.search, person, query),
    }


def measure(sites: list[Site], rounds: int) -> dict[str, list[list[tuple[float, float]]]]:
    """For each request and site: its milliseconds, and those of the /healthz just before it."""
    random = Random()
    people = [random.sample(range(found.people), rounds + WARM_UP) for found in sites]
    times: dict[str, list[list[tuple[float, float]]]] = defaultdict(lambda: [[] for _ in sites])
    for number in range(rounds + WARM_UP):
        query = random.choice(QUERIES)
        asked = [requests_of(found, people[n][number], query) for n, found in enumerate(sites)]
        for name in asked[0]:
            for n in random.sample(range(len(sites)), len(sites)):
                floor = _timed(sites[n].healthz)
                taken = _timed(asked[n][name])
                if number >= WARM_UP:
                    times[name][n].append((taken, floor))
    return times


def _timed(request: Callable[[], Any]) -> float:
    began = time.perf_counter()
    request()
    return 1000 * (time.perf_counter() - began)


def report(times: dict[str, list[list[tuple[float, float]]]]) -> bool:
    print("| Request | A tenth: p50 (p95) | Full: p50 (p95) | Ratio | Ratio over /healthz |")
    print("|---|---|---|---|---|")
    ratios = []
    for name, sizes in times.items():
        taken = [[pair[0] for pair in pairs] for pairs in sizes]
        small, large = (median(pair[1] for pair in pairs) for pairs in sizes)
        ratios.append(median(taken[1]) / median(taken[0]))
        cells = (f"{median(ms):.1f} ms ({quantiles(ms, n=20)[-1]:.0f})" for ms in taken)
        relative = ratios[-1] * small / large
        print(f"| {name} | {' | '.join(cells)} | {ratios[-1]:.2f} | {relative:.2f} |")
    return max(ratios) <= GOAL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10_000, help="Each has 100 turns.")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="Build the data here, and use it again.")
    options = parser.parse_args()
    if not 2 <= options.rounds <= options.people // 10 - WARM_UP:
        parser.error(f"--rounds takes from 2 to a tenth of the people, less {WARM_UP}.")
    with harness.scratch() as scratch, ExitStack() as stack:
        folder = (options.keep or scratch).resolve()
        folder.mkdir(exist_ok=True)
        folder.chmod(0o711)
        postgres = Postgres(folder / "postgres", folder / "postgres.log", max_wal_size="2GB")
        stack.callback(postgres.stop)
        postgres.start()
        sizes = options.people // 10, options.people
        sites = [stack.enter_context(site(people, folder, postgres)) for people in sizes]
        if not report(measure(sites, options.rounds)):
            sys.exit(f"Over the goal of {GOAL}x.")


if __name__ == "__main__":
    main()
