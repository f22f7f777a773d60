"""Every page and form: how to ask for it, and whom it should let in."""

import json
import re
from collections import ChainMap
from copy import deepcopy
from datetime import timedelta
from typing import NamedTuple

from django.db import connection
from django.test import Client
from django.utils import timezone

from games.notifications import outbox
from games.tournaments.lengths import ROUND_SECONDS
from kariba_site.users import export_jobs
from tests.support import clubs
from tests.support.api import PASSWORD, ok, whole
from tests.support.api_routes import OTHER_BROWSER
from tests.support.circle import CHILD, OUTSIDERS, Circle, InAClub, Roles, undone
from tests.support.forms import form_for

MATCH, PLAYER, FAMILY = "matches/<match_id>", "users/<username>", "family/<child_id>"
CLUB, TOURNAMENT = "clubs/<club_id>", "tournaments/<tournament_id>"
HOOK = "settings/webhooks/<webhook_id>"


class Row(NamedTuple):
    route: str
    wanted: tuple  # a page's status for each of `Roles`, or the roles for whom a form acts
    fields: dict  # of the query or the form, and what the path names if not the usual thing
    match: str


def rows(wanted, routes, under="", match="active", **fields):
    """A row for each of `routes`, where "." is `under` itself."""
    paths = (f"{under}/{each}".removesuffix("/.").lstrip("/") for each in routes.split())
    return [Row(path, wanted, fields, match) for path in paths]


def anyone(status):
    return Roles(*[status] * 8)


def adults(status):
    return anyone(status)._replace(child=403)


def at_the_table(seated, watchers, outsiders=404):
    return Roles(seated, seated, *[watchers] * 3, *[outsiders] * 3)


def in_the_club(members, outsiders=404):
    return Roles(members, members, outsiders, members, members, *[outsiders] * 3)


