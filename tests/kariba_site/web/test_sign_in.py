import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client
from django.utils import translation

from accounts.auth import mfa
from tests.support.api import PASSWORD, refusal
from tests.support.forms import form_on


def sign_in(client, **changes):
    return client.post("/login", {"username": "ana", "password": PASSWORD} | changes)


def is_signed_in(client):
    return "Sign out" in client.get("/login").text


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/a?b=c", "/a?b=c"),
        ("https://a.example/", "/"),
        ("//a.example", "/"),
        ("javascript:1", "/"),
    ],
)
def test_signing_in_leads_on_only_within_the_site(client, ana, wanted, reached):
    assert sign_in(client, next=wanted)["Location"] == reached
    assert is_signed_in(client)


@pytest.mark.parametrize("changes", [{"password": "no"}, {"username": "\0"}, {"username": ""}])
def test_wrong_details_sign_nobody_in_and_the_password_is_not_sent_back(client, ana, changes):
    page = sign_in(client, **changes)
    assert page.status_code == 200
    assert PASSWORD not in page.text
    assert not is_signed_in(client)


def test_the_second_factor_is_demanded(client, ana):
    TOTP.activate(ana.user, generate_totp_secret())
    code = mfa.new_recovery_codes(ana.user)[0]
    assert "The code from your app" in sign_in(client).text
    sign_in(client, code="wrong")
    assert not is_signed_in(client)
    sign_in(client, code=code)
    assert is_signed_in(client)


@pytest.fixture
def halfway(client, ana):
    """Gives the password, and a function that sends the second step, by default rightly."""
    TOTP.activate(ana.user, generate_totp_secret())
    right = mfa.new_recovery_codes(ana.user)[0]
    page = sign_in(client, next="/lobby")
    assert 'name="password"' not in page.text
    assert PASSWORD not in page.text + str(dict(client.session))
    return lambda code=right: client.post("/login", form_on(page, "/login") | {"code": code})


def test_the_password_is_asked_for_once_even_after_a_wrong_code(client, halfway):
    again = halfway("123456").text
    assert "The code is wrong" in again
    assert 'name="password"' not in again
    assert not is_signed_in(client)
    assert halfway()["Location"] == "/lobby"
    assert client.session[mfa.PASSED_SECOND_FACTOR]


@pytest.mark.parametrize("change", ["time", "password", "browser"])
def test_a_code_alone_opens_nothing(clock, client, ana, halfway, change):
    if change == "time":
        clock.skip(minutes=11)
    elif change == "password":
        ana.user.set_password("quite another phrase")
        ana.user.save()
    else:
        client.cookies.clear()
    assert "Please sign in again" in halfway().text
    assert not is_signed_in(client)


def test_guessing_at_the_second_step_is_limited(settings, halfway):
    settings.RATE_LIMITS = True
    assert 429 in {halfway(f"{guess:06}").status_code for guess in range(30)}
    assert halfway().status_code == 429


def test_another_site_cannot_sign_someone_in(ana):
    assert sign_in(Client(enforce_csrf_checks=True)).status_code == 403


def test_only_a_post_signs_out(client, ana):
    sign_in(client)
    assert client.get("/logout").status_code == 405
    assert is_signed_in(client)
    client.post("/logout")
    assert not is_signed_in(client)


def test_the_api_ignores_cookies(client, ana, django_assert_num_queries):
    sign_in(client)
    with django_assert_num_queries(0):
        answer = client.get("/api/v1/me")
    assert refusal(answer) == (401, "not_authenticated")
    assert not hasattr(answer.wsgi_request, "session")


def test_a_pages_language_does_not_outlast_its_request(client, db):
    assert 'lang="bg"' in client.get("/login", headers={"Accept-Language": "bg"}).text
    assert translation.get_language() == "en"
