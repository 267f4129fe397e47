"""Picks the procedures worth proposing from the runs of one project."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from conversations.calls import vocabulary
from conversations.calls.roles import Role, role_of_tool, words_of
from conversations.transcript import Transcript
from skills import conf
from skills.mining import requests, sequences, task_scores, templates
from skills.mining.runs import Run, runs_of
from skills.mining.templates import Use

# Two of a project's own steps are a procedure. Of ordinary steps, it takes three.
_WEIGHTS = {Role.ACTION: 3, Role.LOOKUP: 2, Role.STOCK: 2}
_MIN_WEIGHT = 5


@dataclass(frozen=True, slots=True)
class Instruction:
    """``text`` is the call to make, with placeholders and nobody's details."""

    name: str
    text: str
    role: Role
    shell: bool
    directory: str = ""
    piped: bool = False
    upstream: str = ""

    @property
    def purpose(self) -> str:
        if self.role is Role.ROUTINE:
            return ""
        return vocabulary.purpose_of(self.name, shell=self.shell)


@dataclass(frozen=True, slots=True)
class Procedure:
    """``evidence`` holds (conversation, turn) for the calls, after the request to keep it."""

    steps: tuple[Instruction, ...]
    evidence: tuple[tuple[str, str], ...]
    conversations: int
    request: str = ""
    asked: bool = False
    title: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps)


def find(transcripts: Iterable[Transcript]) -> list[Procedure]:
    """The procedures in a set of conversations that belong together, oldest first."""
    return mine([run for transcript in transcripts for run in runs_of(transcript)])


def mine(runs: Sequence[Run]) -> list[Procedure]:
    asked = [of_run(run) for run in runs if run.asked]
    pool = candidates([run for run in runs if not run.asked])
    uses = {use.name: use for run in pool for use in run.uses}
    roles = {name: use.role for name, use in uses.items()}

    def worthwhile(names: tuple[str, ...]) -> bool:
        ends = {roles[names[0]], roles[names[-1]]}
        weight = sum(_WEIGHTS.get(roles[name], 0) for name in names)
        return Role.ROUTINE not in ends and weight >= _MIN_WEIGHT and _hangs_together(names, uses)

    recurring = sequences.longest(
        [(run.conversation, run.names) for run in pool],
        min_support=conf.MIN_CONVERSATIONS(),
        max_gap=conf.MAX_GAP(),
        max_length=conf.MAX_STEPS(),
        worthwhile=worthwhile,
    )
    return asked + [
        _recurring(found, pool)
        for found in recurring
        if not any(sequences.overlaps(found.names, each.names) for each in asked)
    ]


def _hangs_together(names: Sequence[str], uses: Mapping[str, Use]) -> bool:
    """Code is checked all day, so checks turn up beside anything. They are a procedure only as one
    set that does each job once, or where they lead up to something."""
    steps = [uses[name] for name in names if uses[name].role is not Role.ROUTINE]
    checks = [s for s in steps if s.shell and vocabulary.purpose_of(s.name) in vocabulary.CHECKS]
    if len(checks) == len(steps):
        purposes = {vocabulary.purpose_of(step.name) for step in checks}
        return len({step.role for step in checks}) == 1 and len(purposes) == len(checks)
    if all(step.shell for step in steps) or not any(use.shell for use in uses.values()):
        return True
    # Among shell work, so does the upkeep of one sort of thing, such as a tracker's issues.
    things = {words_of(s.name)[-1] for s in steps if s.role is Role.ACTION and s not in checks}
    return steps[-1] not in checks and len(things) > 1


def candidates(runs: Sequence[Run]) -> list[Run]:
    """The runs that score well enough, and those whose whole sequence keeps succeeding."""
    repeats: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for run in runs:
        repeats[run.names].add(run.conversation)
    seen: set[str] = set()
    chosen = []
    for run in runs:
        new_tools = 0 if run.tools in seen else run.tool_count
        seen.add(run.tools)
        if len(repeats[run.names]) >= conf.MIN_CONVERSATIONS() or task_scores.is_candidate(
            score=run.score, typed_turns=run.typed_turns, calls=run.calls, new_tools=new_tools
        ):
            chosen.append(run)
    return chosen


def _recurring(found: sequences.Recurrence, pool: Sequence[Run]) -> Procedure:
    places: dict[str, list[sequences.Place]] = defaultdict(list)
    for place in found.places:
        places[place.conversation].append(place)
    steps = [
        _instruction([[pool[p.run].uses[p.steps[n]] for p in own] for own in places.values()])
        for n in range(len(found.names))
    ]
    firsts = [own[0] for own in places.values()]
    evidence = [(p.conversation, pool[p.run].uses[at].turn) for p in firsts for at in p.steps]
    request = requests.usual([pool[place.run].request for place in firsts])
    return Procedure(_piped(steps), tuple(dict.fromkeys(evidence)), found.support, request)


def of_run(run: Run) -> Procedure:
    """A step that was run again after a fix counts where it last ran."""
    last = {templates.render([[use]]): index for index, use in enumerate(run.uses)}
    uses = [run.uses[index] for index in sorted(last.values())][-conf.MAX_STEPS() :]
    turns = dict.fromkeys(filter(None, [run.asked, *(use.turn for use in uses)]))
    steps = _piped([_instruction([[use]]) for use in uses])
    evidence = tuple((run.conversation, turn) for turn in turns)
    return Procedure(steps, evidence, 1, run.request, asked=bool(run.asked), title=run.title)


def of_tools(names: Sequence[str], count: int) -> Procedure | None:
    """From nothing but the names of the tools, which is all that an agent's report holds."""
    roles = {name: role_of_tool(name) for name in names}
    steps = [
        Instruction(name, name, role, False) for name, role in roles.items() if role in _WEIGHTS
    ]
    enough = sum(_WEIGHTS[step.role] for step in steps) >= _MIN_WEIGHT
    return Procedure(tuple(steps), (), count) if enough else None


def _instruction(conversations: Sequence[Sequence[Use]]) -> Instruction:
    first = conversations[0][0]
    directory, count = Counter(uses[0].directory for uses in conversations).most_common(1)[0]
    return Instruction(
        first.name,
        templates.render(conversations),
        first.role,
        first.shell,
        directory if count == len(conversations) else "",
        all(uses[0].piped for uses in conversations),
        first.upstream,
    )


def _piped(steps: list[Instruction]) -> tuple[Instruction, ...]:
    """A pipeline is one step, under the name of its last command."""
    joined: list[Instruction] = []
    for step in steps:
        if not step.piped:
            joined.append(step)
            continue
        source = joined.pop().text if joined and joined[-1].name == step.upstream else "<input>"
        joined.append(replace(step, text=f"{source} | {step.text}"))
    return tuple(joined)
