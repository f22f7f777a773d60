"""What the measures share: real servers, what they use of the machine, and a row of the table."""

import os
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.server import Server
from tests.support.services import Postgres, Redis


class Row(NamedTuple):
    measure: str
    target: str
    figure: str
    met: bool | None = None  # None: it has no target

    def __str__(self):
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        return f"| {self.measure} | {self.target} | {self.figure} | {verdict} |"


@contextmanager
def serve(**env):
    """`kariba serve` as it comes, so with its rate limits on unless `env` says otherwise."""
    env = {"KARIBA_RATE_LIMITS": "on", **env}
    with tempfile.TemporaryDirectory() as folder, Server(folder, env) as server:
        server.wait_until_ready()
        yield server


@contextmanager
def serve_on_postgres(**env):
    """Gives the server and its cluster, which has PostgreSQL's defaults: it syncs each commit."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        urls = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        yield stack.enter_context(serve(**urls, **env)), postgres


def processes(server):
    return [Path(f"/proc/{pid}") for pid in (server.process.pid, *server.children())]


def megabytes(server):
    """The proportional set size of the supervisor and its children."""
    texts = ((each / "smaps_rollup").read_text() for each in processes(server))
    return sum(int(text.split("Pss:")[1].split()[0]) for text in texts) * 1024 / 1e6


def cpu_seconds(server):
    stats = ((each / "stat").read_text().rpartition(")")[2].split() for each in processes(server))
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def growth(measure, before, after):
    """A row for two times, in seconds."""
    figure = f"{after / before:.2f} times: {1000 * after:.1f} against {1000 * before:.1f} ms"
    return Row(measure, "at most 1.3 times", figure, after / before <= 1.3)
