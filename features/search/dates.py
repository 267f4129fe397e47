"""Dates named in a query: "in March", "3 June 2025", "last week", "昨天"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

_MONTH_NAMES = "january february march april may june july august september october november"
_MONTHS = [*_MONTH_NAMES.split(), "december"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_YEARS_BACK = 30
_HAN_DIGITS = "一二三四五六七八九"
_HAN_UNITS = {"天日": "day", "周週期拜間": "week", "月": "month", "年": "year"}

# Phrases that mean "this many units ago".
_FIXED = {
    ("day", 2): r"\bday before yesterday\b|前天|一昨日|おととい",
    ("day", 1): r"\byesterday\b|\blast night\b|昨天|昨日|昨晚|きのう",
    ("day", 0): r"\btoday\b|\btonight\b|\bthis (?:morning|afternoon|evening)\b|今天|今日",
    ("week", 1): r"\blast week(?:end)?\b|上周|上週|上个?星期|先週",
    ("week", 0): r"\bthis week(?:end)?\b|本周|这周|本週|今週",
    ("month", 1): r"\blast month\b|上个?月|上個月|先月",
    ("month", 0): r"\bthis month\b|本月|这个月|今月",
    ("year", 1): r"\blast year\b|去年|昨年",
    ("year", 0): r"\bthis year\b|今年",
}

_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r"|sept)\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|{'|'.join(_COUNTS)})"
_UNIT = "(?P<unit>day|week|month|year)s?"
_HAN_NUMBER = rf"(?:\d\d?|[二三]?十[{_HAN_DIGITS}]?|[{_HAN_DIGITS}两兩])"
_HAN_SPAN = rf"(?P<count>{_HAN_NUMBER}) ?(?P<unit>[天日周年]|週間?|个?(?:星期|礼拜)|[个個ヶヵか]月)"
_HAN_DATE = rf"(?P<month>{_HAN_NUMBER}) ?月(?: ?(?P<day>{_HAN_NUMBER}) ?[日号號])?"
_LEAD_IN = r"\b(?:in|during|of|from|around|early|mid|late|last|this)[ -]"
_WHOLE_MONTH = "|".join(name for name in _MONTHS if name not in ("march", "may"))


@dataclass(frozen=True, slots=True)
class Period:
    """Both days are included."""

    first: date
    last: date


def read_dates(query: str, today: date) -> tuple[list[Period], str]:
    """The periods that the query names, and the rest of its text."""
    periods: list[Period] = []
    if _HINT.search(query):
        for pattern, read in _READERS:
            for match in reversed(list(pattern.finditer(query))):
                if found := list(read(match, today)):
                    periods += found
                    query = f"{query[: match.start()]} {query[match.end() :]}"
    return periods, query


def _calendar(match: re.Match[str], today: date) -> Iterator[Period]:
    parts = match.groupdict()
    month, day = parts.get("month"), parts.get("day")
    if month and month.isascii() and month.isalpha():
        month = str([name[:3] for name in _MONTHS].index(month.casefold()[:3]) + 1)
    # With no year, every year is meant: the rest of the query decides between them.
    years = range(today.year - _YEARS_BACK, today.year + 1)
    if which := parts.get("which"):
        years = years[-1:] if which == "今" else years[-2:-1]
    for year in [int(parts["year"])] if parts.get("year") else years:
        try:
            first = date(year, _number(month or "1"), _number(day or "1"))
        except ValueError:
            continue
        yield _ago("day" if day else "month" if month else "year", 0, first)


def _either_order(match: re.Match[str], today: date) -> Iterator[Period]:
    one, other = int(match["one"]), int(match["other"])
    for month, day in sorted({(one, other), (other, one)}):
        try:
            yield _ago("day", 0, date(int(match["year"]), month, day))
        except ValueError:
            continue


def _counted(match: re.Match[str], today: date) -> Iterator[Period]:
    count, unit = _number(match["count"].casefold()), match["unit"].casefold()
    unit = next((name for endings, name in _HAN_UNITS.items() if unit[-1] in endings), unit)
    if match[0].casefold().endswith(("ago", "前")):
        yield _ago(unit, count, today)
    else:
        yield Period(today - timedelta(count * _UNIT_DAYS[unit]), today)


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if word.isascii():
        return _COUNTS.index(word) + 1 if word in _COUNTS else 1
    tens, ten, ones = re.sub("[两兩]", "二", word).rpartition("十")
    return (10 * (_HAN_DIGITS.index(tens) + 1) if ten else 0) + (
        _HAN_DIGITS.index(ones) + 1 if ones else 0
    )


def _weekday(match: re.Match[str], today: date) -> Iterator[Period]:
    days = (today.weekday() - _WEEKDAYS.index(match["weekday"].casefold())) % 7
    yield _ago("day", days or 7, today)


def _ago(unit: str, count: int, today: date) -> Period:
    """The whole calendar day, week, month or year that lies ``count`` before today's."""
    if unit == "day":
        return Period(today - timedelta(count), today - timedelta(count))
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * count)
        return Period(monday, monday + timedelta(6))
    if unit == "year":
        return Period(date(today.year - count, 1, 1), date(today.year - count, 12, 31))
    year, month = divmod(today.year * 12 + today.month - 1 - count, 12)
    following = date(year + (month == 11), (month + 1) % 12 + 1, 1)
    return Period(date(year, month + 1, 1), following - timedelta(1))


_Reader = Callable[[re.Match[str], date], Iterator[Period]]


def _fixed(unit: str, count: int) -> _Reader:
    return lambda match, today: iter([_ago(unit, count, today)])


# The most specific come first, since each takes its words out of the query.
_RULES: list[tuple[str, _Reader]] = [
    (rf"(?<![\d.-]){_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?!\d)", _calendar),
    (rf"(?<![\d.])(?P<one>\d\d?)[/.](?P<other>\d\d?)[/.]{_YEAR}", _either_order),
    (rf"(?:(?:{_YEAR} ?|(?P<which>[今去昨]))年 ?)?{_HAN_DATE}", _calendar),
    (rf"(?<![\d月]){_HAN_SPAN}[以之]?前", _counted),
    (rf"(?:最?近|[过過]去){_HAN_SPAN}", _counted),
    (rf"\b{_DAY}(?: of)? {_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"\b{_MONTH}(?:,| of)? {_YEAR}", _calendar),
    # "May", "March" and the abbreviations are also ordinary words and names.
    (rf"{_LEAD_IN}{_MONTH}(?!['’])", _calendar),
    (rf"\b(?P<month>{_WHOLE_MONTH})\b(?!['’])", _calendar),
    (rf"(?:{_LEAD_IN}|\b(?:spring|summer|autumn|fall|winter) |^(?=\d+$)){_YEAR}", _calendar),
    (rf"{_YEAR}年", _calendar),
    (rf"\b{_COUNT} {_UNIT} ago\b", _counted),
    (rf"\b(?:last|past) {_COUNT} {_UNIT}\b", _counted),
    (rf"\b(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
    *((phrases, _fixed(*when)) for when, phrases in _FIXED.items()),
]
# ASCII rules: with Unicode's, a dotless "ı" would match the "i" of a month's name.
_READERS = [(re.compile(rule, re.IGNORECASE | re.ASCII), read) for rule, read in _RULES]
_HINT = re.compile(
    r"[\d\u3041-\u9fff]|day|\b(?:ago|last|past|this|tonight|"
    + "|".join(name[:3] for name in _MONTHS)
    + ")",
    re.IGNORECASE,
)
