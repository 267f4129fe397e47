"""An agent and two reviewers, who use the REST API and write down all that they are told."""

import re
import string
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import httpx2

from benchmarks.faults.invariants import CONTEXT, NOTES
from benchmarks.faults.ledger import LAST_LINE, Decision, Ledger, Sighting

# Longer than any fault lasts. A client that has waited this long has found a fault of Signoff's.
PATIENCE_SECONDS = 240
RETRY_SECONDS = 0.4

Json = dict[str, Any]


def new_mark(random: Random) -> str:
    return "Zq" + "".join(random.choices(string.ascii_lowercase, k=8))


def conversation(person: str, random: Random) -> Json:
    """Its first two messages make a conversation too, which the rest extend."""
    name, other = new_mark(random), new_mark(random)
    texts = (
        f"I use {name} for my notes.",
        f"Noted: {name}.",
        f"I love {other}.",
        f"Good to know about {other}.",
    )
    roles = ("user", "assistant") * 2
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
    return {"id": name, "person": person, "messages": messages, "ended": True}


def skill(random: Random) -> str:
    mark = new_mark(random).lower()
    steps = "".join(f"{number}. Look at page {number} of the report.\n" for number in range(1, 250))
    return f"---\nname: {mark}\ndescription: Check the {mark} report.\n---\n{steps}\n{LAST_LINE}\n"


def files_in(folder: Path) -> Iterator[tuple[str, str]]:
    """What an agent would read. A skill may be withdrawn while it is being looked for."""
    yield NOTES, (folder / NOTES).read_text()
    with suppress(FileNotFoundError):
        for path in folder.glob("skills/[!.]*/SKILL.md"):
            yield path.parent.name, path.read_text()


class Clients:
    def __init__(self, url: str, agent: str, reviewers: list[str]) -> None:
        self.ledger = Ledger()
        self.statuses: Counter[int] = Counter()
        self._agent, self._reviewers = agent, reviewers
        self._url = url
        limits = httpx2.Limits(max_keepalive_connections=0)
        self._http = httpx2.Client(
            base_url=f"{url}/api/v1", timeout=90, limits=limits, trust_env=False
        )

    @property
    def failures(self) -> int:
        return sum(n for status, n in list(self.statuses.items()) if not 0 < status < 500)

    def post(self, body: Json) -> None:
        person, sent = body["person"], time.monotonic()
        if self._ask(self._agent, "POST", "/conversations", json=body).status_code == 202:
            self.expect(body)
            self.ledger.accepted.append((person, sent))

    def expect(self, body: Json) -> None:
        messages = [message["content"] for message in body["messages"]]
        self.ledger.conversations[body["person"], body["id"]] = messages

    def propose(self, person: str, kind: str, text: str) -> Json | None:
        body, sent = {"person": person, "kind": kind, "text": text}, time.monotonic()
        reply = self._ask(self._agent, "POST", "/proposals", json=body)
        if not reply.is_success:
            return None
        item: Json = reply.json()
        self.ledger.proposals[item["id"]] = person
        self.ledger.accepted.append((person, sent))
        return item

    def read_context(self, person: str) -> None:
        began = time.monotonic()
        reply = self._ask(self._agent, "POST", "/context", json={"person": person})
        block = reply.raise_for_status().json()
        self.ledger.sightings.append(
            Sighting(person, CONTEXT, block["text"], began, time.monotonic(), tuple(block["items"]))
        )

    def items(self, person: str, state: str) -> list[Json]:
        asked = {"person": person, "state": state}
        reply = self._ask(self._reviewers[0], "GET", "/items", params=asked)
        return list(reply.json()) if reply.is_success else []

    def decide(self, item: Json, verb: str, reviewer: int = 0) -> bool:
        decision = Decision(item["person"], item["id"], item["text"], verb, time.monotonic())
        self.ledger.decisions.append(decision)
        path, seen = f"/items/{item['id']}/{verb}", {"revision": item["revision"]}
        done = self._ask(self._reviewers[reviewer], "POST", path, json=seen).is_success
        if done:
            self.ledger.decisions.append(replace(decision, answered=time.monotonic()))
        return done

    def upload(self, sign_in_link: Callable[[], str], agent: str, text: str) -> None:
        """Through the Import page, as an admin."""
        page = f"{self._url}/conversations/import/"
        while (form := self._ask("", "GET", page)).is_redirect:
            self._ask("", "GET", self._url + sign_in_link())
        token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[0]
        data, files = (
            {"csrfmiddlewaretoken": token, "agent": agent},
            {"files": ("team.jsonl", text)},
        )
        reply = self._ask("", "POST", page, data=data, files=files)
        if reply.headers.get("Location") != "/conversations/import/":
            raise RuntimeError(f"The upload was refused, with status {reply.status_code}.")

    def erase(self, person: str) -> None:
        self.ledger.erasing.add(person)
        reply = self._ask(self._reviewers[0], "DELETE", f"/people/{person}")
        # Not found: an earlier try went through, and its answer was lost.
        if reply.status_code != 404:
            reply.raise_for_status()
        self.ledger.erased[person] = time.monotonic()

    def _ask(self, token: str, method: str, path: str, **options: Any) -> httpx2.Response:
        """Sent again until it is answered, as a careful client would. Status 0 is no answer."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        while time.monotonic() < deadline:
            try:
                reply = self._http.request(method, path, headers=headers, **options)
            except httpx2.TransportError:
                self.statuses[0] += 1
            else:
                self.statuses[reply.status_code] += 1
                if not reply.is_server_error:
                    return reply
            time.sleep(RETRY_SECONDS)
        raise TimeoutError(f"{method} {path} was never answered.")
