"""Passwords, PINs and door codes as people say them, in English and Chinese.

In a sentence no ``=`` marks the value, and these names are ordinary words in talk about code. So
the value has to look like a secret, or the sentence has to be one that only gives one away.
Patterns run on lower case, and start with a literal for the sake of speed.
"""

import re
from collections.abc import Iterator

from foundation.text.patterns import regex

_END = r"(?=[.,;:!?)\]]*(?:\s|$|\\|[\"'`]|[^\x00-\x7f]))"
_QUOTED = (
    r"""(?:\\?(?P<quote>["'`])|[“‘「])(?P<quoted>[^"'`“”‘’「」\\\n]{3,80})"""
    r"""(?:\\?(?P=quote)|[”’」])"""
)
_BARE = rf"(?P<bare>[!#-&*+\--9?-Z^_a-z~]{{4,80}}?){_END}"
_DIGITS = r"""(?:\\?["'`“])?(?P<bare>[#*]?\d(?:[ -]?\d){2,9}[#*a-z]?)(?![\w%/-]|[.,:]\d)"""
_WHOSE = r"(?: (?:for|of|to|on|at|in) [\w .@'-]{1,40}?)?"
_IS = (
    r"(?:(?:'s|’s|,? (?:is|was|will be|should be|would be|remains))(?: (?:now|still|just|always))?"
    r"| (?:(?:is|was|has been|got) )?(?:(?:changed|reset|set|updated) )?to)[:,]? "
)
_IS_IN_CHINESE = (
    r" ?(?:现在|还|就|都|已经?)?(?:是|为|為|[改换換设設][置]?[成为為]?了?|用)?[:：，,]? ?"
)
_GIVEN = rf"(?:(?P<said>{_WHOSE}{_IS})|{_WHOSE} ?[:=：] ?| - |,? )"


def _word(name: str) -> str:
    """The name, where it starts a word. In JSON, that may be after an escaped line break."""
    return rf"{name}(?:(?<![\w$./-]{name})|(?<=\\n{name}))"


_PASSWORDS = (
    *(
        (name, regex(rf"{_word(name)}{_GIVEN}(?:{_QUOTED}|{_BARE})"))
        for name in ("password", "passwd", "passphrase", "passcode", "pwd", "pw")
    ),
    ("pass", regex(rf"{_word('pass')}(?: is |: ?| )(?:{_QUOTED}|{_BARE})")),
    *(
        (name, regex(rf"{name}{_IS_IN_CHINESE}(?:{_QUOTED}|{_BARE})"))
        for name in ("密码", "密碼", "口令")
    ),
)
_PAIR = r"[\w.@+-]{2,60}(?: ?/ ?|:| and | with )" + _BARE
_IN_OTHER_LANGUAGES = (
    "passwort", "kennwort", "contraseña", "mot de passe", "senha", "wachtwoord", "пароль",
    "パスワード", "비밀번호",
)  # fmt: skip
# Where only a value that looks like a password counts: "log in as admin / Secret1".
_HINTED = tuple(
    (hint, regex(pattern))
    for hint, pattern in (
        ("log", rf"{_word('log')}[ -]?[io]n(?: to [\w.-]+)? (?:with|as|using|is) {_PAIR}"),
        ("sign", rf"{_word('sign')}[ -]?in(?: to [\w.-]+)? (?:with|as|using) {_PAIR}"),
        ("cred", rf"{_word('cred')}(?:ential)?s{_WHOSE}(?: are|:) {_PAIR}"),
        (" to log", rf"{_word('use')} {_PAIR} to log ?[io]n"),
        *((name, rf"{name}(?: \w{{1,6}})?[:：は는]? ?{_BARE}") for name in _IN_OTHER_LANGUAGES),
    )
)
_LOCKS = "door|gate|garage|alarm|safe|lock|lockbox|keypad|building|house|flat|apartment"
_CODES = f"{_LOCKS}|entry|access|unlock|security|pin|verification|recovery|backup|2fa|otp"
_AFTER_KIND = "|".join(rf"(?<=\b{kind}[ -]code)|(?<=\\n{kind} code)" for kind in _CODES.split("|"))
_OF_LOCK = rf" (?:for|to|of|on) (?:[\w']+ ){{1,3}}?(?:{_LOCKS})"
_CHINESE_CODES = ("pin码", "pin碼", "门禁码", "門禁碼", "开门码", "解锁码", "验证码", "驗證碼")
_NUMBERS = tuple(
    (hint, regex(pattern + _DIGITS, re.ASCII))
    for hint, pattern in (
        ("pin", rf"{_word('pin')}(?: number)?(?! to ){_GIVEN}"),
        ("pin", r"pin(?<=(?:my|ur|he) pin)(?: number)? to "),
        ("pin", rf"pin(?<![a-z]pin) ?(?=[是为為改换设]){_IS_IN_CHINESE}"),
        ("code", rf"code(?:{_AFTER_KIND}|{_OF_LOCK}){_GIVEN}"),
        ("combination", rf"combination(?:(?<=(?:safe|lock) combination)|{_OF_LOCK}){_GIVEN}"),
        *((name, _word(name) + _GIVEN) for name in ("cvv", "cvc", "otp")),
        *((name, name + _IS_IN_CHINESE) for name in _CHINESE_CODES),
    )
)
# "Secret1 is my password": the value is the word before.
_NAMED_AFTER = regex(
    r"s (?<= [ia]s )(?:my|our|the|your)(?: [\w-]+)? (?:password|pw|passcode|pin|door code)"
    r"\b(?! (?:field|input|hash|column|length|reset|manager))"
)
_WORD_BEFORE = regex(r"""(?:^|[\s"'`]|\\n)([^\s"'`\\]{4,40})["'`]? [ia]\Z""")

