"""Where the person corrected the agent, and which corrections will apply again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from conversations.calls import details, vocabulary
from conversations.calls.details import code
from conversations.calls.roles import Role, role_of_tool
from conversations.calls.steps import Step, reference, steps_of
from conversations.tasks import command_of
from conversations.transcript import CallStatus, Origin, Turn
from foundation.text.served import without_served
from skills.keep_requests import asks_to_keep
from skills.mining import templates
from skills.signals import phrases
from skills.signals.signal import Advice, Signal, SignalType, Topic

_MAX_TEXT = 1200
_MAX_RULE = 280
_MIN_RULE_WORDS = 3
_NEARBY_TURNS = 12
_SHORT_TEXT = 300
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?=[^\s.!?]))+[.!?。！？]*")
_FILLER = re.compile(r"an?|the|to|please|always|we|you|should|must|i|do|is|it|and")


def signals(turns: Sequence[Turn], cwd: str = "", *, at_work: bool = False) -> Iterator[Signal]:
    """``at_work`` is for an agent that was so before these turns."""
    previous: Turn | None = None
    acted = False
    at_work = at_work or is_at_work(turns)
    for index, turn in enumerate(turns):
        if turn.origin is Origin.TYPED and previous:
            refusing = _refused(previous) and previous is turns[index - 1]
            if refusing or is_correction(turn.text, previous.text, acted=acted):
                objects = refusing or phrases.OBJECTS.search(_own_words(turn.text))
                yield replace(_signal(turns, index, cwd, at_work), implied=not objects)
            acted = False
        elif turn.call or turn.origin is Origin.AGENT:
            previous, acted = turn, acted or turn.call is not None


def is_at_work(turns: Sequence[Turn]) -> bool:
    calls = (turn.call for turn in turns if turn.call)
    return any(command_of(call) or role_of_tool(call.name) is Role.EDIT for call in calls)


def _refused(turn: Turn) -> bool:
    return turn.call is not None and turn.call.status is CallStatus.REFUSED


def is_correction(text: str, reply: str = "", *, acted: bool = True) -> bool:
    """``reply`` is the last thing that the agent said, and ``acted`` whether it used a tool for it.

    A rule that is given in mere talk corrects nothing, unless it comes with an objection.
    """
    said = _own_words(text)
    if acted and phrases.LASTS.search(said) and len(text) < _SHORT_TEXT and rule_in(text):
        return True
    if re.search(r"[?？]", reply[-300:]):
        # After a question, "no" is an answer.
        said = re.sub(r"(?i)\A\W*(?:no+|nope|nah|not)\b", "x", said)
    if phrases.OBJECTS.search(said):
        return True
    return not phrases.OWN_AFFAIR.search(said) and bool(phrases.REPLACES.search(said[:200]))


def is_pleasantry(text: str) -> bool:
    return bool(phrases.HARMLESS.search(text)) and not is_correction(text)


def rule_in(text: str) -> tuple[int, int] | None:
    """The span of a correction's sentences that will apply again, if it has any."""
    said = _own_words(text)
    sentences = list(_SENTENCE.finditer(said))
    for sentence, following in zip_longest(sentences, sentences[1:]):
        if _will_apply_again(sentence[0], said):
            goes_on = following and phrases.CONTINUES.match(following[0])
            fits = goes_on and following.end() - sentence.start() <= _MAX_RULE
            start = sentence.end() - len(sentence[0].lstrip())
            return start, (following if fits else sentence).end()
    return None


def _will_apply_again(sentence: str, whole: str) -> bool:
    bare = phrases.LEAD_IN.sub("", sentence)
    asks = sentence.rstrip().endswith(("?", "？")) and not re.match(r"(?i)\W*can ", sentence)
    # "…, we don't do that here" points at the rule itself.
    points = phrases.POINTS.search(re.split(r"(?i)(?<=\w), we\b", bare)[0])
    if asks or points or phrases.OWN_AFFAIR.search(sentence):
        return False
    if asks_to_keep(sentence) or phrases.SUGGESTS.match(bare):
        return False
    if len(bare) > _MAX_RULE or _too_short(bare) or phrases.ONCE.search(sentence):
        return False
    if phrases.LASTS.search(sentence):
        return True
    if phrases.GENERAL.search(bare) and not phrases.ONCE.search(whole):
        return True
    if phrases.HERE.search(sentence):
        return True
    particular = phrases.ONCE.search(whole) or details.shape_of(sentence)
    return bool(phrases.NAMES_A_CHOICE.search(bare)) and not particular


