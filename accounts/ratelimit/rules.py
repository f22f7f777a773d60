"""Rules that say which limits an attempt counts against. `accounts.operations` assigns them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django.http import HttpRequest

from accounts import names
from accounts.auth.mfa import WrongCode
from accounts.models import User
from accounts.ratelimit import client_address
from accounts.ratelimit.limits import BatchedCounter, Hit, Outcome

SIGNED_IN, ANONYMOUS = BatchedCounter("requests"), BatchedCounter("anonymous_requests")
PERSON = "kariba.person"  # in a request's environ: its user's id, for the server's lanes


class Attempt(NamedTuple):
    user: User | None
    address: str
    fields: Mapping[str, Any]

    @property
    def who(self) -> object:
        return self.user.pk if self.user else self.address

    def folded(self, field: str) -> str:
        """A field, case-folded. It is not looked up, which would tie an address to its account."""
        return names.key_of(self.fields.get(field) or "")


Rule = Callable[[Attempt], list[Hit]]


def count_request(request: HttpRequest, user: User | None) -> None:
    if user:
        request.META[PERSON] = user.pk
        SIGNED_IN.spend(user.pk)
    else:
        ANONYMOUS.spend(client_address.address_of(request))


def _refused(*causes: str) -> Callable[[Outcome], bool]:
    """Counts only refusals with one of these codes, or with one of these fields at fault."""

    def counts(outcome: Outcome) -> bool:
        found = {outcome.code, *outcome.extra.get("errors", ())} if outcome else set()
        return not found.isdisjoint(causes)

    return counts


def each(name: str) -> Rule:
    return lambda attempt: [Hit(name, attempt.who)]


def sign_up(attempt: Attempt) -> list[Hit]:
    """Counts by address, so that making a child draws on the same limit as registering."""
    return [Hit("sign_ups", attempt.address)]


def invitation(attempt: Attempt) -> list[Hit]:
    """As `code`, where that field is the second factor and the code comes as `invitation`."""
    if not attempt.fields.get("invitation"):
        return []
    wrong = _refused("invitation")
    return [Hit("codes", attempt.who, wrong), Hit("codes_address", attempt.address, wrong)]


def sign_in(attempt: Attempt) -> list[Hit]:
    name, wrong = attempt.folded("username"), _refused("invalid_credentials")
    hits = [
        Hit("sign_in", (name, attempt.address), wrong),
        Hit("sign_in_address", attempt.address, wrong),
        Hit("sign_in_name", name, wrong),
    ]
    if attempt.fields.get("code"):  # six digits need a lower ceiling than a password
        hits.append(Hit("second_factor", name, lambda outcome: isinstance(outcome, WrongCode)))
    return hits


def password(attempt: Attempt) -> list[Hit]:
    """Counts wrong passwords and second factors, so a stolen token is no way to guess them."""
    if not attempt.fields.get("password"):
        return []
    return [Hit("passwords", attempt.who, _refused("invalid_credentials"))]


def code(attempt: Attempt) -> list[Hit]:
    if not attempt.fields.get("code"):
        return []
    wrong = _refused("not_found", "code")
    return [Hit("codes", attempt.who, wrong), Hit("codes_address", attempt.address, wrong)]


def reset(attempt: Attempt) -> list[Hit]:
    return [Hit("resets", attempt.folded("email")), Hit("resets_address", attempt.address)]


def reset_key(attempt: Attempt) -> list[Hit]:
    return [Hit("reset_keys", attempt.address, _refused("key"))]


def changed(field: str, name: str) -> Rule:
    def rule(attempt: Attempt) -> list[Hit]:
        new = attempt.fields.get(field)
        return [Hit(name, attempt.who)] if new and new != getattr(attempt.user, field) else []

    return rule
