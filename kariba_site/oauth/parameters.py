"""Filters OAuth parameters, since allauth accepts more of the protocol than we offer."""

from collections.abc import Iterable

from django.http import QueryDict


def only(given: QueryDict, names: Iterable[str]) -> QueryDict:
    kept = QueryDict(mutable=True)
    for name in names:
        for value in filter(None, given.getlist(name)):  # empty means absent (RFC 6749, 3.1)
            kept.appendlist(name, value.replace("\0", " "))  # PostgreSQL cannot be asked about NUL
    return kept
