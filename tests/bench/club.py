"""What a large club's pages take, on both databases."""

import asyncio
from statistics import median

from tests.bench import rig
from tests.bench.rig import Row

PAGE_SECONDS, REPEATS = 0.15, 9
ALL_TIME = "/standings?period=all"
PAGES = {
    "its page": "",
    "its standings for all time": ALL_TIME,
    "its members": "/members",
    "its results": "/matches/finished",
}


def _seconds(server, made):
    """What the standings take while nothing is kept of them, and then each page's median."""

    def load(page):
        url, headers = f"/clubs/{made['id']}{page}", {"Cookie": made["cookies"]}
        answer = server.http.get(url, headers=headers, timeout=60)
        assert "member-" in answer.raise_for_status().text, page
        return answer.elapsed.total_seconds()

    load("/members")  # so that the first figure is not that of loading the templates
    first, found = load(ALL_TIME), {}
    for name, page in PAGES.items():
        before = rig.cpu_seconds(server)
        found[name] = median(load(page) for _ in range(REPEATS))
        used = (rig.cpu_seconds(server) - before) / REPEATS
        print(f"  {name}: {1000 * used:.0f} ms of processor", flush=True)
    return first, found


async def club(quick):
    size = members, matches = (50, 1000) if quick else (500, 20_000)

    async def measure(server):
        made = await rig.inside(server, "large_club", *size)
        return await asyncio.to_thread(_seconds, server, made)

    with rig.serve(KARIBA_RATE_LIMITS="off") as server:
        first_on_sqlite, on_sqlite = await measure(server)
    with rig.serve_on_postgres(KARIBA_RATE_LIMITS="off") as (server, _):
        first, on_postgres = await measure(server)
    figure = "{:.0f} ms; {:.0f} ms on SQLite".format
    for name in PAGES:
        both = on_postgres[name], on_sqlite[name]
        title = f"A club of {members} with {matches:,} matches: {name}"
        in_ms = (1000 * each for each in both)
        yield Row(title, "under 150 ms", figure(*in_ms), max(both) < PAGE_SECONDS)
    yield Row("Counting all its matches afresh", "", figure(1000 * first, 1000 * first_on_sqlite))
