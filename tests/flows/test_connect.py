"""The installed `kariba connect`, and the bot guide's code, against real servers."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support.installed import kariba
from tests.support.server import ROOT, TIMEOUT_SECONDS, wait_for

GUIDE = (ROOT / "docs/clients/bots.md").read_text(encoding="utf-8")
ARENA_BOT, POLLING_BOT = re.findall(r"^```python\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)
# It keeps all that it is given, and thinks for as long as the file `hold` exists.
RECORDING_BOT = """
import json, os, pathlib, sys, time
pathlib.Path("environment").write_text(repr([os.environ, sys.argv]))
for line in sys.stdin:
    with open("views", "a") as views:
        views.write(line)
    while os.path.exists("hold"):
        pathlib.Path("thinking").touch()
        time.sleep(0.01)
    print(json.dumps(json.loads(line)["legal_moves"][-1]), flush=True)
"""


def python(code):
    return shlex.join([sys.executable, "-Sc", code])


def token_of(player, *scopes):
    body = {"name": "bot", "scopes": scopes or ["read", "play"]}
    return player.post("/me/tokens", body).raise_for_status().json()["token"]


def new_bot(server):
    bot = server.player()
    bot.post("/me/bot").raise_for_status()
    return bot


@contextmanager
def started(folder, token, *command):
    """Runs a command with an empty home and no setting but the token. It logs to `folder/log`."""
    (home := folder / "home").mkdir()
    variables = {"HOME": str(home), "KARIBA_TOKEN": token}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=variables, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(TIMEOUT_SECONDS)
        print((folder / "log").read_text())
    assert list(home.iterdir()) == []


def connected(folder, token, *arguments):
    return started(folder, token, *kariba(), "connect", *arguments)


def answered(host, match):
    """The host's view, once the bot has joined and made any move that is due."""

    def view():
        shown = host.view(match)
        return shown["status"] != "waiting" and shown["to_move"] != 1 and shown

    return wait_for(view)


def play_a_round(host, matches):
    """Moves once in each match. Gives those that were still being played."""
    going_on = []
    for match in matches:
        if moves := answered(host, match)["legal_moves"]:
            host.move(match, moves[-1]).raise_for_status()
            going_on.append(match)
    return going_on


def test_it_plays_ten_matches_at_once_through_a_restart(own_server, tmp_path):
    (folder := tmp_path / "elsewhere").mkdir()
    host, bot = own_server.player(), new_bot(own_server)
    token = token_of(bot)

    def invite_to_five():
        return [host.create(invite=[bot.username], first_seat=each % 2) for each in range(5)]

    matches = invite_to_five()
    with connected(folder, token, own_server.url, python(RECORDING_BOT)) as process:
        play_a_round(host, matches)
        matches += invite_to_five()
        assert [answered(host, match)["status"] for match in matches] == ["active"] * 10

        (folder / "hold").touch()
        play_a_round(host, matches)  # so the bot is to move in all ten as the server dies
        wait_for((folder / "thinking").exists)
        own_server.kill()
        (folder / "hold").unlink()
        wait_for(lambda: "Reconnecting" in (folder / "log").read_text())
        own_server.start()

        going_on = matches
        while going_on:
            going_on = play_a_round(host, going_on)
        assert process.poll() is None
    assert process.returncode == 0

    views = [json.loads(line) for line in (folder / "views").read_text().splitlines()]
    chosen = {(view["id"], view["turn"]): view["legal_moves"][-1] for view in views}
    for match in matches:
        assert host.view(match)["status"] == "finished"
        moves = [move for move in host.events(match, "move_played") if move["seat"] == 1]
        assert moves
        for move in moves:
            its = chosen[match["id"], move["turn"]]
            assert (move["animal"], move["count"]) == (its["animal"], its["count"])
    given = (folder / "environment").read_text() + (folder / "views").read_text()
    for secret in (token, matches[0]["join_code"]):
        assert secret not in given + (folder / "log").read_text()


def test_the_guides_program_becomes_a_bot_declines_plays_and_ends_with_its_token(server, tmp_path):
    host, bot = server.player(), server.player()
    unwanted = host.create(invite=[bot.username], variant="open_play")
    match = host.create(invite=[bot.username], first_seat=1)
    arguments = (server.url, python(ARENA_BOT), "--become-bot", "--variant", "standard")
    token = bot.headers["Authorization"].split()[1]

    with connected(tmp_path, token, *arguments) as process:
        view = answered(host, match)
        assert (view["turn"], view["seats"][1]["is_bot"]) == (2, True)
        wait_for(lambda: host.view(unwanted)["seats"][1]["status"] == "open")
        bot.post("/auth/logout").raise_for_status()
        host.move(match, view["legal_moves"][0]).raise_for_status()
        assert process.wait(TIMEOUT_SECONDS) == 1

    log = (tmp_path / "log").read_text()
    assert "does not accept KARIBA_TOKEN" in log
    assert "plays this turn" not in log
    notices = host.get("/me/notifications").json()["results"]
    [declined] = [each for each in notices if each["type"] == "invitation_declined"]
    assert declined["lines"][0] == "They do not play this kind of match."


def test_the_guides_polling_bot_sees_an_invitation_and_moves(server, tmp_path):
    host, bot = server.player(), new_bot(server)
    match = host.create(invite=[bot.username], first_seat=1)
    with started(tmp_path, token_of(bot), sys.executable, "-Sc", POLLING_BOT, server.url):
        assert answered(host, match)["turn"] == 2
    assert (tmp_path / "log").read_text() == ""


@pytest.fixture(scope="module")
def tokens(server):
    bot = new_bot(server)
    return {
        "good": token_of(bot),
        "for reading": token_of(bot, "read"),
        "a person's": token_of(server.player()),
    }


@pytest.mark.parametrize(
    ("url", "token", "command", "cause"),
    [
        ("{}", "", "easy", "Set KARIBA_TOKEN"),
        ("{}", "mistyped", "easy", "does not accept KARIBA_TOKEN"),
        ("{}", "с кирилица", "easy", "characters that no token has"),
        ("{}", "for reading", "easy", "scope"),
        ("{}", "a person's", "easy", "--become-bot"),
        ("{}/rules", "good", "easy", "as a Kariba server"),
        ("{}", "good", "no-such-program", "does not start"),
        ("{}", "good", python("raise SystemExit(2)"), "ended with status 2"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_is_named_in_one_line(server, tokens, tmp_path, url, token, command, cause):
    with connected(tmp_path, tokens.get(token, token), url.format(server.url), command) as process:
        assert process.wait(TIMEOUT_SECONDS) == 1
    log = (tmp_path / "log").read_text()
    assert cause in log.splitlines()[-1]
    assert "Traceback" not in log


def test_a_token_too_narrow_to_become_a_bot_is_shown_the_page(server, tokens, tmp_path):
    with connected(tmp_path, tokens["a person's"], server.url, "easy", "--become-bot") as process:
        assert process.wait(TIMEOUT_SECONDS) == 1
    said = (tmp_path / "log").read_text().splitlines()[-1]
    assert said.endswith(f"the scope `account`. Or open {server.url}/settings/bot.")
