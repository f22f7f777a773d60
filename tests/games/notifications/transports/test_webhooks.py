from unittest import mock

import httpx
import pytest

from games.notifications import webhooks
from games.notifications.models import Notification, Webhook
from games.notifications.sweep import sweep
from games.notifications.transports import guarded_http
from tests.support.api import fields_at_fault, ok, refusal, start

pytestmark = pytest.mark.usefixtures("private_allowed")


def add(player, url="https://hooks.example/", **more):
    hook = ok(player.post("/me/webhooks", {"url": url, **more}), 201)
    return hook, f"/me/webhooks/{hook['id']}"


def told_off(player):
    return list(Notification.objects.filter(user=player.user, type="webhook_disabled"))


def test_a_webhook_is_listed_without_its_secret_until_it_is_deleted(ana):
    hook, path = add(ana)
    assert hook.pop("secret").startswith("whsec_")
    assert ana.every("/me/webhooks") == [hook] == [ok(ana.get(path))]
    ok(ana.delete(path), 204)
    assert ana.every("/me/webhooks") == []


def test_nobody_else_can_see_or_use_a_webhook(ana, stranger):
    _, path = add(ana)
    routes = [("GET", ""), ("PATCH", ""), ("DELETE", ""), ("POST", "/test"), ("GET", "/deliveries")]
    for method, rest in routes:
        assert refusal(stranger.call(method, path + rest)) == (404, "not_found")
    assert stranger.every("/me/webhooks") == []


def test_a_token_that_only_reads_and_plays_cannot_see_webhooks(ana):
    ana.user.tokens.update(scopes="read play")
    assert refusal(ana.get("/me/webhooks")) == (403, "forbidden")


def test_a_user_has_only_so_many_webhooks(ana):
    for _ in range(ok(ana.get("/server"))["limits"]["max_webhooks"]):
        add(ana)
    assert fields_at_fault(ana.post("/me/webhooks", {"url": "https://a.example/"})) == ["url"]


def test_a_turn_arrives_signed_and_is_retried_under_the_same_id(ana, bobo, receive, clock):
    receiver = receive(500)
    hook, path = add(bobo, receiver.url)
    match = start(ana, bobo)
    ana.move(match)
    sweep()
    assert "500" in bobo.every(f"{path}/deliveries")[0]["error"]
    clock.skip(seconds=10)
    sweep()
    [shown] = bobo.every(f"{path}/deliveries")
    assert (shown["status"], shown["attempts"]) == ("sent", 2)
    assert [each.headers["webhook-id"] for each in receiver.requests] == [shown["id"]] * 2
    body = receiver.requests[1].verified(hook["secret"])
    assert list(body) == ["type", "timestamp", "data"]
    assert (body["type"], body["data"]["match"]) == ("your_turn", match["id"])
    assert ok(bobo.get(path))["failing_since"] is None


def test_a_retry_waits_as_long_as_the_receiver_asks(ana, receive, clock):
    receiver = receive((429, {"Retry-After": "120"}))
    ana.post(f"{add(ana, receiver.url)[1]}/test")
    for seconds, requests in [(0, 1), (119, 1), (2, 2)]:
        clock.skip(seconds=seconds)
        sweep()
        assert len(receiver.requests) == requests


@pytest.mark.parametrize(
    ("name", "field"), [("standard", "data"), ("slack", "blocks"), ("discord", "content")]
)
def test_the_last_test_goes_to_that_webhook_alone_in_its_format(ana, receive, name, field):
    receiver = receive()
    add(ana, f"{receiver.url}/other")
    hook, path = add(ana, receiver.url, format=name)
    ana.post(f"{path}/test")
    test = ok(ana.post(f"{path}/test"), 202)
    sweep()
    [request] = receiver.requests
    assert request.headers["webhook-id"] == test["id"]
    assert request.verified(hook["secret"])[field]


def test_a_webhook_that_is_gone_is_off_until_its_owner_switches_it_on(ana, receive):
    receiver = receive(410)
    _, path = add(ana, receiver.url)
    ana.post(f"{path}/test")
    sweep()
    sweep()
    assert (ok(ana.get(path))["active"], len(told_off(ana))) == (False, 1)
    assert fields_at_fault(ana.post(f"{path}/test")) == ["active"]
    assert ok(ana.patch(path, {"active": True}))["failing_since"] is None
    ana.post(f"{path}/test")
    sweep()
    assert [each.json()["type"] for each in receiver.requests] == ["test", "test"]


@pytest.mark.parametrize(
    ("failures", "hours", "recovers", "active"),
    [(9, 24, False, False), (30, 23, False, True), (7, 99, False, True), (9, 24, True, True)],
)
def test_only_a_webhook_that_keeps_failing_is_switched_off_and_its_owner_is_told_once(
    ana, clock, failures, hours, recovers, active
):
    hook = Webhook.objects.get(pk=add(ana)[0]["id"])
    for _ in range(failures):
        webhooks.note_failure(hook)
    if recovers:
        webhooks.note_success(hook)
    clock.skip(hours=hours)
    webhooks.note_failure(hook)
    webhooks.note_failure(hook)
    assert Webhook.objects.get().active == active
    assert [each.data for each in told_off(ana)] == ([] if active else [{"webhook": str(hook.pk)}])


@pytest.mark.parametrize(
    ("name", "answer", "status", "active"),
    [
        ("discord", 404, "failed", False),
        ("slack", 403, "failed", True),
        ("slack", 429, "waiting", True),
        ("standard", 404, "waiting", True),
    ],
)
def test_a_chat_services_final_answer_ends_the_tries(ana, receive, name, answer, status, active):
    _, path = add(ana, receive(answer).url, format=name)
    ana.post(f"{path}/test")
    sweep()
    assert ana.every(f"{path}/deliveries")[0]["status"] == status
    assert ok(ana.get(path))["active"] is active


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("discord.com/api/webhooks/1/t", "discord.com/api/v10/webhooks/1/t?wait=true"),
        (
            "ptb.discordapp.com/api/v6/webhooks/1/t?thread_id=2",
            "ptb.discordapp.com/api/v10/webhooks/1/t?thread_id=2&wait=true",
        ),
        ("chat.example/api/webhooks/1/t", "chat.example/api/webhooks/1/t"),
    ],
)
def test_discord_itself_is_asked_to_confirm_and_to_count_in_seconds(ana, given, used):
    ana.post(f"{add(ana, f'https://{given}', format='discord')[1]}/test")
    with mock.patch.object(guarded_http, "post", return_value=httpx.Response(200)) as post:
        sweep()
    address, _, headers = post.call_args.args
    assert address == f"https://{used}"
    agent = "DiscordBot (http://testserver, 1) Kariba" if given != used else None
    assert headers.get("User-Agent") == agent
