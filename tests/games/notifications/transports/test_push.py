import json
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.exceptions import ImproperlyConfigured
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from py_vapid import Vapid

from games.notifications import subscriptions, vapid
from games.notifications.models import Delivery, PushSubscription
from games.notifications.sweep import sweep
from games.notifications.transports import push
from kariba_site.config.environment import Environment
from tests.support.api import fields_at_fault, ok, refusal, start
from tests.support.receiver import Subscriber

PATH = "/me/push-subscriptions"


def subscribe(player, endpoint="https://push.example/1"):
    browser = Subscriber(endpoint)
    browser.id = ok(player.post(PATH, browser.subscription), 201)["id"]
    return browser


@pytest.mark.usefixtures("private_allowed")
def test_a_push_decrypts_with_the_browsers_key_and_is_signed_with_the_servers(ana, bobo, receive):
    service = receive(201)
    browser, match = subscribe(bobo, f"{service.url}/send/1"), start(ana, bobo)
    ana.move(match)
    sweep()
    [request] = service.requests
    shown = browser.read(request)
    assert (shown["type"], shown["match"]) == ("your_turn", match["id"])
    assert shown["waiting"] == 1
    assert "ana" in shown["title"] + shown["body"]
    token, key = request.headers["authorization"].removeprefix("vapid t=").split(", k=")
    assert key == ok(ana.get("/server"))["vapid_public_key"]
    assert Vapid.verify(f"vapid t={token},k={key}")
    claims = json.loads(urlsafe_base64_decode(token.split(".")[1]))
    assert (claims["aud"], claims["sub"]) == (service.url, "mailto:postmaster@testserver")
    assert 0 < claims["exp"] - time.time() < 24 * 3600


@pytest.mark.usefixtures("private_allowed")
@pytest.mark.parametrize(
    ("status", "left"),
    [
        *[(404, []), (410, []), (403, ["failed"]), (413, ["failed"])],
        *[(406, ["waiting"]), (429, ["waiting"]), (503, ["waiting"])],
    ],
)
def test_only_a_subscription_that_is_gone_is_dropped(ana, bobo, receive, status, left):
    subscribe(bobo, receive(status).url)
    ana.move(start(ana, bobo))
    sweep()
    assert [each.status for each in Delivery.objects.all()] == left
    assert len(bobo.every(PATH)) == len(left)


@pytest.mark.parametrize(
    ("kind", "deadline", "expected"),
    [
        ("your_turn", "2027-01-07T13:00:00.000000Z", ("86400", "normal")),
        ("deadline_near", "2027-01-07T13:00:00.000000Z", ("3600", "high")),
        ("deadline_near", "2027-01-07T11:00:00.000000Z", ("1", "high")),
        ("deadline_near", None, ("86400", "high")),
    ],
)
def test_a_reminder_is_urgent_and_lapses_at_its_deadline(
    time_machine, message, kind, deadline, expected
):
    time_machine.move_to(datetime(2027, 1, 7, 12, tzinfo=UTC), tick=False)
    sent = replace(message(), type=kind, data={"deadline": deadline})
    headers = push._headers(PushSubscription(endpoint="https://push.example/1"), sent)
    assert (headers["TTL"], headers["Urgency"]) == expected


def test_a_service_is_shown_one_token_for_hours_and_never_a_lapsed_one(time_machine):
    seen = set()
    for hour in range(24):
        time_machine.move_to(datetime(2027, 1, 7, tzinfo=UTC) + timedelta(hours=hour))
        seen.add(header := vapid.authorization(f"https://push.example:443/{hour}"))
        claims = json.loads(urlsafe_base64_decode(header.split(".")[1]))
        assert claims["aud"] == "https://push.example"
        assert 3600 < claims["exp"] - time.time() < 23 * 3600
    assert len(seen) == 4
    assert vapid.authorization("https://other.example/") not in seen


def test_a_browser_is_subscribed_once_and_for_its_last_user(ana, bobo):
    assert subscribe(ana).id == subscribe(ana).id
    browser = subscribe(bobo)
    assert ana.every(PATH) == []
    assert refusal(ana.delete(f"{PATH}/{browser.id}")) == (404, "not_found")
    ok(bobo.delete(f"{PATH}/{browser.id}"), 204)
    assert bobo.every(PATH) == []


def test_the_oldest_subscription_makes_room(ana):
    count = subscriptions.MAX_SUBSCRIPTIONS + 1
    ids = [subscribe(ana, f"https://push.example/{n}").id for n in range(count)]
    assert [each["id"] for each in ana.every(PATH)] == ids[1:]


@pytest.mark.parametrize(
    "keys", [{"auth": "AAAA"}, {"auth": "ключ"}, {"p256dh": "B" + "A" * 86}, {"p256dh": 7}]
)
def test_keys_that_cannot_encrypt_are_invalid(ana, keys):
    body = Subscriber("https://push.example/1").subscription
    [field] = fields_at_fault(ana.post(PATH, body | {"keys": body["keys"] | keys}))
    assert field == f"keys.{next(iter(keys))}"


def test_an_endpoint_passes_the_address_guard(ana):
    body = Subscriber("https://127.0.0.1/").subscription
    assert fields_at_fault(ana.post(PATH, body)) == ["endpoint"]


def test_the_servers_key_follows_the_secret_key_unless_one_is_set(settings):
    first = vapid.public_key()
    assert vapid.public_key() == first
    settings.SECRET_KEY = "another" * 8
    assert vapid.public_key() != first
    settings.VAPID_KEY = urlsafe_base64_encode((12345).to_bytes(32))
    point = urlsafe_base64_decode(vapid.public_key())
    shown = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    assert shown == ec.derive_private_key(12345, ec.SECP256R1()).public_key()


def test_a_malformed_key_names_its_setting():
    with pytest.raises(ImproperlyConfigured, match="KARIBA_VAPID_KEY"):
        Environment({"KARIBA_VAPID_KEY": "short"}).raw_key("KARIBA_VAPID_KEY")
