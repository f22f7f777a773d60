"""Finds text on a page that is cut off, broken in mid-word or covered."""

from pathlib import Path

MEASURE = (Path(__file__).parent / "layout_faults.js").read_text(encoding="utf-8")
UNFOLD = "document.querySelectorAll('main details').forEach((it) => (it.open = true))"


def layout_faults(page):
    """Lists the faults of the page as it stands, and then with all that is folded away open."""
    as_it_stands = page.evaluate(MEASURE)
    page.evaluate(UNFOLD)
    return sorted({*as_it_stands, *page.evaluate(MEASURE)})
