"""Standing instructions in English: "from now on…", "never…", "call me…"."""

import re

from foundation.text.patterns import regex
from profiles.statements import verbs
from profiles.statements.candidates import (
    CONVENTIONS,
    MANNER,
    THIS_PROJECT,
    Candidate,
    Strength,
    preference_type,
    rule_stays_in_project,
)
from profiles.statements.third_person import spelled_out, tidy
from profiles.statements.values import PreferenceClaim, PreferenceType

FROM_NOW_ON = (
    r"from (?:now|here|today|this point)(?: on(?: out|wards?)?| forward)|(?:going|moving) forward"
    r"|in (?:all )?future (?:conversations|chats|sessions|answers|replies)|in (?:the )?future"
    r"(?! (?:of|\w+s)\b)"
    r"|henceforth|as a (?:general )?rule|for future reference|(?:new|house|standing) rule"
    r"|^(?:general )?rule(?: of thumb)?(?: (?:for|in) (?:this|our) \w+)?(?=:)"
)
_FROM_NOW_ON = regex(
    rf",? ?\b(?:{FROM_NOW_ON})\b[,:]?|(?<=[.!]) (?:always|ever|every time)[.!]*$", re.I
)
# At the end of a request these words give its purpose: "save it for future reference".
_PURPOSE = regex(
    r"\w (?:for future reference|(?:new|house|standing) rule|as a rule)"
    r"|\b(?:so|in case|to (?:avoid|prevent|make|be)|for|easier|can|could|might|may|will)\b"
    rf"(?! you\b).*\b(?:{FROM_NOW_ON})",
    re.I,
)
_POLITE = regex(
    r"^(?:(?:please|pls|just|also|and|kindly|(?:can|could|would|will) you|(?:let's|lets)"
    r"|i (?:want|need|expect|would like|would prefer|would rather|prefer)(?: that| for| if)? you"
    r"(?: to)?"
    r"|you (?:should|must|need to|have to|are to|can(?! always))|you(?= always| never)"
    r"|(?:make|be) sure (?:to|that you|you)|remember(?: to|:|,)|(?:do not|don't) forget to),? )+"
    r"|,? (?:please|thanks|thank you|ok(?:ay)?)\W*$",
    re.I,
)
_CIRCUMSTANCE = regex(
    r"^(?:(?P<recurring>(?:whenever|(?:every|each|any) ?time) (?:you|i|we)|(?:before|after) "
    r"(?:every|each|any)"
    r"|by default|next time|in (?:all|every)|for (?:all|every) (?:my |future )|when \w+ing)"
    r"|when|before|after|if|unless|for|in|on|with)\b[^,]{0,90}?(?:, ?| (?=always |never |we ))",
    re.I,
)
_COMMAND = regex(
    r"(?P<force>(?:always|never(?: ever)?|(?:do not|don't) ever|under no circumstances?"
    r"(?: should you)?),? )?"
    r"(?P<negation>do not |don't |not |only |no more |no )?(?P<verb>[\w-]+)(?P<rest>.*)",
    re.I,
)
_CALL_ME = regex(
    r"(?:always )?(?:call me|address me as|refer to me as) "
    r"(?!(?:an?|at|on|in|if|when|back|later|now|after|before"
    r"|tomorrow|tonight|today|out|up|crazy|old|stupid|lazy|paranoid|naive|maybe|once|the|that|by"
    r"|asap)\b)"
    r"[\"“']?[^\W\d][\w.'-]*(?: [\w.'-]+){0,2}[\"”']?(?:,? (?:not|instead).*)?$",
    re.I,
)
_CONVENTION = regex(
    r"we (?:(?P<force>always|never|only)|do not|don't|(?=use |prefer |follow )) ?"
    r"(?P<verb>[\w-]+) .+",
    re.I,
)
_HABITUAL = regex(
    r"\b(?:your (?:\w+ )?(?:answers|replies|responses|messages|explanations)|answers|replies"
    r"|responses|explanations"
    r"|by default|(?:every|each) time|at all times|(?:before|after) (?:every|each|any)"
    r"|(?:when|whenever) (?:you )?(?:talk|speak|reply|answer|respond)\w*)\b"
    r"|\b(?:for|in|across) all (?:of )?my (?:\w+ )?(?:projects|repos)\b"
    r"|^(?:ask|check with|confirm with) me (?:first )?before (?:you |\w+ing )(?!.*\b(?:this|it)\b)"
    r"|^(?:don't|do not) call me|without (?:asking|checking with|telling|my "
    r"(?:approval|permission))",
    re.I,
)
_IN_CONVERSATION = regex(
    r"(?:when(?:ever)?|if|(?:every|each|any) ?time) (?:i (?:ask|say|tell|paste|send you|give you)"
    r"|you(?:'re| are)? (?:answer|reply|explain|suggest|recommend|unsure|not sure|don't know))\b",
    re.I,
)
# A limit on the agent that lasts until the person lifts it.
_UNLESS_TOLD = regex(
    r"\bunless (?:i (?:\w+ly )?(?:say|ask|tell|specify|approve|request|give)"
    r"|(?:\w+ly )?(?:asked|told))\b"
    r"|^(?:do not|don't) .+ without (?:asking|checking with|my (?:approval|permission|ok))\b",
    re.I,
)
_FORCE = regex(r"\b(?:always|never|ever|whenever|every time)\b", re.I)
_ALWAYS_WANT = regex(r"^i always want you to ", re.I)
_NEVER_WANT = regex(r"^i (?:never|(?:do not|don't) ever) want you to ", re.I)
_OBLIGATION = regex(
    r"(?!i\b|it\b|th(?:is|at)\b)[\w `./-]{1,40} (?:must|should|(?:has|have) to|needs?) \w+", re.I
)
_WISH = regex(r"i (?:would )?(?:prefer|rather)(?: that| if)? you\b", re.I)
_BARE_THAN = regex(r"(?<!er)(?<!more)(?<!less) than ")
_ONE_OFF = regex(
    r"\b(?:for now|right now|this time|just (?:this )?once|today|tonight|for the moment|yet"
    r"|(?:for|in) (?:the rest of )?this (?:one|task|pr|answer|reply|message|chat|conversation"
    r"|session|case|file|function|test)|(?:to|in) th(?:is|at) (?:file|function|line)|probably"
    r"|the (?:first|second|third|last|other) (?:one|option))\b",
    re.I,
)
_POINTS_AWAY = regex(
    r"^\W*(?:$|(?:it|this|that|these|those|them|so(?! m)|again|like (?:this|that)|the same)\b"
    r"(?! (?:short|brief|simple|concise|casual|formal|format:)))|\b"
    r"(?:them|like (?:this|that)|that way)\W*$",
    re.I,
)


