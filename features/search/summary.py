"""What a conversation was about, in its own words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from conversations.transcript import Origin, Turn
from features.search.conf import TOPICS
from features.search.passages import clipped
from foundation.text.irregular_words import FILLER, STOP_WORDS
from foundation.text.sentences import sentences
from foundation.text.terms import stems

_SENTENCE_CHARACTERS = 200
_TURN_CHARACTERS = 700
_OPENING_TURNS, _CLOSING_TURNS, _SAMPLED_TURNS = 5, 2, 16
_TYPED_WEIGHT = 3

_COMMON = STOP_WORDS | FILLER
_FILLER_STEMS = frozenset(stems(FILLER))
_SUBJECT = re.compile(r"\b[a-z\u00e0-\u052f]{3,29}\b")
_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|(?<=\])\([^\s()]*\)|https?://\S+|(?<!\S)[~.]?(?:/[\w.@-]+){2,}/", re.DOTALL
)
_MARKUP = re.compile(r"^[\s#>*-]+|\*\*")
# An announcement, a heading, a table's row or a piece of JSON.
_FRAGMENT = re.compile(r":$|^(?:[A-Z]\w+ (?:[a-z]{1,3} )?)+[A-Z]\w+$|^\||^\W*\w+\": |</\w+>")
_SPEAKER = re.compile(r"\A[A-Z][a-z]+: ")
# Han runs are cut at the characters that are grammar; katakana marks off a word by itself.
_GRAMMAR = "的了是在我你他她它们和与或把被给就都也还吗呢吧啊这那个有不要请帮用一下到对为很会能可以"
_HAN = re.compile(rf"(?:(?![{_GRAMMAR}])[\u3400-\u9fff]){{2,}}")
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]{3,}")


@dataclass(frozen=True, slots=True)
class Summary:
    text: str
    topics: list[str]
    tools: list[str]


def summarize(turns: Sequence[Turn]) -> Summary:
    sample = [turns[place] for place in sampled([turn.origin for turn in turns])]
    return of_sample(sample, Counter(turn.call.name for turn in turns if turn.call))


def of_sample(turns: Sequence[Turn], calls: Counter[str]) -> Summary:
    """The sentence that best says what was asked, then the one that best says how it ended."""
    prose = [
        (turn.origin, _NOT_PROSE.sub("", _SPEAKER.sub("", turn.text[:_TURN_CHARACTERS])))
        for turn in turns
        if turn.origin in (Origin.TYPED, Origin.AGENT) and turn.text.strip()
    ]
    weights, spellings = _weigh(prose)
    asked = [text for origin, text in prose if origin == Origin.TYPED][:_OPENING_TURNS]
    answered = [text for origin, text in reversed(prose) if origin == Origin.AGENT][:_CLOSING_TURNS]
    chosen = [_best_sentence(texts, weights) for texts in (asked, answered)]
    tools = [name for name, _ in calls.most_common()]
    text = " — ".join(dict.fromkeys(filter(None, chosen)))
    if not text:
        pasted = [turn.text[:_TURN_CHARACTERS] for turn in turns]
        text = f"Used {', '.join(tools[:5])}." if tools else _best_sentence(pasted[:2], weights)
    return Summary(
        text,
        [spellings[stem] for stem, _ in weights.most_common(TOPICS())],
        tools,
    )


def sampled(origins: Sequence[str]) -> list[int]:
    """Of what was said: both ends, and an even spread of what lies between. And the first two turns
    of whatever origin but the harness, for where nothing was said."""
    kept = set(islice((n for n, origin in enumerate(origins) if origin != Origin.HARNESS), 2))
    for speaker in (Origin.TYPED, Origin.AGENT):
        places = [place for place, origin in enumerate(origins) if origin == speaker]
        ends = places[:_OPENING_TURNS] if speaker == Origin.TYPED else places[-_CLOSING_TURNS:]
        kept.update(ends, places[:: 1 + len(places) // _SAMPLED_TURNS])
    return sorted(kept)


def _weigh(prose: Sequence[tuple[Origin, str]]) -> tuple[Counter[str], dict[str, str]]:
    """Weighs a word by the turns that hold it, so that one long answer can't set the topics."""
    weights: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for origin, text in prose:
        for stem, word in _subjects(text).items():
            weights[stem] += _TYPED_WEIGHT if origin == Origin.TYPED else 1
            spellings.setdefault(stem, word)
    return weights, spellings


def _subjects(text: str) -> dict[str, str]:
    distinct = dict.fromkeys(_SUBJECT.findall(text.casefold()))
    plain = [word for word in distinct if word not in _COMMON]
    found = dict(zip(stems(plain), plain, strict=True))
    if not text.isascii():
        pairs = [run[at : at + 2] for run in _HAN.findall(text) for at in range(0, len(run) - 1, 2)]
        found |= {word: word for word in pairs + _KATAKANA.findall(text)}
    return {stem: word for stem, word in found.items() if stem not in _FILLER_STEMS}


def _best_sentence(texts: Sequence[str], weights: Counter[str]) -> str:
    best, most = "", -1.0
    for turn, text in enumerate(texts):
        for place, span in enumerate(islice(sentences(text), 4)):
            sentence = clipped(_MARKUP.sub("", span.of(text)), _SENTENCE_CHARACTERS)
            held = sorted((weights[stem] for stem in _subjects(sentence)), reverse=True)[:4]
            worth = sum(weight**0.5 for weight in held) / (1 + 0.2 * turn + 0.15 * place)
            if _FRAGMENT.search(sentence):
                worth /= 3
            if sentence and worth > most:
                best, most = sentence, worth
    return best
