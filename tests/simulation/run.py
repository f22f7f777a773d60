"""One run: play while things are killed, let the site settle, and then look for faults."""

import asyncio
import random
import time

import psycopg

from tests.simulation import audit
from tests.simulation.cluster import plan
from tests.simulation.entrants import PEOPLE, Entrants
from tests.simulation.players import Ledger, Pair

PROGRESS_SECONDS = 10


class Simulation:
    def __init__(self, options, cluster, receiver):
        self.options, self.cluster, self.receiver = options, cluster, receiver
        self.ledger, self.hooked = Ledger(), set()
        self.pairs = [self._pair(number) for number in range(options.pairs)]
        self.absent = self._pair(3 * options.pairs)  # a sleepy one
        self.entrants = [self._entrants(number) for number in range(options.tournaments)]
        self.began = time.monotonic()

    def _pair(self, number):
        """Every third pair is sleepy. Those, and every fourth, have a webhook for one seat."""
        players, sleepy = [self.cluster.site.player() for _ in range(2)], number % 3 == 0
        if sleepy or number % 4 == 1:
            self._hook(players[number % 2])
        dice = random.Random(f"{self.options.seed} {number}")
        return Pair(players, self.cluster.ports, self.ledger, dice, sleepy=sleepy)

    def _entrants(self, number):
        """The second of them has a webhook."""
        players = [self.cluster.site.player() for _ in range(PEOPLE)]
        self._hook(players[1])
        dice = random.Random(f"{self.options.seed} entrants {number}")
        return Entrants(players, self.cluster.ports, self.ledger, dice, first_kind=number)

    def _hook(self, player):
        url = f"{self.receiver.url}/{player.username}"
        player.post("/me/webhooks", {"url": url}).raise_for_status()
        self.hooked.add(player.username)

    @property
    def seconds(self):
        return time.monotonic() - self.began

    async def run(self):
        """The figures, and the faults by kind."""
        progress = asyncio.create_task(self._show_progress())
        self.playing = [asyncio.create_task(each.play()) for each in [*self.pairs, *self.entrants]]
        await asyncio.gather(self._kill(), self._step_the_clock())
        figures = {"seconds of play": round(self.seconds)}
        self.ledger.closing = True
        hanging = await self._finish(self.playing)
        found = await asyncio.to_thread(self._audit)
        faults = found.faults()
        last_moves = [asyncio.create_task(pair.play_once_more()) for pair in self.pairs]
        faults["matches stuck"] += hanging + await self._finish(last_moves)
        faults["unexpected answers"] = self.ledger.surprises
        faults["differences found by verify"] = await asyncio.to_thread(self._verify)
        progress.cancel()
        for each in [*self.pairs, self.absent, *self.entrants]:
            each.client.close()
        return figures | self._figures(found), faults

    def _figures(self, found):
        return {
            "moves": len(found.answered),
            "moves answered as repeats": sum(move[-1] == 200 for move in found.answered),
            "kills": self.cluster.kills.total(),
            "kills by kind": dict(self.cluster.kills),
            "steps of the clock": self.cluster.clock.steps,
            "answers": dict(self.ledger.outcomes),
            **found.figures(),
        }

    async def _kill(self):
        """Spreads the kills over the moves, and goes on until there are enough of both."""
        dice = random.Random(self.options.seed)
        share = self.options.moves / (self.options.kills + 1)
        for number, kind in enumerate(plan(self.options.kills, dice)):
            # Moves are made between any two kills, however long the last one took.
            due = max(share * (number + 0.5 + dice.random()), len(self.ledger.moves) + share / 4)
            if not await self._reach(due):
                return
            await asyncio.to_thread(self.cluster.kill, kind, dice)
        await self._reach(max(self.options.moves, len(self.ledger.moves) + share / 4))

    async def _step_the_clock(self):
        for number in range(self.options.clock_errors):
            await self.cluster.clock.go_wrong(number, self.absent.begin_and_leave)

    async def _reach(self, moves):
        while self.seconds < self.options.limit and not any(task.done() for task in self.playing):
            if len(self.ledger.moves) >= moves:
                return True
            await asyncio.sleep(0.02)
        return False

    async def _finish(self, tasks):
        give_up_at, done, hanging = time.monotonic() + self.options.settle, (), tasks
        while hanging and time.monotonic() < give_up_at:
            await asyncio.to_thread(self.cluster.revive)
            done, hanging = await asyncio.wait(tasks, timeout=1)
        for task in done:
            task.result()
        for task in hanging:
            task.cancel()
        return ["players still wait for an answer, or for a round"] * len(hanging)

    def _audit(self):
        """Audits one snapshot, once nothing is left to wait for or the time is up.

        A notice that was stamped by a fast clock does not look due until a sweep has pulled it
        back, so the audit itself says whether any is still to come.
        """
        give_up_at = time.monotonic() + self.options.settle
        seen = self.ledger, self.receiver.requests, self.hooked, self.cluster.outages
        with psycopg.connect(self.cluster.database_url) as database:
            database.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            while True:
                is_late = time.monotonic() >= give_up_at
                if is_late or not any(audit.unsettled(database)):
                    found = audit.Audit(database, *seen)
                    if is_late or not found.missing():
                        return found
                database.rollback()
                self.cluster.revive()
                time.sleep(0.2)

    def _verify(self):
        verified = self.cluster.run("verify")
        return [verified.stdout + verified.stderr] if verified.returncode else []

    async def _show_progress(self):
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            print(
                f"{self.seconds:4.0f} s: {len(self.ledger.moves)} moves, "
                f"{self.cluster.kills.total()} kills, {len(self.receiver.requests)} notices"
                f"{', settling and checking' if self.ledger.closing else ''}",
                flush=True,
            )
