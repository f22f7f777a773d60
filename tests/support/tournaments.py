"""Making tournaments, and bringing their matches to an end with few moves."""

from accounts.auth import tokens
from accounts.models import User
from games.engine import endings, rules
from games.engine.events import GameFinished
from games.engine.replay import apply
from games.services.advance import advance, stand_in_move
from games.services.creation import create_paired
from games.store import log
from games.tournaments import creation, selectors, services
from games.tournaments.models import Tournament
from games.tournaments.sweep import sweep
from tests.support.api import Player, ok


def organise(organiser, *players, start=False, **options):
    """A tournament through the API, as its organiser sees it, with its `path`."""
    body = {"name": "Winter league", "format": "round_robin", **options}
    made = ok(organiser.post("/tournaments", body), 201)
    path = f"/tournaments/{made['id']}"
    for player in players:
        ok(player.post(f"{path}/join", {"code": made["join_code"]}))
    return ok(organiser.post(f"{path}/start") if start else organiser.get(path)) | {"path": path}


def users(count, prefix="player"):
    """Accounts with no password or token, which are quick to make."""
    names = (f"{prefix}{number}" for number in range(count))
    return User.objects.bulk_create(User(username=each, username_key=each) for each in names)


def running(players, kind="swiss", organiser=None, **options):
    """A started tournament, through the services. The first player organises it unless told."""
    organiser = organiser or players[0]
    tournament = creation.create(organiser, "Winter league", kind, **options)
    for player in players:
        services.join(player, tournament.id, tournament.join_code)
    services.start(organiser, tournament.id)
    return swept(tournament)


def swept(tournament):
    """The tournament after the sweep has done all that is due."""
    while sweep():
        pass
    return Tournament.objects.get(pk=id_of(tournament))


def id_of(tournament):
    return tournament["id"] if isinstance(tournament, dict) else tournament.id


def active(tournament):
    """Its running matches, the leaders' table first."""
    return list(
        selectors.matches(Tournament.objects.get(pk=id_of(tournament))).filter(status="active")
    )


def forfeit(match, seat, reason="resigned"):
    with log.locked(match.id) as table:
        advance(table, endings.forfeit(table.state, seat, reason))


def score(match, cards):
    """Ends a match of one game with these `cards`. `kariba verify` would not accept its log."""
    with log.locked(match.id) as table:
        ended = GameFinished(1, tuple(cards), table.state.secrets[0])
        advance(table, [ended, rules.finish(apply(table.state, ended))])


def move(match):
    with log.locked(match.id) as table:
        state = table.state
        advance(table, rules.decide(state, state.to_move, state.turn, stand_in_move(state)))


def win_round(tournament, winners=()):
    """In each running match all resign but one: the first of `winners` there, or else seat 0."""
    for match in active(tournament):
        seated = [seat.user for seat in match.seats.all()]
        winner = next((each for each in winners if each in seated), seated[0])
        for seat in (at for at, user in enumerate(seated) if user != winner):
            forfeit(match, seat)
    return swept(tournament)


def table_of(tournament):
    """The points by name, best first."""
    rows = selectors.standings(Tournament.objects.get(pk=id_of(tournament)))
    return {row["username"]: row["points"] for row in rows}


def paired(settings, players):
    """A match with no host, as a tournament of its first player's would make it."""
    tournament = organise(Player(tokens.issue(next(iter(players))).secret))
    return create_paired(
        settings, players, tournament_id=tournament["id"], round_number=1, club_id=None
    )
