"""Reading tables of delimited text, as editors and spreadsheets save them."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dialogauth.domain.errors import BadInput
from dialogauth.domain.files import MEGABYTE, read_text

LARGEST_TABLE = 50 * MEGABYTE
_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 50


@dataclass(frozen=True)
class Row:
    file: Path
    line: int
    cells: dict[str, str]
    """By column name in lower case, without the spaces around them."""

    def __getitem__(self, column: str) -> str:
        """An optional column that the table lacks reads as empty."""
        return self.cells.get(column, "")

    def error(self, problem: str) -> BadInput:
        return BadInput(f"{self.file}, line {self.line}: {problem}")


def read_table(path: Path, required_columns: Sequence[str]) -> list[Row]:
    """Read the rows under the first line that names the required columns."""
    lines = io.StringIO(read_text(path, LARGEST_TABLE), newline=None).readlines()
    start, delimiter = _find_header(path, lines, required_columns)
    records = _records(path, lines, start, delimiter)
    columns = [cell.casefold() for cell in next(records)[1]]
    for name, count in Counter(filter(None, columns)).items():
        if count > 1:
            raise BadInput(f"{path} has {count} columns named {name!r}. Keep one.")
    rows = []
    for line, cells in records:
        row = Row(path, line, dict(zip(columns, cells, strict=False)))
        if any(cells[len(columns) :]):
            raise row.error(
                f"there are {len(cells)} cells under {len(columns)} columns. "
                f"Put quotes around a cell that holds {delimiter!r}."
            )
        # Joining two files repeats the header.
        if any(cells) and [cell.casefold() for cell in cells] != columns:
            rows.append(row)
    if not rows:
        raise BadInput(f"{path} has no rows under its header.")
    return rows


def _find_header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    fewest_missing = list(required)
    for start in range(min(len(lines), _MOST_TITLE_LINES)):
        for delimiter in _DELIMITERS:
            names = {cell.casefold() for cell in _record(lines, start, delimiter)[0]}
            missing = [name for name in required if name not in names]
            if not missing:
                return start, delimiter
            fewest_missing = min(fewest_missing, missing, key=len)
    raise BadInput(
        f"{path} has no column named {' or '.join(fewest_missing)}. It needs a header with "
        f"{', '.join(required)}, separated by tabs, commas or semicolons."
    )


def _records(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Give each record's line number and cells."""
    while start < len(lines):
        cells, length = _record(lines, start, delimiter)
        if not length:
            raise BadInput(f"{path}, line {start + 1}: a quote does not close its cell. Fix it.")
        yield start + 1, cells
        start += length


def _record(lines: list[str], start: int, delimiter: str) -> tuple[list[str], int]:
    """Give the cells of the record at `start`, and how many lines it takes: none if faulty."""
    onwards = map(lines.__getitem__, range(start, len(lines)))
    reader = csv.reader(onwards, delimiter=delimiter, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        cells = next(reader)
        swallowed_rows = any("\n" in cell and "\t" in cell for cell in cells)
        if not swallowed_rows:
            return [cell.strip() for cell in cells], reader.line_num
    # Between tabs, most programs write quotes as they are.
    return (
        ([cell.strip() for cell in lines[start].split("\t")], 1) if delimiter == "\t" else ([], 0)
    )
