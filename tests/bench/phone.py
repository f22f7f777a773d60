"""The table in Chromium on a slow line: a first visit, and another a day later."""

import asyncio
import tempfile
import time
from contextlib import asynccontextmanager, closing
from statistics import median
from typing import NamedTuple
from urllib.parse import urljoin

from playwright.async_api import async_playwright

from tests.bench import rig
from tests.bench.rig import Row
from tests.support.browsing import OFFLINE
from tests.support.programs import need
from tests.support.server import PASSWORD

LATENCY_MS = 150
LINE = {"latency": LATENCY_MS, "downloadThroughput": 200_000, "uploadThroughput": 93_750}
MOVES_MADE = 24  # about half a game
TIMES = """async () => {
    const painted = await new Promise((done) => new PerformanceObserver((list) => {
        for (const paint of list.getEntriesByName("first-contentful-paint")) done(paint.startTime);
    }).observe({ type: "paint", buffered: true }));
    const [{ responseEnd, loadEventStart }] = performance.getEntriesByType("navigation");
    return [performance.timeOrigin, responseEnd, loadEventStart, painted];
}"""


class Visit(NamedTuple):
    """What it cost until the table was playable, and with all that the page did afterwards."""

    seconds: float
    requests: int
    kilobytes: float
    in_all: float

    def __str__(self):
        requests = "one request" if self.requests == 1 else f"{self.requests} requests"
        until = f"{self.kilobytes:.1f} KB, {self.seconds:.2f} s, {requests}"
        return f"{until}; {self.in_all:.1f} KB with what follows"


class Tap:
    """Stands before the server, to see all traffic: the page's own log lacks its worker's.

    It marks each answer as a day old, so the browser asks again for whatever a day would expire.
    """

    def __init__(self, port):
        self.port = port
        self.requests, self.received = [], []  # moments; moments with sizes

    async def __call__(self, from_browser, to_browser):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.port)
        await asyncio.gather(
            self.relay(from_browser, to_server, self.note_request),
            self.relay(from_server, to_browser, self.age_answer),
            return_exceptions=True,
        )

    async def relay(self, reader, writer, see):
        try:
            while data := await reader.read(2**16):
                writer.write(see(data))
        finally:
            writer.close()

    def note_request(self, data):
        if data.startswith((b"GET /", b"POST /")):
            self.requests.append(time.time() * 1000)
        return data

    def age_answer(self, data):
        self.received.append((time.time() * 1000, len(data)))
        is_head = data.startswith(b"HTTP/1.1 ")
        return data.replace(b"\r\n", b"\r\nAge: 86400\r\n", 1) if is_head else data


def play(match, players, moves):
    for _ in range(moves):
        mover = players[players[0].view(match)["to_move"]]
        mover.move(match, mover.view(match)["legal_moves"][0]).raise_for_status()


def cookies_of(server, player):
    server.http.cookies.clear()
    token = server.http.get("/login").cookies["csrftoken"]
    form = {"username": player.username, "password": PASSWORD, "csrfmiddlewaretoken": token}
    server.http.post("/login", data=form)
    return [{"name": k, "value": v, "url": server.url} for k, v in server.http.cookies.items()]


@asynccontextmanager
async def new_tab(chromium, profile, cookies=()):
    """Starts a browser, so that only what is on its disk is left of an earlier visit."""
    async with await chromium.launch_persistent_context(
        profile,
        executable_path=need("chromium"),
        args=OFFLINE,
        viewport={"width": 360, "height": 640},
    ) as browser:
        await browser.add_cookies(list(cookies))
        [page] = browser.pages
        devtools = await browser.new_cdp_session(page)
        await devtools.send("Network.enable")
        await devtools.send("Network.emulateNetworkConditions", {"offline": False, **LINE})
        await asyncio.sleep(3)  # a new browser spends a while loading its own address bar
        yield page


async def least_seconds(chromium, profile, url):
    """What the line and the browser take for an answer of a few bytes."""
    async with new_tab(chromium, profile) as page:
        await page.goto(urljoin(url, "/healthz"))
        *_, loaded, painted = await page.evaluate(TIMES)
        return max(loaded, painted) / 1000


async def visit(chromium, profile, url, cookies, tap):
    async with new_tab(chromium, profile, cookies) as page:
        tap.requests, tap.received = [], []
        await page.goto(url)
        began, answered, loaded, painted = await page.evaluate(TIMES)
        assert answered >= LATENCY_MS, "the page did not come by the slow line"
        assert painted >= answered, "the first paint was of half a table"
        await page.wait_for_selector("#play[aria-disabled]")  # the script has run
        await page.wait_for_selector("body[data-live]")
        await page.evaluate("navigator.serviceWorker.ready")
        await page.wait_for_selector("#board:not(.acting)")
        await asyncio.sleep(3)  # the browser looks for a new worker a little after loading
        requests = sum(moment < began + loaded for moment in tap.requests)
        before = sum(size for moment, size in tap.received if moment < began + loaded)
        in_all = sum(size for _, size in tap.received)
        return Visit(max(loaded, painted) / 1000, requests, before / 1000, in_all / 1000)


async def two_visits(chromium, server):
    match, players = server.match(first_seat=0)
    cookies, tap, visits = cookies_of(server, players[0]), Tap(server.port), []
    listener = await asyncio.start_server(tap, "127.0.0.1")
    url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/matches/{match['id']}"
    with tempfile.TemporaryDirectory() as profile, closing(listener):
        for moves in (MOVES_MADE, 2):
            play(match, players, moves)
            visits.append(await visit(chromium, profile, url, cookies, tap))
        return *visits, await least_seconds(chromium, profile, url)


async def phone(quick):
    with rig.serve() as server:
        async with async_playwright() as tools:
            runs = [await two_visits(tools.chromium, server) for _ in range(1 if quick else 7)]
    *visits, least = zip(*runs, strict=True)
    first, later = (Visit(*map(median, zip(*each, strict=True))) for each in visits)
    met = first.kilobytes <= 60 and first.seconds <= 0.8
    yield Row("The table on a slow line, first visit", "60 KB, 0.8 s", str(first), met)
    met = later.kilobytes <= 8 and later.seconds <= 0.35 and later.requests == 1
    yield Row("The table, a day later", "8 KB, 0.35 s, one request", str(later), met)
    yield Row("An answer of a few bytes, in the same way", "", f"{median(least):.2f} s")
