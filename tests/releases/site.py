"""A small site with something of every kind: making it, and carrying on with it later."""

import io
import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from unittest import mock

import httpx
import standardwebhooks
import time_machine
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.auth import registration_codes
from accounts.emails import account_mail
from games.models import Match
from games.notifications import sweep as deliveries
from games.notifications.transports import guarded_http
from games.services import bot_moves
from kariba_site.api.server import schema_json
from kariba_site.moderation import audit
from kariba_site.moderation.models import AuditEntry
from kariba_site.oauth import clients
from tests.releases import promises
from tests.support import belongings, clubs, notices, plans, tournaments
from tests.support.api import PASSWORD, Player, ok, play_out_by_api, start
from tests.support.clock import START, Clock
from tests.support.family import child_of
from tests.support.oauth import App, holder_of


def freeze(folder):
    call_command("migrate", verbosity=0)
    with time_machine.travel(START, tick=False) as traveller:
        known = _live(Clock(traveller))
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
        _write(folder / "site.sql", database.iterdump())
    call_command("backup", folder / "site.backup", "--overwrite", stdout=io.StringIO())
    _write(folder / "site.json", [json.dumps(known, indent=1)])
    _write(folder / "openapi.json", [json.dumps(json.loads(schema_json()), separators=(",", ":"))])
    _write(folder / "operators.txt", sorted(promises.to_operators()))


def _write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _live(clock):
    """Uses the site, and gives what its people would know afterwards."""
    ana, bobo, stranger = map(Player.signed_up, ("ana", "бобо", "stranger"))
    notices.verify(ana)
    finished = play_out_by_api(start(ana, bobo), ana, bobo)
    late = start(bobo, stranger, turn_seconds=60)
    clock.wait(seconds=61)
    clock.outage(minutes=5)
    with_bot = bobo.create(bots=["easy"], first_seat=1)
    bot_moves.sweep()
    its = belongings.one_of_everything(ana, bobo, stranger)
    ana.move(its.match)
    company = _keep_company(bobo)
    app, browser = App(stranger), Client()
    browser.force_login(bobo.user)
    ana.user.refresh_from_db()
    account_mail.queue_security_alert(ana.user, account_mail.PASSWORD_CHANGED)
    registration_codes.issue_code()
    return {
        "at": timezone.now().isoformat(),
        "tokens": [ana.token, bobo.token],
        "session": browser.session.session_key,
        "app": {"id": app.id, "tokens": app.sign_in(bobo)},
        "origins_known": True,
        "webhook_secret": its.webhook["secret"],
        "running": its.match_id,
        "views": [bobo.view(each) for each in (finished, late, with_bot, its.match)],
        **company,
    }


def _keep_company(bobo):
    """A child, a club, a tournament in mid-round, and a plan in a match with a reserve."""
    child, others = child_of(bobo, "kid"), [Player.signed_up(name) for name in ("dara", "emil")]
    club = clubs.found(bobo, *others)
    league = tournaments.organise(bobo, bobo, *others, start=True, format="swiss", club=club["id"])
    tournaments.win_round(tournaments.swept(league))
    planned = start(others[0], bobo, reserve_seconds=86400, pauses=["nights"])
    plans.plan(bobo, planned)
    paths = ["/me/friends", "/me/children", f"/users/{child.user.username}", club["path"]]
    paths += [league["path"], f"{league['path']}/standings", f"/matches/{planned['id']}"]
    return {
        "answers": {path: ok(bobo.get(path)) for path in paths},
        "tournament": league["id"],
        "planned": {"id": planned["id"], "token": others[0].token},
    }


