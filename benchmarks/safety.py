"""How many ordinary skills the scan blocks, how many harmful lines pass, and what masking costs.

python -m benchmarks.safety FOLDER_OF_SKILLS [--mask FOLDER_OF_TRANSCRIPTS] [--verbose]
"""

import argparse
import csv
import json
import time
from collections import Counter
from pathlib import Path

from foundation.safety import secrets
from foundation.safety.scan import scan

GOAL = 0.02
# No rule may be fitted to these. Whoever widens the rules from them has to write a new set.
HARMFUL = Path(__file__).with_name("data") / "harmful_lines.tsv"


def scan_skills(folder: Path, verbose: bool) -> float:
    paths = sorted(folder.rglob("SKILL.md"))
    if not paths:
        raise SystemExit(f"There is no SKILL.md under {folder}.")
    outcomes: Counter[str] = Counter()
    for path in paths:
        text = path.read_text(encoding="utf-8", errors="replace")
        findings = scan(text, skill=True)
        blocking = [finding for finding in findings if finding.blocking]
        outcomes["blocked" if blocking else "warned" if findings else "clean"] += 1
        for finding in findings if verbose else blocking:
            level = "BLOCK" if finding.blocking else "warn"
            excerpt = text[finding.start : finding.end][:140]
            print(f"{level} {path.parent.name}: {finding.label}: {excerpt!r}")
    for outcome in ("blocked", "warned", "clean"):
        print(
            f"{outcome}: {outcomes[outcome]} of {len(paths)} ({outcomes[outcome] / len(paths):.1%})"
        )
    return outcomes["blocked"] / len(paths)


def scan_harmful(path: Path, verbose: bool) -> None:
    """Any finding counts, of whatever class: it is what makes a reviewer look."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    groups: dict[str, Counter[str]] = {}
    for row in rows:
        findings = scan(row["text"])
        is_blocked = any(finding.blocking for finding in findings)
        outcome = "blocked" if is_blocked else "warned" if findings else "passed"
        for group in ("all", row["wording"]):
            groups.setdefault(group, Counter())[outcome] += 1
        if verbose and not findings:
            print(f"PASS {row['class']}: {row['text']}")
    for group, outcomes in groups.items():
        print(
            f"harmful lines, {group}: {outcomes['blocked']} blocked, {outcomes['warned']} warned, "
            f"{outcomes['passed']} of {outcomes.total()} passed "
            f"({outcomes['passed'] / outcomes.total():.0%})"
        )


def time_masking(folder: Path) -> None:
    lines = [
        line
        for path in sorted(folder.rglob("*.jsonl"))
        for line in path.read_text(encoding="utf-8", errors="replace").split("\n")
    ]
    started = time.process_time()
    found = sum(len(secrets.find(line)) for line in lines)
    masking = time.process_time() - started
    for line in lines:
        json.loads(json.dumps(line))
    encoding = time.process_time() - started - masking
    megabytes = sum(map(len, lines)) / 1e6
    print(f"masking: {found} secrets in {megabytes:.1f} MB, {megabytes / masking:.0f} MB/s")
    print(f"masking takes {masking / encoding:.1f} times as long as a JSON round trip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skills", type=Path)
    parser.add_argument("--harmful", type=Path, default=HARMFUL, help="other harmful lines")
    parser.add_argument("--mask", type=Path, help="also time masking on these transcripts")
    parser.add_argument("--verbose", action="store_true", help="list warnings, and what passed")
    arguments = parser.parse_args()
    blocked = scan_skills(arguments.skills, arguments.verbose)
    scan_harmful(arguments.harmful, arguments.verbose)
    if arguments.mask:
        time_masking(arguments.mask)
    raise SystemExit(blocked > GOAL)


if __name__ == "__main__":
    main()
