"""Private PostgreSQL, PgBouncer and Redis servers on free loopback ports. Also a pytest plugin."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.programs import need
from tests.support.server import TIMEOUT_SECONDS, wait_for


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

    def _avoid_root(self):
        if os.geteuid() == 0:  # PostgreSQL and PgBouncer refuse to run as root
            self.run_as = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")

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
        self.process.wait(TIMEOUT_SECONDS)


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
        options = ["-U", "kariba", "-A", "trust", "-E", "UTF8", "--no-locale"]
        self._make_cluster("initdb", *options)

    def _make_cluster(self, program, *options):
        self._avoid_root()
        subprocess.run(
            [_postgres_program(program), "-D", "data", "--no-sync", *options],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self.run_as,
        )

    def command(self):
        where = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [_postgres_program("postgres"), "-D", "data", *where]

    def answers(self):
        return _accepts(self.url)


class Standby(Postgres):
    """A read-only copy that follows `primary`, until it is promoted."""

    def __init__(self, primary):
        super().__init__()
        self.primary = primary

    def prepare(self):
        copying = ["-d", self.primary.url, "--write-recovery-conf", "--checkpoint=fast"]
        self._make_cluster("pg_basebackup", *copying)


class PgBouncer(Service):
    """In transaction mode, with so few sessions that clients keep meeting each other's."""

    SESSIONS = 3

    def __init__(self, postgres):
        super().__init__()
        self.postgres = postgres

    def in_front_of(self, url):
        return url.replace(f":{self.postgres.port}/", f":{self.port}/")

    def prepare(self):
        self._avoid_root()
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port} user=kariba\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = any\npool_mode = transaction\n"
            f"default_pool_size = {self.SESSIONS}\nserver_round_robin = 1\n"
        )
        (self.folder / "pgbouncer.ini").chmod(0o644)

    def command(self):
        return [shutil.which("pgbouncer", path="/usr/sbin") or need("pgbouncer"), "pgbouncer.ini"]

    def answers(self):
        return _accepts(self.in_front_of(self.postgres.url))


class Address:
    """A port that leads to `target`, as a name in DNS or a load balancer does.

    Set `target` to send new connections elsewhere. Those that are open stay until `cut`.
    """

    def __init__(self, target):
        self.target = target
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.ends = []

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.ends.append(self.listener)
        self.cut()
        for end in self.ends:
            end.close()

    def cut(self):
        for end in list(self.ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                self.ends.append(near)
                self.ends.append(far := socket.create_connection(("127.0.0.1", self.target.port)))
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=_copy, args=pair, daemon=True).start()


def _copy(source, sink):
    with suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def _accepts(url):
    try:
        psycopg.connect(url).close()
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
def pgbouncer(postgres):
    with PgBouncer(postgres) as running:
        yield running


@pytest.fixture
def own_redis():
    with Redis() as running:
        yield running
