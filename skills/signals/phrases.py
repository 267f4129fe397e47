"""The ways in which people correct an agent, and say whether they mean it to last."""

import re

from foundation.text.patterns import regex


def _pattern(source: str) -> re.Pattern[str]:
    return regex(source.replace("'", "['’]?"), re.IGNORECASE)


HARMLESS = _pattern(
    r"\bno,? (?:problems?|probs?|worries|rush|hurry|thanks?|thank you|idea|need|way|doubt|biggie"
    r"|big deal|issues?|pressure|further|more questions|changes? (?:needed|required)|complaints)\b"
    r"|\bno,? (?:that|this|it)(?:'s| is| will be|'ll be| was| looks) "
    r"(?:all|it|fine|ok(?:ay)?|good|great|perfect|everything)\b|\bno,? you(?:'re| are) right"
    r"|\bdon't (?:worry|mind|know|remember)|\bnever ?mind|\bnot (?:a problem|bad|sure)"
    r"|\bnothing(?:'s| is)? wrong|\bas always|没问题|没关系|不客气|不错|不用谢"
)
OBJECTS = _pattern(
    r"\A\W*(?:(?:hm+|ugh|uh|oh|wait|actually|sorry|please|ok(?:ay)?|and|but)\W+)*"
    r"(?:no+|nope|nah|wrong|incorrect|not (?:like|as|that|this|quite|what)|stop|don't|do not|never"
    r"|undo|revert)\b"
    r"|\b(?:that|this|it)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|it|what|how|the))"
    r"|\bi (?:said|told you|meant|asked (?:you|for)|didn't (?:ask|say))\b"
    r"|\byou (?:forgot|missed|broke|ignored|keep|didn't|did not|haven't|should have|shouldn't"
    r"|should not|were supposed|used the wrong|got (?:it|that) wrong)\b"
    r"|\bagain with the\b|\bwhy (?:did|are|would|do) you\b|\bwe should(?: not|n't| never)"
    r"|\A\W*(?:不对|错了|不是|不要|别)|我说的是|我说过"
)
REPLACES = _pattern(
    r"\b(?:use|using|run|call|prefer)\b(?:[^.?!\n]|\.\w){1,60}?"
    r"(?:,? not |, no\b|,? instead\b| rather than\b|, never\b)"
    r"|\b(?:don't|do not|never|stop) (?:use|using|run|running|call|calling)\b"
    r"|\b(?:use|using) our\b|\bwe (?:only |always |never |don't |do not )?use\b"
    r"|(?:不要|别)用|而不是"
)
# A choice between named things holds next time. "Use a loop instead" is about the code at hand.
NAMES_A_CHOICE = _pattern(
    r"(?:\A|[,;] )(?:(?:use|run|prefer) (?!(?:an?|the|our)\b)(?:\S+ ){0,3}?\S+?"
    r"(?:,? not |,? instead\b| rather than\b|, never\b)"
    r"|(?:don't|do not|never|stop) (?:use|using|run|running|call|calling) (?!(?:an?|the)\b)"
    r"|we (?:only |always |never |don't |do not )?use\b)|(?:不要|别)用|而不是"
)
SUGGESTS = _pattern(r"(?:let's|maybe|how about|what if)\b")
LASTS = _pattern(
    r"(?:\A\W*|[,;:—–-] |\b(?:you|we|please|and|but|so|should|must) )(?:always|never)\b"
    r"(?! (?:seems?|said|asked|told|got|had|did|saw|get|see|know|happens?|works?|fails?))"
    r"|\bfrom now on\b|\A\W*in (?:the )?future\b|\bgoing forward\b|\bnext time\b"
    r"|\bwherever (?:we can|you can|possible)\b"
    r"|\b(?:every time|whenever) you\b|\b(?:remember|don't forget) to\b|\b(?:don't|do not) ever\b"
    r"|\bour (?:convention|policy|rule)|\b(?:this|our) (?:repo|repository|project|codebase|team) "
    r"(?:uses|needs|requires)\b|\b(?:we|you) (?:should(?: not|n't)|must(?: not|n't)?) "
    r"(?:touch|edit|modify|commit|push|delete|change|mock|log|hard-?code)\b"
    r"|\b(?:don't|do not) (?:edit|touch|modify|commit|push|mock|hard-?code) "
    r"(?:(?!the )\w|.{1,60}\b(?:directly|by hand|manually|generated|in tests))"
    r"|\b(?:run|check|ask|confirm|update)\b.{1,80}\bbefore (?:you )?"
    r"(?:commit|push|merg|deploy|apply|releas|publish|delet|drop|migrat|open|send|finish|say|tell)"
    r"|\b(?:don't|do not) (?!(?:want|know|think|see|like|have|need)\b)\w.{0,60}\bwithout \w+ing\b"
    r"|以后|永远|总是|每次|下次|一律"
)
# In an objection, these speak of a kind of thing or of a habit, and not of the thing at hand.
_PLURAL = (
    r"(?!(?:this|its|his|as|is|was|us|yes|less|across|unless|always|thanks)\b)[a-z-]+[^\Wsu]s\b"
)
GENERAL = _pattern(
    rf"\A(?:all |new |unit )?{_PLURAL} (?:(?:should|must|need to|have to) )?"
    r"(?:go|belong|live|stay) (?:in|into|under|next to|beside)\b"
    r"|\A(?:(?:don't|do not) (?!(?:want|know|think|see|like|have|need|get)\b)\w+|stop \w+ing)"
    rf" {_PLURAL} (?:that|which|when|unless|(?:to|in|on|for) every)\b"
    rf"|\Ano (?:more )?{_PLURAL},? please\b|\Ayou keep forgetting to\b"
    r"|\b(?:with|after|on|for) (?:every|each) (?:change|commit|pr|release|edit)\b"
    r"|[\d`)] (?:is|are) deprecated\b"
    r"|(?:别|不要)再|[之交送布]前先|(?:要|应该)放[在到].+(?:不要|别)"
)
HERE = _pattern(r"\bin (?:this|our) (?:repo|repository|project|codebase|team|company)\b")
ONCE = _pattern(
    r"\b(?:for now|right now|this time|just this|this once|today|tonight|tomorrow|yet"
    r"|for this (?:one|change|task|pr|trip|booking|order)"
    r"|(?:in|on) this (?:branch|case|pr|file|line|function))\b|这次|暂时|先别"
)
# Without the conversation around it, a sentence about "that" tells an agent nothing.
POINTS = _pattern(
    r"\A\W*(?:\w+\W+)?(?:that|it|those|these|they)\b"
    r"|\b(?:use|do|touch|edit|change|run|modify|commit|push) "
    r"(?:that|it|this|those|these|them|the (?:other|first|second|last|same))\b"
    r"|\b(?:that|it|this) (?:should|must) never\b"
)
OWN_AFFAIR = _pattern(
    r"\bi(?:'d| would|'ll| will| want| need| prefer| can| have|'m|'ve| always| never)\b"
    r"(?! (?:like |prefer |rather )?(?:that )?you)|\b(?:use|using) my\b"
)
# Said to an agent that serves customers, this chooses among one customer's options.
CHOOSES = _pattern(r"\b(?:use|using) (?:the|an?|one|another)\b")
LEAD_IN = _pattern(
    r"\A[\s,.:;-]*(?:(?:(?:no+|nope|nah|wrong|stop)(?=\s*[,.!:;—–-])|(?:hm+|ugh|oh|omf?g|wait|actually"
    r"|and|also|but|please|ok(?:ay)?|i (?:said|told you)(?: to)?|that's (?:wrong|not right)"
    r"|can (?:we|you))\b|不对|错了)[\s,.!:;，。—–-]*)*"
)
CONTINUES = _pattern(r"\s*(?:instead|use|always|never|run|it (?:breaks|is)|they(?: are|'re))\b")
SWEARING = _pattern(r"\b(?:fuck\w*|damn|goddamn|bloody|freaking)\s+")
QUOTED = regex(r"```.*?(?:```|\Z)|^[ \t]*[>$❯+#].*?$", re.DOTALL | re.MULTILINE)
