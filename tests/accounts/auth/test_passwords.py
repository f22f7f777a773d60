import pytest
from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as OAuthToken
from django.contrib.auth import get_user

from accounts.auth import tokens
from accounts.emails import account_mail
from accounts.lib.errors import Refusal
from accounts.models import Letter, User
from accounts.services import password_change, sign_in
from tests.support.api import PASSWORD, Player, faults, fields_at_fault, ok, refusal
from tests.support.queries import statements
from tests.support.second_factor import App
from tests.support.smtp import key_in, link_in

ADDRESS, NEW = "ana@example.com", "mice-chase-elephants"
CHANGE = {"password": PASSWORD, "new_password": NEW}


@pytest.fixture
def ana(clock, ana):
    User.objects.update(email=ADDRESS, email_verified=True)
    ana.user.refresh_from_db()
    return ana


@pytest.fixture
def mail(ana, visitor, smtp):
    ok(ask(visitor, ADDRESS.upper()), 202)
    account_mail.send(Letter.objects.get(status="waiting"))
    return smtp.to(ADDRESS)[0]


def ask(visitor, address):
    return visitor.post("/auth/password-reset", {"email": address})


def reset(visitor, key, password=NEW):
    return visitor.post("/auth/password-reset/confirm", {"key": key, "password": password})


def log_in(visitor, password):
    return visitor.post("/auth/login", {"username": "ana", "password": password})


def test_a_change_ends_every_other_way_in(ana, bobo, visitor, client):
    phone = Player(tokens.issue(ana.user).secret)
    OAuthToken.objects.create(user=ana.user, type=OAuthToken.Type.REFRESH_TOKEN, hash="x")
    client.force_login(ana.user)
    assert get_user(client) == ana.user
    ok(ana.post("/me/password", CHANGE), 204)
    assert [each.get("/me").status_code for each in (ana, bobo, phone)] == [200, 200, 401]
    assert get_user(client).is_anonymous
    assert not OAuthToken.objects.exists()
    assert [log_in(visitor, each).status_code for each in (PASSWORD, NEW)] == [401, 200]


def test_an_app_that_changes_the_password_loses_its_own_grant_too(ana):
    grant = ana.user.tokens.create(app=Client.objects.create(name="App"), scopes="account")
    password_change.change_password(ana.user, **CHANGE, keep=grant)
    assert not ana.user.tokens.exists()


def test_a_change_is_told_to_the_confirmed_address(ana, smtp):
    ok(ana.post("/me/password", CHANGE), 204)
    account_mail.send(Letter.objects.get())
    assert smtp.to(ADDRESS)[0]["Subject"] == "Your Kariba password was changed"


def test_a_change_needs_the_old_password_and_a_good_new_one(ana, visitor):
    guess = CHANGE | {"password": "a guess"}
    assert refusal(ana.post("/me/password", guess)) == (401, "invalid_credentials")
    weak = CHANGE | {"new_password": "123"}
    assert fields_at_fault(ana.post("/me/password", weak)) == ["new_password"]
    ok(log_in(visitor, PASSWORD))


def test_a_login_that_a_change_overtakes_gets_no_token(ana):
    slow = sign_in.log_in("ana", PASSWORD)
    ok(ana.post("/me/password", CHANGE), 204)
    with pytest.raises(Refusal):
        sign_in.issue_token(slow)


def test_a_reset_works_once_and_ends_every_token(ana, visitor, mail):
    ok(reset(visitor, key_in(mail)), 204)
    assert refusal(ana.get("/me")) == (401, "not_authenticated")
    assert faults(reset(visitor, key_in(mail), "another-good-one")) == {"key": ["unknown"]}
    ok(log_in(visitor, NEW))


def test_a_key_lapses_after_an_hour(clock, visitor, mail):
    clock.skip(minutes=61)
    assert faults(reset(visitor, key_in(mail))) == {"key": ["expired"]}


@pytest.mark.parametrize("change", [{"email": "other@example.com"}, {"is_active": False}])
def test_a_key_ends_with_its_address_or_account(visitor, mail, change):
    User.objects.update(**change)
    assert faults(reset(visitor, key_in(mail))) == {"key": ["unknown"]}


def test_a_reset_leaves_the_second_factor_on(ana, visitor, mail):
    App.set_up(ana)
    ok(reset(visitor, key_in(mail)), 204)
    assert refusal(log_in(visitor, NEW)) == (401, "mfa_required")


def test_the_page_says_what_is_wrong_with_a_password_and_then_takes_a_good_one(
    client, visitor, mail
):
    link = link_in(mail)
    assert 'name="password"' in client.get(link).text
    assert "too short" in client.post(link, {"password": "k3!"}).text
    for untypable in ("long-" * 60, "otters\0at-nine"):
        assert "at most 256" in client.post(link, {"password": untypable}).text
    assert "Password changed" in client.post(link, {"password": NEW}).text
    assert client.get(link).status_code == 400
    ok(log_in(visitor, NEW))


def test_any_address_gets_the_same_answer_for_the_same_statements(ana, sign_up, visitor):
    sign_up("bobo", email="unconfirmed@example.com")
    seen = set()
    for address in (ADDRESS, ADDRESS, "nobody@example.com", "unconfirmed@example.com"):
        with statements() as queries:
            answer = ask(visitor, address)
        seen.add((answer.status_code, answer.content, *(q.split()[0] for q in queries)))
    assert len(seen) == 1
    stored = Letter.objects.filter(kind=account_mail.RESET).values_list("address", "status")
    assert sorted(stored) == [("", "cancelled"), (ADDRESS, "waiting")]


@pytest.mark.usefixtures("no_rate_limits")
def test_asking_again_does_not_put_off_the_mail(clock, ana, visitor):
    ok(ask(visitor, ADDRESS), 202)
    due_at = Letter.objects.get().due_at
    for _ in range(7):
        clock.skip(seconds=1)
        ok(ask(visitor, ADDRESS), 202)
    assert Letter.objects.get(status="waiting").due_at == due_at
