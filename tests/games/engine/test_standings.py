import pytest

from games.engine import standings
from games.engine.standings import POINT, Place, Row


@pytest.mark.parametrize(
    ("ranks", "points"),
    [
        ([1, 2], [1, 0]),
        ([1, 1], [1 / 2, 1 / 2]),
        ([1, 2, 3], [1, 1 / 2, 0]),
        ([1, 1, 3], [3 / 4, 3 / 4, 0]),
        ([1, 2, 3, 4], [1, 2 / 3, 1 / 3, 0]),
        ([1, 2, 2, 2], [1, 1 / 3, 1 / 3, 1 / 3]),
        ([1, 1, 3, 3], [5 / 6, 5 / 6, 1 / 6, 1 / 6]),
    ],
)
def test_a_match_is_worth_the_share_of_seats_beaten(ranks, points):
    assert [standings.worth(rank, ranks) / POINT for rank in ranks] == points


def test_a_forfeited_seat_gets_nothing_even_ahead_of_another():
    assert standings.worth(2, [1, 2, 3], forfeited=True) == 0


def test_rank_goes_by_points_then_opponents_points_then_cards():
    matches = [
        [Place("a", 1, 30), Place("b", 2, 20)],
        [Place("c", 1, 40), Place("d", 2, 10)],
        [Place("b", 1, 25), Place("e", 2, 15)],
    ]
    assert standings.table(matches) == [
        Row(1, "b", 1, 2, 1, 45),
        Row(2, "a", 1, 1, 1, 30),
        Row(3, "c", 1, 1, 0, 40),
        Row(4, "e", 0, 1, 1, 15),
        Row(5, "d", 0, 1, 1, 10),
    ]


def test_equal_rows_share_a_rank_and_keep_their_order():
    rows = standings.table([], players="cab", byes="b")
    assert [(row.rank, row.player, row.points, row.played) for row in rows] == [
        (1, "b", 1, 0),
        (2, "c", 0, 0),
        (2, "a", 0, 0),
    ]


def test_a_seat_with_no_player_is_beaten_but_gets_no_row():
    rows = standings.table([[Place(None, 1, 30), Place("a", 2, 20), Place(None, 3, 5)]])
    assert rows == [Row(1, "a", 0.5, 1, 0, 20)]


def test_someone_met_twice_counts_once():
    rows = standings.table([[Place("a", 1, 3), Place("b", 2, 1)]] * 2)
    assert [(row.points, row.opponents_points) for row in rows] == [(2, 0), (0, 2)]
