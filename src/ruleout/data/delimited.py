"""CSV and its relatives: bytes to a grid of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ruleout._checks import Integers
from ruleout.data import layout
from ruleout.data.cells import Cells, Contents
from ruleout.data.limits import check_shape
from ruleout.data.numerals import looks_like_number, matching
from ruleout.data.options import ReadOptions
from ruleout.errors import InputError

# In order of preference: a comma is the likeliest to be there for another reason.
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", " ": "space"}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_UNSPLIT = re.compile(r"[\t;|]|,\S")
_SAMPLE_LINES = 200
_BLOCK_CELLS = 100_000


def read_delimited(data: bytes, name: str, options: ReadOptions) -> Contents:
    encoding = (
        options.encoding
        or chardet.detect(
            data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB
        )["encoding"]
    )
    if encoding is None:
        raise InputError(
            f"{name} is neither text nor an Excel, Parquet, SPSS or Stata file. "
            "Save it as CSV or XLSX; if it is text, name its encoding with --encoding."
        )
    lines = io.TextIOWrapper(io.BytesIO(data), encoding=encoding, newline="")
    try:
        head = [line.removeprefix("\ufeff") for line in islice(lines, _SAMPLE_LINES)]
        stated = _SEPARATOR_LINE.fullmatch(head[0]) if head else None
        if stated:
            head[0] = "\n"
        separator = options.separator or (stated[1] if stated else _find_separator(head))
        columns, widths = _split(chain(head, lines), separator, name)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding} text. Name its encoding with --encoding, such as "
            "windows-1252 or utf-16, or save it as 'CSV UTF-8'."
        ) from error
    kind = f"{_SEPARATORS.get(separator, repr(separator))}-separated text, {encoding.lower()}"
    hint = " If the columns were split wrongly, use --separator." if len(columns) == 1 else ""
    if encoding.lower() != "ascii" and not encoding.lower().startswith("utf"):
        hint += f" The file was read as {encoding}; if letters look wrong, use --encoding."
    grid = layout.Grid(columns, kind, hint, widths, "." if separator == "," else None)
    return layout.find_table(grid, name, options)


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_separator(head: list[str]) -> str:
    """Choose the mark that splits the most lines evenly and leaves no other mark unsplit."""
    lines = [line[:50_000] for line in head if line.strip()]

    def merit(separator: str) -> float:
        try:
            rows = [row for row in _records(lines, separator) if len(row) > 1]
        except csv.Error:
            return 0
        if not rows:
            return 0
        width = Counter(map(len, rows)).most_common(1)[0][0]
        even = [row for row in rows if len(row) == width]
        if separator == " ":
            # Spaces are in any text, so they must part every line, and part numbers.
            sure = len(even) >= 0.9 * len(lines) and any(map(looks_like_number, even[-1]))
            if not sure or any(cell.endswith((",", ";", "|")) for cell in even[-1]):
                return 0
        whole = sum(looks_like_number(c) or not _UNSPLIT.search(c) for row in even for c in row)
        return whole / width / (2 if separator == " " else 1)

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] else ","


def _split(lines: Iterable[str], separator: str, name: str) -> tuple[list[Cells], Integers]:
    """Return the columns, short rows padded, and the number of cells that each row had."""
    columns: list[list[pa.Array]] = []
    widths = [np.zeros(0, dtype=np.int64)]
    done = 0
    for block in _blocks(_records(lines, separator), name):
        counts = np.diff(block.offsets).astype(np.int64)
        check_shape(name, done + len(block), max(len(columns), counts.max()))
        _check_quotes(block, separator, done, name)
        columns += [[pa.repeat("", done)] for _ in range(len(columns), counts.max())]
        starts = np.asarray(block.offsets)[:-1]
        for index, column in enumerate(columns):
            positions = pa.array(starts + index, mask=counts <= index)
            column.append(block.values.take(positions).fill_null(""))
        widths.append(counts)
        done += len(block)
    return [Cells(pa.chunked_array(column)) for column in columns], np.concatenate(widths)


def _blocks(records: Iterator[list[str]], name: str) -> Iterator[pa.ListArray]:
    """Move rows into Arrow a few at a time, since Python's strings take ten times the room."""
    done, size = 0, 20
    while True:
        rows: list[list[str]] = []
        try:
            rows.extend(islice(records, size))
        except csv.Error as error:
            raise _open_quote(name, done + len(rows) + 1) from error
        if not rows:
            return
        yield (block := pa.array(rows, pa.list_(pa.string())))
        done += len(rows)
        size = max(200, _BLOCK_CELLS * len(rows) // max(len(block.values), len(rows)))


def _check_quotes(block: pa.ListArray, separator: str, done: int, name: str) -> None:
    """Refuse a cell that has swallowed the rows below it."""
    text = block.values.buffers()[2]
    if text is None or not re.search(b"[\r\n]", text):
        return
    cells = np.flatnonzero(matching(block.values, "[\r\n]"))
    rows = np.asarray(pc.list_parent_indices(block))[cells]
    width = max(2, int(np.median(np.diff(block.offsets))))
    for row, cell in zip(rows, block.values.take(cells).to_pylist(), strict=True):
        # Prose has a space after its commas; rows of a table seldom do.
        below = cell.splitlines()[1:]
        marks = [line.count(separator) - line.count(f"{separator} ") for line in below]
        unclosed = row == len(block) - 1 and cell.endswith(("\n", "\r")) and separator in cell
        if separator != " " and (unclosed or max(marks, default=0) >= width - 1):
            raise _open_quote(name, done + row + 1)


def _open_quote(name: str, row: int) -> InputError:
    return InputError(
        f'{name}, row {row}: a cell runs on into the rows below, as when a quotation mark (") '
        "is opened and not closed. Close it or remove it."
    )
