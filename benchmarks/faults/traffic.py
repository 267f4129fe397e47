"""The steady posting, reviewing, reading and erasing that goes on under every fault."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random

from benchmarks.faults.clients import Clients, conversation, files_in, new_mark, skill
from benchmarks.faults.invariants import NOTES
from benchmarks.faults.ledger import OWN_TEXT, Sighting
from benchmarks.faults.stage import Stage
from bridge.targets.actions import add_target
from foundation.accounts import links, users
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people import directory
from foundation.tokens import actions

AGENT = "assistant"
PEOPLE = 4
ACTIVE_ITEMS = 8


class Traffic:
    def __init__(self, stage: Stage, seed: int, pause: float) -> None:
        self.stage, self.seed, self.pause = stage, seed, pause
        agent = actions.create_agent_token(actor=CLI, agent_name=AGENT, learn=True)[1]
        admins = (users.create_user(name=name, role=Role.ADMIN) for name in ("first", "second"))
        reviewers = [actions.create_token(actor=CLI, user=user)[1] for user in admins]
        self.clients = Clients(stage.url, agent, reviewers)
        self.ledger = self.clients.ledger
        self.ids: dict[str, str] = {}
        self.present = [self.enrol() for _ in range(PEOPLE)]
        self.leaving: list[str] = []
        self._last_read: dict[tuple[str, str], str] = {}

    def enrol(self) -> str:
        """A new person, with a Markdown file and a folder of skills as targets."""
        name = f"person-{len(self.ids)}"
        person, folder = directory.ensure_person(name), self.folder_of(name)
        folder.mkdir()
        (folder / NOTES).write_text(OWN_TEXT)
        add_target(person=person, type="markdown", location=str(folder / NOTES), actor=CLI)
        add_target(person=person, type="skills", location=str(folder / "skills"), actor=CLI)
        self.ids[name] = person.pk
        return name

    def sign_in_link(self) -> str:
        return links.new_link(users.get_user("first"))

    def folder_of(self, person: str) -> Path:
        return self.stage.targets.folder / person

    def replace_someone(self) -> None:
        """They are erased within the next moments, and so during whichever fault comes next."""
        longest_here, newcomer = self.present[0], self.enrol()
        self.present = [*self.present[1:], newcomer]
        self.leaving.append(longest_here)

    @contextmanager
    def flowing(self) -> Iterator[None]:
        stop = threading.Event()

        def repeat(step: Callable[[Random], None], pause: float) -> None:
            random = Random(f"{self.seed} {step.__name__}")
            while not stop.wait(random.uniform(0, 2 * pause)):
                step(random)

        steps = {
            self._post: 2 * self.pause,
            self._review: self.pause,
            self._read: self.pause,
            self._erase: 2 * self.pause,
            self._watch: self.pause / 10,
        }
        with ThreadPoolExecutor(len(steps)) as pool:
            loops = [pool.submit(repeat, *step) for step in steps.items()]
            try:
                yield
            finally:
                stop.set()
        for loop in loops:
            loop.result()

    def _post(self, random: Random) -> None:
        person = random.choice([*self.present, *self.leaving])
        body, roll = conversation(person, random), random.random()
        if roll < 0.15:
            self.clients.propose(person, "skill", skill(random))
        elif roll < 0.3:
            self.clients.propose(person, "fact", f"Collects {new_mark(random)} stamps")
        else:
            if roll < 0.5:
                self.clients.post(body | {"messages": body["messages"][:2], "ended": False})
            self.clients.post(body)

    def _review(self, random: Random) -> None:
        person = random.choice(self.present)
        if random.random() < 0.25:
            for item in self.clients.items(person, "active")[:-ACTIVE_ITEMS]:
                self.clients.decide(item, "retire")
        for item in self.clients.items(person, "pending")[:2]:
            verb = random.choices(["approve", "reject"], [3, 1])[0]
            if self.clients.decide(item, verb) and verb == "approve" and random.random() < 0.2:
                self.clients.decide(item, "retire")

    def _read(self, random: Random) -> None:
        self.clients.read_context(random.choice([*self.present, *list(self.ledger.erased)[-1:]]))

    def _erase(self, random: Random) -> None:
        if self.leaving:
            self.clients.erase(self.leaving[0])
            self.leaving.pop(0)
        elif self.ledger.erased and random.random() < 0.3:
            self.clients.post(conversation(random.choice(list(self.ledger.erased)), random))

    def _watch(self, random: Random) -> None:
        for person in {*self.present, *self.leaving, *list(self.ids)[-2:]}:
            began = time.monotonic()
            for place, text in files_in(self.folder_of(person)):
                if self._last_read.get((person, place)) != text:
                    self._last_read[person, place] = text
                    self.ledger.sightings.append(
                        Sighting(person, place, text, began, time.monotonic())
                    )
