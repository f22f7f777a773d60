"""Filters OAuth parameters, since allauth accepts more of the protocol than we offer."""

from collections.abc import Iterable

from django.http import QueryDict

# Stock libraries ask for these by habit. Nothing here needs them, and a refresh token always comes.
HABITUAL_SCOPES = ("profile", "email", "offline_access")


def only(given: QueryDict, names: Iterable[str]) -> QueryDict:
    kept = QueryDict(mutable=True)
    for name in names:
        values = given.getlist(name)
        if name == "scope":
            values = [without_habitual(value) for value in values]
        for value in filter(None, values):  # empty means absent (RFC 6749, 3.1)
            kept.appendlist(name, value.replace("\0", " "))  # PostgreSQL cannot be asked about NUL
    return kept


def without_habitual(scope: str) -> str:
    return " ".join(each for each in scope.split() if each not in HABITUAL_SCOPES)
