"""Find the table in a grid of cells: its header, and the titles, notes and totals around it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from ruleout._checks import Flags, Integers
from ruleout.data.cells import Cells, Contents
from ruleout.data.numerals import UNITS, looks_like_number, matching
from ruleout.data.options import ReadOptions
from ruleout.data.spelling import counted, fold, is_marker, key, rows_named, tidy
from ruleout.errors import InputError

_SAMPLE_ROWS = 200
_MARGIN_ROWS = 50
_SPACES = " \t\r\n\u00a0\u200b\ufeff\x00\x1a"
_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|soma|suma|gesamt|mean|average|avg|median"
    r"|média|moyenne|mittelwert|sd|std|stdev|min|minimum|max|maximum|count|overall)"
    r"( (of |\(|general|geral|cases|rows|patients|records|n\b).*)?[ :.]*",
    re.IGNORECASE,
)
_UNDER_HEADER = re.compile(rf"{UNITS}|[(\[].*[)\]]|[-=:+]{{3,}}", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """Every cell of a file or sheet, from its first row."""

    columns: list[Cells]
    format: str
    hint: str = ""
    # Text files only: how many cells each line had.
    widths: Integers | None = None
    usual_decimal: str | None = None

    def rows(self, positions: Integers) -> dict[int, list[str]]:
        start, stop = int(positions[0]), int(positions[-1]) + 1
        cells = [c.text[start:stop].take(positions - start).to_pylist() for c in self.columns]
        rows = zip(positions.tolist(), zip(*cells, strict=True), strict=True)
        return {position: [tidy(cell) for cell in row] for position, row in rows}


def _is_word(cell: str) -> bool:
    return not looks_like_number(cell) and not is_marker(key(cell))


class _Body:
    """What the table's own rows look like: the columns they fill, and those that hold numbers."""

    def __init__(self, rows: list[list[str]]) -> None:
        sizes = sorted(sum(map(bool, row)) for row in rows)
        wide = [row for row in rows if 2 * sum(map(bool, row)) > sizes[len(sizes) * 3 // 4]]
        columns = list(enumerate(zip(*wide, strict=True)))
        self.filled = [i for i, cells in columns if 2 * sum(map(bool, cells)) > len(cells)]
        self.numeric = [
            i
            for i, cells in columns
            if sum(map(looks_like_number, cells)) > sum(map(_is_word, cells[1:]))
        ]

    def spans(self, row: list[str]) -> bool:
        return 3 * sum(bool(row[i]) for i in self.filled) >= 2 * len(self.filled)

    def numbers(self, row: list[str]) -> int:
        return sum(looks_like_number(row[i]) for i in self.numeric)

    def words(self, row: list[str]) -> int:
        return sum(_is_word(row[i]) for i in self.numeric)

    def is_case(self, row: list[str]) -> bool:
        return self.spans(row) and self.numbers(row) > self.words(row)

    def is_heading(self, row: list[str]) -> bool:
        return self.spans(row) and self.words(row) > self.numbers(row)


def find_table(grid: Grid, name: str, options: ReadOptions) -> Contents:
    filled = [_filled(column) for column in grid.columns]
    if not any(flags.any() for flags in filled):
        raise InputError(f"{name} is empty. It needs a row of column names and a row per case.")
    keep = reduce(np.logical_or, filled).copy()
    top = grid.rows(np.flatnonzero(keep)[:_SAMPLE_ROWS])
    body = _Body(list(top.values()))
    header, first = _choose_header(top, body, grid, name, options)
    names = [""] * len(filled) if header is None else grid.rows(np.array([header]))[header]
    notes = []

    def skip(rows: Integers | list[int], what: str) -> None:
        if len(rows):
            notes.append(f"Skipped {rows_named(np.add(rows, 1).tolist())}: {what}.")
            keep[rows] = False

    skip(np.flatnonzero(keep[:first]), "above the table")
    keep[: first + (header is not None)] = False
    if header is None:
        notes.append("There is no header, so the columns are named column1, column2 and so on.")
    else:
        if _is_units(top.get(header + 1, []), body):
            skip([header + 1], "units or a rule under the header")
        skip(_repeats(names, grid, keep), "the header again")
    if keep.any():
        skip(_footer(grid, keep, body), "notes or totals under the table")
    skip(_comments(grid, filled, keep), "comments")
    if not keep.any():
        raise InputError(f"{name} has no rows under its header. It needs one row per case.")
    positions = np.flatnonzero(keep)
    if empty := int((~reduce(np.logical_or, filled)[positions[0] : positions[-1]]).sum()):
        notes.append(f"Skipped {counted(empty, 'empty row')}.")
    if grid.widths is not None:
        names = _align(names, header, grid, filled, keep, name, notes)

    used = [i for i, flags in enumerate(filled) if names[i] or flags[keep].any()]
    hint = grid.hint
    if header is None:
        hint += " No header was found; if there is one, give its row with --header-row."
    elif not options.header_row:
        hint += f" If row {header + 1} is not the header, use --header-row or --no-header."
    return Contents(
        [names[i] for i in used],
        [grid.columns[i].take(positions) for i in used],
        positions + 1,
        grid.format,
        notes,
        hint,
        grid.usual_decimal,
    )


def _filled(column: Cells) -> Flags:
    return np.array(pc.not_equal(pc.utf8_trim(column.text, _SPACES), ""), dtype=bool)


def _choose_header(
    top: dict[int, list[str]], body: _Body, grid: Grid, name: str, options: ReadOptions
) -> tuple[int | None, int]:
    """Return the header's position, if there is a header, and that of the table's first row."""
    if options.header_row:
        header = options.header_row - 1
        if header >= len(grid.columns[0].text) or not any(grid.rows(np.array([header]))[header]):
            raise InputError(f"Row {header + 1} of {name} is empty. Check --header-row.")
        return header, header
    # A first case with many blanks must not pass for a title.
    first = next(
        (at for at, row in top.items() if body.spans(row) or _is_sparse_case(row, body)), min(top)
    )
    if options.no_header:
        return None, first
    if (header := _find_heading(top, body)) is not None:
        return header, header
    row = top[first]
    if body.words(row) or not body.numbers(row):
        return first, first
    cells = [cell for cell in row if cell]
    counts_up = all(map(str.isdecimal, cells)) and all(
        float(b) - float(a) == 1 for a, b in pairwise(cells)
    )
    if counts_up and len(cells) > 1:
        raise InputError(
            f"Row {first + 1} of {name} ({', '.join(cells[:4])}) could be column names or a case. "
            f"Say which with --header-row {first + 1} or --no-header."
        )
    return None, first


def _is_sparse_case(row: list[str], body: _Body) -> bool:
    return body.numbers(row) > 0 and not body.words(row)


def _find_heading(top: dict[int, list[str]], body: _Body) -> int | None:
    """Return the row that has words where the rows below have numbers."""
    best, cases = None, 0
    for at, row in list(top.items())[:_MARGIN_ROWS]:
        if body.is_case(row):
            # "Year, 2024" above a narrow table looks like a case, but a run of cases is the table.
            cases += 1
            if best is not None or cases > 3:
                break
        elif body.is_heading(row) and not _is_units(row, body):
            if best is None:
                if cases and at - 1 in top and body.is_case(top[at - 1]) and body.words(row) < 2:
                    break
                best = at
            elif body.words(row) == len(body.numeric) and (
                (at - 1 not in top and body.words(row) > 1)
                or top[best][0].startswith("#")
                or top[best][0].endswith(":")
                or len(set(row) - {""}) > len(set(top[best]) - {""}) + (body.words(row) < 2)
            ):
                best = at
    if best is not None:
        # A header that leaves many columns unnamed is still above the first case.
        return best
    return None


def _is_units(row: list[str], body: _Body) -> bool:
    if not row or any(map(looks_like_number, row)):
        return False
    cells = [row[i] for i in body.numeric or body.filled if _is_word(row[i]) or "---" in row[i]]
    units = sum(bool(_UNDER_HEADER.fullmatch(cell)) for cell in cells)
    return 2 * units > len(cells)


def _repeats(names: list[str], grid: Grid, keep: Flags) -> Integers:
    """Return the rows that repeat the header, as in files joined end to end."""
    same = keep.copy()
    named = [(name, cells) for name, cells in zip(names, grid.columns, strict=True) if name]
    if len(named) < 2 or any(looks_like_number(name) for name, _ in named):
        return np.zeros(0, dtype=np.int64)
    for name, cells in named:
        if same.any():
            texts = pc.utf8_lower(pc.utf8_trim(cells.text.filter(same), _SPACES + '"'))
            same[same] = np.array(pc.equal(texts, name.lower()), dtype=bool)
    return np.flatnonzero(same)


def _comments(grid: Grid, filled: list[Flags], keep: Flags) -> Integers:
    alone = keep & ~reduce(np.logical_or, filled[1:], np.zeros_like(keep))
    return np.flatnonzero(alone)[matching(grid.columns[0].text.filter(alone), "^# ")]


def _footer(grid: Grid, keep: Flags, body: _Body) -> list[int]:
    """Return the last rows if they are totals or notes. A row that may be a case stays."""
    bottom = grid.rows(np.flatnonzero(keep)[-_SAMPLE_ROWS:])
    seen = Counter((i, fold(cell)) for row in bottom.values() for i, cell in enumerate(row) if cell)
    footer: list[int] = []
    pending: list[int] = []
    for at in list(bottom)[:0:-1][:_MARGIN_ROWS]:
        row = bottom[at]
        cells = [(i, cell) for i, cell in enumerate(row) if cell]
        column, label = next(((i, cell) for i, cell in cells if _is_word(cell)), (-1, ""))
        new = seen[column, fold(label)] == 1
        leads = new and column == cells[0][0]
        prose = leads and bool(re.search(r"\w \S|: |:$|^[#*(]", label))
        misplaced = leads and column in body.numeric
        # "Max" can be a first name, so beside a full row it has to stand among numbers.
        total = new and _SUMMARY.fullmatch(label) and (
            column in body.numeric
            or label.lower().startswith(("total", "grand", "sum"))
            or all(i in body.numeric or i == column for i, _ in cells)
        )  # fmt: skip
        note = (
            (len(cells) == 1 and (prose or (misplaced and len(body.filled) > 1)))
            or (prose and misplaced and (not body.numbers(row) or label.endswith(":")))
            or (prose and not body.spans(row) and not body.numbers(row))
        )
        if total or note:
            footer += [*pending, at]
            pending = []
        elif body.spans(row) and (body.numbers(row) or not body.numeric) and not misplaced:
            break
        elif not label:
            break
        elif misplaced and at - 1 not in bottom and not body.is_case(row):
            footer += [*pending, at]
            pending = []
        elif body.is_case(row) or not leads:
            break
        else:
            # A legend such as "0 | benign" goes only with a note above it.
            pending.append(at)
    return sorted(footer)


def _align(
    names: list[str],
    header: int | None,
    grid: Grid,
    filled: list[Flags],
    keep: Flags,
    name: str,
    notes: list[str],
) -> list[str]:
    """Refuse lines with more cells than the header, whose values may be in the wrong columns."""
    assert grid.widths is not None
    usual = int(np.bincount(grid.widths[keep]).argmax())
    width = usual if header is None else int(grid.widths[header])
    if usual == width + 1 and filled[width][keep].any() and _counts_rows(grid.columns[0], keep):
        notes.append("The first column has no name and was taken as row numbers, as R writes them.")
        names, width = ["", *names[:-1]], usual
    spilled = keep & reduce(np.logical_or, filled[width:], np.zeros_like(keep))
    regular = keep & (grid.widths == width)
    if usual == width and not filled[width - 1][regular].all():
        # The last column is sometimes blank, so a blank extra cell may be that blank pushed along.
        spilled |= keep & (grid.widths > width) & filled[width - 1]
    if spilled.any():
        row = int(spilled.argmax())
        raise InputError(
            f"{name}, row {row + 1}: {grid.widths[row]} cells, but the table has "
            f"{counted(width, 'column')}. Put quotation marks around a value that holds the "
            "separator, or name the extra column; or check --separator and --header-row."
        )
    named = max((i + 1 for i, text in enumerate(names) if text), default=width)
    if (short := np.flatnonzero(keep & (grid.widths < named))).size:
        notes.append(
            f"Fewer cells than columns in {rows_named((short + 1).tolist())}: "
            "the last columns were read as missing there."
        )
    return names


def _counts_rows(column: Cells, keep: Flags) -> bool:
    cells = column.text.filter(keep)[:_SAMPLE_ROWS].to_pylist()
    return all(map(str.isdecimal, cells)) and all(float(a) < float(b) for a, b in pairwise(cells))
