"""CSV in which every cell stays text when a spreadsheet opens it."""

import csv
import io
from collections.abc import Iterable, Sequence

from ferrule import terminal

MARK = "\ufeff"
"""Goes first. Without it Excel does not read UTF-8."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def text(rows: Iterable[Sequence[object]]) -> str:
    """None is an empty cell."""
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return lines.getvalue()


def _cell(value: object) -> str:
    """A spreadsheet that splits at semicolons would also run what follows one of those."""
    parts = terminal.one_line("" if value is None else str(value)).split(";")
    return ";".join("'" + p if p.lstrip(' "').startswith(_FORMULA_STARTS) else p for p in parts)
