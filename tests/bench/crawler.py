"""Asks for every route of the URL table as a player with a long history. Set Django up first.

The requests are those of the access tests, whose tables must name every route, and the panel's.
"""

import json
import re
import time
from collections import ChainMap
from copy import deepcopy
from functools import partial
from urllib.parse import quote

from django.conf import settings
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.models import User
from games.chat import services as chat
from kariba_site.moderation.models import Report
from tests.bench import turns
from tests.bench.history import MESSAGES, History
from tests.support import api_routes as api
from tests.support import page_routes as pages
from tests.support.api import ok, whole
from tests.support.circle import CHILD, undone

UNREAD_MESSAGES = 20
A_FILE = "the file grows with the history: the measure `export` has it"
NOT_ABOUT_A_PLAYER = "it names no player, match or message, and reads none"
A_WORKERS_JOB = "it stores an order, which a worker carries out"
EXCUSED = {
    **dict.fromkeys(("export_me", "export_child", "POST settings/export"), A_FILE),
    "GET settings/export/<export_id>": A_FILE,
    **dict.fromkeys(
        ("stream_events", "stream_my_matches"), "it never ends: the measure `streams` has it"
    ),
    **dict.fromkeys(
        (
            *("admin/logout/", "admin/tournaments/league/", "admin/operations/notice/"),
            *("admin/operations/code/", "admin/apps/<app_id>/switch/"),
            "admin/deliveries/<delivery_id>/retry/",
        ),
        NOT_ABOUT_A_PLAYER,
    ),
    **dict.fromkeys(
        (
            *("admin/clear-ups/start/", "admin/matches/rulings/start/"),
            "admin/clear-ups/<cleanup_id>/undo/",
        ),
        A_WORKERS_JOB,
    ),
    "admin/signals/": "it adds up everyone's last 30 days: the measure `stored` has it",
    "readyz": "it asks after the workers, and none runs here",
    "admin/clear-ups/<cleanup_id>/": "it lists the steps of one order",
    "admin/clear-ups/preview/": "it lists all that an order would touch, by design",
    "admin/matches/rulings/preview/": "it lists the matches that were ticked on one page",
}
PANEL_PAGES = """
    . login/ reports/ reports/<report_id>/ people/ people/<user_id>/ sanctions/ matches/
    matches/?player=ana matches/<match_id>/ clubs/ clubs/<club_id>/ tournaments/
    tournaments/<tournament_id>/ clear-ups/ clear-ups/new/ operations/ deliveries/ apps/ audit/
    audit.csv
"""
PANEL_FORMS = """
    reports/<report_id>/claim/ reports/<report_id>/release/ reports/<report_id>/close/
    people/<user_id>/sanction/ people/<user_id>/sanction/?kind=suspension people/<user_id>/note/
    people/<user_id>/sanction/?kind=rename people/<user_id>/appoint/ people/<user_id>/reset-link/
    messages/<message_id>/hide/ sanctions/<sanction_id>/lift/ matches/<match_id>/extend/
    matches/<match_id>/abort/ matches/<finished_id>/annul/ matches/<match_id>/chat/
    clubs/<club_id>/close/ clubs/<club_id>/rename/ tournaments/<tournament_id>/rename/
    tournaments/<tournament_id>/cancel/
"""
PANEL_FIELDS = {
    "reason": "A reason.",
    "kind": "warning",
    "hours": 24,
    "name": "New",
    "moderator": 1,
}
# What the access tests do not ask: other queries, later pages, and other changes.
MORE_PAGES = ["/?page=20", "/inbox?page=20", "/users/ana?page=20", "/names?q=l", "/api/v1/docs"]
MORE_CALLS = [
    *(f"/matches?{each}" for each in ("status=finished", "status=active&limit=25", "expand=view")),
    *(f"/matches?{each}" for each in ("my_turn=true&limit=10", f"with={CHILD}", "status=aborted")),
    *("/matches?updated_since={now}", "/me/notifications?unread=true", f"/users/{CHILD}"),
]
MORE_CHANGES = [{"username": "renamed"}, {"time_zone": "Asia/Tokyo"}]


def panel(routes):
    return [f"admin/{each}".removesuffix(".") for each in routes.split()]


def crawled_routes():
    """The routes outside the API that are asked for, as the URL table has them."""
    rows = [pages.plain(row.route) for row in pages.PAGES + pages.ANSWERS + pages.FORMS]
    panels = [each.partition("?")[0] for each in panel(PANEL_PAGES + PANEL_FORMS)]
    return {*rows, *(each.replace("finished_id", "match_id") for each in panels)}


