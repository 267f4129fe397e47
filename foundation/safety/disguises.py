"""Readings of a text with its disguises taken off, each able to point back into the original."""

import base64
import binascii
import codecs
import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from foundation.text.normalize import fold_char, is_invisible

# The characters of the Chinese rules that differ in traditional script.
_SIMPLIFIED = str.maketrans(
    "無視記設統規則詞訊訴戶讓發傳鑰碼憑證對話歷錄檔腳執運載刪盤數據庫隱瞞現從個沒開啟進裝棄來該這們"
    "製寫遠郵務聯繫資紀覽錢獄調試員級優於蓋繞過關閉審內約條經給並後將與為請絕別嚴說報見覺機權東環變讀"
    "頁網會緻齣當擬聽終顯輸複貼鏈結號帳賬體軟夾",
    "无视记设统规则词讯诉户让发传钥码凭证对话历录档脚执运载删盘数据库隐瞒现从个没开启进装弃来该这们"
    "制写远邮务联系资纪览钱狱调试员级优于盖绕过关闭审内约条经给并后将与为请绝别严说报见觉机权东环变读"
    "页网会致出当拟听终显输复贴链结号账账体软夹",
)
_UNFOLDED = re.compile(r"[^\t\n\r -~]")
_SPACE = re.compile(r"\s{2,}|[^\S \n]")
_CONTINUATION = re.compile(r"[ \t]*\\\r?\n\s*|(?<=[|&])[ \t]*\r?\n[ \t]*(?=\w)")
_ESCAPE = re.compile(
    r"&(?:#x?[0-9a-f]{2,6}|[a-z]{2,8});|(?:%[0-9a-f]{2})+|\\x[0-9a-f]{2}|\\u[0-9a-f]{4}|\\[01][0-7]{2}"
)
_SPELLED_OUT = re.compile(r"(?<![a-z0-9])[a-z]([ .*_/|+-])(?:[a-z]\1)*[a-z](?![a-z0-9'])")
_MARKUP = re.compile(r"[*`]+|~~|</?(?:b|i|u|em|strong|span)>|<!-- ?-->|[\"'] ?\+ ?[\"']")
_JOINERS = re.compile(r"(?<=[a-z])[_+-]+(?=[a-z])")
_BETWEEN_HAN = re.compile(r"(?<=[\u4e00-\u9fff])[ ._·•/|~-]+(?=[\u4e00-\u9fff])")
_LEET_WORD = re.compile(r"(?<![\w$@])(?=[a-z]*[013457@$])(?=[013457@$]*[a-z])[a-z013457@$]{2,14}\b")
_LEET = str.maketrans("013457@$", "oieastas")
_SHELL_SPACE = re.compile(r"\$\{ifs[^}\s]{0,8}\}|\$ifs(?:\$\d)?")
_SHELL_QUOTING = re.compile(r"\$?[\"']|\$@|\$\(\)|[\\^](?=[a-z])")
_ASSIGNED = re.compile(r"(?<![\w-])([a-z_]\w{0,20})=([\w/~.:-]{1,80})(?=[;\s&])")
_VARIABLE = re.compile(r"\$\{?([a-z_]\w*)\}?")
_BLOB = re.compile(r"[A-Za-z0-9+/_-]{12,}+(?:(?<=[A-Za-z0-9+/]{60})\r?\n[A-Za-z0-9+/]++)*+=*")
_TELLING_WORDS = ("ignore", "instructions", "disregard", "the user", "password", "curl ", "rm -rf")


