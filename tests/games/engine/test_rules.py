import pytest

from games.engine import errors, events, payloads, rules
from games.engine.cards import Animal
from games.engine.events import Move
from games.engine.replay import replay
from tests.support.positions import after, created, finished, position, started, whole_log

ONE_MOUSE, TOO_MANY = Move(Animal.MOUSE, 1), Move(Animal.MOUSE, 9)


@pytest.mark.parametrize(
    ("totals", "forfeited", "ranks"),
    [
        ((10, 30, 20), [], (3, 1, 2)),
        ((20, 20, 5), [], (1, 1, 3)),
        ((9, 4, 4, 1), [], (1, 2, 2, 4)),
        ((50, 0), [0], (2, 1)),
        ((50, 40, 1, 1), [0, 1], (4, 3, 1, 1)),
    ],
)
def test_equal_totals_share_a_place_and_forfeits_come_last(totals, forfeited, ranks):
    assert rules.ranks(totals, forfeited) == ranks


def test_the_highest_sum_wins_and_not_the_most_games():
    scores = [(21, 20), (21, 20), (10, 30)]
    log = [events.GameFinished(number, game, "") for number, game in enumerate(scores, 1)]
    assert rules.finish(replay(log, started(games=3))) == events.MatchFinished(
        totals=(52, 70), ranks=(2, 1), winners=(1,)
    )


def test_the_first_seat_moves_on_by_one_with_each_game():
    log = whole_log(players=3, games=4, first_seat=1)
    assert [event.first_seat for event in log if event.type == "game_started"] == [1, 2, 0, 1]


def test_repeating_a_move_adds_nothing_even_after_the_match():
    state = finished()
    made = state.moves[3]
    assert rules.decide(state, made.seat, made.turn, made.move) == []


def test_only_the_same_move_by_the_same_seat_is_a_repeat():
    state = after(position([1, 1, 5]), ONE_MOUSE)
    for seat, move in [(1, ONE_MOUSE), (0, Move(Animal.MOUSE, 2))]:
        with pytest.raises(errors.StaleTurn):
            rules.decide(state, seat, 1, move)


@pytest.mark.parametrize(
    ("state", "seat", "turn", "error"),
    [
        (replay([created()]), 1, 999, errors.MatchNotActive),
        (finished(), 1, 999, errors.MatchNotActive),
        (started(), 1, 999, errors.StaleTurn),
        (started(), 1, 0, errors.StaleTurn),
        (started(), 1, 1, errors.NotYourTurn),
        (started(), 0, 1, errors.IllegalMove),
    ],
)
def test_a_move_with_several_faults_is_refused_for_the_first(state, seat, turn, error):
    with pytest.raises(error):
        rules.decide(state, seat, turn, TOO_MANY)


def test_leaving_frees_a_seat_but_the_creator_leaving_aborts():
    state = replay([created(players=3), events.PlayerJoined(0), events.PlayerJoined(1, "x")])
    left = replay(rules.leave(state, 1), state)
    assert (rules.free_seat(left), left.entropy) == (1, ("", "", ""))
    with pytest.raises(errors.MatchNotActive):
        rules.free_seat(replay(rules.leave(state, 0), state))


def test_seats_are_fixed_once_the_match_starts():
    with pytest.raises(errors.MatchFull):
        rules.free_seat(started())
    with pytest.raises(errors.MatchStarted):
        rules.leave(started(), 1)


@pytest.mark.parametrize("lost", [0, 3, 10])
def test_a_log_with_an_event_missing_does_not_replay(lost):
    log = whole_log()
    with pytest.raises(errors.BrokenLog):
        replay(log[:lost] + log[lost + 1 :])


@pytest.mark.parametrize(
    "stored",
    [("player_left", 2, {"seat": 1}), ("player_flew", 1, {"seat": 1}), ("player_left", 1, {})],
)
def test_an_unknown_or_damaged_payload_is_refused(stored):
    with pytest.raises(errors.BrokenLog, match=stored[0]):
        payloads.decode(*stored)
