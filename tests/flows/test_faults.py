"""A real server whose database freezes, whose disk fills, or whose memory is capped."""

import contextlib
import json
import os
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from tests.support.programs import need
from tests.support.server import Server, race, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it limits other processes")

MEBIBYTE = 2**20
SIGNED_IN = {"Cookie": f"sessionid={'a' * 32}"}  # so that a page asks the database


@contextlib.contextmanager
def frozen(postgres):
    os.kill(parent := postgres.process.pid, signal.SIGSTOP)
    listing = subprocess.check_output([need("ps"), "-o", "pid=", "--ppid", str(parent)])
    children = [int(pid) for pid in listing.split()]
    try:
        for pid in children:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in (*children, parent):
            os.kill(pid, signal.SIGCONT)


def limit(site, kind, size_for):
    for pid in site.children():
        resource.prlimit(pid, kind, (size_for(pid), resource.RLIM_INFINITY))


def first_move(site):
    match, players = site.match(first_seat=0)
    return match, players[0], match["legal_moves"][0]


def assert_it_is_played_once(match, player, move):
    wait_for(lambda: player.move(match, move).is_success)
    assert len(player.events(match, "move_played")) == 1


def test_a_frozen_database_gives_503_until_it_thaws(tmp_path, own_postgres):
    with Server(tmp_path, {"DATABASE_URL": own_postgres.url}) as site:
        match, player, move = first_move(site)
        with frozen(own_postgres):
            api, page = race(
                [lambda: player.move(match, move), lambda: site.http.get("/", headers=SIGNED_IN)]
            )
        assert (api.status_code, api.json()["code"], page.status_code) == (503, "unavailable", 503)
        assert "text/html" in page.headers["Content-Type"]
        assert_it_is_played_once(match, player, move)


def test_a_match_that_stays_locked_gives_503(tmp_path, postgres_url):
    with Server(tmp_path, {"DATABASE_URL": postgres_url}) as site:
        match, player, move = first_move(site)
        with psycopg.connect(postgres_url) as other:
            other.execute("SELECT 1 FROM games_match FOR UPDATE")
            assert player.move(match, move).status_code == 503
        assert_it_is_played_once(match, player, move)


def test_a_disk_that_takes_no_more_gives_503_until_there_is_room(tmp_path):
    with Server(tmp_path, {"KARIBA_SWEEP_SECONDS": "1"}) as site:
        match, player, move = first_move(site)
        site.wait_until_ready()
        processes = site.children()
        limit(site, resource.RLIMIT_FSIZE, lambda _: 0)
        assert {player.move(match, move).status_code for _ in range(5)} == {503}
        assert player.view(match)["seq"] == match["seq"]
        assert "takes no writes" in wait_for(lambda: site.http.get("/readyz").json().get("detail"))

        limit(site, resource.RLIMIT_FSIZE, lambda _: resource.RLIM_INFINITY)
        assert_it_is_played_once(match, player, move)
        assert site.children() == processes


def address_space(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()


def flood(site, head, piece):
    """Sends up to a gibibyte, and gives the status of the answer."""
    with socket.create_connection(("127.0.0.1", site.port), timeout=30) as connection:
        with contextlib.suppress(ConnectionError):
            connection.sendall(head)
            for _ in range(1024 * MEBIBYTE // len(piece)):
                connection.sendall(piece)
        return int(connection.recv(12).split()[1])


def test_each_limit_refuses_under_a_cap_on_memory(tmp_path):
    with Server(tmp_path, {"MALLOC_ARENA_MAX": "1"}) as site, contextlib.ExitStack() as slow:
        match, player, move = first_move(site)
        processes = site.children()
        limit(site, resource.RLIMIT_AS, lambda pid: address_space(pid) + 128 * MEBIBYTE)
        post = b"POST /api/v1/auth/login HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        post += b"Content-Type: application/json\r\n"
        for _ in range(100):
            sender = slow.enter_context(socket.create_connection(("127.0.0.1", site.port)))
            sender.sendall(post + b"Content-Length: 65000\r\n\r\n" + b" " * 64000)

        filler, chunked = b"a" * 0x10000, post + b"Transfer-Encoding: chunked\r\n\r\n"
        assert flood(site, post + b"Content-Length: 9999999999\r\n\r\n", filler) == 413
        assert flood(site, chunked, b"10000\r\n%s\r\n" % filler) == 413
        assert flood(site, chunked + b"0\r\nTrailer: ", filler) == 431
        assert flood(site, b"GET /", filler) == 431
        assert flood(site, post, b"A: b\r\n" * 1000) == 431
        as_json = {"Content-Type": "application/json"}
        for body in ("[" * 65000, "9" * 65000, json.dumps({"invite": ["a"] * 12000})):
            assert player.post("/matches", headers=as_json, content=body).status_code == 400

        assert_it_is_played_once(match, player, move)
        assert site.children() == processes
        assert "MemoryError" not in site.log
