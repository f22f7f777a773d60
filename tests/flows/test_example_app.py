"""The guide's TypeScript app, built from a real server's schema and run against that server."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.oauth import hidden_fields
from tests.support.programs import need
from tests.support.receiver import Receiver
from tests.support.server import ROOT, TIMEOUT_SECONDS, Server, wait_for
from tests.support.visits import browser_for, sign_in

EXAMPLE = ROOT / "docs/clients/example"
PROMPT = "Type home or play."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {
        "KARIBA_WEBHOOK_ALLOW_PRIVATE": "on",
        "KARIBA_LOG_REQUESTS": "on",
        "KARIBA_LOG_FORMAT": "text",
    }
    with Server(tmp_path_factory.mktemp("server"), settings) as running:
        yield running


@pytest.fixture(scope="module")
def built(server, tmp_path_factory):
    """A copy of the example, built as the guide says. `exact_types.ts` must compile with it."""
    folder = tmp_path_factory.mktemp("app") / "example"
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("node_modules", "build"))
    shutil.copy(ROOT / "tests/flows/exact_types.ts", folder / "src")
    quiet = {f"npm_config_{name}": "false" for name in ("audit", "fund", "update_notifier")}
    env = os.environ | quiet | {"SERVER": server.url}
    direct = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
    for arguments, variables in [
        ("ci --prefer-offline --include=dev", env),
        ("run generate", direct),
        ("run build", direct),
    ]:
        command = [need("npm"), *arguments.split()]
        done = subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
    return folder


class Terminal:
    """The running app's keyboard and screen."""

    def __init__(self, process, screen):
        self.process, self.screen = process, screen

    def lines(self, start=""):
        whole = self.screen.read_text().split("\n")[:-1]
        assert self.process.poll() is None, "\n".join(whole)
        return [line for line in whole if line.startswith(start)]

    def wait_for(self, start):
        return wait_for(lambda: self.lines(start))[0]

    def type(self, command):
        """Gives what the command printed, without the pushes that came meanwhile."""
        before = len(self.lines())
        print(command, file=self.process.stdin, flush=True)
        wait_for(lambda: PROMPT in self.lines()[before:], 5 * TIMEOUT_SECONDS)
        return [line for line in self.lines()[before:] if not line.startswith(("Push", PROMPT))]


@pytest.fixture
def app(built, server):
    screen, command = built / "screen.txt", [need("node"), "build/main.js", server.url]
    with (
        screen.open("w") as out,
        subprocess.Popen(
            command, cwd=built, stdin=subprocess.PIPE, stdout=out, stderr=out, text=True
        ) as process,
    ):
        yield Terminal(process, screen)
        process.kill()


def allow(server, player, url):
    with browser_for(server) as browser:
        page = sign_in(browser, player.username, url)
        assert "Nobody has vouched" in page.text
        choice = {"action": "grant", "scopes": ["read", "play", "notify"]}
        browser.post(page.url, data=hidden_fields(page.text) | choice, follow_redirects=True)


def api_requests(server):
    return re.findall(r"([A-Z]+ /api/\S+) \d{3} in ", server.log)


def invite(host, guest):
    path = f"/matches/{host.create()['id']}/invite"
    host.post(path, {"username": guest.username}).raise_for_status()


def test_it_registers_signs_in_plays_hears_a_push_and_is_shut_out(app, server):
    match, (ana, bobo) = server.match(first_seat=0)
    ana.create()
    allow(server, ana, app.wait_for("Open ").removeprefix("Open "))
    app.wait_for(PROMPT)

    hand = ",".join(map(str, ana.view(match)["game"]["hand"]))
    before = len(api_requests(server))
    assert sorted(app.type("home")) == [
        f"{ana.username} v ?: waiting, hand []",
        f"{ana.username} v {bobo.username}: your turn, hand [{hand}]",
    ]
    assert api_requests(server)[before:] == ["GET /api/v1/matches"]

    *moves, result = app.type("play")
    [played] = ana.get("/matches", status="finished").json()["results"]
    assert result == "Finished: {} to {}".format(*(seat["total"] for seat in played["seats"]))
    assert moves == [
        "Seat {seat} played {count} of animal {animal}".format(**event)
        for event in ana.events(played, "move_played")
    ]

    invite(bobo, ana)
    assert bobo.username in app.wait_for("Push (invited): ")

    [grant] = ana.get("/me/grants").json()["results"]
    assert (grant["app_name"], grant["scopes"]) == ("Pocket Waterhole", ["read", "play", "notify"])
    ana.delete(f"/me/grants/{grant['id']}").raise_for_status()
    with Receiver() as her_own:  # shows when the next invitation has gone out
        ana.post("/me/webhooks", {"url": her_own.url, "types": ["invited"]}).raise_for_status()
        invite(server.player(), ana)
        her_own.wait_for(seconds=TIMEOUT_SECONDS)
    latest = ana.get("/me/notifications").json()["results"][0]
    assert latest["type"] == "invited"
    assert [each["channel"] for each in latest["deliveries"]] == ["webhook"]
    app.wait_for("Signed out")
    assert app.type("home") == ["Failed: This token is unknown or was revoked."]
    assert len(app.lines("Push (invited)")) == 1


def test_the_guides_code_is_the_examples():
    def flat(text):
        return " ".join(text.split())

    guide = (EXAMPLE.parent / "guide.md").read_text(encoding="utf-8")
    source = flat("".join(path.read_text() for path in EXAMPLE.glob("src/*.ts")))
    blocks = re.findall(r"(?ms)^```ts\n(.*?)^```", guide)
    assert blocks
    assert [block for block in blocks if flat(block) not in source] == []


def test_the_lock_file_pins_digests_and_no_addresses():
    text = (EXAMPLE / "package-lock.json").read_text()
    assert "://" not in text
    assert all("integrity" in each for name, each in json.loads(text)["packages"].items() if name)
