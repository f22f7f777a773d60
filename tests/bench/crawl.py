"""Every page and route, for a player with a long history and for one with a tenth of it."""

import asyncio
import sysconfig
import tempfile
from contextlib import ExitStack

from tests.bench import turns
from tests.bench.rig import Row, inside
from tests.support.server import Server
from tests.support.services import Postgres

MOST_SECONDS, MOST_TIMES = 0.15, 2
NAMED = 3


async def crawl(quick):
    shares, repeats = ((0.02, 0.2), 2) if quick else ((0.1, 1), 5)
    for database in ("SQLite", "PostgreSQL"):
        with tempfile.TemporaryDirectory() as pipes:
            turns.prepare(pipes)
            async with asyncio.TaskGroup() as group:
                crawls = [
                    group.create_task(on_a_new_site(database, share, repeats, pipes, place))
                    for place, share in enumerate(shares)
                ]
        light, heavy = (each.result() for each in crawls)
        refused = sum(status >= 400 for *_, status in heavy.values())
        measure = f"A heavy player's {len(heavy)} requests ({refused} refused), {database}"
        for row in rows(measure, light, heavy):
            yield row


async def on_a_new_site(database, *arguments):
    with ExitStack() as stack:
        env = {}
        if database == "PostgreSQL":
            env["DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        site = Server(stack.enter_context(tempfile.TemporaryDirectory()), env)  # never started
        stack.callback(site.http.close)
        return await inside(site, "crawl", sysconfig.get_path("purelib"), *arguments)


def rows(measure, light, heavy):
    """Each result is a request's seconds, bytes and status, by its name."""
    failed = [name for name in heavy if not light[name][2] == heavy[name][2] < 500]
    assert not failed, f"these failed, or were answered differently: {failed}"

    def worst(what, figures, unit, most, target):
        order = sorted(figures, key=figures.get, reverse=True)
        over = sum(figures[name] > most for name in order)
        named = "; ".join(f"`{name}` {figures[name]:.1f}{unit}" for name in order[: NAMED + over])
        return Row(f"{measure}: {what}", target, named, not over)

    waits = {name: 1000 * seconds for name, (seconds, *_) in heavy.items()}
    yield worst("the slowest", waits, " ms", 1000 * MOST_SECONDS, "under 150 ms")
    for place, what in enumerate(("time", "bytes")):
        ratios = {name: heavy[name][place] / (light[name][place] or 1) for name in heavy}
        yield worst(f"{what} beside a tenth", ratios, "", MOST_TIMES, "at most 2 times")
