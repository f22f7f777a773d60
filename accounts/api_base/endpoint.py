"""The base of every endpoint. `operation` declares a route once, for the server and the schema."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, wraps
from typing import Any, cast

from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import get_language
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import operations, presence, restrictions
from accounts.api_base import idempotency, rate_limits
from accounts.api_base.authentication import BearerAuthentication, HasScope
from accounts.auth.tokens import Scope
from accounts.lib.api import codec, openapi, query_strings
from accounts.lib.api.serializers import Body, Json, QueryString, Serializer
from accounts.lib.errors import Refusal
from accounts.models import Token, User

Handler = Callable[..., HttpResponseBase | None]
NO_CONTENT = {204: None}
REMEMBERED_BODIES, REMEMBERED_BYTES = 4096, 128


class OneFormat(BaseContentNegotiation):
    """Always picks JSON, so `curl -d` works without naming a format."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Endpoint(APIView):
    authentication_classes = [BearerAuthentication]
    permission_classes = [HasScope]
    parser_classes = [JSONParser]  # for the schema: `operation` reads the body
    renderer_classes = [codec.JsonRenderer]
    content_negotiation_class = OneFormat
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def token(self) -> Token:
        return cast(Token, self.request.auth)

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {"Allow": ", ".join(self.allowed_methods), "Cache-Control": "no-store"}

    def initialize_request(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Request:
        """Copies what is read most, which DRF would look up anew each time, by an exception."""
        wrapped = super().initialize_request(request, *args, **kwargs)
        wrapped.META, wrapped.method = request.META, request.method
        return wrapped

    def perform_authentication(self, request: Request) -> None:
        """Does nothing: `HasScope` authenticates, so a lapsed token cannot stop a log-in."""

    def check_throttles(self, request: Request) -> None:
        rate_limits.count(request)

    def check_permissions(self, request: Request) -> None:
        try:
            super().check_permissions(request)
        except Refusal:
            rate_limits.count(request)
            raise


def operation(
    name: str,
    *,
    scope: Scope | None,
    answers: Mapping[Any, Any] = NO_CONTENT,
    body: type[Body] | None = None,
    query: type[QueryString] | None = None,
    errors: Sequence[str] = (),
    headers: Sequence[Any] = (),
) -> Callable[[Handler], Handler]:
    """Declares a handler, which gets `body` and `query` checked. No `scope` needs no token.

    `accounts.operations` has its rate limits, and says if a suspended player or a child may ask.
    A handler that returns nothing answers 204. One whose path names something may always refuse
    with `not_found`, so `errors` lists only the rest.
    """
    has_key = idempotency.KEY_HEADER in headers
    rate_limited = rate_limits.rate_limited_once if has_key else rate_limits.rate_limited
    stops_suspended = scope is not None and name not in operations.OPEN_WHILE_SUSPENDED
    errors = [*errors, "suspended"] if stops_suspended else errors
    errors = [*errors, "idempotency_key_reused"] if has_key else errors

    def decorate(handler: Handler) -> Handler:
        @wraps(handler)
        def handle(view: Endpoint, request: Request, **kwargs: Any) -> HttpResponseBase:
            if stops_suspended:
                restrictions.require_not(view.user, "suspended")
            parameters = _parameters(request, query)
            if scope is not None:
                operations.require_old_enough(name, view.user)
            if request.method not in ("GET", "HEAD"):
                fields = _checked_body(body or Body, request.body)
                kwargs |= {"body": fields} if body else {}
                if scope is not None:
                    presence.mark_back(view.user, name, writes=True)
            if query:
                kwargs["query"] = _checked(query, parameters)
            with rate_limited(name, request, kwargs.get("body", {}) | kwargs):
                answer = handler(view, request, **kwargs)
            return Response(status=204) if answer is None else answer

        handle.scope = scope  # type: ignore[attr-defined]
        operations.performs(name, handle)
        named = inspect.signature(handler).parameters.keys() - {"self", "request", "body", "query"}
        codes = [*errors, "not_found"] if named else errors
        return openapi.operation(handle, name, scope, answers, body, query, codes, headers)

    return decorate


def _parameters(request: Request, query: type[QueryString] | None) -> dict[str, str]:
    if not request.META.get("QUERY_STRING"):
        return {}
    return query_strings.flattened(request.query_params, _lists_of(query))


def _checked_body(serializer: type[Body], raw: bytes) -> Json:
    if serializer.has_few_forms and len(raw) <= REMEMBERED_BYTES:
        return dict(_remembered(serializer, raw))
    return _checked(serializer, codec.from_json(raw))


@lru_cache(REMEMBERED_BODIES)
def _remembered(serializer: type[Body], raw: bytes) -> Json:
    return _checked(serializer, codec.from_json(raw))


def _checked(serializer: type[Serializer], data: Any) -> Json:
    return dict(_checker(serializer, get_language()).run_validation([] if data is None else data))


@cache
def _lists_of(query: type[QueryString] | None) -> frozenset[str]:
    """The parameters that may be repeated."""
    fields = query().fields if query else {}
    return frozenset(name for name, field in fields.items() if hasattr(field, "takes_several"))


@cache
def _checker(serializer: type[Serializer], language: str) -> Serializer:
    """One instance of each serializer: making its fields costs more than a check, which is pure.

    Each language has its own, since a field keeps a message in the language that first asked.
    """
    return serializer()
