import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.errors import InvalidError
from learning.trust.wilson import Tally
from scenarios.backtests.cells import Conventions, DateOrder, DecimalMark
from scenarios.backtests.evaluation import evaluate
from tests.helpers import approved

RULE = {"condition": "rsi > 70 and not halted", "prediction": "next_return < 0"}
PLAIN = """\
day,name,rsi,halted,next_return
2026-03-02,Müller,71.5,false,-0.02
2026-03-13,"Big, Inc",1080.25,false,0.5
2026-03-14,Acme,69.9,false,-1
2026-03-15,Acme,90,true,-1
"""
EXCEL = """\
Backtest März;;;;\r
\r
Day;Name;RSI;Halted;Next return\r
02.03.2026;Müller;71,5;FALSCH;-2%\r
13.03.2026;Big, Inc;1.080,25;FALSCH;0,50\r
14.03.2026;Acme;69,9;FALSCH;-1\r
;;;;\r
15.03.2026;Acme;90;WAHR;-1\r
Total;;1.311,65;;\r
"""
AMERICAN = """\
sep=\t
next_return\tname\tday\trsi\thalted
(1.00)\tAcme\t3/15/26\t90\tYes
0.5\tBig, Inc\t3/13/26\t1,080.25\tNo
−0.02\tMüller\t3/2/26\t71.50\tNo
-1\tAcme\t3/14/26\t69.9\tNo
"""
FIELDS = ("day", "name", "rsi", "halted", "next")
CASES = [
    dict(zip(FIELDS, values, strict=True))
    for values in (
        ("2026-03-02", "Müller", 71.5, False, {"return": -0.02}),
        ("2026-03-13", "Big, Inc", 1080.25, False, {"return": 0.5}),
        ("2026-03-14", "Acme", 69.9, False, {"return": -1}),
        ("2026-03-15", "Acme", 90, True, {"return": -1}),
    )
]


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(PLAIN.encode("utf-8-sig"), id="bom"),
        pytest.param(PLAIN.replace("Acme", "Acme\0").encode(), id="padded with nul"),
        pytest.param(EXCEL.encode("utf-8-sig"), id="german excel"),
        pytest.param(AMERICAN.encode("utf-16"), id="american unicode text"),
        pytest.param("\n".join(map(json.dumps, CASES)).encode(), id="json lines"),
        pytest.param(json.dumps(CASES, indent=2).encode(), id="json array"),
    ],
)
def test_a_file_gives_the_same_rows_however_it_was_saved(data):
    expected = evaluate(PLAIN.encode(), **RULE)
    assert (expected.tally, expected.not_applicable) == (Tally(1, 2), 2)
    assert evaluate(data, **RULE).results == expected.results


def test_chinese_headings_work():
    data = "涨幅,结果\n5,下跌\n6,上涨\n".encode()
    assert evaluate(data, condition="涨幅 > 1", prediction="结果 == '下跌'").tally == Tally(1, 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04sheet", "Save the sheet as CSV"),
        (b"a,b\n", "no cases"),
        (b"a,c\n1,2\n", "needs b, which the file lacks. Its fields are: a, c"),
        (b"a,b\n1,5,2,5\n", "Line 2 has 4 cells.*decimal comma"),
        (b"a,b\n1,1\nabout 3,1\n", "Line 3: a is 'about 3'"),
        (b'a,b\n1,"1\n2,2\n', "Line 2 has a misplaced quote"),
        (b"a;b\n1.234;1\n", "Line 2: a is '1.234'.*point or a comma"),
        (b"a,b,a\n1,1,1\n", "two columns named a"),
        (b'{"a": 1, "b": 1}\n{"a": 1,\n', "Line 3 is not valid JSON"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(InvalidError, match=cause):
        evaluate(data, condition="a > 0", prediction="b > 0")


def test_an_error_names_only_the_cell_that_does_not_fit():
    with pytest.raises(InvalidError, match=r"^Line 2: halted is 'maybe', which"):
        evaluate(PLAIN.replace("false", "maybe").encode(), **RULE)


def test_what_a_file_leaves_open_can_be_said():
    data, rule = (
        b"a;day\n1.234;01/02/2026\n",
        {"condition": "a > 2", "prediction": "day > '2026-01-31'"},
    )
    said = Conventions(DecimalMark.COMMA, DateOrder.DAY_FIRST)
    assert evaluate(data, **rule, given=said).tally == Tally(1, 1)


def test_a_missing_value_is_left_out_and_reported_rather_than_failed():
    found = evaluate(b"a,b\n1,\n1,#N/A\n0,\n1,1\n", condition="a > 0", prediction="b > 0")
    assert (found.tally, found.incomplete, found.not_applicable) == (Tally(1, 1), 2, 1)
    assert found.notes[0] == "Line 2 has no b, and was left out."


def test_equal_rows_are_separate_cases_unless_they_share_an_id():
    assert evaluate(b"passed\nyes\nyes\n", condition="", prediction="passed").tally.uses == 2
    assert evaluate(b"id,passed\n1,yes\n1,yes\n", condition="", prediction="passed").tally.uses == 1


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text('ab,;\t\n"{}[]:1.9e-%/ \0é', max_size=40), st.sampled_from(["", "a,b\n", '{"a":']))
def test_any_bytes_give_a_result_or_a_clear_error(text, start):
    try:
        found = evaluate((start + text).encode(), condition="a > 0", prediction="b / a > 0")
    except InvalidError as error:
        assert str(error).endswith(".")
    else:
        assert found.rows >= found.tally.uses + found.incomplete + found.not_applicable


@pytest.fixture
def rule(person):
    return approved(person, "methodology", "Reruns pass\nCondition: flaky\nPrediction: passed")


def test_rows_count_once_however_often_they_are_uploaded(rule, cli, tmp_path):
    file = tmp_path / "cases.csv"
    rows = [f"{number},yes,yes" for number in range(12)]
    figures = []
    for kept in (rows[:8], rows[:8][::-1], rows):
        file.write_text("\n".join(["run,flaky,passed", *kept]))
        result = cli.json("backtest", rule.pk, file)
        figures.append((result["new"], result["item"]["trust"]["uses"], result["item"]["state"]))
    assert figures == [(8, 8, "quarantined"), (0, 8, "quarantined"), (4, 12, "active")]


def test_the_order_of_the_rows_does_not_decide_the_state(rule, cli, tmp_path):
    file = tmp_path / "sorted.csv"
    file.write_text("flaky,passed\n" + "yes,yes\n" * 80 + "yes,no\n" * 20)
    assert cli.json("backtest", rule.pk, file)["item"]["state"] == "active"


def test_the_page_shows_backtests_apart_from_live_outcomes(rule, web, cli):
    cli.json("outcome", rule.pk, "failure")
    file = SimpleUploadedFile("march.csv", b"flaky;passed\nyes;yes\nyes;yes\nno;no\n")
    page = web.post(f"/backtests/{rule.pk}/", {"file": file}, follow=True).text
    assert all(text in page for text in ("march.csv", "0 of 1 worked", "2 of 2 worked"))
