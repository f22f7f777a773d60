"""Apps that register themselves."""

import json
from datetime import timedelta

import pytest
from allauth.idp.oidc.models import Client as Stored
from django.test import Client

from kariba_site.oauth import clients
from kariba_site.ops import pruning
from tests.support.api import ok
from tests.support.oauth import REDIRECT, SelfRegisteredApp, holder_of, register, sent_back

pytestmark = pytest.mark.django_db


def test_an_app_finds_the_route_registers_with_no_account_and_signs_someone_in(ana):
    found = ok(Client().get("/.well-known/openid-configuration"))
    assert found["registration_endpoint"].endswith("/oauth/register")
    assert ok(holder_of(SelfRegisteredApp().sign_in(ana)).get("/me"))["username"] == "ana"


@pytest.mark.parametrize("method", [None, "none", "client_secret_basic"])
def test_it_is_public_and_gets_the_code_flow_whatever_else_it_asks_for(method):
    answer = register(
        token_endpoint_auth_method=method,
        grant_types=["authorization_code", "client_credentials"],
        response_types=["code", "token"],
        scope="read profile notify offline_access",
        logo_uri="https://app.example/logo.png",
    )
    made = ok(answer, 201)
    assert answer["Cache-Control"] == "no-store"
    assert made.pop("client_id_issued_at") > 0
    assert made == {
        "client_id": Stored.objects.get(type="public", owner=None).pk,
        "client_name": "Pocket",
        "redirect_uris": [REDIRECT],
        "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "scope": "read notify",
    }


def test_one_with_no_name_is_called_after_its_address():
    assert ok(register(client_name=None), 201)["client_name"] == "org.example.app"


def test_it_may_ask_only_for_the_scopes_that_it_registered(ana):
    app = SelfRegisteredApp(scope="read")
    assert sent_back(app.ask(ana, scope="read play"))["error"] == "invalid_scope"


@pytest.mark.parametrize(
    "uris",
    [None, [], REDIRECT, "[" * 5000, [7], ["http://app.example/"], ["a.b:/\n"], [REDIRECT] * 11],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_addresses_are_refused(uris):
    assert ok(register(redirect_uris=uris), 400)["error"] == "invalid_redirect_uri"
    assert not Stored.objects.exists()


@pytest.mark.parametrize(
    "metadata",
    [
        *({"client_name": name} for name in (7, "x" * 61, "a\0b", "a\nb", "\ud800")),
        *({"scope": scope} for scope in ("admin", ["read"], "\ud800")),
        {"grant_types": ["implicit"]},
        {"grant_types": ["authorization_code", "\ud800"]},
        {"response_types": ["token"]},
    ],
    ids=ascii,
)
def test_bad_metadata_is_refused_by_name(metadata):
    answer = ok(register(**metadata), 400)
    assert answer["error"] == "invalid_client_metadata"
    assert next(iter(metadata)) in answer["error_description"]


@pytest.mark.parametrize("body", [b"[]", b"{", b"\xff", b"[" * 5000, json.dumps("x")], ids=len)
def test_a_body_that_is_no_object_is_refused(body):
    answer = Client().post("/oauth/register", body, "application/json")
    assert ok(answer, 400)["error"] == "invalid_client_metadata"


def test_an_error_is_described_in_english_whatever_the_callers_language():
    answer = register(Client(headers={"Accept-Language": "bg"}), redirect_uris=["ftp://a.example"])
    assert "Use https" in ok(answer, 400)["error_description"]


def test_registrations_are_limited_for_each_address(lower):
    lower(app_registrations=2)
    ok(register(redirect_uris=["http://app.example/"]), 400)  # costs nothing
    ok(register(), 201)
    ok(register(), 201)
    refused = register()
    assert ok(refused, 429)["error"] == "temporarily_unavailable"
    assert int(refused["Retry-After"]) > 0
    ok(register(Client(REMOTE_ADDR="192.0.2.7")), 201)


def test_a_page_on_any_origin_may_register():
    answer = register(Client(enforce_csrf_checks=True, headers={"Origin": "https://app.example"}))
    assert (answer.status_code, answer["Access-Control-Allow-Origin"]) == (201, "*")


def test_unused_apps_are_pruned_and_used_ones_last_as_long_as_their_grants(ana, time_machine):
    def left_after(days):
        time_machine.shift(timedelta(days=days))
        pruning.prune()
        return set(Stored.objects.values_list("pk", flat=True))

    time_machine.move_to("2027-01-07 18:30Z", tick=False)
    unused, used = SelfRegisteredApp(), SelfRegisteredApp()
    owned = clients.register(ana.user, "Mine", [REDIRECT], confidential=False)[0].pk
    tokens = used.sign_in(ana)
    assert left_after(6) == {unused.id, used.id, owned}
    assert left_after(2) == left_after(170) == {used.id, owned}
    ok(used.refresh(tokens))
    assert left_after(200) == {used.id, owned}
    assert left_after(11) == {owned}


def test_switching_one_off_stops_every_install_and_bars_new_ones(ana, bobo, time_machine):
    first, second = SelfRegisteredApp(), SelfRegisteredApp()
    other = SelfRegisteredApp(client_name="Another").sign_in(ana)
    tokens = second.sign_in(bobo)
    clients.switch(clients.find(first.id), on=False)
    assert holder_of(tokens).get("/me").status_code == 401
    ok(holder_of(other).get("/me"))
    time_machine.move_to(clients.find(first.id).created_at + timedelta(days=300))
    pruning.prune()
    assert "switched this app off" in ok(register(), 400)["error_description"]
    clients.switch(clients.find(first.id), on=True)
    ok(register(), 201)
