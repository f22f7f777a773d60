"""Every page of the panel, with hostile text wherever a user can write."""

import html
import re
import uuid
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

import pytest
from allauth.idp.oidc.models import Client as App
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse
from django.utils import timezone
from django.utils.html import strip_tags

from accounts.models import Letter, Token, User
from games.clubs import services as clubs
from games.clubs.models import Club
from games.engine.cards import Animal
from games.models import Match
from games.notifications.models import Delivery
from games.store import log
from games.tournaments import creation as tournaments
from games.tournaments.models import Tournament
from kariba_site.moderation import cases, reports, sanctions, site_tools
from kariba_site.moderation.cleanups import services as cleanups
from kariba_site.moderation.cleanups.plans import Order
from kariba_site.moderation.models import Cleanup, Report
from kariba_site.moderation.panel.site import site
from tests.support.api import ok, play_out, start
from tests.support.belongings import ADDRESS, HOOK, SUBSCRIPTION, one_of_everything
from tests.support.chat import say

MARKUP = "\"'><xss>"
ROUTES = {each.name: each for each in site.get_urls() if each.name not in ("login", "logout")}
LISTS = ["index", "closed", "people", "sanctions", "matches", "signals", "failed", "apps", "audit"]
LISTS += ["cleanups", "clubs", "tournaments"]
PREVIEWS = {"cleanup_preview", "rulings_preview"}  # reached by a form, and not by a link
PAGES = {*LISTS, "cleanup", "cleanup_choose", "case", "person", "match", "operations", "audit_csv"}
PAGES |= {"club", "tournament"}
FIELDS = ["page", "q", "player", "status", "actor", "user", "action", "match", "since", "until"]
FIELDS += ["reason", "hours", "kind", "report", "seen", "uses", "days", "text", "back"]
FIELDS += ["note", "answer", "club", "sure", "clear", "name", "target"]
FIELDS += ["people", "sanction", "hide", "opponent", "matches", "ruling"]
ODD = ["", "\0", "-1", "²", "9" * 600, "999999", "0001-01-01", "9999-12-31", MARKUP, "%", "🐘"]


def browser_of(user):
    browser = Client()
    browser.force_login(user)
    return browser


@pytest.fixture
def warden(moderator):
    return moderator.user


def quarrel(warden, reporter, rude):
    """Adds a row to every list. Gives the open report."""
    match = start(reporter, rude)
    reporter.move(match)
    about = {"username": rude.user.username, "reason": "abuse", "text": MARKUP}
    reports.close(Report.objects.get(pk=ok(reporter.post("/reports", about), 201)["id"]))
    about["message"] = say(rude, match, MARKUP)["id"]
    report = ok(reporter.post("/reports", about), 201)
    for _ in range(3):
        ok(rude.post(f"/matches/{start(reporter, rude)['id']}/resign"))
    ok(rude.post("/me/apps", {"name": MARKUP, "redirect_uris": ["https://app.example/"]}), 201)
    sanctions.give(warden, reporter.user, "note", MARKUP)
    cases.appeal(rude.user, sanctions.give(warden, rude.user, "mute", MARKUP).id, MARKUP)
    cleanups.clear_up(warden, Order(people=[reporter.user], sanction="warning"), MARKUP)
    club = clubs.create(reporter.user, MARKUP, MARKUP)
    clubs.change(reporter.user, club.id, notice=MARKUP)
    clubs.join(rude.user, club.id, club.join_code)
    reports.create_about_club(rude.user, club.id, "name", MARKUP)
    tournaments.create(reporter.user, MARKUP, "swiss", club=club.id)
    failed = {"status": "failed", "error": MARKUP, "finished_at": timezone.now()}
    Letter.objects.create(user=rude.user, kind="verify", address=ADDRESS, **failed)
    return report


