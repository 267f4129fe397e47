"""Cut an English sentence into clauses, and read each as an instruction or a self-description."""

import re
from collections.abc import Iterator
from dataclasses import replace

from foundation.text.patterns import regex
from foundation.text.vocabulary import JOBS
from profiles.statements.candidates import Candidate, Strength, preference_type
from profiles.statements.instructions import FROM_NOW_ON, instruction
from profiles.statements.self_descriptions import self_statement
from profiles.statements.values import PreferenceClaim, Source

_REPEATING = regex(
    r"(?:(?:like|as) i (?:said|mentioned)|i(?:'ve)? (?:already )?told you)"
    r"(?: already| before)?(?=[,:])",
    re.I,
)
_LEAD_IN = regex(
    r"[,:]\s*|(?:(?:hi|hey|hello)(?: there| again| \w+(?=[,!]))?|oh|ok(?:ay)?|well|so|and|but|also"
    r"|plus|yes"
    r"|yeah"
    r"|yep|sure|great|thanks|thank you|sorry|btw|by the way|fyi|ps|honestly|personally|anyway|hmm+"
    r"|unfortunately|in general|generally|to be honest|tbh|for (?:context|the record|reference)"
    r"|(?:(?:a |some |a bit of |a little )?(?:quick |brief )?)(?:context|background)|quick note"
    r"|for future reference(?=,? (?:i|my)\b)|about me|just so you know|heads up"
    r"|one more thing|fun fact|important|rule(?! of| for)|again"
    rf"|{_REPEATING.pattern}"
    r"|now"
    r"|(?:please )?(?:remember|note|keep in mind|bear in mind|don't forget)(?: that| this)?"
    r"(?! to\b)"
    r"|you should know(?: that)?|because|since|given that|considering(?: that)?|as(?= i\b)"
    r"|(?P<correction>no(?=[,.!:]| i\b)|nope|actually|correction|update|that's "
    r"(?:wrong|not right)))"
    r"\b[\s,:!.–—-]*",
    re.I,
)
_REQUEST = (
    r"(?:(?:can|could|would|will|do|should) (?:you|i|we)|(?:what|how|where|which|why|who)(?:'s)? "
    r"(?:\w+ )?(?:is|are|do|does|can|should|would|about|the|an?)|(?:is|are) there"
    r"|(?:is|does) (?:it|th\w+) (?=.*\?)\w+"
    r"|any (?:\w+ ){0,2}\w+(?=\?)|let's"
    r"|please"
    r"|(?:suggest|recommend|give|tell|help|find|show|write|make|explain|plan|book|fix|add|keep"
    r"|list)"
    r" (?:me|us|an?|some|the|it|that|this|something))\b"
)
_IS_REQUEST = regex(_REQUEST, re.I)
_OPENER = rf"(?:i|i'?m|my|we always|we never|remember|call me|{FROM_NOW_ON})\b"
_SHARED_SUBJECT = (
    r"(?:am|live in|work (?:as|at|for)|have (?:an?|one|two|three|\d)|speak|go by|prefer)\b"
)
_JOINT = regex(
    r"(?:[,;:]|\s[-–—]|—)\s*(?:(?:and|but|so|because|since|as|given that) )?(?:now )?"
    rf"(?={_OPENER}|{_REQUEST})"
    rf"|\s(?:and|but|so|because|since|given that) (?:now )?(?={_OPENER}|{_REQUEST})"
    r"|(?:[;:]|,? so|,? and|\s[-–—]) (?=(?:always|never|don't ever) )"
    r"|, so (?!that\b)|,? so (?=(?:no|don't|it|the|you)\b)"
    rf"|(?P<subjectless>(?:,? and|,) (?={_SHARED_SUBJECT}))",
    re.I,
)
_UNREAL = regex(
    r"\b(?:if|unless|whether|maybe|perhaps|says?|said|told|tells?|thinks?|thought|claims?|wrote"
    r"|dream\w*|wish|pretend\w*|example|e\.g|such as|like saying)\b",
    re.I,
)
_AS_A = regex(
    r"(?:as|being) (?P<role>an? (?!(?:result|rule|matter|first|next|last|test|follow|side|start"
    r"|quick"
    r"|reminder|user|workaround|fallback|bonus|kid|child)\b)[\w' -]{3,50}?)"
    r"(?:,$| i (?!want|can|should|need|would))",
    re.I,
)
_INTRODUCTION = regex(r"(?i:i'?m|i am) (?P<name>[A-Z][a-z]+(?: [A-Z][a-z]+)?)(?=$|[.!]|, an? )")
_NOT_A_NAME = regex(
    r"(?:an|ese|ish|ch|ic|ed|ing|ist|im|du|ai|eek|ss|li|ni|qi)$|^"
    r"(?:Ok|Sorry|Done|Back|Here|Fine|Good)"
)
_DEMAND = regex(r"i(?:'d| would)? (?:prefer|(?:want|like) (?:all|every\w*|no)) ", re.I)
_REMEMBER = regex(r"(?<!i )\b(?:remember(?: that|:| this:)|for future reference[,:]?) $", re.I)
_HERE = r" here(?:[,.!]|$)"
# People leave out "I" or "I am", or speak for their household. Each pattern puts the subject back.
_SUBJECTS = [
    (regex(pattern, re.I), whole)
    for pattern, whole in (
        (r"(?:love|enjoy|hate|prefer|dislike|can't stand) (?!it\b).*", r"I \g<0>"),
        (r"(?:(?:just |recently )?moved to|grew up in) (?-i:[A-Z]).*", r"I \g<0>"),
        (r"been (?:an? |vegan|vegetarian|\w+ing )[^,]*\byears\b", r"I have \g<0>"),
        (r"(?:allergic to|(?:based|living) in (?-i:[A-Z])).*", r"I am \g<0>"),
        (r"not an? (?:(?:big |huge )?fan of|\w+ person\b).*", r"I am \g<0>"),
        (r"(?:big|huge) (?:\w+ ){0,2}fan\b.*?(?= here\b|$)", r"I am a \g<0>"),
        (rf"(?:vegan|vegetarian|diabetic|c[oe]+liac|\w+.intolerant)(?={_HERE})", r"I am \g<0>"),
        (r"we (use (?!it\b|th).+ (?:at work|(?:at|in|on) my (?:company|job|team)))", r"I \1"),
        (rf"(?!(?:my|our|the|an?) )(?:[\w-]+ ){{0,2}}(?:{JOBS})(?={_HERE})", r"I am a \g<0>"),
        (r"my \w+ and i ((?:just |recently )?(?:live in|moved to) (?-i:[A-Z]).*)", r"I \1"),
        (
            r"we ((?:just |recently )?(?:live in|moved to(?= \w+ (?:last|in) )) (?-i:[A-Z]).*)",
            r"I \1",
        ),
    )
]