def instruction(clause: str, start: int, stressed: bool) -> Candidate | None:
    """``stressed`` says that "remember:" stood before the clause."""
    text, marked = _FROM_NOW_ON.subn("", spelled_out(clause))
    text = _ALWAYS_WANT.sub("always ", _NEVER_WANT.sub("never ", text.strip()))
    text = _POLITE.sub("", text.strip(" ,:.!?")).strip()
    if _WISH.match(spelled_out(clause)):
        # "I'd rather you showed…" is no more past than "show…".
        verb, space, rest = text.partition(" ")
        text = verbs.present(verb) + space + _BARE_THAN.sub(" rather than ", rest)
    if _ONE_OFF.search(text) or (marked and _PURPOSE.search(clause)):
        return None
    if _CALL_ME.match(text):
        claim = PreferenceClaim(PreferenceType.PERSONAL_STYLE, standing=True)
        return Candidate(start, start + len(clause), tidy(text), claim, Strength.CLEAR)
    marked = marked or stressed
    strength = _strength(text, marked=bool(marked))
    if strength is None and _WISH.match(spelled_out(clause)) and _is_command(text):
        strength = Strength.LIKELY
    if strength is None or (clause.endswith("?") and not marked and not _FORCE.search(text)):
        return None
    standing = bool(marked or _FORCE.search(text))
    kind = preference_type(f"must {text}" if re.search(r"\byou must\b", clause, re.I) else text)
    return Candidate(
        start,
        start + len(clause),
        tidy(text),
        PreferenceClaim(kind, standing),
        strength,
        rule_stays_in_project(text),
    )


