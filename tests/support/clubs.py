"""Clubs for tests, and their past matches as rows with no log."""

import uuid
from datetime import timedelta

from django.db import connection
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


def copy(row, **changes):
    """Inserts copies of a row with these fields' values, many times faster than the ORM would."""
    meta, quote = row._meta, connection.ops.quote_name
    changed = [meta.get_field(name) for name in changes]
    kept = [quote(each.column) for each in meta.fields if each not in (*changed, meta.pk)]
    columns = ", ".join([quote(each.column) for each in changed] + kept)
    values = ", ".join(["%s"] * len(changed) + kept)
    rows = zip(*changes.values(), strict=True)
    if connection.vendor == "sqlite":  # which keeps an id as text
        rows = ([getattr(value, "hex", value) for value in each] for each in rows)
    with connection.cursor() as cursor:
        # Read from its own table, the row would be sought among ever more copies.
        table, key = meta.db_table, getattr(row.pk, "hex", row.pk)
        cursor.execute(f"CREATE TEMPORARY TABLE one AS SELECT * FROM {table} WHERE id = '{key}'")
        cursor.executemany(f"INSERT INTO {table} ({columns}) SELECT {values} FROM one", list(rows))
        cursor.execute("DROP TABLE one")


def history(club_id, users, count, rng):
    """Stores finished matches, an hour apart, with ties, forfeits and bots among them.

    Gives each one's end and places, oldest first.
    """
    now, matches, seats, told = timezone.now(), [], [], []
    for age in range(count, 0, -1):
        players, at, match = rng.choice((2, 2, 3, 4)), now - timedelta(hours=age), uuid.uuid4()
        stamp = connection.ops.adapt_datetimefield_value(at)
        matches.append((match, match.hex[:16], players, stamp, stamp, stamp))
        totals, places = [rng.randrange(10, 16) for _ in range(players)], []
        for number, (drawn, total) in enumerate(
            zip(rng.sample(users, players), totals, strict=True)
        ):
            user, bot = (None, "easy") if number and rng.random() < 0.1 else (drawn.id, None)
            status = rng.choice(FORFEITED) if rng.random() < 0.1 else "playing"
            rank = 1 + sum(other > total for other in totals)
            seats.append((match, number, user, bot, status, total, rank, stamp))
            places.append(Place(user, rank, total, status in FORFEITED))
        told.append((at, places))

    terms = {"games": 1, "variant": "standard", "turn_seconds": 60, "on_timeout": "forfeit"}
    terms |= {"players": 2, "visibility": "private", "rated": False, "status": "finished"}
    model = Match.objects.create(
        club_id=club_id, seq=1, turn=1, created_at=now, updated_at=now, **terms
    )
    seat = Seat.objects.create(match=model, number=0, misses=0, total=0)
    for row, names, rows in (
        (model, "id join_code players created_at updated_at finished_at", matches),
        (seat, "match number user bot status total rank ended_at", seats),
    ):
        copy(row, **dict(zip(names.split(), zip(*rows, strict=True), strict=True)))
    seat.delete()
    model.delete()
    return told
