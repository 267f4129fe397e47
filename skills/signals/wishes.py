"""Where the person asked for something that the agent had no means to do."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from conversations.calls import details
from conversations.calls.roles import words_of
from conversations.calls.steps import reference
from conversations.transcript import Origin, Turn
from skills.signals.signal import Signal, SignalType, Topic

_MAX_REPLY = 700
_MAX_ABILITY = 100
_KEY_WORDS = 4
_ABILITY = r"(?P<ability>[^.,;:!?\n(—–]{3,200})"
_LACKS = re.compile(
    r"\bI(?: currently| unfortunately)? (?:(?:don['’]t|do not)(?: currently)? have|have no|lack) "
    r"(?:the |an? |any )?(?:direct |built-in )?(?:(?=access to )"
    rf"|(?:ability|capability|way|means|tools?|functionality) (?:to|for|that can) ){_ABILITY}"
)
_CANNOT = re.compile(
    r"\bI(?: can['’]t| cannot| can not|(?:['’]m| am) (?:currently )?(?:unable|not able) to) "
    rf"(?:directly |actually )?{_ABILITY}"
)
_IN_CHINESE = re.compile(r"我(?:目前|暂时)?(?:无法|不能|没有办法)(?P<ability>[^，。！？\n]{2,30})")
_WISHED = re.compile(rf"\bI wish you (?:could|were able to) {_ABILITY}", re.IGNORECASE)
# The agent could, but a rule or the state of things is against it.
_DECLINES = re.compile(
    r"\b(?:polic(?:y|ies)|guidelines?|rules?|allow|permitted|eligib|restrict|due to|because|since"
    r"|without|unless|until|if you don|as (?:it|the|this|they|you)|illegal|unsafe|harmful|already)",
    re.IGNORECASE,
)
_NOT_AN_ABILITY = re.compile(
    r"(?:find|locate|reproduce|tell|say|be|know|guarantee|promise|confirm|verify|determine|help|assist"
    r"|proceed|continue|complete|do|recall|think|seem|rule|get|offer|fulfill?|accommodate)\b"
)
_TAIL = re.compile(
    r"\s(?:but|so|from here|for you|directly|myself|right now|at (?:this|the) \w+|on your behalf"
    r"|in this (?:environment|session|chat)|or (?:any )?other|to something else)\b.*"
)
_FILLER = re.compile(
    r"an?|the|to|your|my|you|any|of|for|in|on|or|and|that|this|it|with|from|about|just|using|access"
    r"|provide|information|details?|specific|existing|real|time|current|total"
)


def signals(turns: Sequence[Turn], other_tools: Iterable[str] = ()) -> Iterator[Signal]:
    tools = [
        set(_stems(" ".join(words_of(name))))
        for name in {*other_tools, *(turn.call.name for turn in turns if turn.call)}
    ]
    request: Turn | None = None
    for turn in turns:
        if turn.origin is Origin.TYPED:
            request = turn
            if wished := _WISHED.search(turn.text[:_MAX_REPLY]):
                yield _signal(_tidied(wished["ability"]), turn)
                request = None
        elif turn.origin is Origin.AGENT and request:
            ability = missing_ability(turn.text, request.text)
            if ability and not any(len(tool & set(_stems(ability))) > 1 for tool in tools):
                yield _signal(ability, request, turn)
                request = None


def missing_ability(reply: str, request: str) -> str:
    text = reply[:_MAX_REPLY]
    if match := _IN_CHINESE.search(text):
        return match["ability"]
    match = _LACKS.search(text) or _CANNOT.search(text)
    if not match:
        return ""
    ability = _tidied(match["ability"])
    if _NOT_AN_ABILITY.match(ability) or not _stems(ability) or " " not in ability:
        return ""
    if match.re is _LACKS:
        declines = re.search(r"polic|override|exception|waive", ability)
        return "" if declines else ability
    asked = set(_stems(request[:2000])) & set(_stems(ability))
    return ability if asked and not _DECLINES.search(text) else ""


def key_of(ability: str) -> tuple[str, ...]:
    return (Topic.WISH, *sorted(_stems(ability)[:_KEY_WORDS]))


def topics(ability: str) -> frozenset[str]:
    """Two wishes that share a pair of neighbouring words ask for the same thing."""
    return frozenset(f"wish:{min(pair)} {max(pair)}" for pair in pairwise(_all_stems(ability)))


def _tidied(ability: str) -> str:
    text = _TAIL.sub("", details.scrub(ability).replace("*", "")).strip()
    text = re.sub(r"\byour\b", "the person's", re.sub(r"\Aaccess to\b", "access", text))
    return details.clip(text, _MAX_ABILITY)


def _stems(text: str) -> list[str]:
    return list(dict.fromkeys(_all_stems(text)))


def _all_stems(text: str) -> list[str]:
    words = re.findall(r"\w+", text.lower().replace("the person's", ""))
    return [word.rstrip("s")[:5] for word in words if not _FILLER.fullmatch(word)]


def _signal(ability: str, request: Turn, *reply: Turn) -> Signal:
    return Signal(
        SignalType.PATTERN,
        f"wish:{request.key}",
        at=request.at,
        pattern=key_of(ability),
        success=False,
        subject=ability,
        turns=tuple(map(reference, (request, *reply))),
    )
