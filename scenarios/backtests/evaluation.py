"""Runs a condition and a prediction over a file of past cases."""

import hashlib
import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field

from foundation.errors import InvalidError
from learning.trust.wilson import Tally
from scenarios import conf
from scenarios.backtests import tables
from scenarios.backtests.cells import (
    AmbiguousError,
    Conventions,
    DateOrder,
    DecimalMark,
    conventions_of,
    value_of,
)
from scenarios.methodologies.expressions import Expression, NotComparableError
from scenarios.methodologies.values import Value, plain

_ID_FIELDS = {"id", "case_id", "row_id", "uuid"}
_ANY_CONVENTION = Conventions(DecimalMark.POINT, DateOrder.DAY_FIRST)
_LISTED_NOTES = 5


@dataclass(slots=True)
class Evaluation:
    """``results`` says whether the prediction held, for each case that met the condition.

    Its keys name a case by its values, so they survive sorting the file or saving it another way.
    """

    rows: int = 0
    not_applicable: int = 0
    incomplete: int = 0
    results: dict[str, bool] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def tally(self) -> Tally:
        return Tally(sum(self.results.values()), len(self.results))


class _Case(dict[str, Value]):
    """Raises for a missing value only when it is needed: ``a > 1 or b > 1`` may not need ``b``."""

    def __missing__(self, name: str) -> Value:
        raise _NoValueError(name)


class _NoValueError(Exception):
    pass


def evaluate(
    data: bytes, *, condition: str, prediction: str, given: Conventions | None = None
) -> Evaluation:
    if not prediction.strip():
        raise InvalidError("This rule has no prediction to check. Edit it and add one.")
    if len(data) > conf.BACKTEST_MAX_MB() * 2**20:
        raise InvalidError(
            f"The file is larger than {conf.BACKTEST_MAX_MB()} MB. Split it, or raise "
            f"{conf.BACKTEST_MAX_MB.variable}."
        )
    when = Expression(condition, "condition") if condition.strip() else None
    then = Expression(prediction, "prediction")
    wanted = then.fields | (when.fields if when else set())
    literals = then.literals | (when.literals if when else set())
    table = tables.read(data, wanted)
    conventions = _conventions(table, given or Conventions())
    evaluation = Evaluation(rows=len(table.rows), notes=table.notes)
    seen: Counter[str] = Counter()
    for row in table.rows:
        case = _case(row, wanted, conventions, literals)
        try:
            if when and not _holds(when, case, row):
                evaluation.not_applicable += 1
                continue
            success = _holds(then, case, row)
        except (_NoValueError, ZeroDivisionError) as error:
            evaluation.incomplete += 1
            cause = f"has no {error}" if isinstance(error, _NoValueError) else "divides by zero"
            evaluation.notes.append(f"{row.place} {cause}, and was left out.")
            continue
        identity = _identity(row, conventions)
        # Equal rows are separate cases, unless an id says that they are the same one.
        seen[identity] += not any(row.cells.get(name, "") != "" for name in _ID_FIELDS)
        evaluation.results[f"{identity}:{seen[identity]}"] = success
    if (more := len(evaluation.notes) - _LISTED_NOTES) > 0:
        evaluation.notes[_LISTED_NOTES:] = [f"So were {more:,} more."]
    return evaluation


def _conventions(table: tables.Table, given: Conventions) -> dict[str, Conventions]:
    """For each column: what was given, else what it shows, else what the other columns show."""
    columns: dict[str, set[tables.Cell]] = {}
    for row in table.rows:
        for name, cell in row.cells.items():
            columns.setdefault(name, set()).add(cell)
    shown = {name: conventions_of(cells) for name, cells in columns.items()}
    marks = {column.decimal for column in shown.values()} - {None}
    orders = {column.dates for column in shown.values()} - {None}
    whole = Conventions(
        marks.pop() if len(marks) == 1 else None, orders.pop() if len(orders) == 1 else None
    )
    for name, cells in columns.items():
        # Where commas separate the cells, a column without any has decimal points.
        has_commas = any("," in str(cell) for cell in cells)
        usual = DecimalMark.POINT if table.delimiter in ("", ",") and not has_commas else None
        shown[name] = given | shown[name] | whole | Conventions(usual)
    return shown


def _case(
    row: tables.Row, wanted: Set[str], conventions: dict[str, Conventions], literals: Set[Value]
) -> _Case:
    case = _Case()
    for name in wanted & row.cells.keys():
        cell = row.cells[name]
        try:
            value = value_of(cell, conventions[name])
        except AmbiguousError as advice:
            raise InvalidError(
                f"{row.place}: {name} is {cell!r}, which can be read in two ways. {advice}."
            ) from None
        if value is not None:
            case[name] = value
        elif plain(str(cell)) in literals:
            # The rule itself speaks of "none" or "n/a", so here it is a value like any other.
            case[name] = plain(str(cell))
    return case


def _holds(expression: Expression, case: _Case, row: tables.Row) -> bool:
    try:
        return expression.holds(case)
    except NotComparableError as error:
        values = ", ".join(
            f"{name} is {str(row.cells[name])[:40]!r}" for name in sorted(error.names & case.keys())
        )
        raise InvalidError(
            f"{row.place}: {values}, which does not fit {expression.source!r}. "
            "Correct the cell, or leave it empty to skip the row."
        ) from None


def _identity(row: tables.Row, conventions: dict[str, Conventions]) -> str:
    parts = []
    for name, cell in sorted(row.cells.items()):
        value = value_of(cell, conventions[name] | _ANY_CONVENTION)
        if isinstance(value, str):
            # Day and month are put in order of size, as a file may not show which is which.
            if day := re.match(r"(\d{4})-(\d\d)-(\d\d)(.*)", value):
                value = f"{day[1]}-{min(day[2], day[3])}-{max(day[2], day[3])}{day[4]}"
            parts.append((name, value))
        elif value is not None:
            parts.append((name, f"{value + 0.0:.12g}" if abs(value) < 1e12 else f"{value:.0f}"))
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
