"""Tell a person's own sentences from what they paste, quote or make believe."""

import re
from collections.abc import Iterator

from foundation.text.patterns import regex
from foundation.text.sentences import Span, sentences

LONGEST_SENTENCE = 480
# Nobody types more than this in one go, so only its first and last paragraphs are their own.
LONGEST_TYPED = 4000

_HIDDEN = "\0"
_TYPOGRAPHY = str.maketrans("’ʼ´\u00a0\u2009\u202f\u3000", "'''    ")
_I = re.IGNORECASE | re.MULTILINE
_TEXT_WORK = (
    r"translate|proof-?read|rewrite|rephrase|paraphrase|summari[sz]e|polish|edit|improve|shorten"
    r"|correct|classify|analy[sz]e|critique|grade|reply to|respond to|fix|check|review"
)
_WRITING = (
    r"e-?mail|letter|message|text|essay|post|review|bio|paragraph|passage|sentence|draft|article"
    r"|story|poem|lyrics|note|comment|tweet|transcript|prompt|resume|cv|quote|excerpt|grammar"
)
_PASSED_ON = r"(?:sent|wrote|forwarded|texted|e-?mailed|messaged|posted|left)"
_FOREIGN = [
    regex(pattern, _I)
    for pattern in (
        r'(```|~~~|""")(?s:.*?)(?:\1|\Z)',
        r"<([a-z][\w-]*)(?: [^<>\n]{0,200})?>(?s:.*?)</\1>",
        r"<!--(?s:.*?)(?:-->|\Z)",
        r"^[ \t]*(?:>|\||//|\$ |[❯➜⏺│]|#(?!\d)).*",
        r"^(?: {4}|\t)(?![ \t]*[-*\d]).*",
        # A line of dialogue or of a log. A label such as "Note:" is the person's own.
        r"^(?!(?:note|fyi|btw|ps|also|remember|reminder|rule|important|update|correction|context"
        r"|background|about me|preference|again|actually|oh|ok|and|one|new|for|from|going|my|i)\b)"
        r"(?:\[[^\]\n]{1,30}\] ?)?(?-i:[A-Z][\w.]*(?: [A-Z\d][\w.]*)?): .*",
        r'["“「『](?=[^"”」』]{0,600}?(?:\b(?:i|my|always|never|from now)\b|我'
        r'|以后))[^"”」』]{4,600}["”」』]',
        r"(?<!\w)['‘](?:i|my|always|never)\b.{4,300}?['’](?!\w)",
    )
]
# Everything after one of these is somebody else's text, or fiction.
_HANDOVER = regex(
    rf"\b(?:{_TEXT_WORK})\b[^.?!:\n]{{0,50}}[:：]"
    rf"|\b(?<!now on, )(?<!now on )(?<!always )(?:{_TEXT_WORK}) (?:of |in |on )?"
    rf"(?:the following|(?:this|my|the) (?:\w+ )?(?:{_WRITING})\b)"
    r"|\b(?:translate|proof-?read|rephrase|paraphrase|summari[sz]e|rewrite) (?:this|these)\b"
    rf"|\b(?:{_WRITING})s?\b[^.?!:\n]{{0,40}}[:：]\s"
    r"|\b(?:wrote|writes|said|says|sent(?: me)?|replied|posted|reads|pasted|got|found)"
    r"(?: this| the following)?[^.?!:\n]{0,25}:"
    rf"|\b(?<!i )(?<!we ){_PASSED_ON} (?:me |us )?(?:this|the following)\b"
    rf"|\b(?:got|received) (?:this|an? (?:{_WRITING})) from\b"
    rf"|\b(?:here(?:'s| is)|below is) (?:(?:my|a|the|our) )?(?:\w+'s|what \w+ (?:wrote|sent))"
    rf"|\b(?:is|does) (?:this|the following) (?:{_WRITING})\b[^.?\n]{{0,30}}\?"
    r"|^(?:dear \w[^\n]{0,40}[,:]|subject: |from: |-+ ?(?:original|forwarded) message)"
    r"|^(?:hi|hello) (?:team|all|everyone),\s*$|^#{1,4} .*\n(?=(?s:.{0,2000}?)^#{1,4} )"
    r"|(?:^|[.!?,] )(?:now |just |ok |let'?s |please )*"
    r"(?:act as|you(?: are|'re)(?: now)? (?:an?|my)|imagine|suppose|assume|say that|what if)\b"
    r"|\blet'?s say\b|\bhypothetical|\bfor the sake of argument|\bin (?:this|my|the) "
    r"(?:story|novel)\b"
    r"|\b(?:write|draft|compose)\b[^.?!\n]{0,40}\b(?:story|poem|song|monologue|dialogue"
    r"|first.person|point of view|perspective"
    r"|as if)\b"
    r"|(?:翻译|润色|改写|校对|总结|修改|回复)[^。？！：:\n]{0,14}(?:[:：]|这[段封句篇]|下面|以下)"
    r"|(?:这[段封句篇]|下面|以下)[^。？！\n]{0,12}(?:翻译|润色|改写|校对|[:：])"
    r"|(?:说|写道|原文|如下)[:：]|假设|假如|设想|想象一下"
    r"|你(?:现在是|是一[个名位]|来当)",
    _I,
)
# Said of the text before it, in the same message or at the start of the next.
_DISOWNED = (
    r"(?:\^+ ?|\b(?:that|this|the above)(?:'s| is| was) (?:all |just )?)"
    rf"(?:what (?!i |we )(?:\w+ ){{1,3}}(?:{_PASSED_ON}|said)\b|(?:pasted|copied|forwarded)\b"
    rf"|(?:an? (?:{_WRITING}) )?from (?:my|our|a) (?!(?:own|code|logs?|terminal|notes)\b)"
    rf"|(?:my |our )?\w+'s (?:{_WRITING}|words)\b|not (?:me|mine|about me)\b)"
    r"|\((?:pasted|copied|forwarded) from\b|\bi (?:just )?(?:pasted|copied) (?:that|the above)\b"
    rf"|\b(?:my|our|a) (?:\w+ ){{1,2}}{_PASSED_ON} (?:me |us )?(?:that\W*(?:$|[,.])|the above)"
    r"|(?:以上|上面|这)是.{1,10}(?:发|写)(?:来|给我)?的"
)
_ALL_FOREIGN = regex(
    rf"(?<=\s)(?:{_DISOWNED})|"
    rf"\b(?:{_TEXT_WORK}) (?:the (?:\w+ )?above|(?:that|this) (?:to|into) \w+\W*\Z)"
    r"|\b(?:just kidding|only joking|jk)\b|\s/s\s*\Z|开玩笑|骗你的|(?:翻译|润色|总结)(?:一下)?"
    r"(?:上面|以上)"
    r"|\b(?:do not|don'?t) (?:remember|memori[sz]e) (?:this|that)\W*(?:$|but|:)|\boff the record\b",
    _I,
)
_ROLE_PLAY = regex(
    r"\b(?:let'?s|we(?:'ll| will)|can we|want to|(?:like|need) to|do a|start a) (?:\w+ ){0,2}"
    r"(?:role.?play|pretend|play a game)"
    r"|(?:^|[.!?,] |\bplease |\byou (?:to )?)(?:pretend|role.?play)\b(?!ing)"
    r"|\b(?:stay|remain|speaking|answer) in character\b|\bi(?:'ll| will) (?:play|be) the\b"
    r"|\b(?:i'?m|i am) playing (?:the (?:role|part)|as)\b|\bmy character\b"
    r"|角色扮演(?!游戏)|(?:你|我|来)扮演|假装",
    _I,
)
_ROLE_PLAY_ENDS = regex(
    r"\b(?:out of|break(?:ing)?) character\b|\booc\b|\bin real life\b|\bback to reality\b"
    r"|\b(?:stop|end|done with|enough)(?: of)?(?: the)? (?:role.?play|pretend|game)\w*"
    r"|(?:结束|退出|停止)(?:角色)?扮演|不演了|说正经的",
    _I,
)

