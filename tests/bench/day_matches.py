"""The real matches of which the `day` measure makes its copies. Set Django up first."""

import random

from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.auth import tokens
from accounts.models import User
from games.engine.cards import Animal
from games.engine.events import Move
from games.engine.view import state_view
from games.notifications.models import Delivery, Notification
from games.services.play import play
from games.store import log
from tests.support.api import Player, start

MATCHES_BY_GAMES = {1: 26, 3: 10, 5: 2, 9: 2}
SEATS = (2, 2, 3, 2, 2, 2, 4, 2)
MOVES_IN_A_GAME = 48
LONGEST_GAME = 64  # the first match is played up to its last move, so that the day has endings


def player(name):
    user = User.objects.create(username=name, email=f"{name}@mail.example", email_verified=True)
    person = Player(tokens.issue(user).secret, user)
    person.client.defaults["HTTP_HOST"] = "127.0.0.1"
    return person


def play_on(match_id, people, moves, chance):
    """Makes random moves, but never the last of the match."""
    state = log.load(match_id).state
    for _ in range(moves):
        legal = chance.choice(state_view(state, state.to_move)["legal_moves"])
        move = Move(Animal(legal["animal"]), legal["count"], legal["from_open"])
        with transaction.atomic():
            state = play(people[state.to_move].user, match_id, state.turn, move).table.state
            if state.is_over:
                transaction.set_rollback(True)
                return


def running_matches(notices):
    """Makes a new site with matches of each length, at evenly spread points. Gives their number.

    Each keeps the `notices` of its last moves, as mailed, and the reminder for its present turn.
    """
    call_command("migrate", verbosity=0)
    settings.NUDGES = settings.RATE_LIMITS = False
    chance = random.Random(1)
    plan = [(games, (n + 0.5) / of) for games, of in MATCHES_BY_GAMES.items() for n in range(of)]
    for number, (games, share) in enumerate(plan):
        people = [player(f"p{number}s{seat}") for seat in range(SEATS[number % len(SEATS)])]
        match = start(*people, games=games)
        moves = round(share * games * MOVES_IN_A_GAME) if number else LONGEST_GAME
        play_on(match["id"], people, moves, chance)
    Notification.objects.filter(at=None, turn__lt=F("match__turn")).delete()
    Notification.objects.filter(seq__lte=F("match__seq") - notices).delete()
    told, now = Notification.objects.exclude(at=None), timezone.now()
    told.update(due_at=None)
    Delivery.objects.bulk_create(
        Delivery(notification=each, channel="email", status="sent", attempts=1, finished_at=now)
        for each in told
    )
    return len(plan)
