"""What people say of themselves in English: who they are, and what they like and do."""

import re

from foundation.text.attributes import attribute_of
from foundation.text.patterns import regex
from foundation.text.terms import terms
from profiles.statements.candidates import (
    CONVENTIONS,
    MANNER,
    THIS_PROJECT,
    Candidate,
    Strength,
    preference_type,
)
from profiles.statements.third_person import about_them, spelled_out
from profiles.statements.topics import ADV, NOT, OTHERS, REACTION, topic_of
from profiles.statements.values import Category, FactClaim, PreferenceClaim, Source

# Talk about the task or the moment, however much it sounds like a trait.
_PASSING = regex(
    rf"^i {ADV}(?:{NOT}|did not |didn't )?{ADV}(?:think|thought|guess|suppose|mean|meant|wonder|see"
    r"|saw"
    r"|agree|disagree|said|told|asked|assume|suspect|bet|notice|noticed|reali[sz]ed?|forgot|forget$"
    r"|remember|confirm|heard|felt|wait to|(?:work|am) on (?:\S+ ){1,2}branch"
    r"|apologi[sz]e|hope|wish|doubt|recommend|suggest|propose|expect|expected|tried|understand"
    r"(?! \w* ?be)"
    r"|believe(?! in)|feel like|know(?= (?:what|why|that|if|whether|where|the|i|there)\b|$)"
    r"|appreciate (?:you|the|all)|should|might|may|could(?! never)|need (?:help|you|to know|some)"
    r"|want(?:ed)? (?:you|to know|to ask))\b"
    rf"|^i {ADV}would(?! {ADV}(?:rather|never|prefer))"
    rf"|^i {ADV}(?:am|was|have been) {ADV}(?:not )?{ADV}"
    r"(?:looking (?:for|at|to|into)|trying|wondering"
    r"|getting(?! married)|seeing|having|thinking|considering|planning|hoping|asking|searching"
    r"|going to (?!\w* ?school)"
    r"|grateful|thankful|lucky|excited|stoked|thrilled|working hard"
    r"|about to|sorry|sure|glad|confused|curious|done|back|ready|stuck|fine|ok|okay|good$|here"
    r"|afraid (?:i|that))\b"
    rf"|^i {ADV}have (?:an? |another |one |some |two |no )?(?:\w+ )?"
    r"(?:questions?|ideas?|issues?|errors?|bugs?|clue)\b"
    rf"|^i {ADV}have (?:\w+ ){{1,3}}(?:that|which) needs? (?:\w+ing|to be)\b"
    r"|\b(?:right now|for now|this time|today|tonight|tomorrow|yesterday|at the moment|just now"
    r"|(?:this|these)(?! days| year| (?:repo|project|codebase))|the (?:above|following)|earlier)\b"
    r"|\b(?:option|approach|version|plan|variant|solution|choice) (?:[a-e]|\d+)\b"
    r"|\b(?:prefer|like) (?:the|your) (?:\w+ )?(?:approach|option|version|variant|solution|one)\b"
    r"|\bthe (?:first|second|third|last|other|former|latter|old|new|previous)"
    r"(?: (?:one|option|approach|version|idea|way)\b|$)"
    r"|\b(?:my (?:\w+ )?(?:password|passcode|pin|token|key|card number|ssn)|"
    r"(?:user|order|reservation|account) ?"
    r"(?:id|number))\b"
    r"|\b(?:within|in|for|on|at) that \w|^i am working on\b|\bto \w+ those\b"
    r"|^i have (?:\w+ )?heard|\b(?:similar|those|such) things\b|\b(?:of|doing) it\b(?! is)"
    r"|^my (?:\w+ )?(?:concern|question|point|guess|issue|problem|bad|mistake|understanding|idea"
    r"|goal is to)\b"
    r"|\bif (?:i (?:were|was|had|could)|only)\b|https?://|\[|[{}=]|\w\(\)"
)
_POINTS_AWAY = regex(
    rf"^i {ADV}(?:{NOT})?{ADV}(?:am |would )?(?:not )?{ADV}[\w']+(?: (?:with|to|in|of|about))? "
    r"(?:(?:it|that|those|them|you|your|him|her|both|either|how|what|where)\b"
    r"(?! (?:when|if|hard|difficult|easier|easy|\w+ (?:to|when)|to)\b)|the "
    r"(?:idea|change|fix|result)$|the way (?:it|you)\b)"
    rf"|^i {ADV}(?:{NOT})?{ADV}(?:like|love|prefer|hate|use|do|did|am|have|can|will)$"
    rf"|^i am {ADV}(?:too|the same(?: way)?)$"
    r"|\b(?:interested in|good at|still (?:enjoy|like|love)) it$"
)
# With no wording to vouch for it, a sentence must stand alone and outlast the week.
_IN_PASSING = regex(
    r"^(?:it|they|that|he|she)\b|\b(?:your?|those|last (?:week\w*|night|\w+day)|the other day)\b"
    r"|^(?:(?!\w{3,}s\b)\S+ )*(?:them|they)\b"
    r"|^(?:(?!(?:an?|my|the) )\S+ ){1,4}(?:it|his|him|her|there)\b(?! (?:when|hard|difficult|easi))"
    r"|\b(?:with|to|in|of|about|for) that\b"
)
_OF_SOMEONE_ELSE = regex(
    rf"^my (?:[\w-]+ ){{0,2}}{OTHERS}\b"
    # A parent's past, and whatever takes in the speaker, is the speaker's own background.
    r"(?!.*\b(?:(?:and|when|where) i|(?<!told )me)\b)(?! (?:passed away|died|divorced|emigrated))"
    r"(?!(?:(?<=father)|(?<=mother)|(?<=parents)|(?<=dad)|(?<=m[ou]m)) (?:was|were|worked) )"
    r"|^i (?:have|know) an? (?:friend|colleague|co-?worker|client) (?:who|that)"
)
_FIRST_PERSON = regex(
    r"^(?:i|my) |\b(?:is|are) my (?:\w+ )?(?:favou?rite|passion|hobby|thing)"
    r"|^\w+ is(?:n't| not)? my (?:first|second|native) language"
)
_PREAMBLE = regex(
    r"^(?:when(?:ever)?|as|due to|because of|given|being|for|in|on|at|after|since|unlike|despite"
    r"|while|although|outside|having|during|most|every)\b.{1,110}?,? (?=i\b)"
)
_CORRECTION = regex(r"\b(?:no longer|any ?more|(?:moved|relocated|switched) (?:to|from))\b")


