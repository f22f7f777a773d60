"""Refusals: the errors that services raise. The API turns one into a problem document."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

MEDIA_TYPE = "application/problem+json"

# Each stable code, with its status and what it means.
CODES: dict[str, tuple[int, str]] = {
    "invalid": (400, "The request is malformed; `errors` names each field at fault."),
    "not_authenticated": (401, "The token is missing, unknown or revoked."),
    "token_expired": (401, "The token has lapsed. Log in again."),
    "invalid_credentials": (401, "The name or the password is wrong."),
    "mfa_required": (401, "This account has a second factor. Send its `code` too."),
    "forbidden": (403, "You may not do this."),
    "suspended": (403, "A moderator has suspended the account. See `reason` and `until`."),
    "muted": (403, "A moderator has stopped you from chatting. See `reason` and `until`."),
    "not_found": (404, "There is no such thing, or you may not see it."),
    "method_not_allowed": (405, "This address does not take that method."),
    "too_slow": (408, "The body took too long to arrive."),
    "stale_turn": (409, "The move is for another turn than the current one."),
    "not_your_turn": (409, "Another seat is to move."),
    "match_not_active": (409, "The match is not being played."),
    "match_full": (409, "Every seat is taken."),
    "match_started": (409, "The match has started."),
    "match_not_finished": (409, "The match is not over yet."),
    "tournament_started": (409, "The tournament has started."),
    "tournament_full": (409, "The tournament has as many players as its format takes."),
    "tournament_over": (409, "The tournament has finished, or was cancelled."),
    "too_few_players": (409, "The tournament's players cannot fill one table."),
    "too_large": (413, "The body is over 64 KiB."),
    "illegal_move": (422, "The rules forbid this move."),
    "idempotency_key_reused": (422, "This key was used with another body."),
    "rate_limited": (429, "Too many requests of this kind. Retry after `Retry-After` seconds."),
    "head_too_large": (431, "The address and the headers are over 32 KiB."),
    "server_error": (500, "A fault of ours."),
    "unavailable": (503, "The service cannot answer now. Retry after `Retry-After` seconds."),
}


class Refusal(Exception):
    def __init__(self, code: str, detail: str, **extra: Any) -> None:
        super().__init__(detail)
        self.code, self.detail, self.extra = code, detail, extra

    def document(self) -> dict[str, Any]:
        status = HTTPStatus(CODES[self.code][0])
        head = {"type": "about:blank", "title": status.phrase, "status": status.value}
        return {**head, "code": self.code, "detail": self.detail, **self.extra}


class Fault(NamedTuple):
    field: str
    code: str
    detail: str


class Invalid(Refusal):
    def __init__(self, *faults: Fault) -> None:
        self.faults = faults
        by_field: dict[str, list[dict[str, str]]] = {}
        for field, code, detail in faults:
            by_field.setdefault(field, []).append({"code": code, "detail": detail})
        summary = " ".join(f"{fault.field}: {fault.detail}" for fault in faults[:5])
        super().__init__("invalid", summary, errors=by_field)


def invalid(field: str, code: str, detail: str) -> Invalid:
    return Invalid(Fault(field, code, detail))


@contextmanager
def as_faults_of(field: str) -> Iterator[None]:
    """Reports what one of Django's validators raises as faults of `field`."""
    try:
        yield
    except ValidationError as error:
        faults = [Fault(field, each.code or "invalid", *each.messages) for each in error.error_list]
        raise Invalid(*faults) from error
