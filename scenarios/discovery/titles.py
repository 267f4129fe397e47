"""A title, keywords and examples for a group of requests, in the words that people used."""

import re
from collections import Counter
from collections.abc import Sequence

from scenarios import request_words

MAX_KEYWORDS = 8
MAX_EXAMPLES = 30

_TITLE_CANDIDATES = 30
_TITLE_WORDS = 10
_TITLE_CHARACTERS = 80
_COMMON_SHARE = 0.3
_USUAL_SHARE = 0.7
_PHRASE_SHARE = 0.75
_TAIL = re.compile(
    r" (?=(?:to|for|in|on|at|from|of|with|about|into|that|and|by"
    r"|so|if|when|please|as|while|without)\b)|,",
    re.IGNORECASE,
)
_FRAGMENT = re.compile(r"(?:to|with|without|if|in|on|at|for|the|you|my)\b", re.IGNORECASE)
_PARTICULAR = re.compile(
    r"(?: (?:to|for|in|on|at|from|of|by|named|called|version|number|(?i:id))"
    r"(?= [^ ]+(?:$|,| (?:to|for|and)\b)))?"
    r" ([#$]?[a-zA-Z._-]*\d[\w.:/%-]*(?: [ap]m\b)?|(?!I\b)[A-Z][a-z]+\b)"
)
_STRANDED = re.compile(r" (?:to|for|in|on|at|from|of|by)(?=$|,| (?:to|for|in|on|at|from|of|by)\b)")
_TELL_ME = re.compile(r"(?:know|tell me|let me know|find out)\b", re.IGNORECASE)
_QUESTION = re.compile(r"(?:wh\w+|how|is|are|do(?= (?:i|you|we)\b)|does|can|should|will)\b", re.I)


def title(gists: Sequence[str]) -> str:
    """The request that is most made of the group's common words, without its own particulars.

    ``gists`` come most typical first.
    """
    users = Counter(term for gist in gists for term in request_words.terms(gist))
    share = {term: count / len(gists) for term, count in users.items()}

    def worth(candidate: str) -> float:
        said = sum(share.get(term, 0) - _COMMON_SHARE for term in request_words.terms(candidate))
        length = len(candidate.split())
        untidy = bool(re.search(r"\d|[^\w\s',-]", candidate)) + bool(_TELL_ME.match(candidate))
        dangling = candidate.split()[-1].lower() in ("i", "me", "you", "is", "a", "the", "to")
        fragment = request_words.is_latin(candidate) and (
            length < 2 or bool(_FRAGMENT.match(candidate))
        )
        return said - 0.02 * length - 0.3 * (untidy + fragment) - dangling - (length > _TITLE_WORDS)

    candidates = [
        gist[:end].strip()
        for gist in (_general(gist, share) for gist in gists[:_TITLE_CANDIDATES])
        for end in (len(gist), *(tail.start() for tail in _TAIL.finditer(gist, 1)))
        if end == len(gist) or _can_end(gist[:end], gist[end:], share)
    ]
    best = re.sub(r"\bi\b", "I", max(candidates, key=worth))
    best = best if len(best) <= _TITLE_CHARACTERS else best[:_TITLE_CHARACTERS].rsplit(" ", 1)[0]
    best = re.sub("^know ", "tell me ", best, flags=re.IGNORECASE)
    return best[0].upper() + best[1:] + ("?" if _QUESTION.match(best) else "")


def _general(gist: str, share: dict[str, float]) -> str:
    """Without the numbers, ids and names that belong to one request."""

    def kept(found: re.Match[str]) -> str:
        terms = request_words.terms(found[1].split()[0])
        return found[0] if terms and all(share.get(t, 0) >= _USUAL_SHARE for t in terms) else ""

    general = _PARTICULAR.sub(kept, gist)
    general = _STRANDED.sub("", general).strip(" ,") if general != gist else gist
    return general if request_words.terms(general) else gist


def _can_end(head: str, tail: str, share: dict[str, float]) -> bool:
    """Only a tail of particulars may go, and only after a word that can close a sentence."""
    last = request_words.words(head)[-1:]
    if not last or not request_words.is_content(last[0]) or re.match("(?i)(?:is|are|if) ", head):
        return False
    particular = all(share.get(term, 0) < _COMMON_SHARE for term in request_words.terms(tail))
    return particular and len(request_words.terms(head)) > 1


def keywords(gists: Sequence[str]) -> list[str]:
    """Words that many of the requests use. Two that nearly always go together are one keyword."""
    users: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = {}
    for gist in gists:
        for key, spelling in _candidates(gist).items():
            users[key] += 1
            spellings.setdefault(key, Counter())[spelling] += 1
    needed = max(min(2, len(gists)), _COMMON_SHARE * len(gists))
    common = {key: count for key, count in users.most_common(100) if count >= needed}
    usual = _USUAL_SHARE * len(gists)
    common = {key: n for key, n in common.items() if n >= usual or not re.search(r"\d", key)}

    def inside(key: str, longer: str) -> bool:
        return key != longer and key in (
            longer if request_words.is_unspaced(key) else longer.split()
        )

    kept = [
        key
        for key, count in common.items()
        if not any(
            inside(key, other) and common[other] >= _PHRASE_SHARE * count for other in common
        )
    ]
    kept = [key for key in kept if not any(inside(other, key) for other in kept)]
    return [spellings[key].most_common(1)[0][0] for key in kept[:MAX_KEYWORDS]]


def _candidates(gist: str) -> dict[str, str]:
    found: dict[str, str] = {}
    previous = ""
    for word in request_words.words(gist):
        if request_words.is_unspaced(word):
            pieces = (word[i : i + n] for n in (2, 3, 4) for i in range(len(word) - n + 1))
            found.update((piece, piece) for piece in pieces)
            word = ""
        elif request_words.is_content(word):
            found[request_words.stem(word)] = word
            if previous:
                found[f"{request_words.stem(previous)} {request_words.stem(word)}"] = (
                    f"{previous} {word}"
                )
        previous = word if request_words.is_content(word) else ""
    return found


def examples(gists: Sequence[str]) -> list[str]:
    """Distinct wordings from the most typical to the least, so that they span the group."""
    distinct = list({gist.casefold(): gist for gist in gists}.values())
    count = min(len(distinct), MAX_EXAMPLES)
    return [distinct[step * len(distinct) // count] for step in range(count)]