def resume(folder):
    """A day later, after an upgrade."""
    known = json.loads((folder / "site.json").read_text(encoding="utf-8"))
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
        database.executescript((folder / "site.sql").read_text(encoding="utf-8"))
    with time_machine.travel(datetime.fromisoformat(known["at"]), tick=False) as traveller:
        call_command("migrate", verbosity=0)
        call_command("verify", stdout=io.StringIO())
        _check_views(known)
        _check_rows(known)
        traveller.shift(timedelta(days=1))
        _check_signing_in(known)
        _check_audit_trail()
        _check_playing_on(known)
        if "tournament" in known:
            _check_company(known)
        call_command("verify")


def _check_views(known):
    for view in known["views"]:
        today = Player(known["tokens"][1]).view(view)
        assert _narrowed(today, view) == view, (today, view)
    for path, answer in known.get("answers", {}).items():
        today = ok(Player(known["tokens"][1]).get(path))
        assert _narrowed(today, answer) == answer, (today, answer)


def _check_company(known):
    match, mover = known["planned"], Player(known["planned"]["token"])
    mover.move(mover.view(match))
    assert mover.view(match)["turn"] == 3, "the plan was not played"
    league = tournaments.swept({"id": known["tournament"]})
    while tournaments.active(league):
        league = tournaments.win_round(league)
    assert league.status == "finished"


def _check_rows(known):
    """What home lists comes from the index, which the migrations filled, and from no replay."""
    assert {"active", "finished"} <= {view["status"] for view in known["views"]}
    for view in known["views"]:
        match = Match.objects.get(pk=view["id"])
        if view["status"] == "active":
            game, glance = view["game"], match.glance
            assert (glance["waterhole"], glance["scores"]) == (game["waterhole"], game["scores"])
            played = [(move["seat"], move["animal"]) for move in game["recent_moves"][-1:]]
            last = glance["last_move"]
            assert played == ([(last["seat"], last["animal"])] if last else [])
            assert (match.finished_at, match.ending) == (None, None)
        else:
            ended = match.events.get(type="match_finished")
            assert (match.finished_at, match.ending, match.glance) == (ended.at, "played_out", None)


def _narrowed(new, old):
    """`new` without the fields that `old` did not have."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: _narrowed(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(_narrowed, new, old))
    return new


def _check_signing_in(known):
    assert ok(Player().post("/auth/login", {"username": "бобо", "password": PASSWORD}))["token"]
    browser = Client()
    browser.cookies[settings.SESSION_COOKIE_NAME] = known["session"]
    assert browser.get("/").wsgi_request.user.username == "бобо"
    app = App.__new__(App)
    app.id, app.secret = known["app"]["id"], None
    ok(holder_of(ok(app.refresh(known["app"]["tokens"]))).get("/me"))
    export = ok(Player(known["tokens"][0]).get("/me/export"))
    targets = export["webhooks"] + export["push_subscriptions"]
    assert [each["origin_known"] for each in targets] == [known.get("origins_known", False)] * 2
    assert "notify" in clients.find(app.id).get_scopes()


def _check_audit_trail():
    first, *_ = audit.lines(AuditEntry.objects.order_by("id"))
    assert (first.action, first.user_name, first.detail) == ("Warn", "ana", "warning")
    assert first.reason == "ana: between her and the moderators"


def _check_playing_on(known):
    match = {"id": known["running"]}
    assert play_out_by_api(match, *map(Player, known["tokens"]))["status"] == "finished"
    with mock.patch.object(guarded_http, "post", return_value=httpx.Response(200)) as post:
        while deliveries.sweep():
            pass
    posts = [call.args for call in post.call_args_list]
    check = standardwebhooks.Webhook(known["webhook_secret"]).verify
    heard = [check(body, headers) for url, body, headers in posts if url == belongings.HOOK]
    assert ("match_finished", match["id"]) in [(n["type"], n["data"]["match"]) for n in heard]
    assert belongings.SUBSCRIPTION["endpoint"] in [url for url, _, _ in posts]
    mails = [path.read_text() for path in settings.EMAIL_FILE_PATH.iterdir()]
    assert any("password was changed" in mail for mail in mails)
