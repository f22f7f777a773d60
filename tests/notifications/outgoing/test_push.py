import json
import time

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.exceptions import ImproperlyConfigured
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from py_vapid import Vapid

from games.notifications import subscriptions, vapid
from games.notifications.models import Delivery
from games.notifications.sweep import sweep
from kariba_site.environment import Environment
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
    push = browser.read(request)
    assert (push["type"], push["match"]) == ("your_turn", match["id"])
    assert push["waiting"] == 1
    assert "ana" in push["title"] + push["body"]
    token, key = request.headers["authorization"].removeprefix("vapid t=").split(", k=")
    assert key == ok(ana.get("/server"))["vapid_public_key"]
    assert Vapid.verify(f"vapid t={token},k={key}")
    claims = json.loads(urlsafe_base64_decode(token.split(".")[1]))
    assert (claims["aud"], claims["sub"]) == (service.url, "mailto:postmaster@testserver")
    assert 0 < claims["exp"] - time.time() < 24 * 3600


@pytest.mark.usefixtures("private_allowed")
@pytest.mark.parametrize(
    ("status", "left"), [(404, []), (410, []), (403, ["failed"]), (429, ["waiting"])]
)
def test_only_a_subscription_that_is_gone_is_dropped(ana, bobo, receive, status, left):
    subscribe(bobo, receive(status).url)
    ana.move(start(ana, bobo))
    sweep()
    assert [each.status for each in Delivery.objects.all()] == left
    assert len(bobo.every(PATH)) == len(left)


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