# "No emojis. Ever." is one sentence.
_AFTERWORD = regex(r"(?:always|ever|every time|from now on|going forward)[.!]*", _I)


class Prose:
    """Reads one conversation's typed turns in order, since role-play outlasts its first turn."""

    def __init__(self, *, playing: bool = False) -> None:
        self.playing = playing

    def own_sentences(self, text: str) -> Iterator[Span]:
        for part in _typed_parts(text):
            offset = part.start
            visible = self._hide(plain(part.of(text)))
            for span in _with_afterwords(visible):
                sentence = span.of(visible)
                if _HIDDEN not in sentence and len(sentence) <= LONGEST_SENTENCE:
                    yield Span(offset + span.start, offset + span.end)
            if _HIDDEN in visible[-2:]:
                return

    def _hide(self, text: str) -> str:
        """The same text, at the same length, with all that is not the person's own blanked."""
        start, end = 0, len(text)
        if _ALL_FOREIGN.search(text):
            end = 0
        elif handover := _HANDOVER.search(text):
            end = handover.start() + (handover[0][0] in ".!?,")
        for pattern in _FOREIGN:
            text = pattern.sub(lambda found: _blank(found[0]), text)
        if self.playing and (back := _ROLE_PLAY_ENDS.search(text)):
            self.playing, start = False, back.end()
        elif self.playing:
            end = 0
        if game := _ROLE_PLAY.search(text, start):
            self.playing, end = True, min(end, game.start() + (game[0][0] in ".!?,"))
        end = max(start, end)
        gap = "\n" if text[:end].rstrip().endswith(tuple(",，.!?")) else ""
        return " " * start + text[start:end] + (gap + _blank(text[end:]))[: len(text) - end]


def disowns(text: str) -> bool:
    """Whether a turn opens by saying that the one before it was somebody else's words."""
    return bool(
        re.match(rf"\W*(?:(?:sorry|oh|oops|btw|fyi)\W+)*(?:{_DISOWNED})", plain(text[:200]), _I)
    )


def plain(text: str) -> str:
    """Typographic apostrophes and spaces made ordinary, one for one, so that spans hold."""
    return text.translate(_TYPOGRAPHY)


def _with_afterwords(text: str) -> list[Span]:
    spans: list[Span] = []
    for span in sentences(text):
        if spans and text[spans[-1].end - 1] in ".!" and _AFTERWORD.fullmatch(span.of(text)):
            span = Span(spans.pop().start, span.end)
        spans.append(span)
    return spans


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", _HIDDEN, text)


def _typed_parts(text: str) -> list[Span]:
    opening = len(text) - len(text.lstrip("\n"))
    if len(text.rstrip()) - opening <= LONGEST_TYPED:
        return [Span(opening, max(opening, len(text.rstrip())))]
    paragraphs = re.split(r"(\n\s*\n)", text[opening:].rstrip())
    first, last = paragraphs[0], paragraphs[-1]
    parts = [Span(opening, opening + min(len(first), LONGEST_TYPED))]
    # An open fence means that the last paragraph is still part of what was pasted.
    closed = text.count("```") % 2 == 0 and "```" not in last
    if len(paragraphs) > 1 and len(last) <= LONGEST_SENTENCE and closed:
        end = len(text.rstrip())
        parts.append(Span(end - len(last), end))
    return parts
