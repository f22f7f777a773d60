"""Lists, paged by a cursor that holds the last row's place in the order."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.conf import settings
from django.core import signing
from django.db.models import Model, Q, QuerySet
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.lib.api.serializers import Answer, Json, QueryString, Serializer, Text
from accounts.lib.errors import invalid

MAX_LIMIT = 200

M = TypeVar("M", bound=Model)


class PageQuery(QueryString):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=50)
    cursor = Text(required=False, help_text="Follow `next`, which holds this.")


@cache  # the schema wants one class for each name
def page_of(item: type[Serializer]) -> type[Answer]:
    fields = {
        "results": item(many=True),
        "next": serializers.CharField(allow_null=True, help_text="The next page's URL."),
        "sample": {"results": [item.sample], "next": None},
    }
    return type(f"{item.__name__}Page", (Answer,), fields)


def page(
    request: Request,
    query: Json,
    rows: QuerySet[M],
    show: Callable[[M], Json],
    then: Sequence[QuerySet[M]] = (),
) -> Response:
    """Answers with one page. `rows` is ordered by fields that are never null, the last unique.

    The list goes on with the rows of `then`, which have those fields too, and follow in that order.
    """
    return page_at_once(request, query, rows, lambda found: [show(row) for row in found], then)


def page_at_once(
    request: Request,
    query: Json,
    rows: QuerySet[M],
    show_all: Callable[[list[M]], list[Json]],
    then: Sequence[QuerySet[M]] = (),
) -> Response:
    """Answers as `page` does, for rows that take fewer queries to show together."""
    order = [str(name) for name in rows.query.order_by]
    signer = signing.Signer(salt=f"{request.path} {order}")
    beyond = _after(order, _place_in(query["cursor"], signer)) if "cursor" in query else Q()
    found: list[M] = []
    for part in (rows, *then):
        if room := query["limit"] + 1 - len(found):
            found += part.filter(beyond)[:room]
    shown, following = found[: query["limit"]], None
    if len(found) > len(shown):
        place = [str(getattr(shown[-1], name.lstrip("-"))) for name in order]
        following = url_with(request, cursor=signer.sign_object(place))
    return Response({"results": show_all(shown), "next": following})


def page_of_list(
    request: Request,
    query: Json,
    rows: Sequence[Any],
    show: Callable[[Sequence[Any]], list[Json]] = list,
) -> Response:
    """Answers with one page of rows that were worked out as a whole, such as standings."""
    signer = signing.Signer(salt=request.path)
    start = _place_in(query["cursor"], signer) if "cursor" in query else 0
    end = start + query["limit"]
    following = url_with(request, cursor=signer.sign_object(end)) if end < len(rows) else None
    return Response({"results": show(rows[start:end]), "next": following})


def url_with(request: Request, **changes: Any) -> str:
    query = request.query_params.copy()
    for name, value in changes.items():
        query[name] = str(value)
    # Behind a proxy that ends TLS, only the setting knows the scheme.
    scheme = "https" if settings.BASE_URL.startswith("https") else "http"
    return f"{scheme}://{request.get_host()}{escape_uri_path(request.path)}?{query.urlencode()}"


def _place_in(cursor: str, signer: signing.Signer) -> Any:
    try:
        return signer.unsign_object(cursor)
    except signing.BadSignature:
        raise invalid("cursor", "unknown", _("Use the `next` of a page of this list.")) from None


def _after(order: Sequence[str], place: Sequence[str]) -> Q:
    name = order[0].lstrip("-")
    side = "lt" if order[0].startswith("-") else "gt"
    beyond = Q(**{f"{name}__{side}": place[0]})
    if len(order) == 1:
        return beyond
    # The first term repeats the others in a form that an index can serve.
    return Q(**{f"{name}__{side}e": place[0]}) & (beyond | _after(order[1:], place[1:]))