class Crawler(pages.Scene):
    """Ana and the child have the history, and whoever may make a request makes it."""

    def __init__(self):
        settings.STAFF_MFA = False
        settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
        settings.ALLOWED_HOSTS, settings.NUDGES = ["*"], False
        super().__init__()
        host, child = self.people[:2]
        self.own = self.things["active"]
        ok(self.people.member.post("/reports", {"username": "ana", "reason": "name"}), 201)
        self.staff = Client()
        self.staff.force_login(User.objects.create_superuser("operator"))
        self.history = History(host.user, child.user, self.own.match_id)

    def grow_to(self, share):
        self.history.grow_to(share)
        read = round(MESSAGES * share) - UNREAD_MESSAGES
        for player in self.people[:2]:
            chat.mark_read(player.user, self.own.match_id, read)

    def requests(self):
        """Yields a name and a function for each request."""
        found = (*self.calls(), *self.visits(), *self.moderation())
        seen = set(EXCUSED)
        for name, send in found:
            if name not in seen:
                seen.add(name)
                yield name, send

    def calls(self):
        host, child, guardian = self.people[:3]
        for name, (method, path, _) in api.OPERATIONS.items():
            route = api.ROUTES[name]
            its, caller, named = self.things[route.match], host, {}
            body = route.body(its) if callable(route.body) else route.body
            if "{child_id}" in path or name == "follow_friend_link":
                caller = guardian
            elif route.statuses.owner >= 300 and "{club_id}" not in path:
                caller = child if "{match_id}" in path or name == "create_report" else host
            if caller is host and "{username}" in path and method != "GET":
                named = {"username": "deputy" if "{club_id}" in path else CHILD}
            if body == {"username": "seat"}:
                body = {"username": CHILD}
            yield name, partial(caller.call, method, path.format_map(ChainMap(named, its)), body)
        for path in MORE_CALLS:
            now = quote(timezone.now().isoformat())
            yield f"GET api{path}", partial(host.get, path.format(now=now))
        quiet = {"quiet_hours": {"start": "00:00", "end": "23:00"}}  # it moves the reminders
        yield "change_preferences (quiet hours)", partial(host.patch, "/me/preferences", quiet)
        for body in MORE_CHANGES:
            yield f"change_me {json.dumps(body)}", partial(host.patch, "/me", body)

    def visits(self):
        for method, table in (("GET", pages.PAGES), ("POST", pages.FORMS + pages.ANSWERS)):
            for row in table:
                role = _who_may(row)
                fields = self.usual | row.fields if method == "POST" else row.fields
                named = "".join(f" ({each})" for each in (row.match, row.fields.get("username")))
                name = f"{method} {row.route or '/'}{re.sub(r' .(active|None).', '', named)}"
                yield name, partial(_send, self.browsers[role], method, self.path(row), fields)
        for path in MORE_PAGES:
            yield f"GET {path}", partial(_send, self.browsers["host"], "GET", path, {})

    def moderation(self):
        names = {"report_id": Report.objects.get().id, "message_id": self.own.message["id"]}
        names["finished_id"] = self.things["finished"].match_id
        for method, routes in (("GET", PANEL_PAGES), ("POST", PANEL_FORMS)):
            for route in panel(routes):
                path = route.replace("<", "{").replace(">", "}")
                path = "/" + path.format_map(ChainMap(names, self.own))
                fields = PANEL_FIELDS | dict(re.findall(r"\?(\w+)=(\w+)", path))
                fields = fields if method == "POST" else {}
                yield f"{method} {route}", partial(_send, self.staff, method, path, fields)


def _who_may(row):
    if isinstance(row.wanted, pages.Roles):
        return min(zip(row.wanted, range(8), pages.EVERYONE, strict=True))[2]
    return (*row.wanted, "host")[0]


def _send(browser, method, path, fields):
    cookies = deepcopy(browser.cookies)
    answer = whole(getattr(browser, method.lower())(path, fields))
    browser.cookies = cookies  # a session that was ended is back after the rollback
    return answer


def measured(send):
    """A request's seconds, bytes and status."""
    with undone():
        began = time.perf_counter()
        answer = send()
        return time.perf_counter() - began, len(answer.content), answer.status_code


def crawl(share, repeats, folder, place):
    """The best try of each request, with this share of the full history.

    The requests take turns with another crawl's, which has the other `place` in `folder`.
    A request's tries are a whole pass apart.
    """
    crawler = Crawler()
    crawler.grow_to(share)
    if connection.vendor == "postgresql":  # as autovacuum would have by then
        connection.cursor().execute("VACUUM ANALYZE")
    requests = dict(crawler.requests())
    tries = {name: [] for name in requests}
    with turns.joined(folder, place) as turn:
        for name in [*requests] * repeats:
            with turn():
                tries[name].append(measured(requests[name]))
    return {name: min(each) for name, each in tries.items()}
