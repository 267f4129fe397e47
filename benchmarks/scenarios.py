"""Scenario discovery and matching on CLINC150, with no LLM.

Usage: python -m benchmarks.scenarios CLINC150.json [--seeds N] [--first-seed N] [--only PART]

CLINC150 is by Larson et al. (2019), under CC BY 3.0.
"""

import argparse
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from foundation.text import embeddings
from scenarios import classifier, requests
from scenarios.actions import actions
from scenarios.discovery import intents, titles
from scenarios.similarity import Matrix, vectors_of

OUT_OF_SCOPE = "oos"
PURE = 0.8
DOMAINS = {
    "banking": "transfer transactions balance freeze_account pay_bill bill_balance bill_due "
    "interest_rate routing min_payment order_checks pin_change report_fraud account_blocked "
    "spending_history",
    "credit cards": "credit_score report_lost_card credit_limit rewards_balance new_card "
    "application_status card_declined international_fees apr redeem_rewards credit_limit_change "
    "damaged_card replacement_card_duration improve_credit_score expiration_date",
    "dining": "recipe restaurant_reviews calories nutrition_info restaurant_suggestion "
    "ingredients_list ingredient_substitution cook_time food_last meal_suggestion "
    "restaurant_reservation confirm_reservation how_busy cancel_reservation accept_reservations",
    "home": "shopping_list shopping_list_update next_song play_music update_playlist todo_list "
    "todo_list_update calendar calendar_update what_song order order_status reminder "
    "reminder_update smart_home",
    "commute": "traffic directions gas gas_type distance current_location mpg oil_change_when "
    "oil_change_how jump_start uber schedule_maintenance last_maintenance tire_pressure "
    "tire_change",
    "travel": "book_flight book_hotel car_rental travel_suggestion travel_alert "
    "travel_notification carry_on timezone vaccines translate flight_status international_visa "
    "lost_luggage plug_type exchange_rate",
    "work": "direct_deposit pto_request taxes payday w2 pto_balance pto_request_status "
    "next_holiday insurance insurance_change schedule_meeting pto_used meeting_schedule "
    "rollover_401k income",
}

Labelled = list[tuple[str, str]]


