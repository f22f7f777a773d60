"""allauth knows more of OAuth than we offer, so it is shown only the parameters that we do."""

from collections.abc import Iterable

from django.http import QueryDict


def only(given: QueryDict, names: Iterable[str]) -> QueryDict:
    kept = QueryDict(mutable=True)
    for name in names:
        if name in given:  # PostgreSQL cannot be asked about NUL
            kept.setlist(name, [value.replace("\0", " ") for value in given.getlist(name)])
    return kept