def candidates(sentence: str) -> list[Candidate]:
    """Spans are within ``sentence``."""
    clauses = list(_clauses(sentence))
    found: list[Candidate] = []
    index = 0
    while index < len(clauses):
        more, index = _longest(sentence, clauses, index)
        found += more
    # "I don't live in Berlin, I moved to Lisbon" is one piece of news.
    places = [one for one in found if getattr(one.claim, "key", "") == "location"]
    sure = any(one.strength is Strength.CLEAR for one in places)
    return [one for one in found if not (sure and one in places and one.strength < Strength.CLEAR)]


_Clause = tuple[int, int, bool]


def _clauses(sentence: str) -> Iterator[_Clause]:
    """Start, end, and whether the clause takes its subject from the one before."""
    start, subjectless = 0, False
    for joint in _JOINT.finditer(sentence):
        if not _only_lead_in(sentence[start : joint.start()]):
            yield start, joint.start(), subjectless
            start, subjectless = joint.end(), bool(joint["subjectless"])
    yield start, len(sentence), subjectless


def _only_lead_in(text: str) -> bool:
    return _skip_lead_in(text, 0)[0] >= len(text) or bool(re.fullmatch(FROM_NOW_ON, text, re.I))


def _skip_lead_in(sentence: str, start: int) -> tuple[int, Source]:
    source = Source.EXPLICIT
    while lead_in := _LEAD_IN.match(sentence, start):
        start = lead_in.end()
        source = Source.CORRECTED if lead_in["correction"] else source
    return start, source


