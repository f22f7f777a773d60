import pytest

from games.models import Match
from tests.support.api import fields_at_fault, ok, refusal, start

DEFAULTS = {
    "players": 2,
    "games": 1,
    "variant": "standard",
    "first_seat": None,
    "turn_seconds": 172800,
    "on_timeout": "autoplay",
    "visibility": "private",
    "rated": False,
    "reserve_seconds": 0,
    "pauses": [],
}
TAKEN = {
    "players": [3, 4],
    "games": [2, 9],
    "variant": ["open_play"],
    "first_seat": [None, 0, 1],
    "turn_seconds": [60, 30 * 86400],
    "reserve_seconds": [0, 30 * 86400],
    "pauses": [["nights"], ["nights", "weekends"]],
    "on_timeout": ["forfeit"],
    "visibility": ["public"],
}
REFUSED = {
    "players": [1, 5, True, 2.5, "2", None, 10**30],
    "games": [0, 10, True, [1]],
    "variant": ["", "Standard", None, {}, "\ud800"],
    "first_seat": [-1, 2, False, 10**30],
    "turn_seconds": [59, 30 * 86400 + 1, 90.5],
    "on_timeout": ["pass", 0],
    "visibility": ["friends", True],
    "entropy": ["x" * 65, "a\nb", "\0", "\ud800", 7, None],
    "rated": [0, "false"],
    "reserve_seconds": [-1, 30 * 86400 + 1, "60", None],
    "pauses": ["nights", ["lunch"], [["nights"]], [1], {"nights": 1}, None],
    "player": [2],
}


def cases(values):
    return [(name, value) for name in values for value in values[name]]


def test_the_creator_waits_in_seat_0_with_the_default_settings(ana):
    response = ana.post("/matches")
    match = ok(response, 201)
    assert match["settings"] == DEFAULTS
    assert (match["status"], match["you"], match["turn"]) == ("waiting", 0, 1)
    assert match["game"] is match["to_move"] is match["deadline"] is None
    seats = [(seat["username"], seat["status"]) for seat in match["seats"]]
    assert seats == [("ana", "playing"), (None, "open")]
    assert ok(ana.get(response["Location"])) == match


@pytest.mark.parametrize(("name", "value"), cases(TAKEN))
def test_each_option_is_kept(ana, name, value):
    match = ana.create(**{name: value})
    assert match["settings"] == DEFAULTS | {name: value}
    assert len(match["seats"]) == match["settings"]["players"]
    assert len(set(match["commitments"])) == match["settings"]["games"]


@pytest.mark.parametrize(("name", "value"), cases(REFUSED), ids=ascii)
def test_a_bad_option_is_refused_by_name(ana, name, value):
    assert fields_at_fault(ana.post("/matches", {name: value})) == [name]
    assert not Match.objects.exists()


def test_no_bots_and_no_guests_may_be_spelled_out(ana):
    assert ana.create(bots=[], invite=[], rated=False)["settings"] == DEFAULTS


def test_the_operator_sets_the_shortest_turn(ana, settings):
    settings.MIN_TURN_SECONDS = 1
    assert ana.create(turn_seconds=1)["settings"]["turn_seconds"] == 1


@pytest.mark.parametrize("entropy", [" e\u0301 ", "🦓" * 64])
def test_entropy_is_kept_exactly_as_sent(ana, entropy):
    assert ana.create(entropy=entropy)["seats"][0]["entropy"] == entropy


def test_the_chosen_seat_moves_first(ana, bobo):
    assert start(ana, bobo, first_seat=1)["to_move"] == 1


def test_otherwise_the_lot_decides(ana, bobo, monkeypatch):
    for lot in (0, 1):
        monkeypatch.setattr("secrets.randbelow", lambda seats, lot=lot: lot)
        assert start(ana, bobo, first_seat=None)["to_move"] == lot


def test_creating_needs_a_token(visitor):
    assert refusal(visitor.post("/matches")) == (401, "not_authenticated")
