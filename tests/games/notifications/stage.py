"""All that players, moderators and the clock can do to a match, one step to a method."""

from datetime import timedelta
from types import SimpleNamespace

from django.utils import timezone

from games.models import Match
from games.ratings import services as ratings
from games.services import repairs, rulings
from games.store import log
from kariba_site.moderation import sanctions
from tests.support.api import ok, play_out, start
from tests.support.staff import Staff
from tests.support.tournaments import organise

DAY = 24 * 3600


class Stage(SimpleNamespace):
    """ana hosts and moves first, and bobo is her opponent."""

    def by(self, player, path, body=None, method="POST"):
        answer = player.call(method, f"/matches/{self.match['id']}/{path}", body)
        assert answer.status_code < 300, answer.content

    def rule(self, ruling, *more):
        with log.locked(self.match["id"]) as table:
            ruling(table, *more)

    def open(self, **options):
        self.match = self.ana.create(players=3, first_seat=0, **options)

    def start(self, **options):
        self.match = start(self.ana, self.bobo, turn_seconds=DAY, **options)

    def start_strict(self):
        self.start(on_timeout="forfeit")

    def start_three(self):
        self.match = start(self.ana, self.bobo, self.cleo)

    def open_one_too_many(self):
        for _ in range(ratings.MATCHES_A_WEEK):
            start(self.ana, self.bobo, rated=True, first_seat=None)
        self.match = self.ana.create(rated=True)

    def start_tournament(self):
        self.tournament = organise(self.cleo, self.ana, self.bobo, start=True)
        (self.match,) = self.ana.every("/matches")

    def cancel_tournament(self):
        ok(self.cleo.post(f"{self.tournament['path']}/cancel"))

    def invite(self):
        self.by(self.ana, "invite", {"username": "bobo"})

    def join(self):
        self.bobo.join(self.match)

    def leave(self):
        self.by(self.bobo, "leave")

    def remove(self):
        self.by(self.ana, "remove", {"username": "bobo"})

    def block(self):
        ok(self.bobo.put("/me/blocks/ana"), 204)

    def call_off(self):
        self.by(self.ana, "leave")

    def fill(self):
        self.by(self.ana, "bots", {"level": "easy"})

    def move(self):
        self.ana.move(self.match)

    def reply(self):
        self.bobo.move(self.match)

    def play_out(self):
        play_out(self.match, self.ana, self.bobo)

    def resign(self):
        self.by(self.bobo, "resign")

    def rematch(self):
        self.match = ok(self.ana.post(f"/matches/{self.match['id']}/rematch"))

    def offer(self):
        self.by(self.bobo, "abort")

    def withdraw(self):
        self.by(self.bobo, "abort", method="DELETE")

    def agree(self):
        self.by(self.ana, "abort")

    def decline(self):
        self.by(self.ana, "abort/decline")

    def give_time(self):
        self.by(self.bobo, "more-time", {"seconds": 5400})

    def write(self):
        self.by(self.bobo, "messages", {"text": "Hello"})

    def miss(self):
        self.clock.wait(days=1, seconds=1)

    def expire(self):
        self.clock.wait(days=15)

    def outage(self):
        self.clock.outage(days=2)

    def run_fast(self):
        self.clock.step(30 * DAY)

    def set_back(self):
        self.clock.step(-30 * DAY)

    def go_away(self):
        assert self.ana.post("/me/vacation").status_code < 300

    def come_back(self):
        assert self.ana.delete("/me/vacation").status_code < 300

    def ban(self):
        self.clock.skip(hours=23, minutes=30)
        sanctions.give(Staff.hired("mod").user, self.ana.user, "ban", "Be kind.")
        self.clock.wait(minutes=31)

    def extend(self):
        self.rule(rulings.extend, 7200)

    def abort(self):
        self.rule(rulings.abort)

    def annul(self):
        self.rule(rulings.annul)

    def expel_host(self):
        self.rule(rulings.remove, self.ana.user)

    def repair(self):
        since = timezone.now() - timedelta(hours=3)
        Match.objects.update(set_aside_at=since, postponed_until=since)
        repairs.recheck()

    def expel(self):
        self.rule(rulings.remove, self.bobo.user)
