"""Coming back cold: however a turn or a match ended, a phone's first screen tells each player."""

import json
import os
import re
from itertools import islice
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.server import moves_of

PHONE = {"viewport": {"width": 360, "height": 640}, "reduced_motion": "reduce"}
LONG_NAME = "AleksandrinaKonstantinopolska"
LANGUAGES = ("en", "bg")

# What the clock and the moderators do, which no player can ask for.
BEHIND_THE_SCENES = """
import json
from datetime import timedelta
from django.utils import timezone
from games.clocks import timeouts
from games.services import advance, play, rulings
from games.store import log

for match_id, step in json.loads(%r):
    table = log.load(match_id)
    if step == "miss":
        timeouts.time_out(match_id, timezone.now() + timedelta(days=15))
    elif step == "move":
        mover, state = table.seats[table.state.to_move].user, table.state
        play.play(mover, match_id, state.turn, advance.stand_in_move(state))
    else:
        with log.locked(match_id) as table:
            if step == "remove":
                rulings.remove(table, table.seats[0].user)
            else:
                getattr(rulings, step)(table)
"""

# For each scene: where the first player reads what, and where the second does.
RESULT, NOTES, CAPTION, LABEL = "#reason", "#notes", ".caption", ".player .away"
SCENES = {
    "moved": (CAPTION, "You played", CAPTION, f"{LONG_NAME} played"),
    "missed": (NOTES, "You missed your last turn", CAPTION, "A stand-in played"),
    "missed-twice": (NOTES, "One more miss loses the match", NOTES, "loses by missing one more"),
    "missed-thrice": (RESULT, "You ran out of time", RESULT, f"{LONG_NAME} ran out of time"),
    "late": (RESULT, "You ran out of time", RESULT, "ran out of time"),
    "late-of-four": ("#own-forfeit", "You ran out of time", LABEL, "out of time"),
    "resigned-of-four": ("#own-forfeit", "You resigned", LABEL, "resigned"),
    "time-given": (NOTES, "added 2 days", NOTES, "You added 2 days"),
    "offered": (NOTES, "You offered", NOTES, "offered to call the match off"),
    "declined": (NOTES, "declined to call", NOTES, "You declined"),
    "lapsed": (NOTES, "played on, so the offer", CAPTION, "You played"),
    "game-over": ("dialog", "Cards chased", "dialog", "Game 1 is over"),
    "played-out": (RESULT, "The last card was played", "#scores-are", "Cards chased"),
    "played-out-by-four": (RESULT, "The last card was played", "#scores-are", "Cards chased"),
    "resigned": (RESULT, "You resigned", RESULT, f"{LONG_NAME} resigned"),
    "resigned-later": (RESULT, "You resigned", "#scores-are", "in finished games"),
    "removed": (RESULT, "You were removed", RESULT, "was removed"),
    "agreed": (RESULT, "agreed to stop", RESULT, "agreed to stop"),
    "stopped": (RESULT, "A moderator stopped", RESULT, "A moderator stopped"),
    "annulled": (RESULT, "A moderator annulled", RESULT, "A moderator annulled"),
    "host-left": (RESULT, "You called the match off", RESULT, "called the match off before"),
    "expired": (RESULT, "Not enough players", RESULT, "Not enough players"),
}

# Names the parts of the board that cover one another, are cut short, or break within a word.
FLAWS = """() => {
    const flaws = [];
    const shown = (selector) => [...document.querySelectorAll(selector)]
        .filter((part) => part.checkVisibility({ opacityProperty: true }));
    const parts = shown(".brand, .top nav, .player, #notes, a.corner, .result, .caption, .hand");
    for (const [place, one] of parts.entries()) {
        for (const other of parts.slice(place + 1)) {
            const [a, b] = [one, other].map((part) => part.getBoundingClientRect());
            const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
            if (across > 2 && down > 2) flaws.push(`${one.className} covers ${other.className}`);
        }
    }
    for (const part of shown(".caption, .caption > span, .result, .away, .confirm, .board")) {
        const beyond = [part.scrollHeight - part.clientHeight, part.scrollWidth - part.clientWidth];
        if (Math.max(...beyond) > 4) flaws.push(`cut short: ${part.className} ${part.innerText}`);
    }
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/\\p{L}{4,}/gu)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
            if (lines.size > 1) flaws.push(`broken: ${word[0]}`);
        }
    }
    if (document.documentElement.scrollWidth > innerWidth) flaws.push("too wide");
    return flaws;
}"""


