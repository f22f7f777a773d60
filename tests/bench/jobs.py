"""The parts of a measure that need Django. `rig.inside` runs them beside a server."""

import random
import sys
import time
from functools import partial
from statistics import median

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

from accounts.auth import tokens
from accounts.models import Tally, User
from games.clubs import services
from games.models import Match
from games.store import log
from games.tournaments import creation
from games.tournaments.models import Entry
from kariba_site.celery import SWEEPS, app
from kariba_site.moderation.models import Report
from tests.bench.day_matches import running_matches
from tests.bench.fill import fill
from tests.bench.readers import readers
from tests.support import clubs, tournaments

__all__ = [
    "fill",
    "forget_rate_limits",
    "idle_sweep",
    "large_club",
    "open_swiss",
    "readers",
    "replays",
    "running_matches",
    "slowest_list",
]

LISTS = """
    / /?page=10 /reports/ /reports/?page=100 /sanctions/ /signals/ /deliveries/ /apps/
    /people/ /people/?page=1000 /people/?q=player999 /people/?q=nobody
    /matches/ /matches/?page=1000 /matches/?status=waiting /matches/?status=annulled
    /matches/?player=player0 /matches/?player=player0&status=active
    /audit/ /audit/?page=1000 /audit/?user=player0 /audit/?action=ban /audit/?until=2020-01-01
"""


def forget_rate_limits():
    Tally.objects.all().delete()


def median_seconds(call, repeats, pause=0):
    waits = []
    for _ in range(repeats):
        time.sleep(pause)
        began = time.perf_counter()
        call()
        waits.append(time.perf_counter() - began)
    return median(waits)


def idle_sweep():
    """Every task that beat starts each few seconds, with nothing due."""
    app.loader.import_default_modules()
    return median_seconds(lambda: [app.tasks[name]() for name in SWEEPS], 100, pause=0.02)


def crawl(libraries, *arguments):
    sys.path.append(libraries)  # for pytest, which the access tests' tables import
    from tests.bench import crawler  # noqa: PLC0415

    call_command("migrate", verbosity=0)
    return crawler.crawl(*arguments)


def replays(*match_ids):
    matches = [Match.objects.get(pk=each) for each in match_ids]
    return [median_seconds(partial(log.replayed, match), 50) for match in matches]


def slowest_list():
    """The seconds and the path of the panel's slowest page."""
    settings.STAFF_MFA = False
    browser = Client(headers={"host": "127.0.0.1"})
    browser.force_login(User.objects.create_superuser("operator"))
    busiest = User.objects.named("player0")
    report = Report.objects.filter(about=busiest.id).earliest("created_at")

    def seconds(path):
        def load():
            answer = browser.get(f"/admin{path}")
            assert answer.status_code == 200, (path, answer.status_code)

        return median_seconds(load, 3)

    paths = [*LISTS.split(), f"/people/{busiest.id}/", f"/reports/{report.id}/"]
    return max((seconds(path), path) for path in paths)


def cookies_of(user):
    browser = Client()
    browser.force_login(user)
    return "; ".join(f"{name}={each.value}" for name, each in browser.cookies.items())


def large_club(members, matches):
    """Such a club's id, with its organiser's cookies."""
    with transaction.atomic():
        [user] = tournaments.users(1, "organiser")
        club = services.create(user, "A large club").id
        clubs.history(club, clubs.crowd(club, members - 1), matches, random.Random(1))
    if connection.vendor == "postgresql":  # as autovacuum would have by then
        connection.cursor().execute("ANALYZE")
    return {"id": str(club), "cookies": cookies_of(user)}


@transaction.atomic
def open_swiss(players, rounds):
    """A full tournament that waits for its start, with what signs its players in.

    The first of them organises it, and has a browser's cookies too.
    """
    users = tournaments.users(players, "entrant")
    tournament = creation.create(users[0], "A large field", "swiss", rounds=rounds)
    Entry.objects.bulk_create(Entry(tournament=tournament, user=user) for user in users)
    return {
        "id": str(tournament.id),
        "organiser": str(users[0].id),
        "tokens": {str(user.id): tokens.issue(user).secret for user in users},
        "cookies": cookies_of(users[0]),
    }
