"""What a large club's standings and lists take, on both databases."""

from tests.bench import rig
from tests.bench.rig import Row


async def club(quick):
    members, matches = (50, 1000) if quick else (500, 20_000)
    with rig.serve() as server:
        on_sqlite = await rig.inside(server, "large_club", members, matches)
    with rig.serve_on_postgres() as (server, _):
        on_postgres = await rig.inside(server, "large_club", members, matches)
    for name in on_sqlite:
        figure = f"{1000 * on_postgres[name]:.0f} ms; {1000 * on_sqlite[name]:.0f} ms on SQLite"
        yield Row(f"A club of {members} with {matches:,} matches: {name}", "", figure)