WATCHED, MEMBERS = at_the_table(200, 200), in_the_club(200)
ORGANISERS = MEMBERS._replace(child=403, member=403)
GUARDIANS = adults(404)._replace(guardian=200)
PAGES = [
    *rows(WATCHED, ". board actions", MATCH, since=0),
    *rows(at_the_table(302, 302)._replace(child=200), "plan", MATCH),
    *rows(anyone(302), "plan/confirm", MATCH),
    *rows(at_the_table(200, 302), "chat resign", MATCH),
    *rows(WATCHED._replace(host=302), "block/<user_id>", MATCH),
    *rows(MEMBERS, ".", MATCH, "waiting"),
    *rows(in_the_club(200, 204), "seats", MATCH, "waiting"),
    *rows(at_the_table(302, 302), "replay", MATCH),
    *rows(at_the_table(409, 409), "replay/frame record", MATCH),
    *rows(WATCHED, ". replay replay/frame record", MATCH, "finished"),
    *rows(at_the_table(302, 302, 302), "replay/analysis", MATCH),
    *rows(MEMBERS._replace(host=302, child=302), "join/<code>", match="waiting"),
    *rows(WATCHED, ". together", PLAYER, username=CHILD),
    *rows(anyone(200), ". together", PLAYER),
    *rows(anyone(200), "report", username="ana"),
    *rows(GUARDIANS, ".", FAMILY),
    *rows(MEMBERS, ". standings members report matches/<status> new-table", CLUB),
    *rows(MEMBERS._replace(child=403), "leave", CLUB),
    *rows(in_the_club(200, 204), "tables", CLUB),
    *rows(ORGANISERS, "manage bars close", CLUB),
    *rows(in_the_club(302, 200), "clubs/join/<code>", match="club"),
    *rows(MEMBERS, "tournaments/club/<club_id>"),
    *rows(ORGANISERS, "tournaments/club/<club_id>/new"),
    *rows(MEMBERS, ". standings standings.csv seasons", TOURNAMENT),
    *rows(anyone(404), "rounds/<number>", TOURNAMENT),  # it has not begun
    *rows(in_the_club(200, 204), "news", TOURNAMENT),
    *rows(anyone(200), "mine", TOURNAMENT),  # it lists one's own matches and nothing else
    *rows(MEMBERS._replace(organiser=302, member=302), "leave", TOURNAMENT),
    *rows(ORGANISERS, "players cancel", TOURNAMENT),
    *rows(in_the_club(302)._replace(member=200), "tournaments/join/<code>", match="tournament"),
    *rows(adults(200), "befriend/<friend_code>"),
    *rows(adults(404)._replace(host=200), ".", HOOK),
    *rows(anyone(404)._replace(host=200), "settings/export/<export_id>"),
    *rows(anyone(200), ". new-match login inbox friends names clubs tournaments join turns"),
    *rows(anyone(200), "sanctions rules terms privacy manifest.webmanifest sw.js offline"),
    *rows(anyone(200), "tournaments/new/demands forgot-password healthz"),
    *rows(anyone(204), "sanctions/over"),
    *rows(anyone(200), ". profile password notifications push vacation blocks", "settings"),
    *rows(adults(200), "lobby watch bots leaderboard clubs/new tournaments/new family"),
    *rows(adults(200), "email second-factor webhooks tokens bot apps erase", "settings"),
    *rows(anyone(302), "first-match signup"),
    *rows(adults(302), "admin"),
    *rows(anyone(200), "oauth-authorization-server openid-configuration jwks.json", ".well-known"),
    *rows(anyone(400), "verify-email/<key> verify-email/<key>/not-me reset-password/<key>"),
    *rows(anyone(400), "unsubscribe/<key>"),
    *rows(adults(400), "oauth/authorize"),
    *rows(anyone(404), "metrics"),
    *rows(anyone(200), "settings/export"),
    *rows(adults(302), "settings/second-factor/change"),
]
# Forms that store nothing when they are sent like this.
ANSWERS = [
    *rows(at_the_table(200, 302), "plan", MATCH, turn=1),
    *rows(at_the_table(302, 302), "replay/analysis", MATCH),
    *rows(anyone(200), "settings/export"),
    *rows(anyone(302), "first-match signup logout"),
    *rows(anyone(200), "login forgot-password healthz"),
    *rows(anyone(400), "verify-email/<key> verify-email/<key>/not-me reset-password/<key>"),
    *rows(anyone(400), "unsubscribe/<key> oauth/register oauth/token oauth/revoke"),
    *rows(adults(400), "oauth/authorize"),
    *rows(adults(302), "admin settings/second-factor/change"),
]

EVERYONE = Roles._fields
HOST, SEATED, GUARDIAN, RUN_IT = ("host",), ("host", "child"), ("guardian",), ("host", "organiser")


def but(*roles):
    return tuple(each for each in EVERYONE if each not in roles)


