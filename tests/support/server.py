"""The installed `kariba serve` in processes of its own, and people who play on it over HTTP."""

import contextlib
import os
import signal
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tests.support.installed import kariba
from tests.support.programs import need

ROOT = Path(__file__).parents[2]
TIMEOUT_SECONDS = 60
OUR_SETTINGS = ("KARIBA_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "PYTHON")
PASSWORD = "a long walk to the waterhole"


def wait_for(condition, seconds=TIMEOUT_SECONDS):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.02)
    return value


def race(calls):
    """Start the calls at the same moment, and return their results in order."""
    line = threading.Barrier(len(calls))

    def run(call):
        line.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


class Server:
    """It runs in `folder`, so it sees neither the developer's settings nor their .env file."""

    def __init__(self, folder, env=None, program=None, role="serve"):
        self.role = role  # or "web", to start the other parts with `part`
        self.folder = Path(folder)
        self.data_dir = self.folder / "data"
        self.log_path = self.folder / "serve.log"
        self.program = program or kariba()
        self.env = {
            **{key: value for key, value in os.environ.items() if not key.startswith(OUR_SETTINGS)},
            "KARIBA_DATA_DIR": str(self.data_dir),
            "KARIBA_RATE_LIMITS": "off",
            **(env or {}),
        }
        self.port = 0  # any free one at first, and the same one after a restart
        self.process = None
        self.http = httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=False, verify=False)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_error):
        self.http.close()
        if self.process:
            self.kill()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self.log_path.read_text()

    def _launch(self, arguments, until):
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*self.program, *arguments],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                umask=0o022,
            )
        wait_for(lambda: until in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log

    def start(self):
        self._launch([self.role, "--port", str(self.port)], until="/api/v1/docs")
        self.port = int(self.log.split("listening on http://127.0.0.1:")[1].split()[0])
        self.http.base_url = self.url
        assert self.http.get("/healthz").status_code == 200, self.log
        return self

    def stop(self):
        """SIGTERM to the supervisor. Returns its exit code."""
        self.process.terminate()
        return self.process.wait(TIMEOUT_SECONDS)

    def kill(self):
        """`kill -9` for the supervisor and all its children at once."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def children(self):
        """The ids of the children that still run, whether or not their supervisor does."""
        listing = subprocess.check_output([need("ps"), "-Ao", "pid=,pgid=,stat="], text=True)
        rows = (line.split() for line in listing.splitlines())
        group = str(self.process.pid)
        return {int(pid) for pid, pgid, stat in rows if pgid == group != pid and stat[0] != "Z"}

    def command(self, *arguments):
        """Run another `kariba` command with this server's settings."""
        return subprocess.run(
            [*self.program, *arguments],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def part(self, *arguments):
        """`worker` or `beat` with this server's settings, to use in a `with`."""
        return Part(self, arguments)

    def wait_until_ready(self):
        wait_for(lambda: self.http.get("/readyz").status_code == 200)

    def player(self):
        return Player(self.http)

    def match(self, **settings):
        """A started two-player match, and its players by seat."""
        first, second = self.player(), self.player()
        match = first.create(**settings)
        second.join(match).raise_for_status()
        return first.view(match), [first, second]


class Part(Server):
    """A command that runs beside a server, and serves no port."""

    def __init__(self, server, arguments):
        super().__init__(server.folder, server.env, server.program)
        self.arguments = arguments
        self.log_path = self.folder / f"{arguments[0]}-{uuid.uuid4().hex[:8]}.log"

    def start(self):
        self._launch(self.arguments, until="Kariba is ")
        return self


class Player:
    def __init__(self, http):
        self.http = http
        self.username = f"player-{uuid.uuid4().hex[:12]}"
        account = {"username": self.username, "password": PASSWORD}
        token = http.post("/api/v1/auth/register", json=account).raise_for_status().json()["token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def get(self, path, **params):
        return self.http.get(f"/api/v1{path}", params=params, headers=self.headers)

    def post(self, path, body=None, headers=None, **options):
        headers = self.headers | (headers or {})
        return self.http.post(f"/api/v1{path}", json=body, headers=headers, **options)

    def put(self, path, body):
        return self.http.put(f"/api/v1{path}", json=body, headers=self.headers)

    def delete(self, path):
        return self.http.delete(f"/api/v1{path}", headers=self.headers)

    def create(self, **settings):
        return self.post("/matches", settings).raise_for_status().json()

    def join(self, match):
        return self.post(f"/matches/{match['id']}/join", {"code": match["join_code"]})

    def view(self, match):
        return self.get(f"/matches/{match['id']}").raise_for_status().json()

    def move(self, match, move):
        return self.post(f"/matches/{match['id']}/moves", move)

    def events(self, match, kind):
        """All of the match's events of one type."""
        found, after = [], 0
        path = f"/matches/{match['id']}/events"
        while page := self.get(path, after=after).raise_for_status().json()["results"]:
            found += page
            after = page[-1]["seq"]
        return [event for event in found if event["type"] == kind]


def moves_of(match, players):
    """Play on to the end, yielding each move once the server has accepted it."""
    view = players[0].view(match)
    while view["status"] == "active":
        player = players[view["to_move"]]
        move = player.view(match)["legal_moves"][-1]
        view = player.move(match, move).raise_for_status().json()
        yield move
