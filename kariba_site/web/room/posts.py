"""Reading what a form sent."""

import json
import secrets
from collections.abc import Callable
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from accounts import idempotency
from accounts.lib.api.serializers import Body, Json
from kariba_site.web.pages import Request, checked

NOT_CONTENT = ("csrfmiddlewaretoken", "entropy", "read")


def fields_of(request: HttpRequest, shape: type[Body]) -> Json:
    """The form's fields, held to the API's rules."""
    known = shape().get_fields()
    return checked(shape, {name: value for name, value in request.POST.items() if name in known})


def new_key() -> str:
    return secrets.token_urlsafe(16)


def once(request: Request, make: Callable[[], object]) -> str:
    """A double tap acts once. The same form sent with other words is a new request."""
    if not request.POST.get("key"):
        return str(make())
    content = sorted(each for each in request.POST.lists() if each[0] not in NOT_CONTENT)
    return idempotency.once(request.user, f"{request.path} {json.dumps(content)}", None, make)


def to_table(match_id: UUID | str) -> HttpResponse:
    return HttpResponseRedirect(f"/matches/{match_id}")
