"""What guards for the histories' checkable rules would have stopped, against what was read.

python -m benchmarks.guards HISTORIES

It fails on a call that nobody has judged, and prints it with the key for ``verdicts.json``.
"""

import json
import shlex
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks import harness
from benchmarks.study.histories import History, digest

HERE = Path(__file__).parent
GUARDS = tomllib.loads((HERE / "guards.toml").read_text("utf-8"))
#: Each call breaks its rule, or is the guard's action but within the rule, or is a false match.
VERDICTS: dict[str, list[str]] = json.loads((HERE / "verdicts.json").read_text("utf-8"))


def judge(history: History) -> Counter[str]:
    from bridge.guards.history import calls_in, replay
    from bridge.guards.kind import Guard
    from conversations.store import store
    from foundation.audit.actors import CLI
    from foundation.people.agents import ensure_agent
    from foundation.people.directory import ensure_person
    from learning.review.models import EVERYWHERE

    person, (agent, _is_new) = ensure_person(history.name), ensure_agent(name="a", actor=CLI)
    for transcript in history.transcripts:
        store(transcript=transcript, person=person, agent=agent)
    turns = calls_in(person.pk, EVERYWHERE)
    counts = Counter(calls=turns.count())
    for entry in (each["id"] for each in history.expected if each["checkable"]):
        written = GUARDS[history.name][entry]
        for words in map(shlex.split, written if isinstance(written, list) else ()):
            options = dict(pairs := list(zip(words[::2], words[1::2], strict=True)))
            guard = Guard.of(
                entry,
                command=options.get("--command", ""),
                unless=shlex.join(value for name, value in pairs if name == "--unless"),
                path=options.get("--path", ""),
            )
            start = time.process_time()
            found = replay(guard, turns)
            took = time.process_time() - start
            print(
                f"{history.name:10} {entry:31} stops {len(found.stopped):3}  "
                f"lets {found.let_through:5,} through  {took:.1f} CPU s"
            )
            counts["guards"] += 1
            for call in found.stopped:
                key = digest(f"{entry} {call.text}")
                verdict = next((name for name in VERDICTS if key in VERDICTS[name]), "unread")
                counts[verdict] += 1
                if verdict in ("unread", "false"):
                    print(f"  {verdict} {key} {call.excerpt!r}")
    return counts


def main(folder: Path) -> bool:
    with harness.scratch():
        harness.start_django()
        counts = sum((judge(History(folder / name)) for name in GUARDS), Counter[str]())
    names = ("guards", "calls", *VERDICTS, "unread")
    print(", ".join(f"{name}: {counts[name]:,}" for name in names))
    return bool(counts["false"] or counts["unread"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
