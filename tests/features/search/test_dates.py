from datetime import date

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from features.search.dates import read_dates

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("deploy on 3 June, 2025", "2025-06-03", "2025-06-03"),
        ("the 3rd of june 2025", "2025-06-03", "2025-06-03"),
        ("Sept. 9, 2025", "2025-09-09", "2025-09-09"),
        ("2025-06-03T10:00", "2025-06-03", "2025-06-03"),
        ("25/12/2025", "2025-12-25", "2025-12-25"),
        ("December 2025", "2025-12-01", "2025-12-31"),
        ("the trip in May", "2026-05-01", "2026-05-31"),
        ("February 29", "2024-02-29", "2024-02-29"),
        ("taxes in 2024", "2024-01-01", "2024-12-31"),
        ("2025年6月3日的部署", "2025-06-03", "2025-06-03"),
        ("yesterday's error", "2026-03-10", "2026-03-10"),
        ("昨天的错误", "2026-03-10", "2026-03-10"),
        ("last week", "2026-03-02", "2026-03-08"),
        ("先月", "2026-02-01", "2026-02-28"),
        ("三天前的报错", "2026-03-08", "2026-03-08"),
        ("两个月前", "2026-01-01", "2026-01-31"),
        ("2週間前", "2026-02-23", "2026-03-01"),
        ("最近十天", "2026-03-01", "2026-03-11"),
        ("去年十二月二十五号", "2025-12-25", "2025-12-25"),
        ("去年3月", "2025-03-01", "2025-03-31"),
        ("three months ago", "2025-12-01", "2025-12-31"),
        ("the past 3 days", "2026-03-08", "2026-03-11"),
        ("on Monday", "2026-03-09", "2026-03-09"),
    ],
)
def test_a_date_is_read_as_its_whole_period(query, first, last):
    latest = read_dates(query, WEDNESDAY)[0][-1]
    assert (latest.first.isoformat(), latest.last.isoformat()) == (first, last)


@pytest.mark.parametrize(
    "query", ["may I march on", "RSA 2048 keys", "port 2020", "decode 5 marbles", "April's dog"]
)
def test_words_and_numbers_that_only_look_like_dates_are_left(query):
    assert read_dates(query, WEDNESDAY) == ([], query)


def test_a_date_that_reads_both_ways_means_both():
    periods, _ = read_dates("3/4/2025", WEDNESDAY)
    assert [period.first for period in periods] == [date(2025, 3, 4), date(2025, 4, 3)]


PIECES = ["999", "0", "31", "2099", "feb", "years", "ago", "last", "in", "13月", "-", "/", "aprıl"]


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(["", " "]))
def test_impossible_dates_give_no_error(pieces, gap):
    periods, _ = read_dates(gap.join(pieces), WEDNESDAY)
    assert all(period.first <= period.last for period in periods)
