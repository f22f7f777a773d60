"""What the measures share: real servers, what they use of the machine, and a row of the table."""

import asyncio
import json
import os
import sys
import tempfile
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support import installed
from tests.support.server import ROOT, Server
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
        try:
            server.wait_until_ready()
            yield server
        except Exception:
            print("The server's log ends:", server.log[-2000:], sep="\n", file=sys.stderr)
            raise


@contextmanager
def serve_on_postgres(**env):
    """Gives the server and its cluster, which has PostgreSQL's defaults: it syncs each commit."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        urls = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        yield stack.enter_context(serve(**urls, **env)), postgres


async def inside(server, job, *arguments):
    """Runs a function of `tests.bench.jobs` in a process with the server's settings."""
    env = server.env | {"DJANGO_SETTINGS_MODULE": "kariba_site.settings"}
    code = f"import sys; sys.path.append({str(ROOT)!r}); "  # last, so that the wheel's code wins
    code += "import django, json; django.setup(); from tests.bench import jobs; "
    code += f"print(json.dumps(jobs.{job}(*{arguments})))"
    process = await asyncio.create_subprocess_exec(
        *installed.python(), "-c", code, cwd=server.folder, env=env, stdout=asyncio.subprocess.PIPE
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    assert process.returncode == 0, f"{job} failed"
    return json.loads(output.splitlines()[-1])


def processes(server):
    return [Path(f"/proc/{pid}") for pid in (server.process.pid, *server.children())]


def megabytes(server):
    """The proportional set size of the supervisor and its children."""
    texts = ((each / "smaps_rollup").read_text() for each in processes(server))
    return sum(int(text.split("Pss:")[1].split()[0]) for text in texts) * 1024 / 1e6


@asynccontextmanager
async def memory_of(server, every=0.5):
    """Gives a list that gets the server's `megabytes` as the block begins, runs and ends."""
    samples = [megabytes(server)]

    async def sample():
        while True:
            await asyncio.sleep(every)
            samples.append(await asyncio.to_thread(megabytes, server))

    sampler = asyncio.create_task(sample())
    try:
        yield samples
    finally:
        sampler.cancel()
    samples.append(megabytes(server))


def cpu_seconds(server):
    stats = ((each / "stat").read_text().rpartition(")")[2].split() for each in processes(server))
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def growth(measure, before, after):
    """A row for two times, in seconds."""
    figure = f"{after / before:.2f} times: {1000 * after:.1f} against {1000 * before:.1f} ms"
    return Row(measure, "at most 1.3 times", figure, after / before <= 1.3)
