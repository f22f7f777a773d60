"""Writes CSV that a spreadsheet opens in the right encoding, and cannot mistake for formulas."""

import csv
import io
import re
from collections.abc import Iterable

MEDIA_TYPE = "text/csv; charset=utf-8"


def as_csv(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows(map(_escape_formulas, row) for row in rows)
    return "\ufeff" + out.getvalue()  # the mark tells Excel that this is UTF-8


def _escape_formulas(cell: str) -> str:
    """Quotes what a spreadsheet would run. It may start a cell at any ; , tab or line end."""
    return re.sub(r"((?:^|[;,\t\r\n])[\s\"]*)(?=[=+\-@＝＋－＠])", r"\1'", cell)
