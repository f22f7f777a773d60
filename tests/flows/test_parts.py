"""Web, worker and beat, and what each does when something it needs is away."""

import pytest

from tests.support.server import Server, wait_for

QUICK = {"KARIBA_SWEEP_SECONDS": "1"}


def cause_of_trouble(site):
    return site.http.get("/readyz").json().get("cause")


@pytest.mark.parametrize("command", [("web", "--port", "0"), ("worker",)])
def test_a_lone_part_asks_for_migrations(tmp_path, command):
    result = Server(tmp_path).command(*command)
    assert result.returncode == 1
    assert "Run `kariba migrate` first" in result.stderr


def test_an_unknown_queue_is_named(tmp_path):
    result = Server(tmp_path).command("worker", "--queues", "clocks,post")
    assert result.returncode == 1
    assert "not 'post'" in result.stderr


def test_lone_parts_work_together_without_redis(tmp_path):
    site = Server(tmp_path, QUICK, role="web")
    site.command("migrate").check_returncode()
    with site, site.part("beat"):
        assert cause_of_trouble(site) == "sweep"
        with site.part("worker", "--queues", "clocks") as worker:
            site.wait_until_ready()
            assert "KARIBA_BASE_URL is unset" in worker.log


def test_every_part_recovers_when_the_database_returns(tmp_path, own_postgres):
    env = QUICK | {"DATABASE_URL": own_postgres.url, "KARIBA_MIN_TURN_SECONDS": "1"}
    with Server(tmp_path, env) as site:
        site.wait_until_ready()
        player, processes = site.player(), site.children()

        own_postgres.kill()
        assert cause_of_trouble(site) == "database"
        assert {player.get("/me").status_code for _ in range(10)} == {503}
        assert site.http.get("/healthz").status_code == 200

        own_postgres.start()
        assert {player.get("/me").status_code for _ in range(20)} == {200}
        match, players = site.match(turn_seconds=1, on_timeout="forfeit")
        wait_for(lambda: players[0].view(match)["status"] == "finished")
        assert site.children() == processes


def test_it_starts_without_redis_and_sweeps_whenever_redis_is_there(tmp_path, own_redis):
    own_redis.stop()
    with Server(tmp_path, QUICK | {"REDIS_URL": own_redis.url}) as site:
        processes = site.children()
        for _ in range(2):
            wait_for(lambda: cause_of_trouble(site) == "sweep")
            own_redis.start()
            site.wait_until_ready()
            own_redis.kill()
        assert site.children() == processes
        assert site.stop() == 0
