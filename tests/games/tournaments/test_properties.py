"""Whole tournaments with seeded mishaps, whose standings must equal a plain recount."""

import random
from collections import Counter, defaultdict
from fractions import Fraction

import pytest

from games.engine.settings import Settings
from games.models import Match
from games.services import rulings
from games.store import log
from games.tournaments import selectors, services
from games.tournaments.verify import verify
from kariba_site.users import erasure
from tests.support import tournaments as t

CASES = [
    *(("round_robin", 2, size) for size in (2, 3, 6)),
    *(("swiss", 2, size) for size in (2, 3, 5, 8)),
    *(("swiss", 3, size) for size in (4, 7)),
    *(("swiss", 4, size) for size in (5, 10)),
]


def recount(tournament, seated):
    """Works the standings out from the matches' logs, and who was seen to sit in them."""
    points, played, cards, met = defaultdict(Fraction), Counter(), Counter(), defaultdict(set)
    for match_id, players in seated.items():
        state = log.load(match_id).state
        for seat, player in enumerate(players if state.status == "finished" else ()):
            others = [rank for at, rank in enumerate(state.ranks) if at != seat]
            halves = sum(
                (rank > state.ranks[seat]) + (rank >= state.ranks[seat]) for rank in others
            )
            if state.seats[seat].status == "playing":
                points[player] += Fraction(halves, 2 * len(others))
            played[player] += 1
            cards[player] += state.totals[seat]
            met[player] |= set(players) - {player}
    for players in tournament.pairings.filter(match=None).values_list("players", flat=True):
        points[players[0]] += 1
    merits = {
        number: (points[number], sum(points[other] for other in met[number]), cards[number])
        for number in range(tournament.entries.count())
    }
    return {
        number: (
            1 + sum(other > own for other in merits.values()),
            *map(float, own),
            played[number],
        )
        for number, own in merits.items()
    }


def shown(tournament):
    columns = ("rank", "points", "opponents_points", "cards", "played")
    return {row["number"]: tuple(map(row.get, columns)) for row in selectors.standings(tournament)}


def rule(match, ruling):
    with log.locked(match.id) as table:
        ruling(table)


def mishap(rng, tournament, match, organiser):
    seat = rng.choice([each for each in match.seats.all() if each.status == "playing"])
    rng.choice(
        [
            lambda: services.leave(seat.user, tournament.id),
            lambda: services.remove(organiser, tournament.id, seat.user.username),
            lambda: erasure.erase(seat.user),
            lambda: t.forfeit(match, seat.number),
            lambda: t.forfeit(match, seat.number, "timed_out"),
            lambda: rule(match, rulings.abort),
        ]
    )()


@pytest.mark.parametrize(("kind", "seats", "size"), CASES)
def test_the_standings_equal_a_recount_whatever_happens(db, kind, seats, size):
    rng, (organiser, *players) = random.Random(f"{kind}{seats}{size}"), t.users(size + 1)
    tournament = t.running(players, kind, organiser, match=Settings(players=seats))
    numbers, seated = dict(tournament.entries.values_list("user", "number")), {}
    while tournament.status == "running":
        this_round = t.active(tournament)
        seated |= {m.id: [numbers[seat.user_id] for seat in m.seats.all()] for m in this_round}
        if kind == "swiss":
            byes = tournament.pairings.filter(round=tournament.round, match=None)
            placed = [*(seated[m.id] for m in this_round), *(each.players for each in byes)]
            still_in = tournament.entries.filter(status="playing").values_list("number", flat=True)
            assert sorted(number for table in placed for number in table) == sorted(still_in)
        while matches := t.active(tournament):
            if rng.random() < 0.3:
                mishap(rng, tournament, matches[0], organiser)
            else:
                t.score(matches[0], [rng.randrange(10, 13) for _ in range(matches[0].players)])
        assert shown(tournament) == recount(tournament, seated)
        tournament = t.swept(tournament)
        for match in Match.objects.filter(status="finished").order_by("round", "pairing__number"):
            if rng.random() < 0.15:
                rule(match, rulings.annul)

    tournament, counted = t.swept(tournament), recount(tournament, seated)
    assert (tournament.status, verify(tournament.id)) == ("finished", [])
    assert shown(tournament) == counted
    stored = {each.number: (each.rank, each.points) for each in tournament.entries.all()}
    assert stored == {number: row[:2] for number, row in counted.items()}
