import re

import pytest

from games.analysis import services
from games.bots.hard import player as hard
from tests.support.api import play_out, start


def url(match, tail=""):
    return f"/matches/{match['id']}{tail}"


def draft_in(answer):
    return re.findall(r'name="option" value="([\d-]+)"', answer.text)


def one_card(view, least=0):
    return f"{view['game']['hand'][0]}-1-0-{least}"


def confirm(browser, view, *options, **more):
    form = {"turn": view["turn"], "option": options, "next": url(view), **more}
    return browser.post(url(view, "/plan/confirm"), form, follow=True)


@pytest.fixture
def waiting(ana, bobo):
    """Bobo's view, while Ana is to move."""
    return bobo.view(start(ana, bobo, visibility="public"))


def test_only_a_player_who_waits_is_offered_a_plan(browse, ana, bobo, stranger, waiting):
    assert "Plan your next move" in browse(bobo).get(url(waiting)).text
    for other in (ana, stranger):
        assert "Plan your next move" not in browse(other).get(url(waiting)).text
        assert browse(other).get(url(waiting, "/plan")).url == url(waiting)
        assert 'id="add"' not in browse(other).post(url(waiting, "/plan"), {"turn": 1}).text
        confirm(browse(other), waiting, one_card(waiting))
        assert other.view(waiting)["plan"] is None


def test_a_draft_is_built_and_put_in_order_and_nothing_is_ready(browse, bobo, waiting):
    browser, hand = browse(bobo), waiting["game"]["hand"]

    def press(draft, **fields):
        form = {"turn": 1, "option": draft, "when": "chase", "least": 3, **fields}
        return draft_in(browser.post(url(waiting, "/plan"), form))

    other = f"{hand[0]}-2-0-1"
    draft = press([other], add="", hand=hand[0])
    assert draft == [other, one_card(waiting, 3)]
    assert press(draft, earlier=1) == draft[::-1]
    assert press(draft, remove=0) == draft[1:]
    assert press(draft, add="", hand=hand[0], when="always") == [*draft, one_card(waiting)]
    assert press(draft, add="") == press(draft, add="", hand=[1, 2]) == draft
    assert bobo.view(waiting)["plan"] is None


def test_one_tap_covers_every_chase_of_two_or_more(browse, ana, bobo):
    view = bobo.view(start(ana, bobo))
    draft = draft_in(browse(bobo).post(url(view, "/plan"), {"turn": 1, "any_chase": ""}))
    confirm(browse(bobo), view, *draft)
    options = bobo.view(view)["plan"]["options"]
    assert len({(each["animal"], each["count"]) for each in options}) == 5
    assert {each["min_chase"] for each in options} == {2}


def test_a_plan_stays_in_its_players_view_alone_until_dropped(browse, ana, bobo, waiting):
    browser = browse(bobo)
    assert "Your plan is ready" in confirm(browser, waiting, one_card(waiting)).text
    assert draft_in(browser.get(url(waiting, "/plan"))) == [one_card(waiting)]
    assert "Your plan" not in browse(ana).get(url(waiting)).text
    table = browser.post(url(waiting, "/plan/drop"), {"turn": 1}, follow=True)
    assert "Your plan" not in table.text
    assert bobo.view(waiting)["plan"] is None


def test_dropping_a_plan_that_was_played_says_so(browse, ana, bobo, waiting):
    confirm(browse(bobo), waiting, one_card(waiting))
    ana.move(waiting)
    table = browse(bobo).post(url(waiting, "/plan/drop"), {"turn": 1}, follow=True).text
    assert "Your turn came before the plan was dropped." in table
    assert "Your plan was played" in table


def test_cards_that_were_picked_but_not_added_hold_the_confirmation_back(browse, bobo, waiting):
    answer = confirm(browse(bobo), waiting, one_card(waiting), hand=waiting["game"]["hand"][-1])
    assert "not in the plan" in answer.text
    assert bobo.view(waiting)["plan"] is None


def test_a_late_plan_says_how_late_it_is(browse, ana, bobo, stranger):
    view = stranger.view(start(ana, bobo, stranger))
    browser, option = browse(stranger), one_card(view)
    for mover, words, kept in (
        (ana, "Someone has just moved.", [option]),
        (bobo, "Your turn has come", [option]),
        (stranger, "a turn that has passed", []),
    ):
        mover.move(view)
        answer = confirm(browser, view, option)
        assert words in answer.text
        assert draft_in(answer) == kept
        assert stranger.view(view)["plan"] is None


@pytest.mark.parametrize(
    "options", [[], ["x"], ["9-1-0-0"], ["1-8-0-0"], ["1-1-3-0"], ["1-1-0-0"] * 9]
)
def test_a_bad_draft_is_refused_in_words(browse, bobo, waiting, options):
    assert 'role="alert"' in confirm(browse(bobo), waiting, *options).text
    assert bobo.view(waiting)["plan"] is None


def test_the_table_says_why_a_plan_was_passed_over_until_the_next_move(browse, ana, bobo, waiting):
    confirm(browse(bobo), waiting, one_card(waiting, 3))
    ana.move(waiting)
    table = browse(bobo).get(url(waiting)).text
    assert "Your plan was not played" in table
    assert "would have chased nothing." in table
    assert "Your plan" not in browse(ana).get(url(waiting)).text
    bobo.move(waiting)
    assert "Your plan" not in browse(bobo).get(url(waiting)).text


def test_the_list_the_replay_and_the_analysis_mark_a_planned_move(
    browse, ana, bobo, waiting, monkeypatch
):
    monkeypatch.setattr(hard, "appraise", lambda view, played: (played, -1 / view["turn"]))
    confirm(browse(bobo), waiting, one_card(waiting))
    ana.move(waiting)
    browser, mark = browse(ana), "planned"
    assert browser.get(url(waiting)).text.partition('id="moves"')[2].count(mark) == 1
    play_out(waiting, ana, bobo)
    frames = [browser.get(url(waiting, f"/replay?turn={turn}")).text for turn in (1, 2)]
    assert [mark in frame for frame in frames] == [False, True]
    browser.post(url(waiting, "/replay/analysis"))
    while services.sweep():
        pass
    panel = browser.get(url(waiting, "/replay/analysis"), headers={"HX-Request": "true"}).text
    assert [mark in line for line in panel.split("?turn=")[1:]] == [False, True, False]
