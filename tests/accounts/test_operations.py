import inspect

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.urls import get_resolver

from accounts import operations
from accounts.api_base.endpoint import Endpoint, operation
from games.notifications.models import Notification
from kariba_site.moderation import sanctions
from kariba_site.web.pages import page
from tests.support.api import ok


def views(patterns=None, prefix=""):
    """Each route with its view, or with each handler of its endpoint."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        if hasattr(each, "url_patterns"):
            yield from views(each.url_patterns, route)
        elif issubclass(kind := getattr(each.callback, "cls", object), Endpoint):
            methods = [name for name in kind.http_method_names if hasattr(kind, name)]
            yield from ((route, getattr(kind, name)) for name in methods)
        else:
            yield route, each.callback


def names_used_by(function):
    """Also by the private functions of its module that it calls."""
    names = set(function.__code__.co_names)
    helpers = [function.__globals__.get(name) for name in names if name.startswith("_")]
    own = [each for each in helpers if inspect.isfunction(each) and each is not function]
    return names.union(*map(names_used_by, own))


def test_every_page_and_route_performs_a_declared_operation():
    assert [route for route, view in views() if not hasattr(view, "operation")] == []


def test_every_declared_operation_is_performed_somewhere():
    assert {getattr(view, "operation", None) for _, view in views()} == set(operations.OPERATIONS)


def test_every_page_whose_operation_has_limits_applies_them():
    """Endpoints and the pages behind mail links apply them by themselves."""
    limited = [
        (route, inspect.unwrap(view))
        for route, view in views()
        if view.operation in operations.RULES and view.__module__.startswith("kariba_site.web.")
    ]
    assert len(limited) > 20
    assert [route for route, view in limited if "rate_limited" not in names_used_by(view)] == []


@pytest.mark.parametrize(
    "declare", [page(operation="log_inn"), operation("log_inn", scope=None, answers={})]
)
def test_an_unknown_operation_fails_where_it_is_declared(declare):
    with pytest.raises(ImproperlyConfigured, match="log_inn"):
        declare(lambda request: None)


def test_the_inbox_is_open_to_a_suspended_player_by_api_and_by_page(ana, bobo, client):
    sanctions.give(bobo.user, ana.user, "suspension", "Insults.")
    client.force_login(ana.user)
    ok(ana.get("/me/notifications"))
    assert "Insults." in client.get("/inbox").text
    assert client.get("/inbox").status_code == 200
    assert "suspended: Insults." in client.post("/inbox", follow=True).text
    assert ana.post("/me/notifications/read").status_code == 403
    assert not Notification.objects.get().read
    assert client.get("/lobby").status_code == ana.get("/lobby").status_code == 403


def test_every_operation_says_whether_a_child_may_ask_for_it():
    open_, closed = operations.OPEN_TO_CHILDREN, operations.CLOSED_TO_CHILDREN
    assert open_ ^ closed == set(operations.OPERATIONS)
    assert not open_ & closed
