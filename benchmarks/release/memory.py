"""Peak memory for one very long message, of each sort and by each way in."""

import json
from collections.abc import Callable
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from benchmarks.release.checkout import Checkout

_Json = dict[str, Any]


def _chat(message: _Json) -> _Json:
    call = {"id": "t", "type": "function", "function": {"name": "read", "arguments": "{}"}}
    opening = [{"role": "user", "content": "Read it."}, {"role": "assistant", "tool_calls": [call]}]
    return {"id": "long", "messages": [*opening, message]}


def _typed(text: str) -> _Json:
    return _chat({"role": "user", "content": text})


def _output(text: str) -> _Json:
    return _chat({"role": "tool", "tool_call_id": "t", "content": text})


def _logged(text: str) -> _Json:
    return {"type": "user", "sessionId": "long", "message": {"role": "user", "content": text}}


def _hexadecimal(random: Random) -> str:
    return " ".join(random.randbytes(4).hex() for _word in range(11)) + "\\n"


def _chinese(random: Random) -> str:
    return "".join(chr(0x4E00 + random.randrange(3000)) for _character in range(99)) + "。"


class Case(NamedTuple):
    """``line`` gives a hundred characters of JSON. No word comes again within the limit."""

    way: str
    holding: Callable[[str], object]
    line: Callable[[Random], str] = _hexadecimal


CASES = {
    "typed, in a JSON array": Case("import", lambda text: [_typed(text), _typed("Hi") | {"id": 2}]),
    "typed, in a JSONL log": Case("import", _logged),
    "typed in Chinese, in JSON": Case("import", _typed, _chinese),
    "tool output, in JSON": Case("import", _output),
    "typed, uploaded": Case("uploaded", _typed),
    "typed, posted": Case("posted", _typed),
}


def peak(checkout: Checkout, case: Case, megabytes: float) -> float:
    """With all the jobs that follow. A megabyte is 2**20 characters."""
    random, (opening, closing) = Random(0), json.dumps(case.holding("TEXT")).split("TEXT")
    with checkout.installed() as own:
        file = own.home / "long.json"
        # It is written in pieces, since a child's peak is never below its parent's at the time.
        with file.open("w", encoding="utf-8") as stream:
            # One emoji makes Python take four bytes for every character.
            stream.write(f"{opening}🙂")
            lines = cycle(case.line(random) for _line in range(25_000))
            stream.writelines(islice(lines, int(megabytes * 2**20) // 100))
            stream.write(f"{closing}\n")
        run = own.signoff if case.way == "import" else own.probe
        return run(case.way, file).megabytes
