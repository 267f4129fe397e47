"""Finds the table in a CSV or JSON Lines file, however it was saved. Cells stay as they are."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from foundation.errors import InvalidError
from foundation.text.decoding import decode
from scenarios.methodologies.values import field_name

Cell = str | float | bool

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SUMMARY = re.compile(
    r"(?:grand |sub-?)?totals?:?|sum|summe|gesamt|average|合计|总计", re.IGNORECASE
)
_REMARK_LINE = re.compile(r"^(?:```|#|//).*", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    cells: dict[str, Cell]


@dataclass(slots=True)
class Table:
    rows: list[Row] = field(default_factory=list)
    delimiter: str = ""
    notes: list[str] = field(default_factory=list)


def read(data: bytes, wanted: Set[str]) -> Table:
    """The header is the first row that names every wanted field, so titles above it do no harm."""
    if data.startswith(_WORKBOOKS):
        raise InvalidError("This is a workbook or an archive. Save the sheet as CSV and use that.")
    # Fixed-width exports pad their cells with NULs, and DOS ends a file with a mark.
    text = decode(data).replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise InvalidError("The file is empty. Give a CSV or JSON Lines file of past cases.")
    bare = _REMARK_LINE.sub("", text)
    is_json = re.match(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*\]\s*\Z', bare)
    table = _read_json(bare) if is_json else _read_csv(text, wanted)
    if not table.rows:
        raise InvalidError("The file holds no cases. Put one on each line, below any header.")
    if is_json:
        _require(wanted, list({name: None for row in table.rows for name in row.cells}))
    return table


def _require(wanted: Set[str], found: list[str]) -> None:
    if missing := sorted(wanted - set(found)):
        listed = ", ".join(name[:40] for name in found[:20] if name) or "none"
        raise InvalidError(
            f"The rule needs {', '.join(missing)}, which the file lacks. Its fields are: {listed}. "
            "Rename the column, or edit the rule."
        )


def _read_json(text: str) -> Table:
    table, decoder = Table(), json.JSONDecoder()
    position, line, counted = 0, 1, 0
    while (position := _skip(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
            if isinstance(value, dict):
                table.rows.append(Row(f"Line {line}", dict(_flatten(value))))
            elif isinstance(value, list) and all(isinstance(case, dict) for case in value):
                table.rows += [
                    Row(f"Case {number}", dict(_flatten(case)))
                    for number, case in enumerate(value, len(table.rows) + 1)
                ]
            else:
                raise InvalidError(f"Line {line} is not a JSON object. Put one case on each line.")
        except (ValueError, RecursionError, OverflowError) as error:
            broken = getattr(error, "lineno", line)
            raise InvalidError(f"Line {broken} is not valid JSON. Repair or remove it.") from None
    return table


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _flatten(case: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Cell]]:
    for key, value in case.items():
        name = field_name(f"{prefix} {key}")
        if isinstance(value, dict):
            yield from _flatten(value, name)
        elif isinstance(value, bool | str):
            yield name, value
        elif isinstance(value, int | float):
            # Long ids lose digits as floats, and NaN is a way of writing a missing value.
            yield name, float(value) if abs(value) < 1e15 else str(value)
        else:
            yield name, "" if value is None else json.dumps(value, ensure_ascii=False)


def _records(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline=None)
    if strict:
        # The strict reader, which notices a quote that is never closed, refuses spaces after one.
        lines = io.StringIO(re.sub(rf'" +(?=[{delimiter}\n]|\Z)', '"', lines.read()))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield start, [cell.strip() for cell in cells]
            start = reader.line_num + 1
    except csv.Error:
        if strict:
            raise InvalidError(
                f"Line {start} has a misplaced quote or an overlong cell. Repair or remove it."
            ) from None


def _find_header(text: str, wanted: Set[str]) -> tuple[str, int, list[str]]:
    candidates = [
        (delimiter, line, [field_name(cell) for cell in cells])
        for delimiter in _DELIMITERS
        for line, cells in islice(
            _records(text[:200_000], delimiter, strict=False), _HEADER_WITHIN_ROWS
        )
    ]
    best = max(
        candidates,
        key=lambda row: (len(wanted & set(row[2])), sum(map(bool, row[2])), -row[1]),
        default=(",", 1, []),
    )
    _require(wanted, best[2])
    if repeated := sorted(name for name in wanted if best[2].count(name) > 1):
        raise InvalidError(f"Line {best[1]} has two columns named {repeated[0]}. Rename one.")
    return best


def _read_csv(text: str, wanted: Set[str]) -> Table:
    delimiter, header_line, names = _find_header(text, wanted)
    table = Table(delimiter=delimiter)
    for line, cells in _records(text, delimiter, strict=True):
        filled = [cell for cell in cells if cell]
        if line <= header_line or _repeats_header(cells, names):
            continue
        is_remark = len(cells) == 1 < len(names) or cells[0].startswith("# ")
        if is_remark or (_SUMMARY.fullmatch(filled[0]) and filled[0] == cells[0]):
            table.notes.append(f"Line {line} is a note or a total, and was left out.")
        elif any(cells[len(names) :]):
            raise InvalidError(
                f"Line {line} has {len(cells)} cells, but the header has {len(names)}. Put quotes "
                f"around values that hold {delimiter!r}, such as numbers with a decimal comma."
            )
        else:
            named = {name: cell for name, cell in zip(names, cells, strict=False) if name}
            table.rows.append(Row(f"Line {line}", dict(named)))
    return table


def _repeats_header(cells: list[str], names: list[str]) -> bool:
    return all(field_name(cell) == name for cell, name in zip(cells, names, strict=False))