def _longest(sentence: str, clauses: list[_Clause], index: int) -> tuple[list[Candidate], int]:
    """Read the clause at ``index``, joined with those that only go on with its thought."""
    start, end, subjectless = clauses[index]
    found = _read(sentence, start, end, subjectless)
    for after, clause in enumerate(clauses[index + 1 :], index + 1):
        following = _read(sentence, *clause)
        if _are_apart(found, following) or (found and _IS_REQUEST.match(sentence, clause[0])):
            return found, after
        joined = _read(sentence, start, clause[1], subjectless)
        if not joined or (found and not following and _is_errand(sentence, clause[0])):
            return found, after
        found = joined
    return found, len(clauses)


def _are_apart(found: list[Candidate], following: list[Candidate]) -> bool:
    """A clear fact stands alone, so that it can be replaced alone when it changes."""
    if not found:
        return False
    clear = any(candidate.strength is Strength.CLEAR for candidate in found + following)
    if not following:
        return clear
    return clear or type(found[0].claim) is not type(following[0].claim)


def _is_errand(sentence: str, start: int) -> bool:
    """Whether the clause at ``start`` says what follows from a fact for the request at hand."""
    wish = re.match(r"i(?:'d| would| need| want|'m| am|'ll| will)\b", sentence[start:], re.I)
    return bool(wish) or sentence.endswith(" so ", 0, start)


def _read(sentence: str, start: int, end: int, subjectless: bool) -> list[Candidate]:
    first = start == 0
    start, source = _skip_lead_in(sentence, start)
    clause = sentence[start:end].rstrip()
    before = sentence[:start]
    if not clause or _UNREAL.search(_REPEATING.sub("", before)):
        return []
    asks = clause.endswith("?")
    commands = not asks or re.match(r"(?:can|could|would|will) you\b", clause, re.I)
    remembered = bool(_REMEMBER.search(before))
    # "Remember that commit…" only points at something.
    stressed = remembered and ":" in before
    if commands and not subjectless and (rule := instruction(clause, start, stressed)):
        return [rule]
    if asks and not re.search(r"\b(?:because|since|given that) $", before, re.I):
        return []
    if subjectless and not re.search(r"\b(?:i|my name)\b", before, re.I):
        return []
    found = _describes_self(clause, start, source, subjectless)
    if remembered:
        return [replace(one, strength=Strength.CLEAR) for one in found]
    # Deep in a sentence about something else, only the plainer statements count.
    return [one for one in found if first or one.strength > Strength.POSSIBLE]


def _describes_self(clause: str, start: int, source: Source, subjectless: bool) -> list[Candidate]:
    if (hello := _INTRODUCTION.match(clause)) and not _NOT_A_NAME.search(hello["name"]):
        name = self_statement(hello[0], start, source, text=f"My name is {hello['name']}")
        role = clause[hello.end() + 2 :]
        rest = self_statement(role, start + hello.end() + 2, source, text=f"I am {role}")
        return [one for one in (name, rest if role else None) if one]
    text = f"I {clause}" if subjectless else _with_subject(clause)
    if marker := re.match(rf"(?:{FROM_NOW_ON}),? (?=i\b)", clause, re.I):
        text = clause[marker.end() :]
    found = self_statement(clause, start, source, text=text)
    if found and marker and (isinstance(found.claim, PreferenceClaim) or _DEMAND.match(text)):
        claim = PreferenceClaim(preference_type(text), standing=True)
        return [replace(found, claim=claim, strength=Strength.CLEAR)]
    if not found and (role_of := _AS_A.match(f"{clause},")):
        found = self_statement(
            clause[: role_of.end("role")], start, Source.INFERRED, text=f"I am {role_of['role']}"
        )
    return [found] if found else []


def _with_subject(clause: str) -> str:
    """Empty if the clause is whole as it is."""
    lowered = clause if clause[:2].isupper() else clause[0].lower() + clause[1:]
    for pattern, whole in _SUBJECTS:
        if found := pattern.match(lowered):
            return re.sub(r"^I am a (?=[aeio])", "I am an ", found.expand(whole))
    return ""
