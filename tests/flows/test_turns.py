"""Turns run out under `kariba serve`, and the players hear of it."""

from datetime import UTC, datetime, timedelta

from tests.support.receiver import Receiver, Subscriber
from tests.support.server import PASSWORD, wait_for
from tests.support.smtp import MailServer, key_in, text_of
from tests.support.turns import (
    METRICS_TOKEN,
    add_webhook,
    begin,
    inbox,
    log_of,
    moment,
    quick_server,
    timeouts,
    wait_for_sweeps,
    wait_until,
)

ADDRESS = "bobo@example.org"


def verify_address(player, smtp):
    player.http.patch(
        "/api/v1/me", json={"email": ADDRESS, "password": PASSWORD}, headers=player.headers
    )
    player.post("/auth/verify-email", {"key": key_in(smtp.wait_for(ADDRESS))}).raise_for_status()
    smtp.mails.clear()


def test_an_unwatched_timeout_brings_one_mail_one_signed_webhook_and_one_push(
    tmp_path, database_url
):
    with (
        MailServer() as smtp,
        Receiver() as hooks,
        Receiver() as pushes,
        quick_server(
            tmp_path,
            DATABASE_URL=database_url,
            EMAIL_URL=smtp.url,
            KARIBA_METRICS_TOKEN=METRICS_TOKEN,
        ) as server,
    ):
        ana, bobo, browser = server.player(), server.player(), Subscriber(pushes.url)
        verify_address(bobo, smtp)
        secret = add_webhook(bobo, hooks)
        bobo.post("/me/push-subscriptions", browser.subscription).raise_for_status()

        match = begin(ana, bobo, turn_seconds=1, on_timeout="forfeit")
        wait_for(lambda: smtp.mails and hooks.requests and pushes.requests)
        wait_for_sweeps(server, 2)  # in which a second of each could come

        assert [event["seat"] for event in timeouts(bobo, match)] == [0]
        assert inbox(ana, match)["timed_out"] == 1
        assert inbox(bobo, match) == {"match_started": 1, "match_finished": 1}
        assert "Traceback" not in server.log

    [mail], [hook], [push] = smtp.mails, hooks.requests, pushes.requests
    page = f"{server.url}/matches/{match['id']}"
    assert mail.recipients == [ADDRESS]
    assert page in text_of(mail)
    assert page in text_of(mail, "html")
    body = hook.verified(secret)
    assert (body["type"], body["data"]["match"]) == ("match_finished", match["id"])
    assert (browser.read(push)["type"], browser.read(push)["url"]) == ("match_finished", page)


def test_a_refused_webhook_goes_again_under_the_same_id(tmp_path):
    with Receiver(503) as receiver, quick_server(tmp_path) as server:
        ana, bobo = server.player(), server.player()
        secret = add_webhook(ana, receiver)
        begin(ana, bobo)
        refused, taken = receiver.wait_for(2)
    assert refused.headers["webhook-id"] == taken.headers["webhook-id"]
    assert taken.verified(secret)["type"] == "your_turn"


def test_the_time_that_a_crash_took_is_given_back_before_the_timeout(tmp_path, database_url):
    with quick_server(tmp_path, DATABASE_URL=database_url, KARIBA_OUTAGE_SECONDS="4") as server:
        ana, bobo = server.player(), server.player()
        server.wait_until_ready()
        match = begin(ana, bobo, turn_seconds=4, on_timeout="forfeit")

        server.kill()
        crashed_at = datetime.now(UTC)
        wait_until(crashed_at + timedelta(seconds=4))  # past the deadline, and an outage
        down = datetime.now(UTC) - crashed_at
        server.start()
        wait_for(lambda: ana.view(match)["status"] == "finished")

        given = [event for event in log_of(ana, match) if event["type"] == "deadline_moved"]
        [timeout] = timeouts(ana, match)
    assert {event["reason"] for event in given} == {"outage"}
    added = moment(given[-1]["deadline"]) - moment(match["deadline"])
    assert added == timedelta(seconds=sum(event["seconds"] for event in given))
    began = moment(match["deadline"]) - timedelta(seconds=4)
    assert down <= added <= moment(given[-1]["at"]) - began + timedelta(seconds=1)  # whole, once
    assert moment(timeout["at"]) >= moment(match["deadline"]) + down
