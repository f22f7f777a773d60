"""A tournament under way, on its own pages and on others."""

import csv
import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from games.tournaments import results, selectors
from games.tournaments.models import Tournament
from kariba_site.web.tournaments import tournament_page
from tests.support.tournaments import active, organise, running, score, swept, users, win_round


def test_the_cross_table_has_each_result_from_both_sides(ana, browse):
    held = running([ana.user, *users(3)], "round_robin")
    won, tied, *_ = (match for match in active(held) if match.seats.filter(user=ana.user))
    score(won, [30 if seat.user == ana.user else 10 for seat in won.seats.all()])
    score(tied, [20, 20])
    page = browse(ana).get(f"/tournaments/{held.id}")
    marks = [
        [cell and cell["mark"] for cell in row["cells"]] for row in page.context["cross_table"]
    ]
    assert marks[:2] == [[None, "½", *marks[0][2:]], ["½", None, None, None]]
    assert {(marks[0][at], marks[at][0]) for at in (2, 3)} == {("1", "0"), (None, None)}
    assert page.text.index('id="mine"') < page.text.index('id="standings"')
    assert len(page.context["mine"]) == 3


def test_the_page_is_sent_again_only_when_something_has_changed(ana, bobo, browse):
    held, browser = running([ana.user, bobo.user, *users(1)]), browse(ana)
    poll = re.search(r'hx-get="([^"]*/news[^"]*)"', browser.get(f"/tournaments/{held.id}").text)[1]
    assert browser.get(poll).status_code == 204
    win_round(held)
    assert "Round 2 of 3" in browser.get(poll).text
    assert "A bye" in browser.get(f"/tournaments/{held.id}/rounds/1").text
    assert browser.get(f"/tournaments/{held.id}/rounds/3").status_code == 404


def test_a_large_ones_kept_standings_follow_results_and_sanctions(ana, browse, monkeypatch):
    monkeypatch.setattr(results, "KEPT_FROM", 0)
    [rival], browser = users(1), browse(ana)
    held = running([ana.user, rival])

    def shown():
        rows = browser.get(f"/tournaments/{held.id}/standings").context["rows"]
        return {row["username"]: row["points"] for row in rows}

    assert shown() == {"ana": 0, rival.username: 0}
    win_round(held, [ana.user])
    assert shown() == {"ana": 1, rival.username: 0}
    User.objects.filter(pk=rival.pk).update(is_active=False)
    assert shown() == {"ana": 1, None: 0}


def test_an_outsider_gets_no_link_to_a_match_that_is_closed_to_them(ana, bobo, stranger, browse):
    path = organise(ana, ana, bobo, start=True, visibility="public")["path"]
    assert 'href="/matches/' in browse(bobo).get(path).text
    page = browse(stranger).get(path)
    assert (page.status_code, 'href="/matches/' in page.text) == (200, False)


def test_its_match_names_it_and_offers_no_time_or_calling_off(ana, bobo, browse):
    made, offers = organise(ana, ana, bobo, start=True), re.compile("/more-time|/abort")
    [match] = active(made)
    for browser in map(browse, (ana, bobo)):
        table = browser.get(f"/matches/{match.id}").text
        assert f'<a href="{made["path"]}"><bdi>Winter league' in table
        assert not offers.search(table)
        assert "Winter league" in browser.get("/").text
    assert f'href="{made["path"]}"' in browse(bobo).get("/inbox").text


def test_a_private_tournaments_public_match_does_not_name_it(ana, bobo, stranger, browse):
    [match] = active(organise(ana, ana, bobo, start=True, match={"visibility": "public"}))
    page = browse(stranger).get(f"/matches/{match.id}")
    assert (page.status_code, "Winter league" in page.text) == (200, False)


def test_a_league_shows_its_winner_there_next_season_and_on_the_profile(
    ana, bobo, stranger, browse
):
    first = win_round(running([ana.user, bobo.user], "round_robin", repeat=True), [bobo.user])
    second = Tournament.objects.get(season=2)
    page = browse(bobo).get(f"/tournaments/{first.id}").text
    assert f"First place:</b> <bdi>{bobo.user.username}" in page
    assert f"/tournaments/{second.id}" in page
    page = browse(bobo).get(f"/tournaments/{second.id}").text
    assert re.search(rf"Season 1:\s+<b><bdi>{bobo.user.username}", page)
    assert 'id="join-tournament"' in page
    assert "Winter league" in browse(ana).get(f"/users/{bobo.user.username}").text
    assert "Winter league" not in browse(stranger).get(f"/users/{bobo.user.username}").text


