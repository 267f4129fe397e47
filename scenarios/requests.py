"""Tells a request that opens a task from a reply, and cuts it down to what is asked."""

import re
from enum import Enum, auto

from foundation.text.patterns import regex
from scenarios import request_words

_READ_CHARACTERS = 2000
_SHORT_WORDS = 24
_CLAUSE_WORDS = 3

VERBS = request_words.listed(
    "add adjust amend analyse analyze answer apply archive ask audit back backup benchmark book "
    "bring build bump buy calculate call cancel change check clean clear close commit compare "
    "compile compose configure convert copy count create debug define delete deploy describe "
    "design diagnose disable document download draft draw edit email enable estimate explain "
    "explore export extract fetch file fill find fix format generate get give go help implement "
    "import improve inspect install investigate kill label launch lint list load log look make "
    "merge message migrate modify move open optimise optimize order pay plan play prepare print "
    "profile proofread publish pull push put raise read rebase recommend record redo refactor "
    "refund regenerate release remind remove rename renew replace reply report reproduce rerun "
    "reschedule research reserve reset resolve restart restore return revert review rewrite roll "
    "rotate run save scan schedule search send set share ship show sort split start submit "
    "suggest summarise summarize switch sync tag take tell test text tidy track transfer "
    "translate triage turn undo update upgrade upload validate verify write"
)

# These name a task by themselves; other verbs need to be told what to act on.
TASK_VERBS = request_words.listed(
    "benchmark commit deploy proofread rebase refactor review summarize translate triage"
)

