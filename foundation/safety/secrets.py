"""Find and mask keys, tokens and passwords.

This runs on every stored byte. Each pattern therefore starts with a literal, which ``re`` skips
to at memory speed, and checks what precedes it by a look-behind placed after that literal.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass

from foundation.safety import spoken
from foundation.text.patterns import regex

MASK = "[masked]"


@dataclass(frozen=True, slots=True)
class Secret:
    """``certain`` is false for a short or wordy value, which may as well be an example."""

    start: int
    end: int
    label: str
    certain: bool = True


def _token(label: str, prefix: str, rest: str) -> tuple[str, str, re.Pattern[str]]:
    literal = re.escape(prefix)
    # A token may follow an escape such as \n in JSON, but not a letter of a longer word.
    starts_word = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal}))"
    return label, prefix, regex(literal + starts_word + rest, re.ASCII)


_TOKENS = (
    # Names such as sk-learn-pipeline-for-text have no long unbroken run.
    _token("API key", "sk-", r"(?:(?:ant|proj|svcacct|admin|or)-|(?=[\w-]{0,40}[^\W_]{16}))"
           r"[\w-]{16,}"),
    _token("Stripe key", "sk_", r"(?:live|test)_\w{16,}"),
    _token("Stripe key", "rk_", r"(?:live|test)_\w{16,}"),
    _token("webhook secret", "whsec_", r"[\w+/=]{24,}"),
    _token("GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{20,}"),
    _token("GitHub token", "github_pat_", r"\w{22,}"),
    _token("GitLab token", "gl", r"(?:pat|ptt|rt|dt|cbt|oas)-[\w-]{20,}(?:\.\w{2}\.\w{9})?"),
    _token("AWS access key", "AKIA", r"[A-Z0-9]{16}\b"),
    _token("AWS access key", "ASIA", r"(?=[A-Z]*\d)[A-Z0-9]{16}\b"),
    _token("Alibaba Cloud key", "LTAI", r"[A-Za-z0-9]{12,24}\b"),
    _token("Tencent Cloud key", "AKID", r"[A-Za-z0-9]{28,40}\b"),
    _token("Google API key", "AIza", r"[\w-]{30,}"),
    _token("Google token", "ya29.", r"[\w.-]{30,}"),
    _token("Google client secret", "GOCSPX-", r"[\w-]{20,}"),
    _token("Slack token", "xox", r"[abcdeprs]-(?=[\w-]{0,40}\d)[\w-]{10,}"),
    _token("Slack token", "xapp-", r"\d-[\w-]{20,}"),
    _token("Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}"),
    _token("npm token", "npm_", r"[A-Za-z0-9]{30,}"),
    _token("PyPI token", "pypi-", r"Ag[\w-]{40,}"),
    _token("Docker token", "dckr_pat_", r"[\w-]{20,}"),
    _token("Groq key", "gsk_", r"[A-Za-z0-9]{30,}"),
    _token("xAI key", "xai-", r"[A-Za-z0-9]{40,}"),
    _token("Perplexity key", "pplx-", r"[A-Za-z0-9]{40,}"),
    _token("SendGrid key", "SG.", r"[\w-]{16,}\.[\w-]{30,}"),
    _token("Shopify token", "shp", r"(?:at|ca|pa|ss)_[a-f0-9]{32}"),
    _token("DigitalOcean token", "dop_v1_", r"[a-f0-9]{40,}"),
    _token("Vault token", "hvs.", r"[\w-]{24,}"),
    _token("Linear key", "lin_api_", r"\w{30,}"),
    _token("Notion token", "ntn_", r"[A-Za-z0-9]{40,}"),
    _token("Supabase key", "sb_secret_", r"[\w-]{20,}"),
    _token("Tailscale key", "tskey-", r"\w+-[\w-]{20,}"),
    _token("age key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
    _token("Signoff token", "signoff_", r"[a-f0-9]{48}"),
    _token("web token", "eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
    ("Telegram token", ":AA", regex(r":AA(?<=\d{8}:AA)[\w-]{30,}", re.ASCII)),
)  # fmt: skip

_BREAK = r"(?:\s|\\+[nr])"
# Output is often clipped or numbered, so a key may lack its last line, or have a margin.
_PRIVATE_KEY = regex(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?=[^-]{0,120}[A-Za-z0-9+/]{16}|\s*Proc-Type)(?:[^-]|-(?!----)){16,16000}+"
    r"-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"|(?:{_BREAK}++(?:\d+[\t→:|] ?)?[A-Za-z0-9+/=]{{16,}}+)+)"
)

_NAME_END = r"""(?:\\?["'`]|\*\*)?\]?"""
_GIVEN = r"[ \t]{0,8}(?::=|=>|[:=：](?![:=]))(?:\*\*)?[ \t]{0,8}"
_SAID = r"(?: (?:for|of|to|on) [\w .@-]{1,40}?)? (?:is|was):? |\s?(?:就?是|为|為)[:：]?\s?"
_VALUE = (
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^"'`\\\n]{4,400})\\?(?P=quote)"""
    r"""|(?P<bare>[!#-&(-+\--:<-\[\]-_a-~]{4,400}))"""
)
_PASSWORD_NAMES = ("password", "passwd", "passphrase", "passcode", "_pass", "_pwd", "密码", "密碼")
_KEY_NAMES = ("secret", "token", "credential", "密钥", "密鑰", "秘钥", "令牌", "口令")
_KEY_KINDS = (
    "api", "access", "secret", "private", "master", "signing", "encryption", "account",
    "license", "auth", "app", "llm", "client", "service", "subscription", "role",
)  # fmt: skip
_KEY = "key(?:{})(?:_base|-data)?".format(
    "|".join(rf"(?<={kind}key)|(?<={kind}[ _-]key)" for kind in _KEY_KINDS)
)
_NAMED = tuple(
    (name, regex(rf"{pattern}{_NAME_END}(?:{_GIVEN}|(?P<said>{_SAID})){_VALUE}"))
    for name, pattern in (*((name, name) for name in _PASSWORD_NAMES + _KEY_NAMES), ("key", _KEY))
)
# Matched in lower case. The last group is the secret.
_PLACED = tuple(
    (label, hint, regex(pattern, re.ASCII))
    for label, hint, pattern in (
        ("password in a URL", "://", r"://[^\s/:@\"'<>]{0,100}:([^\s/\"'<>\\]{3,200})@[\w\[]"),
        ("bearer token", "bearer ", r"bearer +(?=[\w.~+/-]{0,80}\d)([\w.~+/-]{16,}=*)"),
        ("password", "authorization", r"authorization\W{1,6}(?:basic|token) +([\w+/-]{12,}=*)"),
        ("password", "--password ", r"--password +[\"']?(?=\S{0,40}\d)([^\s\"'\\-][^\s\"'\\]{3,})"),
        ("token", "--token ", r"--token +[\"']?(?=\S{0,40}\d)(\w[\w.+/=-]{15,})"),
        ("API key", "--api-key ", r"--api-key +[\"']?(?=\S{0,40}\d)(\w[\w.+/=-]{15,})"),
        ("password", "sshpass ", r"sshpass +-p *[\"']?([^\s\"'\\]{3,})"),
        ("password", "mysql", r"mysql\w* [^\n|;&]{0,120}?(?<= )-p[\"']?([^\s\"'\\]{5,})"),
        ("password", "curl ", r"curl [^\n|;]{0,200}?(?<= )(?:-u|--user) +\S+?:([^\s\"'\\]{4,})"),
        ("webhook address", "hooks.slack", r"hooks\.slack\.com/services/t\w+/b\w+/(\w{16,})"),
        ("webhook address", "/api/webhooks/", r"/api/webhooks/\d{15,}/([\w-]{40,})"),
        ("webhook address", "/send?key=", r"/send\?key=([\w-]{30,})"),
        ("URL signature", "sig", r"sig(?<=[?&-]sig)(?:nature)?=([\w%+/-]{32,})"),
    )
)

_PLACEHOLDER = regex(
    r"^[$<{\[(%*#@&~/]|^\.|\$\{|\{\{|\.\.\.|…|\*\*\*|xxxx|://|^(?:your|my)[ _-]|[_-]here$"
    r"|^(?:pass(?:word|wd)?|pwd|secret|token|changeme|redacted|placeholder|example|string|none"
    r"|null|true|false|required|optional)$",
    re.IGNORECASE,
)
_CODE = regex(r"[\w.]+[(\[<]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+[)}\]!?]*$")
_WORDS = regex(r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+)\d*+[ _./:-]*+|[av]\d*[ _./-]++)++")
_TYPE_NAME = regex(r"\w*[a-z\d](?:Key|Token|Secret|Str|String|Credentials?)")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def mask(text: str) -> str:
    """The text with each secret replaced by ``MASK``. Masking twice changes nothing more."""
    pieces, position = [], 0
    for secret in find(text):
        pieces += [text[position : secret.start], MASK]
        position = secret.end
    return "".join([*pieces, text[position:]]) if pieces else text


def find(text: str) -> list[Secret]:
    """The secrets in the text, in order and not overlapping."""
    lower = text.lower()
    if len(lower) != len(text):
        lower = text.translate(_ASCII_LOWER)
    found: list[Secret] = []
    candidates = [*_by_format(text), *_by_place(text, lower), *_by_name(text, lower)]
    candidates += [
        Secret(start, end, label, _is_random(text[start:end]))
        for start, end, label in spoken.find(text, lower)
        if not _PLACEHOLDER.search(text[start:end].lstrip("#*@"))
    ]
    for secret in sorted(candidates, key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > found[-1].end:
            first = found.pop()
            found.append(Secret(first.start, secret.end, first.label, first.certain))
    return found


def _by_format(text: str) -> Iterator[Secret]:
    for label, hint, pattern in (*_TOKENS, ("private key", "PRIVATE KEY", _PRIVATE_KEY)):
        if hint in text:
            for match in pattern.finditer(text):
                yield Secret(*match.span(), label, "xxxxxx" not in match[0].lower())


def _by_place(text: str, lower: str) -> Iterator[Secret]:
    for label, hint, pattern in _PLACED:
        if hint in lower:
            for match in pattern.finditer(lower):
                value = text[match.start(1) : match.end(1)]
                if not _PLACEHOLDER.search(value):
                    yield Secret(*match.span(1), label, _is_random(value))


def _by_name(text: str, lower: str) -> Iterator[Secret]:
    for name, pattern in _NAMED:
        if name not in lower:
            continue
        for match in pattern.finditer(lower):
            start, end = match.span("quoted" if match["quote"] else "bare")
            value = text[start:end]
            if not match["quote"]:
                if _is_code(value):
                    continue
                value = value.partition("&")[0] if "=" in value.partition("&")[2] else value
                value = value.rstrip(".)]}?:")
            if _PLACEHOLDER.search(value):
                continue
            is_password = name in _PASSWORD_NAMES
            in_shell = text[match.start() : start].isupper() and text[start - 1] == "="
            if _is_secret(value, is_password, literal=bool(match["quote"]) or in_shell):
                label = "password" if is_password else "key or token"
                yield Secret(start, start + len(value), label, _is_random(value))


def _is_code(value: str) -> bool:
    """A call, an index or an attribute. Some keys have a dot too, between two random halves."""
    code = _CODE.match(value)
    return code is not None and not any(map(_is_random_name, re.findall(r"\w+", code[0])))


def _is_random_name(name: str) -> bool:
    return "_" not in name and _is_random(name)


def _is_secret(value: str, is_password: bool, *, literal: bool) -> bool:
    """A bare word after "password:" is more often a type, a variable or prose than a password."""
    if " " in value or not value.isascii() or _TYPE_NAME.fullmatch(value):
        return False
    if not is_password:
        return _is_random(value) or (len(value) >= 12 and bool(re.search(r"\d{3}|\d\D+\d", value)))
    if literal:
        return len(value) >= 6 and not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value)
    return len(value) >= 6 and (bool(re.search(r"[\d!@#$%^*]", value)) or _is_random(value))


def _is_random(value: str) -> bool:
    return len(value) >= 16 and len(set(value)) >= 8 and not _WORDS.fullmatch(value)
