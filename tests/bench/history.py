"""Gives two players a long history together, by copying the rows of two real matches."""

import uuid
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from games.chat.models import Message
from games.models import Event, Game, Match, Seat
from games.notifications import inbox
from games.notifications.models import Notification
from games.ratings.models import RatingChange
from tests.support.api import Player, ok, start

RUNNING, FINISHED, NOTICES, MESSAGES = 300, 5000, 20_000, 5000
MOVES = 14  # of a running match
OF_A_MATCH = (Seat, Game, Event, RatingChange, Notification)


def insert(model, rows):
    """Rows are dicts of the same fields. Those that are left out get their defaults."""
    fields = [each for each in model._meta.concrete_fields if not each.db_returning or each.null]
    fields += [each for each in model._meta.concrete_fields if each.has_db_default()]
    fields, database = list(dict.fromkeys(fields)), transaction.get_connection()
    values = [
        [
            each.get_db_prep_save(
                row[each.attname] if each.attname in row else each.get_default(), database
            )
            for each in fields
        ]
        for row in rows
    ]
    columns = ", ".join(f'"{each.column}"' for each in fields)
    target = f"{model._meta.db_table} ({columns})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        else:
            cursor.executemany(
                f"INSERT INTO {target} VALUES ({', '.join('%s' for _ in fields)})", values
            )


class History:
    """`player` and `rival` sit in every match, which is the worst case for what they share.

    The player has marked no notice as read: only what a match's end marks is.
    """

    def __init__(self, player, rival, chat_id):
        self.player, self.rival, self.chat_id = player, rival, chat_id
        one, other = Player.signed_up("model"), Player.signed_up("other-model")
        self.users = {one.user.id: player.id, other.user.id: rival.id}
        self.running = [self.played(one, other, MOVES + each)["id"] for each in (0, 1)]
        finished = self.played(one, other, 2, rated=True, visibility="public", first_seat=None)
        ok(other.post(f"/matches/{finished['id']}/resign"))
        self.finished, self.copies = finished["id"], 0
        told = Notification.objects.filter(user__in=self.users)
        with transaction.atomic():
            inbox.close_matches(list(told.filter(match=self.finished, type="match_finished")))
        told.filter(at=None).exclude(match__in=self.running, turn=F("match__turn")).delete()
        told.exclude(user=one.user).delete()
        told.exclude(at=None).update(due_at=None)

    @staticmethod
    def played(one, other, moves, **options):
        match = start(one, other, **options)
        for _ in range(moves):
            (one, other)[one.view(match)["to_move"]].move(match)
        return match

    @transaction.atomic
    def grow_to(self, share):
        """Adds what is missing from this share of the full history."""
        seats = self.player.seats
        running = round(RUNNING * share) - seats.filter(match__status="active").count()
        self.copy(self.finished, round(FINISHED * share) - seats.exclude(rank=None).count())
        self.copy(self.running[0], running // 2)
        self.copy(self.running[1], running - running // 2)
        self.add_notices(round(NOTICES * share) - self.player.notifications.count())
        self.add_messages(round(MESSAGES * share))

    def copy(self, match_id, count):
        match = Match.objects.values().get(pk=match_id)
        step = timedelta(minutes=20) if match["finished_at"] else timedelta(seconds=1)
        ages = {uuid.uuid4(): step * (self.copies + each) for each in range(count)}
        self.copies += count
        own = [{"id": new, "join_code": new.hex[:16]} for new in ages]
        insert(Match, [self.aged(match, ages[each["id"]]) | each for each in own])
        for model in OF_A_MATCH:
            rows = list(model.objects.filter(match=match_id).values())
            copies = (
                self.aged(row, timedelta() if model is Event else age)
                | {"match_id": new, "id": uuid.uuid4()}
                for new, age in ages.items()
                for row in rows
            )
            insert(model, copies)

    def aged(self, row, age):
        times = ("at", "created_at", "updated_at", "finished_at", "ended_at")
        people = {name: self.users[row[name]] for name in ("user_id", "actor_id") if row.get(name)}
        return row | people | {name: row[name] - age for name in times if row.get(name)}

    def add_notices(self, count):
        """More calls to move of turns gone by, in the running matches."""
        live = list(self.player.seats.filter(match__turn__gt=MOVES).values_list("match", flat=True))
        call, now = {"user_id": self.player.id, "type": "your_turn", "turn": 1}, timezone.now()
        own = (
            {"match_id": live[each % len(live)], "at": now - timedelta(minutes=each), "seq": 3}
            for each in range(count)
        )
        insert(Notification, (call | each for each in own))

    def add_messages(self, total):
        said = Message.objects.filter(match=self.chat_id).count()
        authors, alike = (self.player.id, self.rival.id), {"match_id": self.chat_id}
        own = (
            {"number": each, "author_id": authors[each % 2], "text": f"Well played, {each:05}!"}
            for each in range(said + 1, total + 1)
        )
        insert(Message, (alike | each for each in own))
