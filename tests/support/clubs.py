"""Clubs for tests, and their past matches as rows with no log."""

import uuid
from datetime import timedelta

from django.utils import timezone

from accounts.models import User
from games.engine.standings import FORFEITED, Place
from games.models import Match, Seat
from tests.support.api import ok


def found(organiser, *members, **fields):
    """A club as its organiser sees it, with `path` besides."""
    club = ok(organiser.post("/clubs", {"name": "Thursday table", **fields}), 201)
    club["path"] = f"/clubs/{club['id']}"
    for member in members:
        join(member, club)
    return club


def join(player, club):
    return ok(player.post(f"{club['path']}/join", {"code": club["join_code"]}))


def roles(player, club):
    return {row["username"]: row["role"] for row in player.every(f"{club['path']}/members")}


def crowd(club_id, count):
    """Adds members who cannot sign in, and gives them."""
    names = [f"member-{uuid.uuid4().hex[:12]}" for _ in range(count)]
    users = User.objects.bulk_create(User(username=name, username_key=name) for name in names)
    memberships = User.memberships.rel.related_model
    memberships.objects.bulk_create(memberships(club_id=club_id, user=user) for user in users)
    return users


def history(club_id, users, count, rng):
    """Stores finished matches, an hour apart, with ties, forfeits and bots among them.

    Gives each one's end and places, oldest first.
    """
    now, matches, seats, told = timezone.now(), [], [], []
    for age in range(count, 0, -1):
        players, at = rng.choice((2, 2, 3, 4)), now - timedelta(hours=age)
        match = Match(
            club_id=club_id,
            join_code=uuid.uuid4().hex[:16],
            players=players,
            created_at=at,
            updated_at=at,
            finished_at=at,
            status="finished",
            games=1,
            variant="standard",
            turn_seconds=60,
            on_timeout="forfeit",
            visibility="private",
            rated=False,
            seq=1,
            turn=1,
        )
        totals, places = [rng.randrange(10, 16) for _ in range(players)], []
        for number, drawn in enumerate(rng.sample(users, players)):
            user = None if number and rng.random() < 0.1 else drawn
            status = rng.choice(FORFEITED) if rng.random() < 0.1 else "playing"
            rank = 1 + sum(other > totals[number] for other in totals)
            seat = Seat(match=match, number=number, user=user, status=status, misses=0)
            seat.ended_at = match.finished_at
            seat.total, seat.rank, seat.bot = totals[number], rank, None if user else "easy"
            seats.append(seat)
            places.append(Place(user and user.id, rank, seat.total, status in FORFEITED))
        matches.append(match)
        told.append((at, places))
    Match.objects.bulk_create(matches)
    Seat.objects.bulk_create(seats)
    return told
