"""Private PostgreSQL and Redis servers on free loopback ports. Also a pytest plugin."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.programs import need
from tests.support.server import PATIENCE_SECONDS, wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    """Runs inside `with`. After `stop` or `kill`, `start` brings it back on the same port."""

    stop_signal = signal.SIGTERM
    kill_signal = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.process = None
        self.run_as = {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="kariba-service-"))
        try:
            self.prepare()
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_error):
        if self.process:
            self.kill()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        log_path = self.folder / "log"
        with log_path.open("a") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=log, stderr=log, **self.run_as
            )
        wait_for(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log_path.read_text()
        return self

    def stop(self):
        self._end(self.stop_signal)

    def kill(self):
        self._end(self.kill_signal)

    def restart(self):
        self.stop()
        return self.start()

    def _end(self, number):
        self.process.send_signal(number)
        self.process.wait(PATIENCE_SECONDS)


class Redis(Service):
    """It saves nothing, so it always comes back empty."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [need("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False


class Postgres(Service):
    stop_signal = signal.SIGINT  # it does not wait for clients to leave
    kill_signal = signal.SIGQUIT  # a crash that leaves no orphan: the next start recovers

    @property
    def url(self):
        return self.url_of("postgres")

    def url_of(self, name):
        return f"postgres://kariba@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"kariba_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url_of(name)

    def prepare(self):
        initdb = _postgres_program("initdb")
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.run_as = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        options = ["-U", "kariba", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [initdb, "-D", "data", *options],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self.run_as,
        )

    def command(self):
        where = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [_postgres_program("postgres"), "-D", "data", *where]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


def _postgres_program(name):
    """Debian keeps them off the PATH."""
    return str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default="")) or need(name)


@pytest.fixture(scope="session")
def postgres():
    """A cluster that tests share, so they must leave it running."""
    with Postgres() as running:
        yield running


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Runs a test once with each database. Give it to a `Server` as DATABASE_URL."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else ""


@pytest.fixture
def own_postgres():
    with Postgres() as running:
        yield running


@pytest.fixture
def own_redis():
    with Redis() as running:
        yield running
