"""Numbered pages of a list that is too long to count, such as a player's history."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 20
MAX_DIGITS = 6


class UncountedPage(list[Any]):
    """The rows of one page, with what `web/home/_pager.html` asks of Django's own `Page`."""

    def __init__(self, rows: list[Any], number: int, *, has_next: bool) -> None:
        super().__init__(rows)
        self.number, self.has_next, self.has_previous = number, has_next, number > 1
        self.has_other_pages = self.has_next or self.has_previous
        self.previous_page_number, self.next_page_number = number - 1, number + 1


def uncounted_page(request: HttpRequest, *parts: QuerySet[Any], size: int = 0) -> UncountedPage:
    """Gives the page asked for, of the `parts` laid end to end. If there is none, the first."""
    text = request.GET.get("page", "")
    number = max(1, int(text)) if text.isdecimal() and len(text) <= MAX_DIGITS else 1
    size = size or PAGE_SIZE
    found = _page(parts, number, size)
    return found if found or number == 1 else _page(parts, 1, size)


def first_page(*parts: QuerySet[Any], size: int) -> UncountedPage:
    return _page(parts, 1, size)


def _page(parts: tuple[QuerySet[Any], ...], number: int, size: int) -> UncountedPage:
    rows = _rows(parts, (number - 1) * size, size + 1)
    return UncountedPage(rows[:size], number, has_next=len(rows) > size)


def _rows(parts: tuple[QuerySet[Any], ...], start: int, most: int) -> list[Any]:
    first, rest = parts[0], parts[1:]
    rows = list(first[start : start + most])
    if len(rows) == most or not rest:
        return rows
    skipped = max(0, start - first.count()) if start and not rows else 0
    return rows + _rows(rest, skipped, most - len(rows))
