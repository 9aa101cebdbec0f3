"""The largest tables that are read. Anything larger is refused before it fills the memory."""

from ruleout.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_LEVELS = 100


def check_shape(name: str, rows: int, columns: int) -> None:
    for count, limit, things in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{name} has more than {limit:,} {things}, the most that ruleout reads. "
                "Save only the rows and columns that you need."
            )
