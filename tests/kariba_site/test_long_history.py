"""A request costs what its page shows. The measure `crawl` times that; these keep its causes."""

import re
from uuid import uuid4

import pytest
from django.db import connection

from accounts.models import User
from games import selectors
from games.chat import services as chat
from games.clocks import sweep, vacation
from games.models import Match
from games.notifications import inbox
from games.store import log
from games.tournaments.models import Tournament
from games.tournaments.selectors import matches, own_matches
from kariba_site.users import erasure, profile
from kariba_site.web.room import context
from tests.accounts.test_operations import views
from tests.bench import crawler
from tests.support.api import ok, start
from tests.support.api_routes import OPERATIONS


def test_the_benchmark_crawls_or_excuses_every_route():
    """It takes the API's routes from the schema, which `test_access` holds to the URL table."""
    routes = {re.sub(r"<\w+:", "<", route) for route, _ in views()}
    routes = {each for each in routes if not each.startswith("api/")}
    excused = {each.split()[-1] for each in crawler.EXCUSED} - set(OPERATIONS)
    assert crawler.crawled_routes() | excused == routes


@pytest.mark.parametrize(
    ("rows", "index"),
    [
        (lambda user: selectors.my_matches(user, "active"), r"history \(user_id=\? AND ended_at="),
        (lambda user: selectors.my_matches_in_parts(user, "finished")[1], "INDEX history"),
        (inbox.unread, r"INDEX unread \(user_id=\? AND read="),
        (inbox.unread, r"about_match \(user_id=\? AND match_id=\? AND turn="),
        (lambda user: own_matches(uuid4(), user), "INDEX in_tournament"),
        (lambda user: matches(Tournament(id=uuid4()), player=user), "INDEX in_tournament"),
    ],
)
def test_a_list_starts_from_the_index_that_leaves_the_past_out(ana, rows, index):
    if connection.vendor == "sqlite":  # PostgreSQL's plans depend on the tables' sizes
        plan = rows(ana.user).explain()
        assert re.search(index, plan), plan
        assert "by_status" not in plan


def test_pages_of_ones_matches_run_on_from_the_live_ones_into_the_past(
    ana, bobo, monkeypatch, browse
):
    for _ in range(3):
        ok(bobo.post(f"/matches/{start(ana, bobo)['id']}/resign"))
        start(ana, bobo)
    whole = [str(match.id) for match in selectors.my_matches(ana.user)]
    for limit in (2, 3):
        assert [each["id"] for each in ana.every(f"/matches?limit={limit}")] == whole

    monkeypatch.setattr("kariba_site.web.paging.PAGE_SIZE", 2)
    browser = browse(ana)
    pages = [browser.get(f"/?page={number}").context["page"] for number in (1, 2, 3, 4)]
    assert [str(match.id) for page in pages for match in page] == whole + whole[:2]
    assert [page.has_next for page in pages] == [True, True, False, True]


@pytest.mark.parametrize("many", [0, inbox.MANY])
def test_the_unread_are_this_turns_call_and_the_results(ana, bobo, monkeypatch, many):
    monkeypatch.setattr(inbox, "MANY", many)
    ok(bobo.post(f"/matches/{start(ana, bobo)['id']}/resign"))
    match = start(ana, bobo)
    ana.move(match), bobo.move(match)
    found = [(each.type, each.turn) for each in inbox.unread_with_count(ana.user)[0]]
    assert found == [("your_turn", 3), ("match_finished", None)]
    assert inbox.count_unread(ana.user) == 2


def test_marking_all_as_read_writes_only_the_newest_results(ana, bobo, clock, monkeypatch):
    def finish():
        clock.wait(seconds=1)
        ok(bobo.post(f"/matches/{start(ana, bobo)['id']}/resign"))

    monkeypatch.setattr(inbox, "MANY", 1)
    for _ in range(4):
        finish()
    assert ok(ana.post("/me/notifications/read", {})) == {"unread": 0}
    assert ana.user.notifications.filter(type="match_finished", read=False).count() == 2
    assert all(each["read"] for each in ana.every("/me/notifications"))
    for count in range(3):
        page = ok(ana.get("/me/notifications?unread=true"))
        assert len(page["results"]) == page["unread"] == count
        finish()


def test_a_long_chat_is_read_a_page_at_a_time(ana, bobo, monkeypatch, browse):
    monkeypatch.setattr(context, "MESSAGES_ON_A_PAGE", 2)
    match, browser, pages = start(ana, bobo), browse(ana), []
    for number in range(5):
        chat.send(bobo.user, match["id"], f"word {number}")
    query = [""]
    while query:
        html = browser.get(f"/matches/{match['id']}/chat{query[0]}").text
        pages.append("".join(re.findall(r"word (\d)", html)))
        query = re.findall(r'(\?before=\d+)">Earlier', html)
    assert pages == ["34", "12", "0"]


def test_a_moderator_reads_a_long_chat_a_page_at_a_time(ana, bobo, client, settings, monkeypatch):
    monkeypatch.setattr("kariba_site.moderation.matches.CHAT_PAGE", 2)
    settings.STAFF_MFA, match = False, start(ana, bobo)
    for number in range(3):
        chat.send(bobo.user, match["id"], f"word {number}")
    client.force_login(User.objects.create_superuser("operator"))
    path, form = f"/admin/matches/{match['id']}/chat/", {"reason": "A report."}
    latest = client.post(path, form).text
    assert re.findall(r"word (\d)", latest) == ["1", "2"]
    assert 'name="before" value="2"' in latest
    earlier = client.post(path, form | {"before": 2}).text
    assert (re.findall(r"word (\d)", earlier), "Earlier messages" in earlier) == (["0"], False)


def test_a_vacation_leaves_many_matches_to_the_sweep(ana, bobo, monkeypatch):
    monkeypatch.setattr(vacation, "VISITED_AT_ONCE", 0)
    match = start(ana, bobo)
    before = log.load(match["id"]).deadline
    assert ok(ana.post("/me/vacation"))["active"]
    assert log.load(match["id"]).deadline == before
    sweep.sweep()
    assert (log.load(match["id"]).deadline - before).days >= 29


def test_a_new_name_leaves_many_matches_to_the_sweep(ana, bobo, monkeypatch):
    monkeypatch.setattr(profile, "BATCH", 1)
    start(ana, bobo), start(ana, bobo)
    before = dict(Match.objects.values_list("pk", "updated_at"))
    ok(ana.patch("/me", {"username": "anna"}))
    assert dict(Match.objects.values_list("pk", "updated_at")) == before
    profile.sweep()
    assert all(match.updated_at > before[match.pk] for match in Match.objects.all())
    ana.user.refresh_from_db()
    assert ana.user.looks_changed_at is None


def test_an_erasure_closes_the_account_and_leaves_many_matches_to_the_sweep(ana, bobo, monkeypatch):
    monkeypatch.setattr(erasure, "ERASED_AT_ONCE", 0)
    start(ana, bobo)
    erasure.erase(ana.user)
    assert (ana.get("/me").status_code, ana.user.seats.count()) == (401, 1)
    erasure.sweep()
    assert not ana.user.seats.exists()


@pytest.mark.parametrize("many", [1, 2, 3])
def test_unread_invitations_are_all_listed_and_counted(ana, bobo, monkeypatch, many):
    monkeypatch.setattr(inbox, "MANY", many)
    invitations = {bobo.create(invite=["ana"])["id"] for _ in range(3)}
    found, count = inbox.unread_with_count(ana.user)
    assert ({str(each.match_id) for each in found}, count) == (invitations, 3)