ADULTS, CLUB_ADULTS = but("child"), ("host", "organiser", "member")
IN_THE_CLUB, UNSEATED = ("host", "child", "organiser", "member"), ("organiser", "member")
PROOF = {"password": PASSWORD, "sure": "on"}
LEAGUE = {"name": "New", "round_seconds": ROUND_SECONDS["month"]}
FORMS = [
    *rows(HOST, "move", MATCH),
    *rows(SEATED, "resign abort", MATCH),
    *rows(SEATED, "seen", MATCH, seq=3),
    *rows(SEATED, "chat", MATCH, text="Hello"),
    *rows(SEATED, "chat/read", MATCH, read=1),
    *rows(("child",), "more-time", MATCH),
    *rows(("child",), "plan/confirm", MATCH, hand=[], open=[]),
    *rows(("child",), "plan/drop abort/withdraw", MATCH, "planned"),
    *rows(SEATED, "abort/decline", MATCH, "planned"),
    *rows(but("host", *OUTSIDERS), "block/<user_id>", MATCH),
    *rows(SEATED, "rematch", MATCH, "finished"),
    *rows(UNSEATED, "join", MATCH, "waiting"),
    *rows(UNSEATED, "join/<code>", match="waiting"),
    *rows(SEATED, "leave", MATCH, "waiting"),
    *rows(HOST, "bots code", MATCH, "waiting"),
    *rows(HOST, "invite", MATCH, "waiting", username="watcher"),
    *rows(HOST, "remove", MATCH, "waiting", username=CHILD),
    *rows(CLUB_ADULTS, "block", PLAYER, username=CHILD),
    *rows(but("host"), "block", PLAYER),
    *rows(but("host"), "settings/blocks report", username="ana", reason="name"),
    *rows(HOST, "settings/blocks/lift", username="barred"),
    *rows(GUARDIAN, "friends/add", FAMILY, username="watcher"),
    *rows(GUARDIAN, "export", FAMILY),
    *rows(GUARDIAN, "friends/remove", FAMILY, username="ana"),
    *rows(GUARDIAN, "clubs/add clubs/<other_club_id>/add clubs/<club_id>/remove", FAMILY),
    *rows(GUARDIAN, "password release erase", FAMILY, new_password="mice-chase-lions", **PROOF),
    *rows(ADULTS, "family/add", username="newborn", **PROOF),
    *rows(ADULTS, "friends friends/add", username="watcher"),
    *rows(("organiser", "friend"), "friends/remove", username="ana"),
    *rows(but("host"), "friends/contact", contact="friends"),
    *rows(ADULTS, "friends/link"),
    *rows(but("host", "child", "organiser", "friend"), "befriend/<friend_code>"),
    *rows(ADULTS, "clubs/new", name="New", visibility="private"),
    *rows(but(*IN_THE_CLUB), "clubs/join/<code>", match="club"),
    *rows((), "join", CLUB),  # it is private
    *rows(CLUB_ADULTS, "leave", CLUB),
    *rows(IN_THE_CLUB, "report", CLUB, reason="spam"),
    *rows(IN_THE_CLUB, "new-table", CLUB),
    *rows(RUN_IT, "manage notice code close", CLUB, name="A", visibility="private", notice="A"),
    *rows(RUN_IT, "remove bar appoint", CLUB, username="watcher"),
    *rows(RUN_IT, "dismiss", CLUB, username="deputy"),
    *rows(RUN_IT, "unbar", CLUB, username="barred"),
    *rows(ADULTS, "tournaments/new", **LEAGUE),
    *rows(RUN_IT, "tournaments/club/<club_id>/new", **LEAGUE),
    *rows(UNSEATED, "join", TOURNAMENT),
    *rows(SEATED, "leave", TOURNAMENT),
    *rows(RUN_IT, "start remove cancel", TOURNAMENT, username=CHILD),
    *rows(EVERYONE, "new-match", against="friend"),
    *rows(EVERYONE, "no-notices inbox ticket"),
    *rows(ADULTS, "lobby", find="on"),
    *rows(EVERYONE, "language", language="bg"),
    *rows(EVERYONE, "profile", "settings", username="renamed", language="bg", time_zone="UTC"),
    *rows(EVERYONE, "password", "settings", new_password="mice-chase-lions", **PROOF),
    *rows(EVERYONE, "notifications vacation/end", "settings"),
    *rows(EVERYONE, "vacation", "settings", first_day=timezone.localdate() + timedelta(days=9)),
    *rows(EVERYONE, "export/new", "settings"),
    *rows(EVERYONE, "push/add", "settings", subscription=json.dumps(OTHER_BROWSER)),
    *rows(ADULTS, "email", "settings", email="new@mail.example", **PROOF),
    *rows(ADULTS, "second-factor", "settings", **PROOF),
    *rows(but("host", "child", "guardian"), "bot", "settings", **PROOF),
    *rows(but("child", "guardian"), "erase", "settings", **PROOF),
    *rows(ADULTS, "webhooks", "settings", url="https://relay.example/hook", format="standard"),
    *rows(ADULTS, "tokens", "settings", name="A bot", scopes="read"),
    *rows(ADULTS, "apps", "settings", name="An app", redirect_uris="https://app.example/"),
    *rows(HOST, "test switch types delete", HOOK, types="invited"),
    *rows(HOST, "email/resend push/<device_id>/remove", "settings"),
    *rows(HOST, "tokens/<token_id>/revoke apps/<app_id>/delete", "settings"),
    *rows(HOST, "settings/grants/<grant_id>/revoke"),
    *rows(HOST, "sanctions/<sanction_id>/appeal", text="It was a joke."),
]
WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(\w+)"')
BOOKKEEPING = {"django_session"}


