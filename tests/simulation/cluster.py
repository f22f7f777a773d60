"""Two web servers, two workers, beat, Redis and PostgreSQL, and the ways to kill them."""

import contextlib
import os
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg

from tests.simulation.wall_clock import WallClock
from tests.support import installed
from tests.support.server import ROOT, Server
from tests.support.services import Postgres, Redis
from tests.support.turns import QUICK

OUTAGE_SECONDS = 3
NOTE_THE_TRUE_TIME = "ALTER TABLE games_event ADD stored_at timestamptz DEFAULT clock_timestamp()"
# A supervisor forks a new child at once, while a whole command takes seconds to start.
WEIGHTS = {
    "web process": 40,
    "worker process": 34,
    "beat process": 6,
    "whole web": 4,
    "whole worker": 4,
    "whole beat": 2,
    "redis": 5,
    "postgres": 5,
}


def plan(kills, dice):
    """What to kill, in order. Each kind comes once before any comes twice."""
    first = dice.sample(list(WEIGHTS), len(WEIGHTS))
    return (first + dice.choices(list(WEIGHTS), list(WEIGHTS.values()), k=kills))[:kills]


class Cluster(contextlib.ExitStack):
    def __init__(self, folder, patches, *, steps):
        super().__init__()
        self.folder, self.patches = folder, patches
        self.is_patched = bool(patches) or steps
        self.kills, self.clock = Counter(), WallClock(folder)
        self.outages = []  # when PostgreSQL was surely down for long enough to be given back

    def start(self):
        self.postgres, self.redis = self.enter_context(Postgres()), self.enter_context(Redis())
        self.database_url = self.postgres.new_database()
        webs = [self._web(number) for number in (1, 2)]
        self.site = webs[0]
        workers = [self.site.part("worker") for _ in range(2)]
        self.parts = {"web": webs, "worker": workers, "beat": [self.site.part("beat")]}
        self.commands = [part for parts in self.parts.values() for part in parts]
        for part in self.commands:
            self.push(part)
        migrated = self.run("migrate")
        assert migrated.returncode == 0, migrated.stderr
        with psycopg.connect(self.database_url) as database:
            database.execute(NOTE_THE_TRUE_TIME)
        with ThreadPoolExecutor(len(self.commands)) as pool:
            list(pool.map(lambda part: part.start(), self.commands))
        self.ports = [web.port for web in webs]

    def _web(self, number):
        env = QUICK | {
            **self.clock.env,
            "DATABASE_URL": self.database_url,
            "REDIS_URL": self.redis.url,
            "KARIBA_WEB_PROCESSES": "1",
            "KARIBA_OUTAGE_SECONDS": str(OUTAGE_SECONDS),
            "SIMULATION_PATCHES": " ".join(self.patches),
        }
        patched = (*installed.python(), ROOT / "tests/simulation/patched.py")
        program = patched if self.is_patched else installed.kariba()
        web = Server(self.folder, env, program, role="web")
        web.log_path = self.folder / f"web-{number}.log"
        return web

    def run(self, command):
        """Unlike `Server.command`, it gives `verify` the time that a long run needs."""
        return subprocess.run(
            [*self.site.program, command],
            cwd=self.folder,
            env=self.site.env,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    def kill(self, kind, dice):
        """Kills one thing of this kind, and sees that it comes back."""
        match kind.split():
            case ["postgres"]:
                self._crash_postgres(dice.choice([0, 0, OUTAGE_SECONDS + 0.5]))
            case ["redis"]:
                self.redis.kill()
                time.sleep(dice.random())
                self.redis.start()
            case ["whole", role]:
                self._restart(dice.choice(self.parts[role]))
            case [role, "process"]:
                self._kill_child(dice.choice(self.parts[role]), dice.random())
        self.kills[kind] += 1
        self.revive()

    def revive(self):
        """A supervisor gives up on a child that keeps dying. Then a service manager steps in."""
        for part in self.commands:
            if part.process.poll() is not None:
                self._restart(part)

    def _crash_postgres(self, seconds):
        self.postgres.kill()
        down = time.time()
        time.sleep(seconds)
        if seconds > OUTAGE_SECONDS:
            self.outages.append((down, time.time()))
        self.postgres.start()

    def _restart(self, part):
        part.kill()
        with (self.folder / "earlier.log").open("a") as earlier:
            earlier.write(part.log)
        part.start()

    def _kill_child(self, part, share):
        while True:
            children = sorted(part.children())
            with contextlib.suppress(IndexError, ProcessLookupError):
                return os.kill(children[int(share * len(children))], signal.SIGKILL)
            self.revive()
