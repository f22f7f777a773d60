import base64
from datetime import timedelta

import jwt
import pytest
from django.test import Client
from django.utils import timezone

from accounts.auth import bearer, tickets
from accounts.lib.errors import Refusal
from kariba_site.oauth import clients
from tests.support.api import PASSWORD, fields_at_fault, ok, refusal
from tests.support.oauth import REDIRECT, App, holder_of, sent_back


@pytest.fixture
def app(bobo):
    return App(bobo)


def test_an_app_gets_the_scopes_that_were_left_ticked(app, ana):
    holder = holder_of(app.sign_in(ana, form={"scopes": ["read"]}))
    assert ok(holder.get("/me"))["username"] == "ana"
    assert refusal(holder.post("/matches", {})) == (403, "forbidden")


def test_the_consent_page_names_the_app_as_text_its_owner_and_the_scopes(ana, bobo):
    page = App(bobo, name="<b>Pocket</b>").ask(ana)
    for words in ("&lt;b&gt;Pocket", "бобо", "move for you", "org.example.app"):
        assert words in page.text
    assert "Chat in your name" not in page.text
    assert page["X-Frame-Options"] == "DENY"


def test_consent_can_be_refused_and_cannot_be_forged_or_widened(app, ana):
    denied = sent_back(app.consent(ana, form={"action": "deny"}))
    assert denied == {"error": "access_denied", "state": "s"}
    assert app.consent(ana, form={"csrfmiddlewaretoken": ""}).status_code == 403
    assert app.consent(ana, form={"request": ""}).status_code == 400
    assert "valid choice" in app.consent(ana, form={"scopes": ["account"]}).text


@pytest.mark.parametrize("confidential", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        {"code_challenge": None, "code_challenge_method": None},
        {"code_challenge_method": "plain"},
        {"code_challenge_method": None},
        {"code_challenge": "short"},
        {"response_type": "token"},
        {"response_type": "none"},
        {"response_type": "code id_token", "scope": "openid", "nonce": "n"},
        {"response_type": None},
        {"scope": "admin"},
        {"prompt": "none", "scope": "openid"},
    ],
    ids=str,
)
def test_only_the_code_flow_with_s256_is_offered(ana, changes, confidential):
    answer = App(ana, confidential=confidential).ask(ana, **changes)
    assert "error=" in answer["Location"]


@pytest.mark.parametrize(
    "changes",
    [{"redirect_uri": uri} for uri in ("https://other.example/", "http://[", "", "\0", None)]
    + [{"redirect_uri": f"{REDIRECT}?next=elsewhere"}]
    + [{"client_id": each} for each in ("nobody", "\0", None)],
    ids=ascii,
)
def test_nobody_is_sent_to_an_address_that_was_not_registered(app, ana, changes):
    answer = app.ask(ana, **changes)
    assert answer.status_code == 400
    assert "cannot be let in" in answer.text


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "localhost"])
def test_a_loopback_address_may_use_any_port(ana, host):
    app = App(ana, redirect_uris=[f"http://{host}/done"])
    assert "code" in sent_back(app.consent(ana, redirect_uri=f"http://{host}:50123/done"))


@pytest.mark.parametrize(
    "uri",
    [
        *("http://app.example/", "javascript:alert(1)", "https:///", "https://a.example/#f"),
        *("https://*.example/", "https://u@a.example/", "https://a.example:x/", "/done", "a b.c:/"),
    ],
)
def test_an_unsafe_address_cannot_be_registered(ana, uri):
    answer = ana.post("/me/apps", {"name": "x", "redirect_uris": [uri]})
    assert fields_at_fault(answer) == ["redirect_uris"]


@pytest.mark.parametrize(
    "changes",
    [
        *({"code_verifier": each} for each in ("w" * 50, "я" * 50, None)),
        *({"client_id": each} for each in ("\0", None)),
        {"redirect_uri": "org.example.app:/other"},
    ],
    ids=ascii,
)
def test_a_code_is_useless_without_its_verifier_app_and_address(app, ana, changes):
    answer = app.exchange(sent_back(app.consent(ana))["code"], **changes)
    assert answer.status_code in (400, 401)
    assert answer.json()["error"]


def test_a_confidential_app_needs_its_secret_which_is_shown_once(ana):
    app = App(ana, confidential=True)
    code = sent_back(app.consent(ana))["code"]
    assert app.exchange(code, client_secret=None).status_code == 401
    assert app.exchange(code, client_secret="wrong").status_code == 401
    assert app.exchange(code, code_verifier=None).status_code == 400
    assert ok(app.exchange(code))["scope"] == "read play"
    assert app.secret not in ana.get("/me/apps").text


@pytest.mark.parametrize("basic", [b"a\0:b", b"\xff:\xff", b"a%00:b", b"nocolon"])
def test_a_malformed_basic_header_is_refused(app, basic):
    headers = {"Authorization": f"Basic {base64.b64encode(basic).decode()}"}
    assert app.exchange("x", headers=headers, client_id=None).status_code in (400, 401)
    assert app.call("revoke", headers, token="x", client_id=None).status_code in (400, 401)


