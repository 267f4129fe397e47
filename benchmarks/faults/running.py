"""One run: faults and races in a seeded order under traffic, then the checks and the report."""

import time
from argparse import Namespace
from collections import Counter
from dataclasses import asdict
from random import Random

from benchmarks.faults import inspecting
from benchmarks.faults.erasures import Erasures
from benchmarks.faults.injecting import Faults
from benchmarks.faults.invariants import CONTEXT, violations
from benchmarks.faults.races import RACES
from benchmarks.faults.stage import Stage
from benchmarks.faults.traffic import Traffic
from benchmarks.services import within
from foundation.audit import chain
from foundation.jobs.models import Job, JobState

ERASURE_EVERY = 8
SETTLING_SECONDS = 600


def run(stage: Stage, options: Namespace) -> bool:
    seed = options.seed
    began, random, traffic = time.monotonic(), Random(seed), Traffic(stage, seed, options.pause)
    faults = Faults(traffic, Random(f"{seed} faults"))
    erasures = Erasures(traffic, Random(f"{seed} erasures"))
    available = faults.available() | erasures.available()
    times = {"kill": options.kills, "forget": options.erasures}
    plan = [*RACES] * options.races
    for name in available:
        plan += [name] * times.get(name.split()[0], options.rounds)
    random.shuffle(plan)
    done, good = Counter[str](), Counter[str]()
    with traffic.flowing():
        for number, name in enumerate(plan, 1):
            if time.monotonic() - began > 60 * options.minutes:
                break
            if number % ERASURE_EVERY == 1:
                traffic.replace_someone()
            time.sleep(random.uniform(0, 1))
            result = RACES[name](traffic, random) if name in RACES else available[name]()
            done[name] += 1
            good[name] += result
            print(f"{time.monotonic() - began:4.0f} s  {number}/{len(plan)}  {name}", flush=True)
    ended = time.monotonic()
    faults.finish_import()
    erasures.finish_imports()
    settled = within(SETTLING_SECONDS, inspecting.is_settled, pause=1)
    for person in traffic.ids:
        traffic.clients.read_context(person)

    print(f"\nSeed {seed}. {ended - began:.0f} s, then {time.monotonic() - ended:.0f} s to settle.")
    print(f"Faults: {sum(done[name] for name in available)}")
    for name in available:
        print(f"{name}: {done[name]} times, {good[name]} seen to hit work")
    for name in RACES:
        print(f"{name}: {done[name]} times, {done[name] - good[name]} ended wrongly")
    _describe(traffic)
    held = inspecting.holdings(traffic)
    record = {"ledger": asdict(traffic.ledger), "held": asdict(held)}
    (stage.logs / "record.txt").write_text(repr(record))
    found = violations(traffic.ledger, held)
    for name, cases in found.items():
        print(f"{name}: {len(cases)}", *cases[:10], sep="\n    ")
    blind = [
        name
        for name in inspecting.sabotage(traffic)
        if len(violations(traffic.ledger, inspecting.holdings(traffic))[name]) <= len(found[name])
    ]
    print(f"Checks that missed deliberate damage: {', '.join(blind) or 'none'}")
    raced_well = all(done[name] == good[name] for name in RACES)
    return settled and raced_well and not blind and not any(found.values())


def _describe(traffic: Traffic) -> None:
    ledger = traffic.ledger
    contexts = sum(seen.place == CONTEXT for seen in ledger.sightings)
    decisions = sum(decision.answered is not None for decision in ledger.decisions)
    print(
        f"Acknowledged: {len(ledger.conversations)} conversations, {len(ledger.proposals)} "
        f"proposals, {decisions} decisions, {len(ledger.erased)} erasures.\n"
        f"Read: {contexts} contexts, {len(ledger.sightings) - contexts} versions of files.\n"
        f"HTTP statuses (0 is no answer): {dict(sorted(traffic.clients.statuses.items()))}\n"
        f"LLM requests: {traffic.stage.llm.answered} answered, {traffic.stage.llm.stalled} stalled."
    )
    left = inspecting.unfinished_jobs() | Job.objects.filter(state=JobState.FAILED)
    notes = Counter(f"{job.name}, {job.state}: {job.note}" for job in left)
    print(f"Jobs failed or unfinished: {notes.total()}", *notes.most_common(10), sep="\n    ")
    print(f"Audit chain: {chain.verify().problem or 'sound'}")