_PLEASANTRY = (
    r"(?:hi|hello|hey)(?: there| claude| codex)?|good (?:morning|afternoon|evening)|ok(?:ay)?"
    r"|alright|all right|great|good|cool|nice|perfect|awesome|thanks?(?: you)?(?: so much| a lot)?"
    r"|well|so|oh|hm+|now|next|also|and|then|first|finally|one more(?: thing)?|btw|sorry"
)
_LEAD_IN = regex(
    rf"(?:[\s\"'.,!:>*#-]*(?:(?:{_PLEASANTRY})\b(?! (?:week|month|song|time|\w+day)\b)"
    r"|你好|您好|好的|谢谢|另外|然后))*[\s\"'.,!:>*#，。！-]*",
    re.IGNORECASE,
)
_ASKING = regex(
    r"(?:(?:(?:can|could|would|will) (?:you|u|we)|please|pls|kindly|let'?s|go ahead and"
    r"|(?:help|assist) me(?: to| with)?|i need (?:some )?(?:help|assistance) with"
    r"|i was hoping to|(?:in that case|meanwhile|in the meantime)"
    r"|(?:i|we)(?:'d| would)? (?:also |really |just |do )*(?:like|love|need|want|have)"
    r"(?: you| us| help)? to|we should|i'?m (?:looking|hoping|trying) to|time to"
    r"|also|just|maybe|quickly|now|first)\b[\s,]*"
    r"|请(?!问)|麻烦你?|帮我|帮忙|给我|替我|我想要?|我要|我需要|你?(?:能不能|可不可以|能|可以))+",
    re.IGNORECASE,
)
_WANTING = regex(r"(?:i|we)(?:'d| would)? (?:like|need|want)\b(?<!i like)|把", re.IGNORECASE)
_QUESTION = regex(
    r"(?:what|how|when|where|who|why|which|is|are|was|were|am|do|does|did|can|could|should|will"
    r"|would|has|have)(?:'?s)?\b|.*(?:[?？吗]|怎么|如何|什么|多少|哪)",
    re.IGNORECASE,
)
_TROUBLE = regex(
    r"\b(?:is|are|keeps?|looks?) (?:still )?(?:failing|broken|crashing|red)\b|\bfail(?:s|ed)\b"
    r"|报错|失败",
    re.IGNORECASE,
)
_REPLY = regex(
    r"(?:y(?:es|eah|ea|ep|up)|no(?:pe)?|nah?|sure|correct|right|exactly|agreed?|sounds|looks good"
    r"|lgtm|but|actually|wait|instead|don'?t|do not|never ?mind|stop that|not (?:that|quite|yet)"
    r"|that'?s|that (?:is|was|works|looks|sounds|would|did)|i (?:mean|meant|said|agree|confirm)"
    r"|option \w|how (?:are|have) (?:you|things)|how'?s it going"
    r"|what'?s up|i appreciate|i understand|i see|neither|either)\b"
    r"|(?:please )?(?:go (?:ahead(?! and (?!do|proceed))|on|for it|with)|proceed"
    r"|continue|carry on|keep going"
    r"|(?:let'?s |just )?(?:do|try) (?:it|that|this|so|both|again))\b"
    r"|是的|对的?[，,。]|不对|不是|不要|不用|继续|就这样|可以[，,。]|没问题|行[，,。]|嗯",
    re.IGNORECASE,
)
_SMALL_TALK = request_words.terms(
    "hello bye goodbye later thank appreciate welcome morning night day great good fine nice cool "
    "perfect awesome wonderful work works worked done job lot ahead sure right maybe idea "
    "everything nothing enough assistance understand understood exit quit test testing ping "
    "thing things rest first second last next option step plan change changes apply use make "
    "好 好的 再见 谢 辛苦 收到 明白 知道 做 办 就 样 行 可"
)
_MACHINE_PROMPT = regex(
    r"heartbeat(?:\.md|_ok| (?:check|poll|prompt|ping|tick))|^\W*heartbeat\b|\bno_reply\b"
    r"|^\W*(?:cron|system|scheduled (?:task|run|job|check)|automated \w+)\s*[:\]]|^\[cron\b"
    r"|if nothing needs (?:your )?attention|^\s*/[a-z][\w:-]*\s*$|^\W*心跳",
    re.IGNORECASE,
)
_POINTS_BACK = regex(
    r"\b(?:it|that|those|them|they|above|again|instead|same|else|too|(?:what|how) about)\b"
    r"|#\d|刚才|上面|那个|它",
    re.IGNORECASE,
)
_BARE_POINTER = regex(r"\w+ (?:it|that|this|those|them)(?: (?:now|please|again|then|up))*")
_TERMINAL_LINE = regex(r"^(?:\s*[❯$>+\[=]|\S+@\S+ |.*\w:\d+:\d|.*\b[A-Z_]{4,}=).*", re.MULTILINE)
# Chat gateways put the time or the channel in brackets before what was typed.
_TAG = regex(r"\A\s*\[[^\]\n]* [^\]\n]*\] *")
_NOT_PROSE = regex(r"```.*?(?:```|\Z)|<(\w[\w-]*)>.*?</\1>", re.DOTALL)
_PARTICULARS = regex(
    r"https?://\S+|(?<!\S)\S*@\S+|(?<!\S)[~.]*/\S+|(?<!\S)[\w.-]+(?:/[\w.-]+){2,}|\b[0-9a-f]{12,}\b"
    r"|\([^()\n]*\)"
)
# "…from New York to Chicago on May 20th" would gather requests by their places and dates.
_NAMED = regex(
    r" (?:from|to|into|in|on|at|for|by|with|under|named|called)(?: (?!I\b)[A-Z][\w-]*(?: \d\w*)?)+"
    r"(?![\w.'-]*[.']\w)"
)
# A code is known by the word before it, since "SHA256" has the same shape as a flight number.
_RECORD = r"(?i:account|booking|case|claim|flight|invoice|order|parcel|policy|reservation|ticket)s?"
_CODE = (
    r"(?:,?(?: with| under)?(?: the)? (?i:id|code|number|reference))?[,:]? #?"
    r"(?=[A-Z-]*\d)[A-Z\d][A-Z\d-]{4,}\b(?![.:/]\w)"
)
_REFERENCE = regex(rf" (?:in|under) {_RECORD}{_CODE}|\b({_RECORD}){_CODE}")
_SENTENCE_END = regex(r"(?<=[.!?:])\s+|(?<=[。！？])|\n+|\.{2,}")
_NEXT_ORDER = regex(r"[,;] | - | (?:and|then|so) | (?=can you )")
_NEXT_REQUEST = regex(r",? (?:and|then) |; |[，；]?(?:然后|并且|顺便)|[，；][再并]")
_CLAUSE_END = regex(r"[,;，；] ?| [-–—] | (?=because|since|so that|based on|assuming|which)")


class Form(Enum):
    ORDER = auto()
    TROUBLE = auto()
    QUESTION = auto()
    STATEMENT = auto()


