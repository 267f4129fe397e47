"""The CPU that one more exchange costs, with all its jobs, by each way in."""

import json
import statistics
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from benchmarks.release.checkout import Checkout
from benchmarks.release.talk import EXCHANGES_A_TASK, Exchange, exchanges

_SESSION = "the-conversation-that-grows"
_APPROVED = (
    ("preference", "Always run the linter before you commit"),
    ("lesson", "Run the tests through uv, or they fail with “pytest: command not found”."),
    ("lesson", "Never edit the vendored parser by hand."),
    ("skill", "---\nname: ship\ndescription: Use to release.\n---\n1. Run `make release`.\n"),
)

# Given the token, and the conversation in parts, it gives the seconds that each part took.
Way = Callable[[Checkout, str, list[list[Exchange]]], Iterator[float]]


def seconds(checkout: Checkout, way: Way, lengths: Sequence[int], others: int = 0) -> list[float]:
    """The mean over one task's exchanges, for each length. The lengths take turns, so that a busy
    machine slows them alike."""
    rounds = list(zip(*(_grown(checkout, way, length, others) for length in lengths), strict=True))
    return [statistics.mean(own) for own in zip(*rounds[-EXCHANGES_A_TASK:], strict=True)]


def posted_alone(checkout: Checkout, token: str, parts: list[list[Exchange]]) -> Iterator[float]:
    with checkout.running("steps", token) as post:
        _hand_out(post)
        for part in parts:
            yield post("conversations", _chat(_SESSION, part))


def posted_whole(checkout: Checkout, token: str, parts: list[list[Exchange]]) -> Iterator[float]:
    return posted_alone(checkout, token, list(accumulate(parts)))


def watched(checkout: Checkout, token: str, parts: list[list[Exchange]]) -> Iterator[float]:
    log = checkout.home / ".claude" / "projects" / "shop" / f"{_SESSION}.jsonl"
    log.parent.mkdir(parents=True)
    checkout.signoff("connect", "claude-code", "--yes")
    with checkout.running("steps", token) as post:
        _hand_out(post)
        for part in parts:
            with log.open("a") as file:
                file.writelines(one.lines(_SESSION) for one in part)
            yield post("history/read", {})


def imported_again(checkout: Checkout, token: str, parts: list[list[Exchange]]) -> Iterator[float]:
    """Each is a process of its own, less one that starts and does nothing."""
    log = checkout.home / "log.jsonl"
    for so_far in accumulate(parts):
        log.write_text("".join(one.lines(_SESSION) for one in so_far))
        idle = checkout.signoff("items", "--kind", "fact").seconds
        yield checkout.signoff("import", log).seconds - idle


def _grown(checkout: Checkout, way: Way, length: int, others: int) -> Iterator[float]:
    """Every loop is on, and some rules and a skill are approved. One exchange is for warming up."""
    with checkout.installed(SIGNOFF_SEARCH_COMMAND_SECONDS="600") as own:
        token = own.json("token", "create", "--agent", "claude-code", "--person", "me", "--learn")
        if others:
            history = [_chat(str(n), exchanges(str(n), EXCHANGES_A_TASK)) for n in range(others)]
            (own.home / "others.json").write_text(json.dumps(history))
            own.signoff("import", own.home / "others.json", "--agent", "claude-code")
        own.signoff("approve", *(own.json("add", *item)["id"] for item in _APPROVED), "--yes")
        talk = exchanges("own", length + 1 + EXCHANGES_A_TASK)
        yield from way(own, token["token"], [talk[:length], *([one] for one in talk[length:])])


def _hand_out(post: Callable[[str, object], float]) -> None:
    """The agent gets its context, so that the items' outcomes are looked for."""
    post("context", {"conversation": _SESSION, "query": exchanges("own", 1)[0].request})


def _chat(name: str, talk: list[Exchange]) -> dict[str, Any]:
    messages = [message for one in talk for message in one.messages()]
    return {"id": name, "project": "shop", "messages": messages}