class Clinc:
    def __init__(self, path: Path) -> None:
        splits = json.loads(path.read_text(encoding="utf-8"))
        self.everything: Labelled = [tuple(row) for rows in splits.values() for row in rows]
        self.out_of_scope = [text for text, label in self.everything if label == OUT_OF_SCOPE]
        self.train: dict[str, list[str]] = defaultdict(list)
        for text, label in splits["train"]:
            self.train[label].append(text)
        self.test: Labelled = [tuple(row) for row in splits["test"]]
        self._vectors: dict[str, Matrix] = {}

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Seeds share most of their texts, so each is embedded once."""
        new = [text for text in dict.fromkeys(["", *texts]) if text not in self._vectors]
        self._vectors.update(zip(new, embeddings.embed(new), strict=True))
        return np.array([self._vectors[text] for text in ["", *texts]])[1:]


@dataclass
class Proposal:
    label: str
    pure: bool
    gists: list[str]
    fringe: list[str]


def as_requests(rows: Labelled) -> tuple[list[intents.Request], list[str]]:
    kept = [(text, label) for text, label in rows if requests.is_request(text)]
    asked = [
        intents.Request(requests.gist(text), frozenset(actions(text)), conversation=number)
        for number, (text, _) in enumerate(kept)
    ]
    return asked, [label for _, label in kept]


def propose(data: Clinc, rows: Labelled) -> list[Proposal]:
    asked, labels = as_requests(rows)
    vectors = vectors_of([request.gist for request in asked], data.embed)
    proposals = []
    groups = intents.discover(asked, vectors, data.embed)
    for intent, fringe in zip(groups, intents.fringes(groups, asked, vectors), strict=True):
        label, count = Counter(labels[member] for member in intent).most_common(1)[0]
        pure = label != OUT_OF_SCOPE and count >= PURE * len(intent)
        proposals.append(
            Proposal(label, pure, *([asked[m].gist for m in part] for part in (intent, fringe)))
        )
    return proposals


def approve(data: Clinc, proposals: list[Proposal]) -> classifier.Classifier:
    profiles = []
    for number, proposal in enumerate(proposals):
        title, examples = (
            titles.title(proposal.gists),
            titles.examples(proposal.gists + proposal.fringe),
        )
        centre = classifier.centre_of(title, examples, data.embed)
        keywords = titles.keywords(proposal.gists)
        profiles.append(
            classifier.profile(str(number), title, keywords, examples, centre, discovered=True)
        )
    return classifier.Classifier(profiles, data.embed)


def trial(data: Clinc, chosen: list[str], strays: int, rng: random.Random) -> dict[str, float]:
    """Every proposal is approved, impure ones too. The best match must be the right one."""
    shuffled = rng.sample(data.out_of_scope, len(data.out_of_scope))
    rows = [(text, label) for label in chosen for text in rng.sample(data.train[label], 20)]
    proposals = propose(data, rows + [(text, OUT_OF_SCOPE) for text in shuffled[:strays]])
    found = {proposal.label for proposal in proposals if proposal.pure}
    approved = approve(data, proposals)

    def is_right(text: str, label: str) -> bool:
        matches = approved.classify(text)
        return bool(matches) and proposals[int(matches[0].id)].label == label

    unseen = [(label, is_right(text, label)) for text, label in data.test if label in chosen]
    return {
        "pure": fmean(proposal.pure for proposal in proposals),
        "found": len(found) / len(chosen),
        "proposals/intent": sum(proposal.pure for proposal in proposals) / len(found),
        "right (found)": fmean(right for label, right in unseen if label in found),
        "right (all)": fmean(right for _, right in unseen),
        "oos matched": fmean(bool(approved.classify(text)) for text in shuffled[300:]),
    }


def report(name: str, trials: list[dict[str, float]]) -> None:
    print(f"{name}, {len(trials)} runs: mean (least to most)")
    for measure in trials[0]:
        values = [each[measure] for each in trials]
        print(f"  {measure:17} {fmean(values):.3f} ({min(values):.3f} to {max(values):.3f})")


def broad(data: Clinc, seeds: range) -> None:
    generators = map(random.Random, seeds)
    trials = [trial(data, rng.sample(sorted(data.train), 30), 300, rng) for rng in generators]
    report("30 random intents and 300 out-of-scope requests", trials)


def narrow(data: Clinc, seeds: range) -> None:
    everything = []
    for domain, labels in DOMAINS.items():
        trials = [trial(data, labels.split(), 50, random.Random(seed)) for seed in seeds]
        print(f"{domain:13}", *(f"{m} {fmean(t[m] for t in trials):.2f} " for m in trials[0]))
        everything += trials
    report("15 intents of one domain and 50 out-of-scope requests", everything)


def scale(data: Clinc, seeds: range) -> None:
    """CLINC150 has 23,700 requests, so each also stands with endings that make it distinct."""
    endings = ("", " right away", " if possible")
    rows = [(text + ending, label) for ending in endings for text, label in data.everything]
    random.Random(seeds[0]).shuffle(rows)
    asked, labels = as_requests(rows[:55_000])
    started = time.process_time()
    vectors = vectors_of([request.gist for request in asked[:50_000]], data.embed)
    print(f"embedding {len(vectors):,} requests: {time.process_time() - started:.0f} CPU seconds")
    first = 0.0
    for size in (6_250, 12_500, 25_000, 50_000):
        started = time.process_time()
        found = intents.discover(asked[:size], vectors[:size], data.embed)
        each = (time.process_time() - started) / size
        first = first or each
        tops = [Counter(labels[m] for m in intent).most_common(1)[0] for intent in found]
        pure = [top for top, i in zip(tops, found, strict=True) if top[1] >= PURE * len(i)]
        print(
            f"{size:6,} requests: {each * size:5.1f} s, {each / first:.2f} times the cost of each; "
            f"{len(found)} groups, {len(pure) / len(found):.0%} pure, "
            f"{len({label for label, _ in pure} - {OUT_OF_SCOPE})} of 150 intents"
        )


def main() -> None:
    parts = {"broad": broad, "narrow": narrow, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clinc", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    data = Clinc(options.clinc)
    for name in [options.only] if options.only else parts:
        parts[name](data, range(options.first_seed, options.first_seed + options.seeds))


if __name__ == "__main__":
    main()