def gist(text: str) -> str:
    """What is asked, without greetings, politeness, pasted output, addresses and codes."""
    sentences = _sentences(text)
    if not sentences:
        return ""
    asked = min(sentences[:6], key=lambda sentence: _form(sentence).value)
    if _form(asked) is Form.STATEMENT or len(request_words.terms(asked)) < 2:
        asked = " ".join(sentences[sentences.index(asked) :][:3])
        if len(sentences) <= 3:
            asked = " ".join(sentences)
    asked = _without(_ASKING, asked) or asked
    if len(request_words.terms(general := _NAMED.sub("", asked))) > 1:
        asked = general
    if len(asked.split()) > _SHORT_WORDS // 2 and _form(asked) is Form.ORDER:
        ends = (end.start() for end in _CLAUSE_END.finditer(asked))
        asked = asked[: next((e for e in ends if len(asked[:e].split()) >= _CLAUSE_WORDS), None)]
    return " ".join(asked.split()[:_SHORT_WORDS])[:200].strip(" .!?:。！？")


class Moment(Enum):
    """Where in a conversation something was typed."""

    OPENING = auto()
    AFTER_TALK = auto()
    AFTER_WORK = auto()
    AFTER_QUESTION = auto()


def is_request(text: str, moment: Moment = Moment.OPENING) -> bool:
    """Whether typed text sets the agent a task that can be understood by itself.

    At an opening even a bare statement does. Later, a statement comments on what was said, a
    question after tool calls is about that work, and "I'd like…" answers the agent's question.
    """
    sentences = _sentences(text)
    if not sentences or _MACHINE_PROMPT.search(text[:_READ_CHARACTERS]):
        return False
    asked = gist(text)
    if _REPLY.match(sentences[0]) or _BARE_POINTER.fullmatch(asked.lower()):
        return False
    if not request_words.terms(asked) - _SMALL_TALK:
        return moment is Moment.OPENING and len(asked.split()) > 3 and bool(_QUESTION.match(asked))
    if moment is Moment.OPENING:
        return True
    form = _form(sentences[0])
    if form is Form.ORDER:
        is_answer = moment is Moment.AFTER_QUESTION and re.match(r"(?i)(?:i|we)\b|我", sentences[0])
        return not is_answer and not _POINTS_BACK.search(" ".join(asked.split()[:2]))
    if moment is Moment.AFTER_QUESTION:
        return any(verb(order) in TASK_VERBS for order in orders(sentences[0]))
    if form is Form.QUESTION and moment is Moment.AFTER_TALK:
        return not _POINTS_BACK.search(asked)
    return bool(orders(sentences[0]))


def parts(text: str) -> list[str]:
    """The gist, and then each further thing that the text asks for."""
    clauses = [
        _without(_LEAD_IN, clause)
        for sentence in _sentences(text)[:6]
        for clause in _NEXT_REQUEST.split(sentence)
    ]
    asked = [
        gist(c)
        for c in clauses
        if _form(c) is not Form.STATEMENT and len(request_words.terms(c)) > 1
    ]
    return list(dict.fromkeys(filter(None, [gist(text), *asked[:4]])))


def verb(asked: str) -> str:
    """The word that a gist starts with, if that is a command."""
    first, second, *_ = [*request_words.words(asked), "", ""]
    return first if first in VERBS and second not in ("is", "are", "keeps", "fails") else ""


def orders(text: str) -> list[str]:
    """Each command in the text, from its verb on. A report of trouble is a command to fix it."""
    found = []
    for sentence in _sentences(text)[:4]:
        commands = _form(sentence) is Form.ORDER or "please" in sentence.lower()
        for clause in _NEXT_ORDER.split(sentence):
            clause = _without(_LEAD_IN, clause)
            order = _without(_ASKING, clause)
            if order and (order != clause or (commands and verb(order))):
                found.append(order)
            elif trouble := _TROUBLE.search(clause):
                found.append(" ".join(["fix", *clause[: trouble.start()].split()[-1:]]))
    return found


def _sentences(text: str) -> list[str]:
    prose = _NOT_PROSE.sub("\n", text[:_READ_CHARACTERS].replace("’", "'"))
    prose = _TERMINAL_LINE.sub("", _TAG.sub("", prose))
    prose = _REFERENCE.sub(r"\1", _PARTICULARS.sub(" ", prose).replace("`", ""))
    parts = _SENTENCE_END.split(prose)
    return [sentence for part in parts if (sentence := _without(_LEAD_IN, part))]


def _without(prefix: re.Pattern[str], text: str) -> str:
    match = prefix.match(text)
    return text[match.end() if match else 0 :].strip()


def _form(sentence: str) -> Form:
    if _ASKING.match(sentence) or _WANTING.match(sentence) or verb(sentence):
        return Form.ORDER
    if _TROUBLE.search(sentence) and len(sentence.split()) <= _SHORT_WORDS // 2:
        return Form.TROUBLE
    return Form.QUESTION if _QUESTION.match(sentence) else Form.STATEMENT
