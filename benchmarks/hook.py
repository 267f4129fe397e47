"""The time of Claude Code's hook as ``connect`` installs it, against ``python -c pass``.

python -m benchmarks.hook [ROUNDS]
"""

import json
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import harness

FACTS = 100
SEED = f"""
from signoff.startup import load_django, prepare
load_django(); prepare()
from foundation.audit.actors import CLI
from foundation.people.directory import ensure_person
from learning.review import decisions, proposing
for number in range({FACTS}):
    text = f"Keeps a notebook numbered {{number}}."
    item = proposing.add(person=ensure_person("me"), kind="fact", text=text, actor=CLI)
    item.replaces.clear()
    decisions.approve(item=item, revision=1, actor=CLI)
"""
GUARDS = 20
GUARD = f"""
from signoff.startup import load_django, prepare
load_django(); prepare()
from pathlib import Path
from bridge.guards.kind import Guard
from bridge.guards.proposals import propose_guard
from foundation.audit.actors import CLI
from conversations.locations import project_at
from conversations.projects import ensure_project
from foundation.jobs.batches import batch
from foundation.people.directory import ensure_person
from learning.review import decisions, models, proposing
me = ensure_person("me")
scope = models.Scope(project_id=ensure_project(me, project_at(Path.home() / "shop")).pk)
with batch() as jobs:
    rule = proposing.add(person=me, kind="lesson", text="Take care.", actor=CLI, scope=scope)
    decisions.approve(item=rule, revision=1, actor=CLI)
    for n in range({GUARDS}):
        given = dict(path=f"db/{{n}}/*.sql") if n % 2 else dict(command=f"gh pr create -{{n}}")
        guard = propose_guard(rule=rule, guard=Guard.of(rule.pk, **given), actor=CLI)
        decisions.approve(item=guard, revision=1, actor=CLI)
    jobs.finish()
"""
_BODY = "--body \"$(cat <<'EOF'\n" + "It's a line that mentions `git push`.\n" * 40 + 'EOF\n)"'
#: Each call's input, and whether it is stopped.
CALLS = {
    "short line": ({"command": "git status"}, False),
    "long line": ({"command": f"git commit --signoff && gh pr create {_BODY} > log"}, False),
    "stopped line": ({"command": f"cd app && gh pr create -0 {_BODY}"}, True),
    "stopped edit": ({"file_path": "db/1/schema.sql"}, True),
}


def timed(command: str, event: str = "") -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(
        command, shell=True, input=event.encode(), capture_output=True, check=True
    )
    return time.perf_counter() - start, done.stdout


def compare(
    label: str, command: str, name: str, rounds: int, *, answers: bool, given: object = None
) -> None:
    """The two take turns, so that a busy machine slows both alike."""
    bare, hook = [], []
    for number in range(rounds + 3):
        event = {
            "hook_event_name": name,
            "session_id": f"start-{number}" if answers else "one",
            "tool_input": given or {"command": "git status"},
            "cwd": str(Path.home() / "shop"),
            "prompt": f"Add a test for the checkout, step {number}" * (name == "UserPromptSubmit"),
        }
        bare.append(timed(f"{shlex.quote(sys.executable)} -c pass")[0])
        seconds, output = timed(command, json.dumps(event))
        hook.append(seconds)
        if number >= 3 and bool(output) != answers:
            sys.exit(f"{label}, {name}: the hook printed {output!r}.")
    base, took = statistics.median(bare[3:]), statistics.median(hook[3:])
    print(
        f"{label:24} {name:17} {took * 1e3:6.1f} ms  pass {base * 1e3:5.1f} ms  {took / base:.2f}x"
    )


def main(rounds: int) -> None:
    with harness.scratch() as folder:
        subprocess.run([sys.executable, "-c", SEED], check=True)
        connect = [*harness.SIGNOFF, "connect", "claude-code", "--yes"]
        subprocess.run(connect, check=True, capture_output=True)
        hooks = json.loads(Path(folder, ".claude", "settings.json").read_text())["hooks"]
        commands = {name: entries[0]["hooks"][0]["command"] for name, entries in hooks.items()}
        # With no file to hold the facts, each new conversation has to be told them all.
        [target] = json.loads(
            subprocess.check_output([*harness.SIGNOFF, "target", "list", "--json"])
        )
        subprocess.check_output([*harness.SIGNOFF, "target", "remove", target["id"]])
        with harness.server():
            for name, command in commands.items():
                compare("server up", command, name, rounds, answers=name == "SessionStart")
        name = "UserPromptSubmit"
        compare("server down", commands[name], name, rounds, answers=False)
        subprocess.run(["git", "init", "--quiet", folder / "shop"], check=True)
        subprocess.run([sys.executable, "-c", GUARD], check=True)
        name = "PreToolUse"
        for label, (given, is_stopped) in CALLS.items():
            label = f"{GUARDS} guards, {label}"
            compare(label, commands[name], name, rounds, answers=is_stopped, given=given)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