def _strength(text: str, *, marked: bool) -> Strength | None:
    circumstance = _CIRCUMSTANCE.match(text)
    main = _POLITE.sub("", text[circumstance.end() :]) if circumstance else text
    if convention := _CONVENTION.match(main):
        return _convention_strength(convention, marked or bool(THIS_PROJECT.search(text)))
    command = _COMMAND.match(main)
    if not command:
        return None
    verb = command["verb"].lower()
    negation = (command["negation"] or "").lower()
    if negation.startswith("no ") and (marked or (negation == "no more " and MANNER.search(main))):
        return Strength.CLEAR
    if marked and (_OBLIGATION.match(main) or _is_choice(main)):
        return Strength.CLEAR
    is_verb = negation.startswith("do") or verbs.opens_command(verb, command["rest"])
    if not is_verb or (not circumstance and _POINTS_AWAY.search(command["rest"])):
        return None
    habit = command["force"] or (circumstance and circumstance["recurring"])
    if marked or (habit and _IN_CONVERSATION.match(text)):
        return Strength.CLEAR
    if command["force"]:
        return Strength.CLEAR if MANNER.match(verb) else Strength.LIKELY
    if circumstance and circumstance["recurring"]:
        return Strength.LIKELY
    if circumstance and THIS_PROJECT.search(circumstance[0]) and verb in ("use", "prefer"):
        return Strength.LIKELY
    return _unmarked_strength(main, verb)


def _is_choice(text: str) -> bool:
    """A rule with no verb: "tabs, not spaces", "British spelling only"."""
    shaped = re.fullmatch(r"(?:\S+ ){0,2}\S+ (?:only|(?:not|instead of|over) \S+)", text, re.I)
    return bool(shaped and (MANNER.search(text) or CONVENTIONS.search(text)))


def _is_command(text: str) -> bool:
    command = _COMMAND.match(text)
    return bool(command and command["verb"].lower() in verbs.BASE)


def _convention_strength(convention: re.Match[str], placed: bool) -> Strength | None:
    if convention["verb"].lower() not in verbs.BASE:
        return None
    if _POINTS_AWAY.search(convention.string[convention.end("verb") :]):
        return None
    if placed:
        return Strength.CLEAR if convention["force"] else Strength.LIKELY
    return Strength.POSSIBLE if convention["force"] else None


def _unmarked_strength(text: str, verb: str) -> Strength | None:
    """A plain command is a one-off, unless it is about the manner or habits of the agent."""
    if verb == "stop" and re.match(r"stop \w+ing\b", text, re.I):
        return _by_subject(text)
    if re.match(r"(?:keep|make) (?:all )?your (?:answers|replies|responses)\b", text, re.I):
        return Strength.CLEAR
    if _UNLESS_TOLD.search(text):
        return Strength.CLEAR
    if _HABITUAL.search(text):
        about_manner = verb in ("keep", "be", "call") or re.search(
            r"\byour\b|\bme\b|\ball my\b", text
        )
        return Strength.LIKELY if about_manner else Strength.POSSIBLE
    if re.search(r", never \w|\b(?:always|ever)$", text, re.I):
        return Strength.LIKELY
    if re.match(r"(?:do not|don't) (?:use|add|include|write) (?!.*\bthe\b)", text, re.I):
        return _by_subject(text)
    return None


def _by_subject(text: str) -> Strength | None:
    if MANNER.search(text):
        return Strength.LIKELY
    return Strength.POSSIBLE if CONVENTIONS.search(text) else None
