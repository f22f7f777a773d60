"""How fast one worker sends to slow receivers, and how long a job waits beside a bad neighbour."""

import asyncio
import time
from collections import defaultdict
from contextlib import asynccontextmanager, suppress

from tests.bench import load, rig
from tests.bench.load import Connection
from tests.bench.rig import Row
from tests.support.smtp import MailServer

CHANNELS = {"email": "Mail", "webhook": "Webhooks", "push": "Push"}
ANSWER_SECONDS, RATE, WAIT_SECONDS = 0.5, 40, 2


class Receivers(MailServer):
    """Slow SMTP and HTTP servers. `arrivals` has the times for each channel and reader.

    A reader's name is the start of their address, or of the path. The neighbour's HTTP hangs.
    """

    def __init__(self):
        super().__init__()
        self.arrivals = defaultdict(list)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.arrivals["email", envelope.rcpt_tos[0].split("-")[0]].append(time.perf_counter())
        await asyncio.sleep(ANSWER_SECONDS)
        return "250 OK"

    async def handle_post(self, reader, writer):
        with suppress(OSError, EOFError, asyncio.CancelledError):
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(load.content_length(head))
            _, name, channel, _ = head.split()[1].decode().split("/")
            self.arrivals[channel, name].append(time.perf_counter())
            await (reader.read() if name == "neighbour" else asyncio.sleep(ANSWER_SECONDS))
            writer.write(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
        writer.close()

    async def times(self, channel, name, count):
        while len(self.arrivals[channel, name]) < count:  # noqa: ASYNC110 (mail has its own loop)
            await asyncio.sleep(0.02)
        return self.arrivals[channel, name]


@asynccontextmanager
async def site():
    """Gives a server, its receivers, and the HTTP one's address."""
    env = {"KARIBA_WEBHOOK_ALLOW_PRIVATE": "on", "KARIBA_EMAIL_DELAY_SECONDS": "0"}
    with Receivers() as receivers:
        http = await asyncio.start_server(receivers.handle_post, "127.0.0.1", 0)
        try:
            with rig.serve_on_postgres(EMAIL_URL=receivers.url, **env) as (server, _):
                yield server, receivers, f"http://127.0.0.1:{http.sockets[0].getsockname()[1]}"
        finally:
            http.close()


async def rate(server, receivers, url, channel, count):
    name, before = f"{channel}reader", rig.cpu_seconds(server)
    await rig.inside(server, "readers", name, count, url, {channel: 1}, 1)
    times = await receivers.times(channel, name, count)
    a_second = count / (times[-1] + ANSWER_SECONDS - times[0])
    cpu_ms = 1000 * (rig.cpu_seconds(server) - before) / count
    measure = f"{CHANNELS[channel]}, to receivers that take 0.5 s for each"
    figure = f"{a_second:.0f} a second, {cpu_ms:.1f} ms of processor time each"
    return Row(measure, f"{RATE} a second", figure, a_second >= RATE)


async def finished_match(client, token):
    view = await client.call("POST", "/matches", token, {"games": 1, "bots": ["easy"]})
    while view["status"] == "active":
        move = {"turn": view["turn"], "animal": view["game"]["hand"][0], "count": 1}
        view = await client.call("POST", f"/matches/{view['id']}/moves", token, move)
    return view["id"]


async def bots_wait(client, token):
    """Until a `hard` bot that is first to move has moved."""
    began = time.perf_counter()
    view = await client.call("POST", "/matches", token, {"bots": ["hard"], "first_seat": 1})
    while view["to_move"] == 1:
        await asyncio.sleep(0.05)
        view = await client.call("GET", f"/matches/{view['id']}", token)
    return time.perf_counter() - began


async def beside_a_neighbour(server, receivers, url, quick):
    """The longest waits of a player's jobs, by kind."""
    analyses, matches, tries = (2, 20, 2) if quick else (20, 100, 5)
    each_channel, waits = dict.fromkeys(CHANNELS, 1), defaultdict(list)
    [player] = await rig.inside(server, "readers", "player", 1, url, each_channel, 0)
    client = await Connection.open(server.port)
    thinker, *hosts = [await client.register() for _ in range(1 + tries)]
    finished = [await finished_match(client, thinker) for _ in range(analyses)]
    await bots_wait(client, player)  # the worker loads the bot

    most = {"email": 1, "webhook": 10, "push": 20}
    await rig.inside(server, "readers", "neighbour", 1, url, most, 100 if quick else 1000)
    await receivers.times("webhook", "neighbour", most["webhook"])
    client.close()
    client = await Connection.open(server.port)
    for match_id in finished:
        await client.call("GET", f"/matches/{match_id}/analysis", thinker)
    against_three = {"players": 4, "bots": ["hard"] * 3, "first_seat": 1}
    for _ in range(matches):
        await client.call("POST", "/matches", thinker, against_three)

    for count, host in enumerate(hosts, 1):
        began = time.perf_counter()
        await client.call("POST", "/matches", host, {"invite": ["player-0"]})
        waits["A move of the `hard` bot"].append(await bots_wait(client, player))
        for channel, words in CHANNELS.items():
            waits[words].append((await receivers.times(channel, "player", count))[-1] - began)
        await asyncio.sleep(ANSWER_SECONDS)
    client.close()
    return {kind: max(seconds) for kind, seconds in waits.items()}


async def sending(quick):
    async with site() as (server, receivers, url):
        for channel in CHANNELS:
            yield await rate(server, receivers, url, channel, 128 if quick else 400)
        for kind, wait in (await beside_a_neighbour(server, receivers, url, quick)).items():
            measure, figure = f"{kind}, beside the worst neighbour", f"at most {wait:.1f} s"
            yield Row(measure, f"within {WAIT_SECONDS} s", figure, wait <= WAIT_SECONDS)
