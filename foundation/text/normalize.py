"""One spelling for text that looks the same: what comparisons and the safety scan work on."""

import re
import unicodedata

# Unicode's default-ignorable characters outside the control and format categories, and blanks.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
# Only the generic accents: the marks of Indic scripts and kana tell words apart.
_ACCENTS = re.compile("[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]")
_DECORATED_LETTER = re.compile(
    r"(?:LATIN (?:SMALL |CAPITAL )?LETTER|REGIONAL INDICATOR SYMBOL LETTER)"
    r" (?:SMALL CAPITAL |DOTLESS |SCRIPT )?([A-Z])(?: WITH .*)?$"
)
_LOOK_ALIKES = {
    "a": "аАαΑɑᎪꓮⲀⲁ",
    "b": "вВьЬβΒᏴꓐⲂ",
    "c": "сСϲϹᏟꓚⲤⲥ",
    "d": "ԁԀᎠꓓ",
    "e": "еЕєЄҽεΕᎬꓰ℮",
    "f": "ϜϝғҒꓝ",
    "g": "ԌԍցᏀꓖ",
    "h": "нНһҺΗհᎻꓧⲎ",
    "i": "іІӀιΙɩǀᎥꓲⲒ",
    "j": "јЈϳͿᎫꓙ",
    "k": "кКκΚᏦꓗⲔ",
    "l": "ӏԼᏞꓡ",
    "m": "мМΜᎷꓟⲘ",
    "n": "пПηΝոռꓠⲚ",
    "o": "оОοΟσօՕꓳⲞⲟ",
    "p": "рРρΡᏢꓑⲢⲣ",
    "q": "ԛԚզ",
    "r": "гГᎡᏒꓣⲅ",
    "s": "ѕЅՏᏚꓢ",
    "t": "тТτΤᎢꓔⲦ",
    "u": "υμսՍꓴ",
    "v": "νѵѴᏙꓦ",
    "w": "ԝԜωѡᎳꓪ",
    "x": "хХχΧꓫⲬ",
    "y": "уУүҮγΥᎩꓬⲨ",
    "z": "ΖᏃꓜ",
    "'": "‘’‚‛ʼʹ′",
    '"': "“”„‟",
    "-": "‐‑‒–—―−",
    "/": "∕⁄⧸",
    "|": "∣│￨",
    "~": "∼〜",
    "\n": "\u2028\u2029",
}
_PLAIN = {alike: plain for plain, alikes in _LOOK_ALIKES.items() for alike in alikes}


def is_invisible(char: str) -> bool:
    """True for a character that takes no room or draws nothing, other than ordinary white space."""
    if char in "\t\n\r":
        return False
    return unicodedata.category(char) in ("Cc", "Cf", "Cs") or bool(_BLANKS.match(char))


def fold(text: str) -> str:
    """NFKC, in lower case, without invisible characters or accents, look-alikes made Latin.

    The result is for matching, never for showing: Russian and Greek come out in mixed letters.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    return text.translate(_FOLDED)


def fold_char(char: str) -> str:
    """What one character folds to: none, one or several characters."""
    return _FOLDED[ord(char)]


class _FoldingTable(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        if is_invisible(char):
            folded = ""
        else:
            bare = _PLAIN.get(char) or _ACCENTS.sub("", unicodedata.normalize("NFKD", char))
            folded = "".join(map(_plain_letter, unicodedata.normalize("NFC", bare)))
        self[code] = folded
        return folded


def _plain_letter(char: str) -> str:
    if char in _PLAIN:
        return _PLAIN[char]
    if decorated := _DECORATED_LETTER.search(unicodedata.name(char, "")):
        return decorated[1].lower()
    return "".join(_PLAIN.get(lower, lower) for lower in char.casefold())


_FOLDED = _FoldingTable()