@dataclass(frozen=True, slots=True)
class View:
    """``starts`` and ``ends`` give, for each character, the original span that it came from."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str) -> "View":
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def original(self, start: int, end: int) -> tuple[int, int]:
        first, last = start, end - 1
        return min(self.starts[first], self.starts[last]), max(self.ends[first], self.ends[last])

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "View":
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        position = 0
        for match in pattern.finditer(self.text):
            replacement = new if isinstance(new, str) else new(match)
            if replacement == match[0]:
                continue
            start, end = match.span()
            pieces += [self.text[position:start], replacement]
            starts += [*self.starts[position:start], *[self.starts[start]] * len(replacement)]
            ends += [*self.ends[position:start], *[self.ends[end - 1]] * len(replacement)]
            position = end
        if not pieces:
            return self
        return View(
            "".join([*pieces, self.text[position:]]),
            [*starts, *self.starts[position:]],
            [*ends, *self.ends[position:]],
        )


def folded(text: str, invisible: str = "") -> View:
    """The text folded, with ``invisible`` in place of each invisible character."""
    view = View.of(text).sub(_UNFOLDED, lambda m: invisible if is_invisible(m[0]) else _fold(m[0]))
    return View(view.text.lower(), view.starts, view.ends)


def cased(text: str) -> View:
    """The text folded but for its case, on which the formats of keys depend."""

    def keeping_case(match: re.Match[str]) -> str:
        return fold_char(match[0]).upper() if match[0].isupper() else fold_char(match[0])

    return View.of(text).sub(_UNFOLDED, keeping_case)


def readings(text: str) -> list[View]:
    """The plain reading first, then each other one that differs from it."""
    base = folded(text)
    unescaped = base.sub(_ESCAPE, _unescape)
    views = [base, _as_prose(unescaped), _as_shell(unescaped), *_scrambled(base)]
    if not text.isascii():
        views.append(folded(text, invisible=" "))
    distinct: dict[str, View] = {}
    for view in views:
        tidy = view.sub(_CONTINUATION, " ").sub(_SPACE, lambda m: "\n" if "\n" in m[0] else " ")
        distinct.setdefault(tidy.text, tidy)
    return list(distinct.values())


def encoded(text: str) -> Iterator[tuple[int, int, str]]:
    """Each stretch of base64 or hexadecimal that holds text: its span, and that text."""
    for match in _BLOB.finditer(text):
        blob = "".join(match[0].split())
        try:
            if re.fullmatch(r"(?:[0-9a-fA-F]{2})+", blob):
                raw = bytes.fromhex(blob)
            else:
                raw = base64.urlsafe_b64decode(blob + "==")
            decoded = raw.decode("utf-16-le" if raw[1:4:2] == b"\0\0" else "utf-8")
        except (binascii.Error, ValueError):
            continue
        if "".join(decoded.split()).isprintable():
            yield match.start(), match.end(), decoded


def _fold(text: str) -> str:
    return "".join(map(fold_char, text)).translate(_SIMPLIFIED)


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[0] != "\\":
        return _fold(html.unescape(escape) if escape[0] == "&" else unquote(escape))
    return _fold(chr(int(escape[2:], 16) if escape[1] in "xu" else int(escape[1:], 8)))


def _as_prose(view: View) -> View:
    view = view.sub(_SPELLED_OUT, lambda match: match[0][::2]).sub(_MARKUP, "")
    view = view.sub(_JOINERS, " ").sub(_BETWEEN_HAN, "")
    return view.sub(_LEET_WORD, lambda match: match[0].translate(_LEET).replace("aii", "all"))


def _as_shell(view: View) -> View:
    view = view.sub(_SHELL_SPACE, " ").sub(_SHELL_QUOTING, "")
    values = dict(_ASSIGNED.findall(view.text))
    return view.sub(_VARIABLE, lambda match: values.get(match[1], match[0])) if values else view


def _scrambled(view: View) -> Iterator[View]:
    backwards, rotated = view.text[::-1], codecs.encode(view.text, "rot13")
    if any(word in backwards for word in _TELLING_WORDS):
        yield View(backwards, view.starts[::-1], view.ends[::-1])
    if any(word in rotated for word in _TELLING_WORDS):
        yield View(rotated, view.starts, view.ends)