@pytest.mark.parametrize("kind", ["password", "client_credentials"])
def test_other_grant_types_are_refused(app, kind):
    assert ok(app.call("token", grant_type=kind), 400)["error"] == "unsupported_grant_type"


@pytest.mark.parametrize(
    ("registered", "asked"),
    [
        ("https://a.example/done?k=1", "https://a.example/done?k=1&more=2"),
        ("https://a.example/done", "https://user@a.example/done"),
        ("http://127.0.0.1/done", "http://127.0.0.1:50123/done?more=2"),
    ],
)
def test_an_address_must_match_to_the_letter(ana, registered, asked):
    app = App(ana, redirect_uris=[registered])
    assert app.ask(ana, redirect_uri=registered).status_code == 200
    assert app.ask(ana, redirect_uri=asked).status_code == 400


def test_an_empty_parameter_counts_as_absent(app, ana):
    assert app.ask(ana, scope="").status_code == 200


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"redirect_uri": "org.example.app:/other"}, "invalid_grant"),
        ({"code_verifier": "w" * 43}, "invalid_grant"),
        ({"code_verifier": "w" * 42}, "invalid_request"),
        ({"code_verifier": "w" * 129}, "invalid_request"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failed_exchange_has_the_standard_error(app, ana, changes, error):
    assert ok(app.exchange(sent_back(app.consent(ana))["code"], **changes), 400)["error"] == error


@pytest.mark.parametrize("rest", ["", "&grant_type=refresh_token&refresh_token=a&refresh_token=b"])
def test_a_missing_or_repeated_parameter_is_an_invalid_request(app, rest):
    kind = "application/x-www-form-urlencoded"
    answer = Client().post("/oauth/token", f"client_id={app.id}{rest}", kind)
    assert ok(answer, 400)["error"] == "invalid_request"


def test_a_basic_header_is_answered_in_kind(ana):
    app = App(ana, confidential=True)
    token, bare = app.sign_in(ana)["access_token"], {"client_id": None, "client_secret": None}
    wrong, right = (
        {"Authorization": f"Basic {base64.b64encode(f'{app.id}:{secret}'.encode()).decode()}"}
        for secret in ("wrong", app.secret)
    )
    for answer in (app.exchange("x", headers=wrong, **bare), app.call("revoke", wrong, token="x")):
        assert (answer.status_code, answer["WWW-Authenticate"]) == (401, 'Basic realm="Kariba"')
    ok(app.call("revoke", right, token=token, **bare))
    assert ana.every("/me/grants") == []


def test_a_refresh_that_asks_for_less_narrows_only_its_access_token(app, ana):
    narrow = ok(app.refresh(app.sign_in(ana), scope="read"))
    assert refusal(holder_of(narrow).post("/matches", {})) == (403, "forbidden")
    assert ana.every("/me/grants")[0]["scopes"] == ["read", "play"]
    assert ok(app.refresh(narrow))["scope"] == "read play"


def test_a_code_that_is_used_again_ends_what_it_gave(app, ana):
    code = sent_back(app.consent(ana))["code"]
    tokens = ok(app.exchange(code))
    assert ok(app.exchange(code), 400)["error"] == "invalid_grant"
    assert holder_of(tokens).get("/me").status_code == 401
    assert ana.every("/me/grants") == []


def test_a_lapsed_token_is_refreshed_once_and_never_widened(app, ana, time_machine):
    first = app.sign_in(ana)
    time_machine.move_to(timezone.now() + timedelta(minutes=61))
    assert refusal(holder_of(first).get("/me")) == (401, "token_expired")
    assert ok(app.refresh(first, scope="read account"), 400)["error"] == "invalid_scope"
    second = ok(app.refresh(first))
    ok(holder_of(second).get("/me"))
    assert ok(app.refresh(first), 400)["error"] == "invalid_grant"
    assert len(ana.every("/me/grants")) == 1


def test_a_refresh_token_that_is_used_again_later_ends_its_grant(app, ana, time_machine):
    first, other = app.sign_in(ana), app.sign_in(ana)
    third = ok(app.refresh(ok(app.refresh(first))))
    time_machine.move_to(timezone.now() + timedelta(minutes=2))
    assert app.refresh(first, client_id="unknown").status_code == 401
    ok(holder_of(third).get("/me"))

    assert ok(app.refresh(first), 400)["error"] == "invalid_grant"
    assert holder_of(third).get("/me").status_code == 401
    assert app.refresh(third).status_code == 400
    ok(app.refresh(other))


def test_a_refresh_token_does_not_open_the_api(app, ana):
    holder = holder_of({"access_token": app.sign_in(ana)["refresh_token"]})
    assert refusal(holder.get("/me")) == (401, "not_authenticated")


ENDINGS = {
    "access revoked": lambda app, t, ana, owner: ok(app.call("revoke", token=t["access_token"])),
    "refresh revoked": lambda app, t, ana, owner: ok(app.call("revoke", token=t["refresh_token"])),
    "logout": lambda app, t, ana, owner: ok(holder_of(t).post("/auth/logout"), 204),
    "grant revoked": lambda app, t, ana, owner: ok(
        ana.delete(f"/me/grants/{ana.every('/me/grants')[0]['id']}"), 204
    ),
    "app deleted": lambda app, t, ana, owner: ok(owner.delete(f"/me/apps/{app.id}"), 204),
    "app off": lambda app, t, ana, owner: clients.switch(clients.find(app.id), on=False),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_end_of_a_grant_ends_its_tokens_and_tickets(app, ana, bobo, ending):
    tokens = app.sign_in(ana)
    ticket = ok(holder_of(tokens).post("/auth/ticket"), 201)["ticket"]
    assert tickets.use(ticket).user == ana.user
    ENDINGS[ending](app, tokens, ana, bobo)
    assert refusal(holder_of(tokens).get("/me")) == (401, "not_authenticated")
    assert app.refresh(tokens).status_code in (400, 401)
    assert ana.every("/me/grants") == []
    with pytest.raises(Refusal):
        tickets.use(ticket)


@pytest.mark.parametrize("change", [{"password": "another"}, {"is_active": False}], ids=str)
def test_a_new_password_or_a_closed_account_ends_an_apps_tokens(app, ana, change):
    tokens = app.sign_in(ana)
    type(ana.user).objects.filter(pk=ana.user.pk).update(**change)
    assert holder_of(tokens).get("/me").status_code == 401
    assert app.refresh(tokens).status_code == 400


def test_an_app_cannot_make_a_token_that_would_outlive_its_grant(app, ana):
    holder = holder_of(app.sign_in(ana, "read account"))
    ok(holder.get("/me/tokens"))
    wanted = {"name": "mine", "scopes": ["read"]}
    assert refusal(holder.post("/me/tokens", wanted)) == (403, "forbidden")


def test_an_app_that_changes_the_password_is_signed_out_too(app, ana):
    holder = holder_of(app.sign_in(ana, "read account"))
    ok(holder.post("/me/password", {"password": PASSWORD, "new_password": "dusk-at-the-pool"}), 204)
    assert holder.get("/me").status_code == 401
    assert not ana.user.tokens.exists()


def test_others_cannot_end_a_grant_or_delete_an_app(app, ana, stranger):
    tokens = app.sign_in(ana)
    (grant,) = ana.every("/me/grants")
    for path in (f"grants/{grant['id']}", f"apps/{app.id}", "apps/%00", "grants/%00"):
        assert refusal(stranger.delete(f"/me/{path}")) == (404, "not_found")
    other = App(stranger)
    assert ok(other.call("revoke", token=tokens["access_token"]), 400)["error"] == "invalid_grant"
    ok(other.call("revoke", token="unknown"))
    assert other.refresh(tokens).status_code == 400
    ok(holder_of(tokens).get("/me"))


def test_an_app_that_is_off_lets_nobody_in_until_it_is_on_again(app, ana, bobo):
    clients.switch(clients.find(app.id), on=False)
    assert "switched off" in app.ask(ana).text
    assert bobo.every("/me/apps")[0]["active"] is False
    clients.switch(clients.find(app.id), on=True)
    ok(holder_of(app.sign_in(ana)).get("/me"))


def test_a_person_has_only_so_many_apps(app, bobo, monkeypatch):
    monkeypatch.setattr(clients, "MAX_APPS", 1)
    answer = bobo.post("/me/apps", {"name": "x", "redirect_uris": ["https://a.example/"]})
    assert fields_at_fault(answer) == ["body"]


def test_our_own_tokens_cost_one_query_and_an_apps_two(app, ana, django_assert_num_queries):
    access = app.sign_in(ana)["access_token"]
    with django_assert_num_queries(1):
        bearer.use(ana.token)
    with django_assert_num_queries(2):
        bearer.use(access)


def test_an_id_token_is_signed_with_the_published_key(app, ana):
    found = ok(Client().get("/.well-known/openid-configuration"))
    assert found == ok(Client().get("/.well-known/oauth-authorization-server"))
    (key,) = ok(Client().get(found["jwks_uri"]))["keys"]
    signed = app.sign_in(ana, "openid read", nonce="n")["id_token"]
    claims = jwt.decode(signed, jwt.PyJWK(key), ["RS256"], audience=app.id, issuer=found["issuer"])
    assert (claims["sub"], claims["nonce"]) == (str(ana.user.id), "n")


def test_other_sites_may_call_the_token_routes_but_not_read_the_pages(db):
    def is_open(path):
        headers = {"Origin": "https://app.example", "Access-Control-Request-Method": "POST"}
        return "Access-Control-Allow-Origin" in Client().options(path, headers=headers)

    assert all(map(is_open, ["/oauth/token", "/oauth/revoke", "/.well-known/jwks.json"]))
    assert not any(map(is_open, ["/oauth/authorize", "/login"]))