def _too_short(words: str) -> bool:
    return len(re.findall(r"[\u4e00-\u9fff]{2}|[^\s\u4e00-\u9fff]+", words)) < _MIN_RULE_WORDS


def _own_words(text: str) -> str:
    """The text with quoted matter and pleasantries blanked, so that spans still fit it."""
    said = without_served(text)[:_MAX_TEXT]
    for pattern in (phrases.QUOTED, phrases.HARMLESS):
        said = pattern.sub(lambda match: " " * len(match[0]), said)
    return said


def _signal(turns: Sequence[Turn], index: int, cwd: str, at_work: bool) -> Signal:
    turn = turns[index]
    signal = Signal(
        SignalType.CORRECTION, f"correction:{turn.key}", at=turn.at, turns=(reference(turn),)
    )
    if not (span := rule_in(turn.text)):
        return signal
    rule = as_rule(turn.text[slice(*span)])
    if not at_work and phrases.CHOOSES.search(rule) and not phrases.LASTS.search(rule):
        return signal
    before = steps_of(_until_typed(turns[max(0, index - _NEARBY_TURNS) : index][::-1]), cwd)
    after = steps_of(_until_typed(turns[index + 1 : index + 1 + _NEARBY_TURNS]), cwd)
    wrong = _about(rule, before)
    right = _about(rule, [s for s in after if s.worked and not (wrong and _same(s, wrong))])
    wrong = wrong or next(
        (s for s in before if (s.is_work and _refused(s.turn)) or (right and s.name == right.name)),
        None,
    )
    return replace(
        signal,
        pattern=key_of(rule),
        success=True,
        problem=f"The agent used {_shown(wrong)} and was corrected." if wrong else "",
        example=_shown(right) if right else "",
        advice=(Advice(f"use:{right.name}" if right else "rule", rule),),
        turns=(reference(turn), *(reference(step.turn) for step in (wrong, right) if step)),
        quote=turn.text[slice(*span)],
    )


def as_rule(words: str) -> str:
    rule = phrases.SWEARING.sub("", phrases.LEAD_IN.sub("", details.one_line(words))).rstrip(
        " .!?。！？"
    )
    rule = re.sub(r"(?i)\Ayou keep forgetting\b", "remember", rule)
    first, stop = rule.split(" ", 1)[0], "。" if re.search(r"[\u4e00-\u9fff]", rule) else "."
    return (rule[:1].upper() + rule[1:] if re.fullmatch(r"[a-z'’]+,?", first) else rule) + stop


def key_of(rule: str) -> tuple[str, ...]:
    """The order of the words is kept: "pnpm, not npm" is not "npm, not pnpm"."""
    words = [word for word in re.findall(r"\w+", rule.lower()) if not _FILLER.fullmatch(word)]
    return (Topic.CORRECTION, " ".join(words))


def _until_typed(turns: Sequence[Turn]) -> Sequence[Turn]:
    return turns[: next((n for n, t in enumerate(turns) if t.origin is Origin.TYPED), len(turns))]


def _about(rule: str, steps: Sequence[Step]) -> Step | None:
    """The first step whose program, tool or flag the rule names."""
    named = {word[:6] for word in re.findall(r"[a-z][\w-]+", rule.lower())}
    for step in steps:
        flags = [w.lstrip("-") for w in step.command.words if w[:2] == "--"] if step.command else []
        own = (step.program, vocabulary.without_launcher(step.name).partition(" ")[0], *flags)
        if (step.command or step.is_work) and named & {word.lower()[:6] for word in own}:
            return step
    return None


def _same(one: Step, other: Step) -> bool:
    return (one.name, one.command and one.command.words) == (
        other.name,
        other.command and other.command.words,
    )


def _shown(step: Step) -> str:
    return code(details.clip(templates.render_step(step), 120) if step.command else step.name)