@pytest.fixture(scope="module")
def players(server):
    first, second = server.player(), server.player()
    renamed = server.http.patch("/api/v1/me", json={"username": LONG_NAME}, headers=first.headers)
    first.username = renamed.raise_for_status().json()["username"]
    return first, second


@pytest.fixture(scope="module")
def matches(server, players):
    """A match for each scene."""
    first, second = players
    made, steps = {}, []

    def scene(name, *script, **settings):
        match = made[name] = first.create(**{"first_seat": 0, "games": 1} | settings)
        second.join(match).raise_for_status()
        for step in script:
            if isinstance(step, str):
                steps.append((match["id"], step))
            elif isinstance(step, tuple):
                step[0].post(f"/matches/{match['id']}/{step[1]}").raise_for_status()
            else:
                step(match)

    def one_move(match):
        list(islice(moves_of(match, players), 1))

    def one_game(match):
        for _ in moves_of(match, players):
            if first.view(match)["results"]:
                break

    four = {"players": 4, "bots": ["easy", "normal"], "variant": "open_play"}
    scene("moved", one_move)
    scene("missed", "miss")
    scene("missed-twice", "miss", "move", "miss", "move", **four)
    scene("missed-thrice", "miss", "move", "miss", "move", "miss")
    scene("late", "miss", on_timeout="forfeit")
    scene("late-of-four", "miss", on_timeout="forfeit", **four)
    scene("resigned-of-four", (first, "resign"), **four)
    scene("time-given", (second, "more-time"))
    scene("offered", (first, "abort"))
    scene("declined", (first, "abort"), (second, "abort/decline"))
    scene("lapsed", (first, "abort"), one_move, one_move)
    scene("game-over", one_game, games=3, **four)
    scene("played-out", one_game)
    scene("played-out-by-four", one_game, **four)
    scene("resigned", (first, "resign"))
    scene("resigned-later", one_game, (first, "resign"), games=2)
    scene("removed", "remove")
    scene("agreed", (first, "abort"), (second, "abort"))
    scene("stopped", "abort")
    scene("annulled", (first, "resign"), "annul")
    scene("host-left", (first, "leave"), players=3)
    scene("expired", "miss", players=3)
    done = server.command("shell", "-c", BEHIND_THE_SCENES % json.dumps(steps))
    assert done.returncode == 0, done.stderr
    return made


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("seat", [0, 1])
def test_the_first_screen_tells_what_happened(seat, language, players, matches, new_page):
    page = sign_in(new_page(locale=language, service_workers="block", **PHONE), players[seat])
    page.route("**/seen", lambda route: route.fulfill(status=204))  # so that each visit is cold
    flaws = {}
    for name, places in SCENES.items():
        where, words = places[2 * seat : 2 * seat + 2]
        page.goto(f"/matches/{matches[name]['id']}")
        told = page.locator(where)
        expect(told, name).to_contain_text(words if language == "en" else re.compile("[а-я]{4}"))
        expect(page.locator(".acting")).to_have_count(0)
        if folder := os.environ.get("KARIBA_TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"first-screen-{name}-{language}-{seat}.png")
        expect(told, name).to_be_in_viewport(ratio=0.99)
        if found := page.evaluate(FLAWS):
            flaws[name] = found
    assert flaws == {}
