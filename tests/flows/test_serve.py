import contextlib
import os
import signal

import pytest

from tests.support.server import TIMEOUT_SECONDS, Server, wait_for


def test_it_says_where_to_go(server):
    assert f"{server.url}/api/v1/docs" in server.log
    assert server.http.get("/api/v1/docs").status_code == 200


def test_only_their_owner_can_read_the_data_files(server):
    server.match()
    paths = [server.data_dir, *server.data_dir.rglob("*")]
    assert len(paths) > 2
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == []


def test_a_port_in_use_is_one_clear_line(server, tmp_path):
    result = Server(tmp_path).command("serve", "--port", str(server.port))
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert f"127.0.0.1:{server.port}: Address already in use" in line


@pytest.mark.parametrize("port", ["65536", "eighty"])
def test_a_bad_port_is_one_clear_line(tmp_path, port):
    result = Server(tmp_path).command("serve", "--port", port)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert f"--port must be a number from 0 to 65535, not '{port}'" in line


def test_dead_children_are_restarted_and_sigterm_stops_all(own_server):
    first = own_server.children()
    for child in first:
        os.kill(child, signal.SIGKILL)

    wait_for(lambda: len(own_server.children() - first) == len(first))

    assert own_server.http.get("/healthz").status_code == 200
    assert own_server.stop() == 0
    assert own_server.children() == set()


def test_ctrl_c_stops_all_quietly(own_server):
    log = own_server.log

    os.killpg(own_server.process.pid, signal.SIGINT)

    assert own_server.process.wait(TIMEOUT_SECONDS) == 0
    assert own_server.children() == set()
    assert own_server.log == log


def test_all_stop_when_a_child_keeps_dying(own_server):
    def kill_children():
        for child in own_server.children():
            with contextlib.suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
        return own_server.process.poll() is not None

    wait_for(kill_children)

    assert own_server.process.returncode == 1
    assert "keeps dying" in own_server.log


def test_children_do_not_outlive_a_killed_supervisor(own_server):
    assert own_server.children()

    own_server.process.kill()

    wait_for(lambda: not own_server.children())


def test_the_default_turn_is_never_under_the_sites_least(tmp_path):
    week = 7 * 24 * 3600
    with Server(tmp_path, {"KARIBA_MIN_TURN_SECONDS": str(week)}) as server:
        player = server.player()
        for path in ("/matches", "/matches/find"):
            assert player.post(path, {}).json()["settings"]["turn_seconds"] == week
