import re

import pytest

from games import wording
from games.notifications import inbox
from games.notifications.models import Notification
from tests.support.api import ok, play_out, start
from tests.support.forms import form_for

LIVE = {"HX-Request": "true"}


def url(match, tail=""):
    return f"/matches/{match['id']}{tail}"


def offered(page, source):
    return [int(card) for card in re.findall(rf'name="{source}" value="(\d)"', page)]


def moves(player, match):
    return [event for event in player.events(match) if event["type"] == "move_played"]


def test_the_mover_is_offered_their_hand_and_the_open_row(browse, ana, bobo):
    view = start(ana, bobo, variant="open_play")
    answer = browse(ana).get(url(view))
    assert offered(answer.text, "hand") == view["game"]["hand"]
    assert offered(answer.text, "open") == view["game"]["open"]
    assert "no-store" in answer["Cache-Control"]


@pytest.mark.parametrize("tail", ["", "/board?since=0"])
def test_each_viewer_sees_no_hand_but_their_own(browse, ana, bobo, stranger, tail):
    view = start(ana, bobo, visibility="public")

    def cards_shown(player):
        page = browse(player).get(url(view, tail)).text
        return [int(card) for card in re.findall(r'class="card a(\d)"', page)][8:]  # past the piles

    assert cards_shown(bobo) == bobo.view(view)["game"]["hand"]
    assert cards_shown(stranger) == []


def test_a_private_table_is_hidden_from_strangers_and_visitors(browse, ana, bobo, stranger):
    view = start(ana, bobo)
    assert browse(stranger).get(url(view)).status_code == 404
    assert browse(stranger).get(url(view, "/board?since=0")).status_code == 404
    assert browse(stranger).post(url(view, "/move"), form_for(view)).status_code == 404
    assert browse().get(url(view))["Location"].startswith("/login?next=")


def test_a_move_may_take_cards_from_the_open_row(browse, ana, bobo):
    view = start(ana, bobo, variant="open_play")
    move = [move for move in view["legal_moves"] if move["from_open"]][-1]
    assert browse(ana).post(url(view, "/move"), form_for(view, move))["Location"] == url(view)
    (made,) = moves(ana, view)
    assert all(made[fact] == move[fact] for fact in ("animal", "count", "from_open"))


def test_a_form_sent_twice_makes_one_move_though_the_turn_has_come_round(browse, ana, bobo):
    view = start(ana, bobo)
    browse(ana).post(url(view, "/move"), form_for(view), headers=LIVE)
    bobo.move(view)
    again = browse(ana).post(url(view, "/move"), form_for(view), headers=LIVE)
    assert "You played" in again.text
    assert len(moves(ana, view)) == 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"hand": []}, "Choose at least one card."),
        ({"hand": [1, 2]}, "Choose cards of one animal."),
        ({"hand": [9]}, "Choose cards of one animal."),
        ({"hand": [1] * 6}, "and the move needs 6."),
        ({"turn": 7}, "The match has moved on."),
        ({"turn": "²"}, "out of date"),
        ({"seq": "9" * 5000}, "out of date"),
    ],
)
def test_a_bad_move_is_explained_at_the_table(browse, ana, bobo, change, words):
    view = start(ana, bobo)
    answer = browse(ana).post(url(view, "/move"), form_for(view) | change, follow=True)
    assert words in answer.text
    assert answer.redirect_chain == [(url(view), 302)]
    assert moves(ana, view) == []


def test_the_preview_tells_what_a_move_would_chase(browse, ana, bobo):
    view = start(ana, bobo)
    mover = ana
    while not (chases := [move for move in view["legal_moves"] if move["captures"]]):
        mover = (ana, bobo)[mover.move(view)["to_move"]]
        view = mover.view(view)
    move = chases[0]
    label = f'data-label="{move["animal"]}x{move["count"]}"'
    preview = browse(mover).get(url(view)).text.split(label)[1].split("</span>")[0]
    assert f"and chase away {wording.cards(**move['captures'])}" in preview


def test_moves_are_new_until_they_have_been_looked_at(browse, ana, bobo, clock):
    view = start(ana, bobo)
    seq = ana.move(view)["seq"]
    Notification.objects.create(
        user=bobo.user, type="your_turn", match_id=view["id"], at=view["updated_at"]
    )
    client = browse(bobo)
    assert ">new<" in client.get(url(view)).text
    assert client.post(url(view, "/seen"), {"seq": seq}).status_code == 204
    assert ">new<" not in client.get(url(view)).text
    assert inbox.count_unread(bobo.user) == 0


def test_the_next_match_is_another_where_it_is_my_turn(browse, ana, bobo):
    here, waiting_for_me = start(ana, bobo), start(ana, bobo)
    start(bobo, ana)
    ana.move(here)
    assert f'href="{url(waiting_for_me)}"' in browse(ana).get(url(here)).text
    ana.move(waiting_for_me)
    assert "next-match" not in browse(ana).get(url(here)).text


def test_a_game_s_result_is_shown_as_the_next_begins(browse, ana, bobo):
    view = start(ana, bobo, games=2)
    while not view["results"]:
        view = (ana, bobo)[view["to_move"]].move(view)
    page = browse(ana).get(url(view)).text
    assert "Game 1 is over" in page
    assert "".join(f"<td>{score}</td>" for score in view["results"][0]["scores"]) in page


def test_a_finished_match_offers_a_rematch_and_the_replay(browse, ana, bobo):
    view = play_out(start(ana, bobo), ana, bobo)
    page = browse((ana, bobo)[view["winners"][0]]).get(url(view)).text
    assert ("You win!" if len(view["winners"]) == 1 else "You share first place!") in page
    assert 'form="again"' in page
    assert url(view, "/replay") in page


def test_one_who_resigned_is_told_who_won(browse, ana, bobo):
    view = start(ana, bobo)
    ok(ana.post(url(view, "/resign")))
    assert "бобо wins" in browse(ana).get(url(view)).text


def test_a_match_called_off_before_the_deal_has_a_page(browse, ana):
    view = ana.create()
    ana.post(url(view, "/leave"))
    assert "This match was called off" in browse(ana).get(url(view)).text