@pytest.fixture
def world(warden, ana, bobo, stranger, sign_up):
    its = one_of_everything(ana, bobo, stranger)
    Delivery.objects.update(status="failed", finished_at=timezone.now())
    rude, gone = sign_up("rude"), sign_up("gone")
    play_out(start(bobo, rude), bobo, rude)
    start(bobo, rude, variant="open_play")
    quarrel(warden, bobo, rude)
    ok(gone.post("/reports", {"username": "rude", "reason": "name"}), 201)
    ok(rude.post("/reports", {"username": "gone", "reason": "name"}), 201)
    gone.user.delete()
    site_tools.set_notice(warden, MARKUP, MARKUP)
    User.objects.filter(pk=rude.user.pk).update(username=MARKUP)  # past the check on names
    secrets = [ADDRESS, HOOK, SUBSCRIPTION["endpoint"], its.webhook["secret"], ana.token]
    stored = filter(None, stored_secrets())
    return SimpleNamespace(its=its, secrets=[*secrets, *its.recovery_codes, *stored])


def stored_secrets():
    yield from User.objects.values_list("password", flat=True)
    yield from Token.objects.values_list("digest", flat=True)
    yield from App.objects.values_list("secret", flat=True)
    yield from Club.objects.values_list("join_code", flat=True)
    yield from Tournament.objects.values_list("join_code", flat=True)
    for match in Match.objects.all():
        yield from (match.join_code, *log.load(match.id).state.secrets)


def crawl(browser):
    """Follows every link from the front page."""
    pages, waiting = {}, ["/admin/"]
    while waiting:
        if (url := waiting.pop()) not in pages:
            pages[url] = browser.get(url)
            links = re.findall(
                r'(?:<a href|<button formaction)="(/admin/[^"]*|\?[^"]*)"', pages[url].text
            )
            waiting += [urljoin(url, html.unescape(link)) for link in links]
    return pages


def holds_cards(value):
    """Whether what a template was given has a hand or a deck in it, at any depth."""
    if isinstance(value, dict):
        hidden = any(value.get(key) for key in ("hand", "hands", "deck", "legal_moves"))
        return hidden or holds_cards(list(value.values()))
    if isinstance(value, list | tuple):
        return any(isinstance(each, Animal) or holds_cards(each) for each in value)
    return False


def addresses(**known):
    """One for each route. Where `known` has no id, it leads nowhere."""
    for name, route in ROUTES.items():
        ids = {key: known.get(key, uuid.uuid4()) for key in route.pattern.converters}
        yield name, reverse(f"admin:{name}", kwargs=ids)


def ids_in(world):
    return {
        "user_id": world.its.owner.user.id,
        "match_id": world.its.match_id,
        "message_id": world.its.message["id"],
        "app_id": world.its.app_id,
        "report_id": Report.objects.filter(closed_at=None).first().id,
        "sanction_id": sanctions.in_force().first().id,
        "cleanup_id": Cleanup.objects.first().id,
        "club_id": Club.objects.first().id,
        "tournament_id": Tournament.objects.first().id,
        "delivery_id": Letter.objects.first().id,
    }


def test_a_bot_is_marked_on_every_page(warden, ana, sign_up):
    robo = sign_up("robo")
    ok(robo.post("/me/bot"))
    quarrel(warden, ana, robo)
    cleanups.clear_up(warden, Order(people=[robo.user], sanction="suspension"), "Spam.")
    Delivery.objects.update(status="failed", finished_at=timezone.now())
    browser = browser_of(warden)
    pages = crawl(browser)
    order = {"people": [robo.user.id], "sanction": "ban"}
    pages["preview"] = browser.get(reverse("admin:cleanup_preview"), order)
    chat = reverse("admin:chat", args=[Report.objects.exclude(match=None).first().match_id])
    pages[chat] = browser.post(chat, {"reason": "a look"})
    pages["/admin/audit/"] = browser.get("/admin/audit/")

    assert ',"robo",' in pages.pop("/admin/audit.csv").text
    shown = {url: strip_tags(page.text) for url, page in pages.items() if ".csv" not in url}
    assert re.findall(r".{0,30}robo(?! \(bot\)).{0,30}", "\n".join(shown.values())) == []
    for url in ("/admin/", "/admin/audit/", "/admin/deliveries/", "/admin/clear-ups/", "preview"):
        assert "robo (bot)" in shown[url], url


