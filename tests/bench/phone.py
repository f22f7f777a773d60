"""The table in Chromium on a slow line: a first visit, and another a day later."""

import asyncio
import tempfile
import time
from statistics import median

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


class Tap:
    """Stands before the server, to see all traffic: the page's own log lacks its worker's.

    It marks each answer as a day old, so the browser asks again for whatever a day would expire.
    """

    def __init__(self, port):
        self.port, self.requests, self.received = port, [], 0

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
        self.received += len(data)
        is_head = data.startswith(b"HTTP/1.1 ")
        return data.replace(b"\r\n", b"\r\nAge: 86400\r\n", 1) if is_head else data


def half_played(server):
    """A match's address, and the cookies of the player whose turn it is."""
    match, players = server.match()
    for _ in range(MOVES_MADE):
        mover = players[match["to_move"]]
        match = mover.move(match, mover.view(match)["legal_moves"][0]).raise_for_status().json()
    form = {"username": players[match["to_move"]].username, "password": PASSWORD}
    form["csrfmiddlewaretoken"] = server.http.get("/login").cookies["csrftoken"]
    server.http.post("/login", data=form)
    cookies = [{"name": k, "value": v, "url": server.url} for k, v in server.http.cookies.items()]
    return f"/matches/{match['id']}", cookies


async def visit(chromium, profile, url, cookies, tap):
    """Starts a browser, and gives the seconds and requests until playable, and all the bytes."""
    async with await chromium.launch_persistent_context(
        profile,
        executable_path=need("chromium"),
        args=OFFLINE,
        viewport={"width": 360, "height": 640},
    ) as browser:
        await browser.add_cookies(cookies)
        [page] = browser.pages
        devtools = await browser.new_cdp_session(page)
        await devtools.send("Network.enable")
        await devtools.send("Network.emulateNetworkConditions", {"offline": False, **LINE})
        await asyncio.sleep(1)  # for the browser to finish starting
        tap.requests, tap.received = [], 0
        await page.goto(url)
        began, answered, loaded, painted = await page.evaluate(TIMES)
        assert answered >= LATENCY_MS, "the page did not come by the slow line"
        await page.wait_for_selector("#play[aria-disabled]")  # the script has run
        await page.wait_for_selector("body[data-live]")
        await page.evaluate("navigator.serviceWorker.ready")
        await asyncio.sleep(3)  # the browser looks for a new worker a little after loading
        requests = sum(moment < began + loaded for moment in tap.requests)
        return max(loaded, painted) / 1000, requests, tap.received / 1000


async def phone(quick):
    with rig.serve() as server:
        path, cookies = half_played(server)
        tap, runs = Tap(server.port), []
        listener = await asyncio.start_server(tap, "127.0.0.1")
        url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}{path}"
        async with listener, async_playwright() as playwright:
            for _ in range(1 if quick else 5):
                with tempfile.TemporaryDirectory() as profile:
                    trip = playwright.chromium, profile, url, cookies, tap
                    runs.append([await visit(*trip), await visit(*trip)])
    first, later = ([*map(median, zip(*each, strict=True))] for each in zip(*runs, strict=True))
    words = "{2:.1f} KB, {0:.2f} s; requests before it is playable: {1}".format
    met = first[0] <= 0.8 and first[2] <= 60
    yield Row("The table on a slow line, first visit", "60 KB, 0.8 s", words(*first), met)
    met = later[0] <= 0.35 and later[1] == 1 and later[2] <= 8
    yield Row("The table, a day later", "8 KB, 0.35 s, one request", words(*later), met)