# What follows "password" in talk about code: a file, a version, an algorithm, a size, a ticket.
_TECHNICAL = regex(
    r"^#\d+$|^[-*/~$%.]|^\w+=|/|\.[a-z]{1,5}$|^[a-z\d]+(?:_[a-z\d]+)+$|^[A-Z\d]+(?:[_-][A-Z\d]+)+$"
    r"|^v?\d+(?:\.\d+)+|^\d+(?:[-+]\d*)?-?(?i:char|digit|bit|byte|fa$|factor|day|word|time|min|$)"
    r"|^(?i:(?:sha|md|aes|rsa|argon|pbkdf|base|utf|oauth|fido|pkcs|bip|ed|ipv|web|win|auth|[xeiks])"
    r"-?\d+[a-z]{0,4}(?:-\w+)*$)"
)
_DATE = regex(r"20\d\d-\d\d-\d\d")
_UNITS = regex(r" ?(?:digits?|char|bits?|bytes?|times|ms\b|sec|min|hours?|days?|lines?|位|个|次)")
_OWNED = regex(
    r"(?:\b|\\n)(?:my|our|his|her|their|wi-?fi|admin|root|staging|prod\w*|database|db|server|vpn)"
    r"(?: [\w-]+){0,2} \Z"
)
_STATES = regex(
    r".*(?:ed|ing|ly|ble|ive|less|ous|ful)$|(?:in|un)?(?:correct|valid|secure|safe|known|set|changed)"
    r"|wrong|right|weak|strong|long|short|empty|blank|null|none|secret|private|public|same|fine|good"
    r"|okay|here|there|below|above|gone|lost|stolen|forgotten|hidden|shown|sent|reset|optional"
    r"|different|simple|easy|hard|complex|random|unique|temporary|default|broken|ready|stale|mine"
    r"|what|that|this|something|important|plaintext|mandatory|necessary|terrible|password|true|false"
)
_SENTENCE_END = regex(r"""[.!]?(?:$|\n|\\n|")|[.,;] """)


def find(text: str, lower: str) -> Iterator[tuple[int, int, str]]:
    """The span and the label of each."""
    for hint, pattern in _PASSWORDS:
        for match in pattern.finditer(lower) if hint in lower else ():
            if _gives_password(text, match, hint):
                yield *match.span("quoted" if match["quoted"] else "bare"), "password"
    for hint, pattern in _HINTED:
        for match in pattern.finditer(lower) if hint in lower else ():
            if _is_mixed(text[slice(*match.span("bare"))]):
                yield *match.span("bare"), "password"
    for match in _NAMED_AFTER.finditer(lower):
        word = _WORD_BEFORE.search(lower, max(0, match.start() - 50), match.start())
        if word and (word[1].isdigit() or _is_mixed(text[slice(*word.span(1))])):
            yield *word.span(1), "password"
    for hint, pattern in _NUMBERS:
        for match in pattern.finditer(lower) if hint in lower else ():
            is_short = len(match["bare"]) < 4 and not hint.startswith("cv")
            if not (is_short or _DATE.match(match["bare"]) or _UNITS.match(lower, match.end())):
                yield *match.span("bare"), "PIN or code"


def _gives_password(text: str, match: re.Match[str], name: str) -> bool:
    value = text[slice(*match.span("quoted" if match["quoted"] else "bare"))]
    lower, is_said = match.string, bool(match.groupdict().get("said"))
    if name == "pass":  # Mostly a verb.
        is_login = re.search(r"(?:user|username|login)\b", lower[: match.start()][-50:])
        return bool(is_login) and _is_mixed(value)
    if _is_mixed(value):
        return True
    if value.isdigit():
        return not _UNITS.match(lower, match.end())
    if name == "pwd" or _STATES.fullmatch(value.lower()) or _TECHNICAL.search(value):
        return False
    if not name.isascii():
        return value.isascii() and match[0][len(name) :].lstrip()[0] in "是为為就"
    before = lower[max(0, match.start() - 40) : match.start()]
    is_theirs = is_said and " to " not in match["said"][-4:] and bool(_OWNED.search(before))
    if match["quoted"]:
        is_one_word = len(value) >= 6 and " " not in value
        return is_theirs or (is_one_word and (is_said or before.endswith("with ")))
    return is_theirs and len(value) >= 6 and bool(_SENTENCE_END.match(lower, match.end()))


def _is_mixed(value: str) -> bool:
    """Letters with digits or signs among them, as in no word."""
    has_both = re.search(r"[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*]\w", value)
    is_one = len(value) >= 6 and value.isascii() and " " not in value
    return bool(has_both) and is_one and not _TECHNICAL.search(value)
