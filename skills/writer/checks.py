"""Turn a model's draft into a ``SKILL.md``, keeping only what the trace bears out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from learning.calls import details
from learning.calls.steps import Step
from learning.errors import InvalidError
from learning.text import shell
from skills import document
from skills.writer import conf
from skills.writer.drafts import Draft, DraftStep, Existing
from skills.writer.proof import Proof, Verdict

_CAUTIONS = "## Cautions"
_MAX_CAUTIONS = 3
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_WORD = re.compile(r"[a-z]{4,}|[\u4e00-\u9fff]{2}")
_SHORTEST_DETAIL = 3


@dataclass(frozen=True, slots=True)
class Written:
    """``steps`` are those of the trace that prove its commands."""

    text: str
    steps: list[Step]
    revises: Existing | None


@dataclass(frozen=True, slots=True)
class Declined:
    reason: str


def related(existing: Sequence[Existing], steps: Sequence[Step], request: str) -> list[Existing]:
    """The skills most like the task: by the steps they share, then by their words."""
    done = {step.name for step in steps if step.is_work}
    words = set(_WORD.findall(request.lower()))

    def likeness(skill: Existing) -> tuple[int, int]:
        about = f"{skill.document.name} {skill.document.description}".lower()
        return len(done & _step_names(skill.document.body)), len(words & set(_WORD.findall(about)))

    ranked = sorted(existing, key=likeness, reverse=True)[: conf.EXISTING_SHOWN()]
    return [skill for skill in ranked if any(likeness(skill))]


def check(draft: Draft, steps: Sequence[Step], existing: Sequence[Existing]) -> Written | Declined:
    if draft.decision == "decline":
        return Declined("the model saw no procedure worth keeping")
    original = _original(draft, existing)
    if original and not original.revisable:
        return Declined("an existing skill covers it")
    proof = Proof(steps, original.document.body if original else "")
    verdicts = [(step, _verdict(step, proof)) for step in map(_tidied, draft.steps)]
    # Without an invented step the rest may not work. Without a failed one it is what did work.
    if any(verdict is Verdict.UNSEEN for _, verdict in verdicts):
        return Declined("the model wrote a command that is not in the trace")
    kept = [step for step, verdict in verdicts if verdict is Verdict.WORKED]
    sources = [source for step in kept if step.command for source in proof.sources(step.command)]
    if not any(source.is_work for source in sources):
        return Declined("none of the model's steps is work that succeeded in the trace")
    if not draft.description.strip() or proof.holds_unproved(draft.description):
        return Declined("the model wrote no usable description")
    cautions = [text for text in draft.cautions if text.strip() and not proof.holds_unproved(text)]
    name = original.document.name if original else document.slug(details.scrub(draft.name))
    personal = _personal_values(steps)
    body = _body(name, kept, cautions[:_MAX_CAUTIONS], personal)
    if original and not original.bare and _adds_nothing(body, original.document.body):
        return Declined("an existing skill covers it")
    try:
        text = document.build(name, _anonymous(details.scrub(draft.description), personal), body)
    except InvalidError:
        return Declined("the model's skill breaks the limits on a synthesized skill")
    return Written(text, sources, original)


def _adds_nothing(body: str, earlier: str) -> bool:
    """New wording alone is not worth a second review."""
    new_caution = _CAUTIONS in body and _CAUTIONS not in earlier
    return not new_caution and set(_CODE_SPAN.findall(body)) <= set(_CODE_SPAN.findall(earlier))


def _original(draft: Draft, existing: Sequence[Existing]) -> Existing | None:
    """The skill that the draft revises or nearly copies, whichever the model called it."""
    names = _step_names(" ".join(f"`{_tidied(step).command}`" for step in draft.steps))

    def overlap(skill: Existing) -> float:
        if skill.document.name == document.slug(draft.name):
            return 2.0
        theirs = _step_names(skill.document.body)
        return len(names & theirs) / max(1, len(names | theirs))

    closest = max(existing, key=overlap, default=None)
    return closest if closest and overlap(closest) >= conf.NEAR_COPY() else None


def _step_names(body: str) -> set[str]:
    spans = (re.sub(r"<[\w -]+>", "X", span) for span in _CODE_SPAN.findall(body))
    commands = (shell.split(re.sub(r"\A([\w.:-]+)\(.*", r"\1", span)) for span in spans)
    return {command.name for found in commands for command in found if command.operator != "|"}


def _tidied(step: DraftStep) -> DraftStep:
    command = step.command.strip().strip("`").removeprefix("$ ").strip()
    return DraftStep(instruction=step.instruction, command=command)


def _verdict(step: DraftStep, proof: Proof) -> Verdict:
    verdict = proof.verdict(step.command) if step.command else Verdict.WORKED
    if verdict is Verdict.WORKED and proof.holds_unproved(step.instruction):
        return Verdict.UNSEEN
    return verdict


def _body(name: str, steps: list[DraftStep], cautions: list[str], personal: dict[str, str]) -> str:
    lines = [f"# {name.replace('-', ' ').capitalize()}", "", "## Steps", ""]
    for number, step in enumerate(steps, 1):
        instruction = _anonymous(details.scrub(step.instruction), personal)
        command = step.command and details.code(_anonymous(_general(step.command), personal))
        lines.append(
            f"{number}. " + ": ".join(filter(None, [instruction.rstrip(".:。："), command]))
        )
    if cautions:
        lines += ["", _CAUTIONS, ""]
        lines += [f"- {_anonymous(details.scrub(text), personal)}" for text in cautions]
    return "\n".join(lines)


def _general(command: str) -> str:
    """Placeholders for the details that the model left in. A program's own name is no detail."""
    program, rest = re.split(r"(?=[ (]|\Z)", details.one_line(command), maxsplit=1)
    return program + " " * rest.startswith(" ") + details.scrub(rest)


def _personal_values(steps: Sequence[Step]) -> dict[str, str]:
    """What was passed as a user, a customer and the like, with the parameter's name."""
    pairs = [pair for step in steps if not step.command for pair in step.arguments.items()]
    for step in steps:
        words = re.split(r"[\0=]", "\0".join(step.command.words)) if step.command else []
        pairs += [pair for pair in pairwise(words) if pair[0].startswith("--")]
    return {
        value: name.strip("-")
        for name, value in pairs
        if isinstance(value, str) and details.names_a_person(name)
        if len(value) >= _SHORTEST_DETAIL and not value.startswith("-")
    }


def _anonymous(text: str, personal: dict[str, str]) -> str:
    for value, name in personal.items():
        placeholder = f"<{document.slug(name)}>"
        text = re.sub(rf"(?<![\w<-]){re.escape(value)}(?![\w>-])", placeholder, text)
    return text
