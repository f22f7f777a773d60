"""Every error under /api/ becomes a problem document (RFC 9457)."""

import logging
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import DatabaseError, InterfaceError, InternalError, OperationalError
from django.http import HttpResponse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from rest_framework import exceptions

from accounts.lib import errors
from accounts.lib.api.codec import to_json
from accounts.lib.errors import Refusal
from games import wording
from games.engine.errors import BrokenLog, NewerLog, RuleError
from kariba_site.db import timeouts

logger = logging.getLogger(__name__)


def problem(refusal: Refusal) -> HttpResponse:
    document = refusal.document()
    response = HttpResponse(to_json(document), errors.MEDIA_TYPE, status=document["status"])
    response["Content-Language"] = get_language()
    if document["status"] == 401:
        response["WWW-Authenticate"] = "Bearer"
    if "retry_after" in document:
        response["Retry-After"] = document["retry_after"]
    return response


def answer_with_problem(error: Exception, context: object) -> HttpResponse | None:
    refusal = as_refusal(error)
    return problem(refusal) if refusal else None


def as_refusal(error: BaseException) -> Refusal | None:
    match error:
        case Refusal():
            return error
        case RuleError():
            return Refusal(error.code, wording.rule_error(error))
        case exceptions.ValidationError():
            return errors.Invalid(*_faults(error.detail))
        case exceptions.MethodNotAllowed():
            return Refusal("method_not_allowed", f"{error.detail} " + _("See the Allow header."))
        case RequestDataTooBig():
            limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 1024
            detail = _("A request's body may have %(most)d KiB at most.") % {"most": limit}
            return Refusal("too_large", detail)
        case SuspiciousOperation():
            return errors.invalid("request", "malformed", _("The host or the query is not valid."))
        case _ if _is_outage(error):
            return Refusal("unavailable", _report_outage(error), retry_after=2)
        case NewerLog():
            logger.error("A match cannot be replayed: %s", error)
            detail = _("This match needs a newer release of Kariba than this site runs.")
            return Refusal("unavailable", detail, retry_after=3600, needs_upgrade=True)
        case BrokenLog():
            logger.error("A match cannot be replayed: %s", error)
            return Refusal("unavailable", _("This match is waiting for repair."), retry_after=3600)
    return None


def _is_outage(error: BaseException) -> bool:
    """Whether the database failed. Damaged SQLite raises the bare `DatabaseError`."""
    outages = OperationalError, InterfaceError, InternalError
    return isinstance(error, outages) or type(error) is DatabaseError


def _report_outage(error: BaseException) -> str:
    """Logs it, and gives the words for the caller."""
    if timeouts.ran_out(error):
        logger.error("A statement was stopped at its time limit: %s", error)
        return _("This took too long, and was stopped.")
    logger.error("The database is not answering: %s", error)
    return _("The service cannot reach its data.")


def _faults(detail: Any, path: tuple[str, ...] = ()) -> Iterator[errors.Fault]:
    """Flattens DRF's nested errors. A list's items report under the list's name."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            named = isinstance(key, str) and key != "non_field_errors"
            yield from _faults(inner, (*path, key) if named else path)
    elif isinstance(detail, list):
        for inner in detail:
            yield from _faults(inner, path)
    else:
        yield errors.Fault(".".join(path) if path else "body", detail.code, str(detail))


def bad_request(exception: Exception) -> HttpResponse:
    unreadable = errors.invalid("request", "malformed", _("The request cannot be read."))
    return problem(as_refusal(exception) or unreadable)


def not_found() -> HttpResponse:
    return problem(Refusal("not_found", _("Nothing is at this address. See /api/v1/docs.")))


def server_error() -> HttpResponse:
    return problem(Refusal("server_error", _("We made a mistake, and it has been logged.")))
