"""How well statements are found with no LLM: ``python -m benchmarks.extraction DATA``."""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.statements import datasets
from conversations.transcript import Origin
from foundation.text.embeddings import DEFAULT_MODEL, embed
from profiles.statements.extract import StatementFinder
from profiles.statements.values import FactClaim, Statement


def labelled_messages() -> list[tuple[str, str]]:
    rows = (line.split("\t") for line in datasets.examples("messages.tsv"))
    return [(text.replace("\\n", "\n"), label) for label, text in rows]


def label_of(statements: list[Statement]) -> str:
    return "".join("f" if isinstance(one.claim, FactClaim) else "p" for one in statements) or "-"


def share_with_a_proposal(texts: Sequence[str], use_model: bool, working: bool) -> str:
    found = sum(
        bool(StatementFinder(working=working, use_model=use_model).read(text)) for text in texts
    )
    return f"{found / len(texts):.1%}"


def proposals(conversations: list[list[str]], use_model: bool) -> Iterator[str]:
    for turns in conversations:
        reader = StatementFinder(working=True, use_model=use_model)
        yield from (text[one.start : one.end] for text in turns for one in reader.read(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with eval/, transcripts/ and files.tsv")
    data = parser.parse_args().data
    embed(["Fail now if the model is missing."], model=DEFAULT_MODEL)

    prefeval = json.loads((data / "eval/prefeval.json").read_text("utf-8"))
    messages = {
        "PrefEval preferences (goal: 90% or more)": [row["preference"] for row in prefeval],
        "Held-out persona sentences (goal: 85% or more)": datasets.persona_sentences(
            data, held_out=True
        ),
        "PrefEval follow-up requests (goal: 8% or fewer)": [row["question"] for row in prefeval],
        "CLINC150 test requests": datasets.assistant_requests(data, "test"),
    }
    conversations = {
        "Coding transcripts, development": datasets.coding_conversations(data, held_out=False),
        "Coding transcripts, held out": datasets.coding_conversations(data, held_out=True),
        "Airline customers": [
            [turn.text for turn in transcript.turns if turn.origin is Origin.TYPED]
            for transcript in datasets.read(data / "eval/tau_bench_airline.json")
        ],
    }
    for use_model in (True, False):
        print("\nRules and classifier" if use_model else "\nRules alone")
        for name, texts in messages.items():
            chat, work = (share_with_a_proposal(texts, use_model, at) for at in (False, True))
            print(f"  {name}: {chat} of {len(texts)} ({work} where the agent uses tools)")
        for name, turns in conversations.items():
            quotes, count = list(proposals(turns, use_model)), sum(map(len, turns))
            print(
                f"  {name}: {len(quotes)} in {count} typed turns, {100 * len(quotes) / count:.2f} "
                "per 100"
            )
            # Only a reader can say which of these are wrong.
            for quote in sorted(set(quotes)):
                print(f"      {quote!r}")


if __name__ == "__main__":
    main()