@pytest.mark.parametrize("is_superuser", [False, True])
def test_no_page_breaks_or_shows_markup_or_a_secret(world, warden, is_superuser):
    User.objects.filter(pk=warden.pk).update(is_superuser=is_superuser)
    browser = browser_of(warden)
    pages = crawl(browser)
    assert {resolve(urlsplit(url).path).url_name for url in pages} == PAGES
    for match in Match.objects.all():
        url = reverse("admin:chat", args=[match.id])
        pages[url] = browser.post(url, {"reason": "a look"})
    order = {"people": list(User.objects.values_list("pk", flat=True)), "sanction": "ban"}
    pages["preview"] = browser.get(reverse("admin:cleanup_preview"), order)

    for url, page in pages.items():
        assert page.status_code == 200, url
        assert "no-store" in page["Cache-Control"]
        assert [secret for secret in world.secrets if secret in page.text] == [], url
        if page["Content-Type"].startswith("text/html"):
            assert "<xss" not in page.text, url
            assert not holds_cards(page.context[0].flatten()), url
    assert sum("&lt;xss&gt;" in page.text for page in pages.values()) > len(PAGES)


def test_a_moderator_who_plays_sees_no_cards_in_their_own_match(warden, ana, bobo):
    match = start(ana, bobo)
    assert holds_cards(match)
    User.objects.filter(pk=ana.user.pk).update(is_staff=True, is_superuser=True)
    page = browser_of(ana.user).get(reverse("admin:match", args=[match["id"]]))
    assert "a match of your own" in page.text
    assert not holds_cards(page.context[0].flatten())


def test_a_player_is_refused_everywhere(world, stranger):
    browser = browser_of(stranger.user)
    for _, url in addresses(**ids_in(world)):
        assert browser.get(url, follow=True).status_code == 403, url
        assert browser.post(url, {"reason": "mine"}, follow=True).status_code == 403, url


def test_odd_queries_and_forms_break_nothing(world, warden):
    browser = browser_of(warden)
    for name, url in addresses(**ids_in(world)):
        for value in ODD:
            send = browser.get if name in PAGES | PREVIEWS else browser.post
            page = send(url, dict.fromkeys(FIELDS, value), follow=value == MARKUP)
            assert page.status_code in (200, 302), (url, value)
            assert "<xss" not in page.text or name == "audit_csv", url
            browser.cookies.pop("messages", None)


def test_each_filter_of_the_audit_trail_takes_anything(warden):
    browser = browser_of(warden)
    for field in ("actor", "user", "action", "match", "since", "until"):
        for value in ODD:
            assert browser.get("/admin/audit.csv", {field: value}).status_code == 200


def test_what_is_not_there_is_not_found(warden):
    browser = browser_of(warden)
    form = {"reason": "why", "kind": "warning", "hours": 1, "seen": 1, "sure": 1}
    for name, url in addresses():
        if ROUTES[name].pattern.converters:
            page = browser.get(url) if name in PAGES else browser.post(url, form, follow=True)
            assert page.status_code == 404 or '<li class="error">' in page.text, url


def test_lists_take_no_more_queries_as_they_grow(warden, ana, bobo, sign_up):
    def queries(url):
        with CaptureQueriesContext(connection) as made:
            assert browser.get(url).status_code == 200
        return len(made)

    browser, report = browser_of(warden), quarrel(warden, ana, bobo)
    urls = [reverse(f"admin:{name}") for name in LISTS]
    urls += [reverse("admin:person", args=[ana.user.id]), f"/admin/reports/{report['id']}/"]
    few = {url: queries(url) for url in urls}
    for number in range(3):
        quarrel(warden, ana, sign_up(f"rude{number}"))
    assert {url: queries(url) for url in urls} == few