def self_statement(clause: str, start: int, source: Source, *, text: str = "") -> Candidate | None:
    """``text`` is the clause with its subject put back, where the person left that out."""
    text = spelled_out(text or clause).rstrip(" .!?,;")
    whole = text.lower()
    main = _PREAMBLE.sub("", whole)
    if not (_FIRST_PERSON.search(main) or REACTION.search(main)):
        return None
    category, key, strength = topic_of(text[len(text) - len(main) :])
    if _PASSING.search(main) and not (strength is Strength.CLEAR and _is_dated_change(main)):
        return None
    if not terms(_wording(text, key)):
        return None
    if strength is not Strength.CLEAR and (
        _POINTS_AWAY.search(main) or _OF_SOMEONE_ELSE.search(main)
    ):
        return None
    if strength is Strength.POSSIBLE and _IN_PASSING.search(main) and not MANNER.search(main):
        return None
    if key == "form of address":
        category = Category.PREFERENCE
    claim: FactClaim | PreferenceClaim
    if category is Category.PREFERENCE and _concerns_the_agent(main):
        claim = PreferenceClaim(preference_type(main))
    else:
        claim = FactClaim(category, key, Source.CORRECTED if _CORRECTION.search(main) else source)
    here = bool(THIS_PROJECT.search(whole)) and key not in ("location", "background")
    return Candidate(start, start + len(clause), _wording(text, key), claim, strength, here)


def _wording(text: str, key: str) -> str:
    """A move is kept as where they live, since "last month" would soon be untrue."""
    moved = key == "location" and re.search(r"\b(?:moved|relocated)\b", text)
    place = attribute_of(text) if moved else None
    return f"Lives in {place.value}" if place else about_them(text)


def _concerns_the_agent(text: str) -> bool:
    return bool(MANNER.search(text) or CONVENTIONS.search(text) or re.search(r"\byour?\b", text))


def _is_dated_change(text: str) -> bool:
    return bool(
        re.search(r"\b(?:moved|turned|live|birthday|started|work)\b", text)
    ) and not re.search(
        r"\b(?:this (?!month|week|spring|summer|autumn|fall|winter)|these|if|password)\b", text
    )
