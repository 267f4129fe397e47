"""Forgetting a person in the middle of long work. Each says whether the work was under way."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

from benchmarks.faults.clients import Json, conversation
from benchmarks.faults.injecting import LONGEST_SECONDS, Fault
from benchmarks.faults.stage import notes_on
from benchmarks.faults.traffic import AGENT, Traffic
from benchmarks.services import START_SECONDS, Process, within
from conversations.models import Conversation
from foundation.audit.actors import CLI
from foundation.errors import SignoffError
from foundation.people.models import Person
from learning.study import exchange, sizes
from learning.study.models import OpenPacket

# A line that is stored already is read again this often, which takes time and adds nothing.
REPEATS = 150


class Erasures:
    def __init__(self, traffic: Traffic, random: Random) -> None:
        self.traffic, self.stage, self.random = traffic, traffic.stage, random
        self.clients = traffic.clients
        self._stayer = traffic.enrol()
        self._imports: list[tuple[Process, list[Json]]] = []

    def available(self) -> dict[str, Fault]:
        return {
            "forget during an import": self.during_import,
            "forget during an upload": self.during_upload,
            "forget during a study": self.during_study,
        }

    def during_import(self) -> bool:
        """It is not waited for, so the next faults may hit it too."""
        leaver, begun = self.traffic.enrol(), self._stored()
        text, kept = self._team_file(leaver)
        file = self.stage.folder / f"{leaver}.jsonl"
        file.write_text(text)
        command = self.stage.command("import", file, "--agent", AGENT)
        self._imports.append((command, kept))
        command.start()
        within(START_SECONDS, lambda: not command.alive or self._stored() > begun, 0.1)
        return self._erase_before(leaver, kept[-1]) and command.alive

    def finish_imports(self) -> None:
        """Only an import that ends well has acknowledged anything."""
        for command, kept in self._imports:
            try:
                assert command.running
                for body in kept if command.running.wait(4 * START_SECONDS) == 0 else ():
                    self.clients.expect(body)
            finally:
                command.kill()

    def during_upload(self) -> bool:
        leaver, begun = self.traffic.enrol(), self._stored()
        text, kept = self._team_file(leaver)
        self.clients.upload(self.traffic.sign_in_link, AGENT, text)
        for body in kept:
            self.clients.expect(body)
        within(LONGEST_SECONDS, lambda: self._stored() > begun, 0.1)
        return self._erase_before(leaver, kept[-1])

    def _erase_before(self, leaver: str, last: Json) -> bool:
        """Whether they were gone before the file's last line was stored."""
        with ThreadPoolExecutor(1) as pool:
            erasure = pool.submit(self.clients.erase, leaver)
            self._await_erasure(leaver)
            stored = Conversation.objects.filter(person=self.traffic.ids[self._stayer])
            was_early = all(row.source_id != last["id"] for row in stored)
            erasure.result()
        return was_early

    def _await_erasure(self, leaver: str) -> None:
        rows = Person.objects.filter(pk=self.traffic.ids[leaver])
        within(START_SECONDS, lambda: not rows.exists())

    def during_study(self) -> bool:
        """The model holds the person's packet, and so does their own agent. The model answers as
        the erasure is sent or once it is done, and the agent then too."""
        leaver, llm, waits = self.traffic.enrol(), self.stage.llm, self.random.random() < 0.5
        body = conversation(leaver, self.random)
        with llm.holding(body["id"]) as (asked, answer), ThreadPoolExecutor(1) as pool:
            self.clients.post(body)
            person = Person.objects.get(pk=self.traffic.ids[leaver])
            size = sizes.for_agent()
            handed = exchange.fetch(person=person, project_id=None, size=size, actor=CLI)
            packet = OpenPacket.objects.select_related("person").get(pk=handed["packet"])
            was_asked = asked.wait(2 * LONGEST_SECONDS)
            erasure = pool.submit(self.clients.erase, leaver)
            if waits:
                self._await_erasure(leaver)
            else:
                time.sleep(self.random.uniform(0, 0.1))
            answer.set()
            with suppress(SignoffError):
                exchange.answer(
                    packet=packet, given=notes_on(handed["prompt"]), size=size, actor=CLI
                )
            erasure.result()
        return was_asked

    def _team_file(self, leaver: str) -> tuple[str, list[Json]]:
        """The leaver has a line near the end, and sometimes the first. So has someone who stays,
        and someone who was forgotten earlier."""
        first, last = (conversation(self._stayer, self.random) for _ in range(2))
        gone = list(self.traffic.ledger.erased)[-1:]
        early = [conversation(leaver, self.random)] if self.random.random() < 0.5 else []
        late = [conversation(name, self.random) for name in (leaver, *gone)]
        lines = [*early, *[first] * REPEATS, *late, last]
        return "\n".join(map(json.dumps, lines)), [first, last]

    def _stored(self) -> int:
        return Conversation.objects.filter(person=self.traffic.ids[self._stayer]).count()
