"""What each operation costs. The API pays by itself; a page wraps its service in `paying`."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest

from accounts import names
from accounts.models import User
from accounts.ratelimit import client_address, limits
from accounts.ratelimit.limits import Charge, Meter, Outcome
from accounts.services import WrongCode

SIGNED_IN, ANONYMOUS = Meter("requests"), Meter("anonymous_requests")


class Attempt(NamedTuple):
    user: User | None
    address: str
    fields: Mapping[str, Any]

    @property
    def who(self) -> object:
        return self.user.pk if self.user else self.address

    def folded(self, field: str) -> str:
        """As typed, not looked up: a shared count would tie an address to its account."""
        return names.key_of(self.fields.get(field) or "")


Rule = Callable[[Attempt], list[Charge]]


def count_request(request: HttpRequest, user: User | None) -> None:
    if user:
        SIGNED_IN.spend(user.pk)
    else:
        ANONYMOUS.spend(client_address.address_of(request))


def paying(
    operation: str, request: HttpRequest, user: User | None, fields: Mapping[str, Any]
) -> AbstractContextManager[None]:
    """Refuses with `rate_limited`, or runs its block and counts how that ends."""
    if not (settings.RATE_LIMITS and operation in RULES):
        return limits.spending([])
    attempt = Attempt(user, client_address.address_of(request), fields)
    return limits.spending([charge for rule in RULES[operation] for charge in rule(attempt)])


def _refused(*causes: str) -> Callable[[Outcome], bool]:
    """A cause is a refusal's code, or a field at fault."""

    def counts(outcome: Outcome) -> bool:
        found = {outcome.code, *outcome.extra.get("errors", ())} if outcome else set()
        return not found.isdisjoint(causes)

    return counts


def _wrong_second_factor(outcome: Outcome) -> bool:
    return isinstance(outcome, WrongCode)


def each(name: str) -> Rule:
    return lambda attempt: [Charge(name, attempt.who)]


def sign_in(attempt: Attempt) -> list[Charge]:
    name, wrong = attempt.folded("username"), _refused("invalid_credentials")
    charges = [
        Charge("sign_in", (name, attempt.address), wrong),
        Charge("sign_in_address", attempt.address, wrong),
        Charge("sign_in_name", name, wrong),
    ]
    if attempt.fields.get("code"):  # six digits need a lower ceiling than a password
        charges.append(Charge("second_factor", name, _wrong_second_factor))
    return charges


def password(attempt: Attempt) -> list[Charge]:
    """A stolen token must not be a way to guess the password, or the second factor."""
    if not attempt.fields.get("password"):
        return []
    return [Charge("passwords", attempt.who, _refused("invalid_credentials"))]


def code(attempt: Attempt) -> list[Charge]:
    if not attempt.fields.get("code"):
        return []
    wrong = _refused("not_found", "code")
    return [Charge("codes", attempt.who, wrong), Charge("codes_address", attempt.address, wrong)]


def reset(attempt: Attempt) -> list[Charge]:
    return [Charge("resets", attempt.folded("email")), Charge("resets_address", attempt.address)]


def reset_key(attempt: Attempt) -> list[Charge]:
    return [Charge("reset_keys", attempt.address, _refused("key"))]


def changed(field: str, name: str) -> Rule:
    def rule(attempt: Attempt) -> list[Charge]:
        new = attempt.fields.get(field)
        return [Charge(name, attempt.who)] if new and new != getattr(attempt.user, field) else []

    return rule


RULES: dict[str, list[Rule]] = {
    "log_in": [sign_in],
    "register": [each("sign_ups"), code],
    "change_me": [password, changed("email", "letters"), changed("username", "names")],
    "resend_verification": [each("letters")],
    "request_password_reset": [reset],
    "reset_password": [reset_key],
    "change_password": [password, each("credentials")],
    "begin_mfa": [password, each("credentials")],
    "confirm_mfa": [each("credentials")],
    "replace_recovery_codes": [password, each("credentials")],
    "turn_off_mfa": [password],
    "create_token": [each("credentials")],
    "create_app": [each("credentials")],
    "export_me": [each("exports")],
    "erase_me": [password],
    "send_message": [each("messages")],
    "create_report": [each("reports")],
    "create_match": [each("matches")],
    "find_match": [each("matches")],
    "rematch": [each("matches")],
    "invite": [each("invitations")],
    "get_invite": [code],
    "join_match": [each("seats"), code],
    "replace_code": [each("seats")],
    "give_more_time": [each("more_time")],
    # Withdrawing is free: it needs an offer, and nobody should be held to one.
    "offer_abort": [each("abort_offers")],
    "start_vacation": [each("vacations")],
    "create_webhook": [each("webhooks")],
    "change_webhook": [each("webhooks")],
    "test_webhook": [each("webhooks")],
    "create_push_subscription": [each("webhooks")],
}
