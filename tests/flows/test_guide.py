"""The documentation's commands and example client work, and its tables fit the code."""

import json
import re
import runpy
import subprocess
import sys
from urllib.request import urlopen

from accounts.lib.errors import CODES
from kariba_site.settings import env
from tests.support.programs import need
from tests.support.server import ROOT

DOCS = ROOT / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def run(command, server, folder):
    variables = server.env | {"SERVER": server.url, "no_proxy": "127.0.0.1"}
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, timeout=300, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def replayed(server, folder):
    done = server.command("replay", str(folder / "kariba-record.json"), "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_guide_plays_a_match_to_its_end(own_server, tmp_path):
    need("curl")
    need("python3")
    script = "".join(
        re.findall(r"^```sh\n(.*?)^```", page("clients/api.md"), re.MULTILINE | re.DOTALL)
    )

    printed = run([need("sh"), "-euc", script], own_server, tmp_path)

    status, hand, _moves, turn, turn_after_repeat, *_, scores, winners = printed
    assert (status, len(json.loads(hand)), turn, turn_after_repeat) == ("active", 5, "2", "2")
    result = replayed(own_server, tmp_path)
    assert result["scores"] == [json.loads(scores)]
    assert result["winners"] == json.loads(winners)


def test_the_client_plays_three_games_with_the_standard_library_alone(server, tmp_path):
    printed = run([sys.executable, "-S", DOCS / "client.py", server.url], server, tmp_path)

    result = replayed(server, tmp_path)
    assert len(result["scores"]) == 3
    assert [int(line.split()[1]) for line in printed[:2]] == result["totals"]


def test_the_client_does_nothing_twice_when_every_first_answer_is_lost(server, monkeypatch):
    sent = []

    def lose_first_answer(request, timeout):
        answer = urlopen(request, timeout=timeout)
        if request.data and request not in sent:
            sent.append(request)
            answer.close()
            raise ConnectionResetError
        return answer

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("urllib.request.urlopen", lose_first_answer)
    monkeypatch.setattr("time.sleep", lambda _seconds: None)

    record = runpy.run_path(str(DOCS / "client.py"))["play"](f"{server.url}/api/v1")

    moves = [request for request in sent if request.selector.endswith("/moves")]
    assert len(record["games"]) == 3
    assert sum(len(game["moves"]) for game in record["games"]) == len(moves)
    creation = next(request for request in sent if request.selector.endswith("/matches"))
    assert len(server.http.get("/api/v1/matches", headers=creation.headers).json()["results"]) == 1


def test_the_client_plays_a_match_with_a_reserve_and_pauses_that_it_knows_nothing_of(
    server, monkeypatch
):
    clock, created = {"reserve_seconds": 3600, "pauses": ["nights", "weekends"]}, []

    def ask_for_the_clock(request, timeout):
        if request.data and request.selector.endswith("/matches"):
            request.data = json.dumps(json.loads(request.data) | clock).encode()
            created.append(request)
        return urlopen(request, timeout=timeout)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("urllib.request.urlopen", ask_for_the_clock)

    record = runpy.run_path(str(DOCS / "client.py"))["play"](f"{server.url}/api/v1")

    [match] = server.http.get("/api/v1/matches", headers=created[0].headers).json()["results"]
    assert (len(record["games"]), match["status"]) == (3, "finished")
    assert clock.items() <= match["settings"].items()


def test_the_guide_lists_every_error_code_under_its_status():
    rows = re.findall(r"^\| (\d{3}) \| (.*)", page("clients/api.md"), re.MULTILINE)
    listed = {code: int(status) for status, row in rows for code in re.findall(r"`([a-z_]+)`", row)}
    assert listed == {code: status for code, (status, _) in CODES.items()}


def test_the_settings_page_lists_the_settings_that_are_read():
    read = env.asked | {"DJANGO_SUPERUSER_PASSWORD"}  # which Django's own command reads
    assert set(re.findall(r"`([A-Z]+_[A-Z_]+)`", page("hosting/settings.md"))) == read