class Scene(Circle):
    """The circle, with each of them signed in, and something for every form to change."""

    def __init__(self):
        super().__init__()
        host, child, guardian = self.people[:3]
        self.browsers = {role: Client() for role in EVERYONE}
        for browser, player in zip(self.browsers.values(), self.people, strict=True):
            browser.force_login(player.user)
            outbox.tell(player.user, "report_closed")
        own = self.things["active"]
        planned = self.things["planned"] = InAClub(host, child)
        planned.club = self.club
        path = f"/matches/{planned.match_id}"
        plan = {
            "turn": 1,
            "options": [{"animal": child.view(planned.match)["game"]["hand"][0], "count": 1}],
        }
        ok(child.put(f"{path}/plan", plan))
        ok(child.post(f"{path}/abort"))
        ok(host.put("/me/blocks/barred"), 204)
        other_club = clubs.found(guardian, name="Another")
        self.names = {"other_club_id": other_club["id"], "device_id": own.subscription_id}
        self.names |= {"status": "active", "number": 1, "key": "wrong"}
        for name in ("webhook_id", "token_id", "app_id", "grant_id", "sanction_id", "friend_code"):
            self.names[name] = own[name]
        self.names["export_id"] = export_jobs.ask_for(host.user, host.user).id
        while export_jobs.is_any_waiting():
            export_jobs.take_turn()
        self.usual = form_for(own.match) | {"code": other_club["join_code"]}
        self.usual["option"] = f"{child.view(own.match)['game']['hand'][0]}-1-0-0"

    def path(self, row):
        names = ChainMap(row.fields, self.names, self.things[row.match])
        return "/" + row.route.replace("<", "{").replace(">", "}").format_map(names)

    def ask(self, role, method, path, row):
        """Gives the answer, which must hold nothing that is kept from this person."""
        browser = self.browsers[role]
        cookies = deepcopy(browser.cookies)
        fields = self.usual | row.fields if method == "post" else row.fields
        answer = whole(getattr(browser, method)(path, fields))
        browser.cookies = cookies  # a session that was ended is back after the rollback
        assert self.leaks(role, self.things[row.match], path, answer) == [], (role, row.route)
        assert answer.status_code < 500, (role, row.route)
        return answer

    def statuses(self, method, row):
        path, found = self.path(row), []
        for role in EVERYONE:
            with undone():
                found.append(self.ask(role, method, path, row).status_code)
        return Roles(*found)

    def acts(self, role, path, row):
        """Says whether sending the form changes any row of any table."""
        written = set()

        def note(execute, sql, *more):
            written.update(WRITE.findall(sql))
            return execute(sql, *more)

        with undone():
            with connection.execute_wrapper(note):
                self.ask(role, "post", path, row)
            after = {table: rows_in(table) for table in written - BOOKKEEPING}
        return any(found != rows_in(table) for table, found in after.items())


def rows_in(table):
    with connection.cursor() as cursor:
        cursor.execute(f'SELECT * FROM "{table}"')
        return sorted(map(repr, cursor.fetchall()))


def plain(route):
    return route.replace("other_club", "club").replace("friend_code", "code")
