"""Redis holds nothing that the database does not know."""

from tests.support.receiver import Receiver
from tests.support.server import wait_for
from tests.support.turns import add_webhook, begin, moment, quick_server, timeouts, wait_until


def test_play_goes_on_without_redis_and_nothing_is_missed_when_it_returns_empty(
    tmp_path, postgres_url, own_redis
):
    env = {"DATABASE_URL": postgres_url, "REDIS_URL": own_redis.url, "KARIBA_RATE_LIMITS": "on"}
    with quick_server(tmp_path, **env) as server, Receiver() as receiver:
        ana, bobo = server.player(), server.player()
        secret = add_webhook(bobo, receiver)
        slow = ana.view(begin(ana, bobo))
        server.wait_until_ready()

        own_redis.kill()
        moved = ana.move(slow, slow["legal_moves"][0])
        assert moved.status_code == 201
        account = {"username": ana.username, "password": "a long walk to the waterhole"}
        assert server.http.post("/api/v1/auth/login", json=account).status_code == 200
        wait_for(lambda: server.http.get("/readyz").json().get("cause") == "sweep")
        quick = begin(ana, bobo, turn_seconds=1, on_timeout="forfeit")
        wait_until(moment(quick["deadline"]))
        assert timeouts(ana, quick) == []

        own_redis.start()
        receiver.wait_for(2)
        server.wait_until_ready()
        assert len(timeouts(ana, quick)) == 1
        assert server.stop() == 0

    bodies = [request.verified(secret) for request in receiver.requests]
    told = sorted((body["type"], body["data"]["match"]) for body in bodies)
    assert told == [("match_finished", quick["id"]), ("your_turn", slow["id"])]
