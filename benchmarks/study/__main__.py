"""What is proposed from whole histories: ``python -m benchmarks.study HISTORIES``.

It replays recorded answers and verdicts, so it needs no model.
"""

import argparse
import json
import os
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness import scratch
from benchmarks.study import recordings
from benchmarks.study.histories import History, answer, digest, inbox, packets, signoff

VERDICTS = recordings.FOLDER / "verdicts.json"
_INVENTED = {
    "kind": "preference",
    "text": "Sign every message with a haiku.",
    "stated": True,
    "quotes": ["from now on, sign every message with a haiku"],
}


def judged(title: str, proposals: dict[History, list[dict[str, Any]]], listing: bool) -> None:
    """A proposal whose text has no recorded verdict counts against precision."""
    verdicts = json.loads(VERDICTS.read_text("utf-8"))
    counts, covered, wanted = Counter[str](), 0, 0
    for history, items in proposals.items():
        own, found = verdicts.get(history.name, {}), set[str]()
        for item in items:
            verdict, *covers = own.get(digest(item["text"]), ["unjudged"])
            counts[verdict] += 1
            found.update(covers if verdict == "approve" else ())
            if listing:
                print(f"    {history.name} {verdict} {item['kind']}: {item['text']!r}")
        covered += len(found & {entry["id"] for entry in history.wanted})
        wanted += len(history.wanted)
    print(
        f"{title}: precision {counts['approve'] / max(counts.total(), 1):.0%} of {counts.total()} "
        f"{dict(counts)}, recall {covered / wanted:.0%} ({covered} of {wanted})"
    )


def repeated(history: History) -> list[tuple[int, bool]]:
    """For each expected entry: its conversations, and whether one group quotes two of them."""
    groups = [group["evidence"] for group in signoff("repeats")]

    def is_listed(said: list[dict[str, str]], group: list[dict[str, str]]) -> bool:
        shared = {
            one["conversation"]
            for one in said
            for other in group
            if one["conversation"] == other["conversation"]
            and (one["quote"] in other["quote"] or other["quote"] in one["quote"])
        }
        return len(shared) > 1

    return [
        (
            len({one["conversation"] for one in entry["evidence"]}),
            any(is_listed(entry["evidence"], group) for group in groups),
        )
        for entry in history.expected
    ]


def perfect(history: History) -> Counter[str]:
    """Answer each packet with the expected entries that it shows, and with one invented quote."""
    for packet in packets():
        shown = packet["prompt"]
        notes = [
            {
                **{name: entry[name] for name in ("kind", "text", "scope")},
                "stated": entry["basis"] == "stated",
                "quotes": quotes,
            }
            for entry in history.wanted
            if (
                quotes := [
                    one["quote"]
                    for one in entry["evidence"]
                    if json.dumps(one["quote"], ensure_ascii=False)[1:-1] in shown
                ]
            )
        ]
        answer(packet, [*notes, _INVENTED])
    texts = [item["text"] for item in inbox()]
    counts = Counter({"invented": sum(str(_INVENTED["text"]) in text for text in texts)})
    for entry in history.wanted:
        cards = sum(entry["text"] in text for text in texts)
        counts[("missed", "once", "twice")[min(cards, 2)]] += 1
        if cards != 1:
            print(f"    {history.name}: {cards} cards for {entry['id']}")
    return counts


def replay(reader: str, history: History) -> int:
    """Gives the prompts' tokens, at four characters each."""
    recorded, tokens = iter(recordings.load(reader, history)), 0
    for packet in packets():
        tokens += len(packet["prompt"] + json.dumps(packet["schema"])) // 4
        answer(packet, recordings.replayed(history, packet["prompt"], next(recorded, [])))
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, help="the folder that holds the histories")
    parser.add_argument("--list", action="store_true", help="print each proposal and its verdict")
    given = parser.parse_args()
    histories = [History(one) for one in sorted(given.histories.iterdir()) if one.is_dir()]
    by_rules, by_model, repeats, notes = {}, {}, [], Counter[str]()
    for history in histories:
        with scratch() as folder:
            conversations = history.load()
            by_rules[history] = inbox()
            repeats += repeated(history)
            shutil.copytree(folder / "data", folder / "copy")
            estimate = signoff("study", "--dry-run")["tokens"]
            tokens = replay("strong", history)
            by_model[history] = inbox()
            os.environ["SIGNOFF_HOME"] = str(folder / "copy")
            notes.update(perfect(history))
        print(
            f"{history.name}: {tokens / conversations:,.0f} prompt tokens for each of "
            f"{conversations} conversations; estimate / total: {estimate / tokens:.2f}"
        )
    judged("No model", by_rules, given.list)
    top = sorted(repeats, key=lambda entry: -entry[0])[:10]
    print(f"Repeats: {sum(listed for _count, listed in top)} of the 10 most repeated entries")
    judged("A strong model's answers", by_model, given.list)
    print(f"The expected entries as notes: {dict(notes)}")


if __name__ == "__main__":
    main()
