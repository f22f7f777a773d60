import json
import subprocess

import pytest

from games.bots import levels
from games.store.verify import verify
from tests.support.api import fields_at_fault, ok, play_out_by_api, refusal
from tests.support.installed import kariba


@pytest.mark.parametrize("variant", ["standard", "open_play"])
def test_bots_take_the_last_seats_and_play_to_the_end(ana, bobo, variant):
    match = ana.create(players=4, bots=["easy", "normal"], games=2, variant=variant)
    assert [seat["bot"] for seat in match["seats"]] == [None, None, "easy", "normal"]
    bobo.join(match)
    assert play_out_by_api(match, ana, bobo)["status"] == "finished"
    assert not any(event.get("auto") for event in ana.events(match))
    assert verify(match["id"]) == []


def test_bots_of_different_levels_are_seated_one_by_one(ana):
    match = ana.create(players=4)
    path = f"/matches/{match['id']}/bots"
    view = ok(ana.post(path, {"level": "hard", "seat": 3}))
    assert ok(ana.post(path, {"level": "hard", "seat": 3})) == view
    for seat in (0, 3, 4):
        assert list(fields_at_fault(ana.post(path, {"level": "easy", "seat": seat}))) == ["seat"]
    ok(ana.post(path, {"level": "easy", "seat": 1}))
    view = ok(ana.post(path, {}))
    assert [seat["bot"] for seat in view["seats"]] == [None, "easy", "normal", "hard"]


def test_a_bot_that_starts_has_moved_by_the_time_the_match_is_shown(ana):
    match = ana.create(bots=["normal"], first_seat=1)
    assert (match["turn"], match["to_move"]) == (2, 0)


@pytest.mark.parametrize("bots", [["easy", "easy"], ["clever"], "easy", [1]])
def test_too_many_or_unknown_bots_are_invalid(ana, bots):
    assert refusal(ana.post("/matches", {"bots": bots})) == (400, "invalid")


def test_normal_takes_the_biggest_chase_with_the_fewest_cards():
    def move(count, chased):
        return {"count": count, "captures": chased and {"animal": 1, "count": chased}}

    moves = [move(1, None), move(3, 4), move(2, 4), move(1, 3)]
    view = {"turn": 1, "game": {"hand": []}, "legal_moves": moves}
    assert levels.choose("normal", view) == move(2, 4)


@pytest.mark.parametrize("level", ["easy", "normal"])
def test_a_choice_between_equal_moves_does_not_follow_from_the_hand(ana, level):
    view = ana.create(bots=["easy"], first_seat=0)
    view["legal_moves"] = [{"animal": animal, "count": 1, "captures": None} for animal in (1, 2)]
    assert {levels.choose(level, view)["animal"] for _ in range(64)} == {1, 2}


def run_bot(text):
    command = [*kariba(), "bot", "--level", "easy"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_the_bot_command_answers_each_view_with_a_move_that_can_be_posted(ana):
    matches = [ana.create(bots=["easy"], first_seat=0) for _ in range(2)]
    done = run_bot("\ufeff" + "\r\n\r\n".join(map(json.dumps, matches)))
    for match, line in zip(matches, done.stdout.splitlines(), strict=True):
        assert ana.move(match, json.loads(line))["turn"] == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{", "not JSON"), ("[]", "not a match view"), ('{"legal_moves": []}', "no legal moves")],
)
def test_the_bot_command_names_a_bad_line(line, cause):
    done = run_bot(line)
    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1