def test_its_name_is_reported_as_its_writers_words(ana, bobo, browse):
    browser = browse(bobo)
    query = browser.get(organise(ana, bobo)["path"]).context["report_query"]
    form = browser.get(f"/report?{query}").context["form"]
    assert (form["username"].value(), form["reason"].value()) == ("ana", "name")
    assert form["text"].value().startswith("Winter league")


def test_the_csv_is_marked_as_utf8_and_holds_no_formula(ana, browse):
    players = users(3)
    held = running(players, "round_robin", organiser=ana.user)
    for player, name in zip(players, ("Мария", "-1-1", "=1+1"), strict=True):
        User.objects.filter(pk=player.pk).update(username=name)
    path = f"/tournaments/{win_round(held, players[:1]).id}/standings.csv"
    file = browse(ana).get(path).content
    assert file == ana.get(path).content
    assert file.startswith(b"\xef\xbb\xbf")
    first, *rest = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
    assert (first["rank"], first["username"], first["points"]) == ("1", "Мария", "2")
    assert {row["username"] for row in rest} == {"'-1-1", "'=1+1"}


@pytest.mark.usefixtures("no_rate_limits")
def test_its_pages_take_as_many_queries_whatever_its_size(ana, browse):
    browser = browse(ana)

    def queries(size):
        held = swept(running([ana.user, *users(size - 1, f"of{size}-")]))
        counts = []
        for path in ("", "/standings", "/rounds/1", "/standings.csv"):
            browser.get(url := f"/tournaments/{held.id}{path}")
            with CaptureQueriesContext(connection) as made:
                assert browser.get(url).status_code == 200
            counts.append(len(made))
        return counts

    assert queries(2) == queries(24)


def test_a_result_leads_to_the_standings_for_those_who_may_see_them(ana, bobo, stranger, browse):
    made = organise(ana, ana, bobo, start=True, match={"visibility": "public"})
    (match,) = active(made)
    win_round(made)
    link = f'href="{made["path"]}#standings"'
    assert link in browse(bobo).get(f"/matches/{match.id}", follow=True).text
    watched = browse(stranger).get(f"/matches/{match.id}", follow=True)
    assert (watched.status_code, link in watched.text) == (200, False)


def test_my_matches_begin_with_my_turns_and_end_with_past_ones(ana, browse):
    held = running([ana.user, *users(4)], "round_robin")
    score(held.matches.filter(seats__user=ana.user).first(), [30, 20])
    mine = browse(ana).get(f"/tournaments/{held.id}").context["mine"]
    stages = [(row["status"] == "finished", row["to_move"] != row["you"]) for row in mine]
    assert stages == sorted(stages)
    assert (len(stages), len(set(stages))) == (4, 3)


def test_a_large_ones_page_shows_the_leaders_the_first_tables_and_me(ana, browse, monkeypatch):
    monkeypatch.setattr(tournament_page, "LEADERS", 2)
    monkeypatch.setattr(tournament_page, "TABLES", 1)
    others = users(7)
    held = win_round(running([ana.user, *others]), others)
    shown = browse(ana).get(f"/tournaments/{held.id}").context
    leaders = [row["username"] for row in selectors.standings(held)[:2]]
    assert [row["username"] for row in shown["standings"]] == [*leaders, "ana"]
    assert [len(table["seats"]) for table in shown["tables"]] == [2]
    assert (shown["has_more_players"], shown["has_more_tables"]) == (True, True)


def test_the_cross_tables_dot_is_explained_only_while_matches_are_played(ana, bobo, browse):
    league = running([ana.user, bobo.user], "round_robin")
    client, path = browse(bobo), f"/tournaments/{league.id}"
    assert "A dot is a match" in client.get(path).text
    win_round(league, [bobo.user])
    page = client.get(path).text
    assert ('id="cross-table"' in page, "A dot is a match" in page) == (True, False)
