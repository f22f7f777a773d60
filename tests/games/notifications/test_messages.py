import pytest

from games import wording
from games.engine.cards import Animal
from games.notifications.messages import compose
from games.notifications.models import Notification
from tests.support.api import ok, play_out, start

pytestmark = pytest.mark.usefixtures("clock")


def told(player, kind, match=None):
    player.user.refresh_from_db()
    return compose(Notification(user=player.user, type=kind, match_id=match and match["id"]))


def play(player, match):
    move = player.view(match)["legal_moves"][0]
    player.move(match, move)
    return Animal(move["animal"]).counted(move["count"])


def test_a_turn_tells_the_local_deadline_and_only_what_happened_since_ones_move(ana, bobo):
    ok(ana.patch("/me", {"time_zone": "Europe/Sofia"}))
    match = start(ana, bobo, first_seat=1)
    *_, last = [play(player, match) for player in (bobo, ana, bobo)]
    message = told(ana, "your_turn", match)
    assert message.title == "Your turn against бобо"
    deadline, move = message.lines
    assert deadline == "Move by Saturday 9 January 2027, 14:00 (Europe/Sofia)."
    assert move.startswith(f"бобо played {last}.")
    assert message.url == f"http://testserver/matches/{match['id']}"
    assert message.data["match"] == match["id"]
    assert message.data["deadline"] == ana.view(match)["deadline"]


def test_messages_about_matches_with_different_deals_read_the_same(ana, bobo):
    first, second = (told(ana, "your_turn", start(ana, bobo)) for _ in range(2))
    assert (first.title, first.lines) == (second.title, second.lines)
    assert first.data | {"match": None} == second.data | {"match": None}


def test_a_stand_ins_move_is_told(ana, bobo, clock):
    match = start(ana, bobo)
    clock.wait(days=2, seconds=1)
    move = ana.events(match)[-1]
    played = Animal(move["animal"]).counted(move["count"])
    assert told(ana, "stand_in_moved", match).lines == (f"A stand-in played {played} for you.",)
    assert told(bobo, "your_turn", match).lines[1] == f"A stand-in played {played} for ana."


def test_the_end_tells_the_totals(ana, bobo):
    match = start(ana, bobo)
    first, second = (seat["total"] for seat in play_out(match, ana, bobo)["seats"])
    lines = told(ana, "match_finished", match).lines
    assert lines[1:3] == (
        "The last card was played.",
        f"Cards chased: ana ({first}), бобо ({second}).",
    )
    assert not any("Cards chased" in line for line in lines[3:])


def test_a_resignation_names_the_winner(ana, bobo):
    match = start(ana, bobo)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    assert told(ana, "match_finished", match).lines == ("You win!", "бобо resigned.")
    assert told(bobo, "match_finished", match).lines == ("ana wins", "You resigned.")


def test_an_aborted_match_has_no_result(ana):
    match = ana.create()
    ana.post(f"/matches/{match['id']}/leave")
    message = told(ana, "match_finished", match)
    assert message.title == "Your match was called off"
    assert message.lines == ("You called the match off before it began.",)


def test_someone_without_a_seat_is_told_no_moves(ana, bobo, stranger):
    match = start(ana, bobo)
    ana.move(match)
    assert told(stranger, "a_later_type", match).lines == ()


def test_a_long_story_keeps_its_end():
    view = {"you": 0, "seats": [{"bot": None, "username": None}]}
    games = [{"type": "game_finished", "game_number": n, "scores": [n]} for n in range(1, 21)]
    lines = wording.since_last_move(view, games)
    assert (len(lines), lines[0], lines[-1]) == (
        13,
        "…",
        "Game 20 ended. Cards chased: Player 1 (20).",
    )


def test_a_capture_is_told():
    view = {"you": 0, "seats": [{}, {"bot": "easy"}]}
    move = {"type": "move_played", "seat": 1, "auto": False, "animal": 1, "count": 3}
    [line] = wording.since_last_move(view, [move | {"captured": {"animal": 8, "count": 1}}])
    assert line == "Easy bot played 3 mice. That chased away 1 elephant."


@pytest.mark.parametrize(
    ("kind", "word"), [("test", "test"), ("webhook_disabled", "switched off"), ("later", "News")]
)
def test_a_notification_about_no_match_has_words_too(ana, kind, word):
    message = told(ana, kind)
    assert word in message.title
    assert message.data == {"match": None}


def test_a_message_tells_what_the_whole_log_would(ana, bobo):
    match = start(ana, bobo, games=2)
    for _ in range(5):
        play(ana, match), play(bobo, match)
    ok(ana.post(f"/matches/{match['id']}/abort"))
    for _ in range(5):  # events that no message tells of
        ok(ana.delete(f"/matches/{match['id']}/abort"))
        ok(ana.post(f"/matches/{match['id']}/abort"))
    view = ana.view(match)
    events = [each for each in ana.events(match) if each["type"] in wording.TOLD]
    [line] = wording.since_last_move(view, events)
    assert told(ana, "your_turn", match).lines[1:] == (line,)
