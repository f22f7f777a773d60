"""Fills a PostgreSQL database in bulk, for benchmarks of lists. Set Django up first.

Matches get their rows and seats but no log of their own, so they can be listed and not opened. No
deadline has passed, so a sweep leaves them alone. The users are `player0` and so on.
"""

import json
import random
from datetime import timedelta
from itertools import islice

from django.db import connection, transaction
from django.utils import timezone

from accounts.models import Letter, User
from games.models import Match, Seat
from kariba_site.moderation.models import AuditEntry, Report, Sanction

DAYS = 365  # over which the history is spread
BATCH = 5000
SETTINGS = {"games": 1, "variant": "standard", "turn_seconds": 172800, "on_timeout": "autoplay"}

# Each match gets as many events as its row says, from the longest real log, to weigh on the index.
BALLAST = """
    INSERT INTO games_event (match_id, seq, type, version, payload, at)
    SELECT m.id, e.seq, e.type, e.version, e.payload, m.updated_at
    FROM (
        SELECT * FROM games_match WHERE id NOT IN (SELECT match_id FROM games_event) ORDER BY id
    ) m
    JOIN games_event e ON e.seq <= m.seq
    WHERE e.match_id = (SELECT match_id FROM games_event ORDER BY seq DESC LIMIT 1)
"""


def insert(model, rows):
    """Rows are dicts of the same fields, as the driver takes them. Other fields get defaults."""
    if not rows:
        return
    given = [model._meta.get_field(name) for name in rows[0]]
    rest = [f for f in model._meta.concrete_fields if f not in given and not f.primary_key]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in rest]
    columns = [f'"{field.column}"' for field in (*given, *rest)]
    target = f'"{model._meta.db_table}" ({", ".join(columns)})'
    values = ((*row.values(), *defaults) for row in rows)
    with connection.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in values:
            copy.write_row(row)


class World:
    """Seeded, so that two runs measure the same rows."""

    def __init__(self, size):
        self.random = random.Random(1)
        self.now = timezone.now()
        self.people = [self.new_id() for _ in range(size)]

    def new_id(self):
        return f"{self.random.getrandbits(128):032x}"

    def past(self, days=DAYS):
        return str(self.now - timedelta(days=self.random.uniform(0, days)))

    def future(self):
        return str(self.now + timedelta(days=self.random.uniform(1, 2)))

    def someone(self):
        """The first play most: a tenth of the people have about half of the seats."""
        return self.people[int(len(self.people) * self.random.random() ** 3)]

    def users(self):
        for number, user in enumerate(self.people):
            name = f"player{number}"
            yield {"id": user, "username": name, "username_key": name, "password": "!"}

    def table(self):
        """A match and its seats."""
        status = self.random.choices(["finished", "active", "waiting"], [90, 8, 2])[0]
        size, players = self.random.choice([2, 2, 2, 3, 4]), []
        while len(players) < size:
            players = list(dict.fromkeys([*players, self.someone()]))
        at, due = (self.past(), None) if status == "finished" else (self.past(1), self.future())
        forfeit = status == "finished" and self.random.random() < 0.1
        turn = 0 if status == "waiting" else self.random.randint(1 if due or forfeit else 30, 40)
        match = {"id": self.new_id(), "join_code": self.new_id()[:16], **SETTINGS}
        match |= {"created_at": at, "updated_at": at, "due_at": due, "status": status}
        match |= {"players": size, "turn": turn, "seq": turn + size, "rated": turn % 2 == 1}
        match["visibility"] = self.random.choice(["public", "private"])
        match["to_move"], match["deadline"] = (0, due) if status == "active" else (None, None)
        return match, [self.seat(match, *each, forfeit) for each in enumerate(players)]

    def seat(self, match, number, user, forfeit):
        over, status = match["status"] == "finished", "playing"
        if number == match["players"] - 1 and forfeit:
            status = self.random.choice(["resigned", "timed_out"])
        if number and match["status"] == "waiting":
            status, user = "open", None
        seat = {"match": match["id"], "number": number, "user": user, "status": status}
        seat |= {"misses": 0, "total": 20 - number if over else 0}
        seat["ended_at"] = match["updated_at"] if over else None
        seat["rank"] = number + 1 if over else None
        seat["turns_taken"] = match["turn"] // match["players"] if over else 0
        seat["turns_missed"] = int(over and (status == "timed_out" or self.random.random() < 0.05))
        return seat

    def report(self, seats):
        """One in ten is open."""
        reporter, reported = (seat["user"] for seat in seats[:2])
        at, is_open = self.past(), self.random.random() < 0.1
        copy = {"user_id": reported, "username": "player", "message": None, "chat": []}
        report = {"id": self.new_id(), "reporter": reporter, "reported": reported}
        report |= {"about": reported, "match": seats[0]["match"], "reason": "stalling"}
        report |= {"copy": json.dumps(copy), "created_at": at}
        report["status"], report["closed_at"] = ("open", None) if is_open else ("closed", at)
        return report

    def sanction(self):
        """The user's own row is left alone, so it bars nobody."""
        kind = self.random.choice(["warning", "mute", "suspension", "note"])
        until = self.future() if self.random.random() < 0.1 else self.past()
        sanction = {"id": self.new_id(), "user": self.someone(), "by": self.people[-1]}
        return sanction | {
            "kind": kind,
            "reason": "Rude.",
            "created_at": self.past(),
            "until": until,
        }

    def audit_entry(self):
        action = self.random.choice(["claim", "close", "warning", "mute", "lift"])
        entry = {"at": self.past(), "actor": self.people[-1], "user": self.someone()}
        return entry | {"action": action, "reason": "Rude."}

    def failed_letter(self):
        letter = {"id": self.new_id(), "user": self.someone(), "address": "gone@mail.example"}
        return letter | {"kind": "verify", "status": "failed", "finished_at": self.past()}


def fill(size):
    """`size` users, matches and audit entries, a tenth as many reports, and fewer of the rest."""
    world = World(size)
    tables = (world.table() for _ in range(size))
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # no checks of foreign keys
        insert(User, list(world.users()))
        while batch := list(islice(tables, BATCH)):
            insert(Match, [match for match, _ in batch])
            insert(Seat, [seat for _, seats in batch for seat in seats])
            insert(Report, [world.report(seats) for _, seats in batch[::10] if seats[1]["user"]])
        insert(Sanction, [world.sanction() for _ in range(size // 20)])
        insert(AuditEntry, [world.audit_entry() for _ in range(size)])
        insert(Letter, [world.failed_letter() for _ in range(size // 100)])
        cursor.execute(BALLAST)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # now, so that it does not start during a measure
        cursor.execute("CHECKPOINT")
