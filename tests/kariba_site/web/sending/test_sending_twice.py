"""A form that is sent twice acts once, and its sender sees what one tap would show."""

import re
from pathlib import Path

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.urls import reverse

from accounts.auth import mfa
from accounts.emails import links
from accounts.models import Submission, User
from games.models import Match
from kariba_site.users import erasure
from kariba_site.web.sending import submissions
from tests.support.api import PASSWORD, start
from tests.support.forms import KEY, browser_of, form_on, tap_twice
from tests.support.oauth import App, hidden_fields

ROOT = Path(__file__).parents[4]
NEW_PASSWORD = "quite another phrase"
TOKENS = "/settings/tokens"
KEYED = re.compile(r"{% csrf_token %}")


def filled(client, url, action=None, **typed):
    return form_on(client.get(url), action or url) | typed


def token_form(client):
    return filled(client, TOKENS, name="my bot", scopes="read")


def is_signed_in(client):
    return client.get("/settings").status_code == 200


def forms_without_a_key(template, read):
    def whole(text):
        return re.sub(r'{% include "([^"]+)"[^%]*%}', lambda found: whole(read(found[1])), text)

    posting = r"<form[^>]*(?:method=\W?post|hx-post).*?</form>"
    found = re.findall(posting, template, re.DOTALL | re.IGNORECASE)
    return [form for form in found if not KEYED.search(whole(form))]


def test_a_form_without_a_key_is_noticed():
    bare, keyed = '<form method="post"></form>', '<form method="post">{% include "a" %}</form>'
    assert forms_without_a_key(bare + keyed, {"a": "{% csrf_token %}"}.get) == [bare]


def test_every_form_that_posts_has_a_key():
    templates = {
        path.as_posix().partition("/templates/")[2]: path.read_text()
        for package in ("accounts", "games", "kariba_site")
        for path in (ROOT / package).glob("**/templates/**/*.html")
    }
    del templates["web/unsent.html"]  # it passes on the key that it was sent
    assert {"accounts/reset.html", "oauth/consent.html", "panel/base.html"} <= set(templates)
    found = {name: forms_without_a_key(text, templates.get) for name, text in templates.items()}
    assert {name: forms for name, forms in found.items() if forms} == {}


def test_a_secret_that_is_shown_once_is_made_once_and_shown_to_the_second_tap(ana):
    client = browser_of(ana)
    first, second = tap_twice(client, TOKENS, token_form(client))
    assert ana.user.tokens.filter(name="my bot").count() == 1
    assert first.context["secret"] in second.text
    assert "no-store" in second["Cache-Control"]
    assert "Content-Security-Policy" in second


def test_what_is_kept_is_unreadable_without_the_form_and_is_erased_with_its_user(ana):
    client = browser_of(ana)
    form = token_form(client)
    secret = client.post(TOKENS, form).context["secret"]
    row = Submission.objects.values().get()
    assert not re.search(f"{secret}|my bot|{form['form_key']}", str(row))
    assert submissions.answer_to(row["digest"]) is None
    erasure.confirm_and_erase(ana.user, PASSWORD, "")
    assert not Submission.objects.exists()


@pytest.mark.parametrize("change", ["time passes", "a new session", "signed out"])
def test_a_late_repeat_does_nothing_and_is_shown_no_secret(clock, ana, change):
    client = browser_of(ana)
    form = token_form(client)
    secret = client.post(TOKENS, form).context["secret"]
    if change == "time passes":
        clock.skip(minutes=11)
    else:
        client.post("/logout", filled(client, TOKENS, "/logout"))
    if change == "a new session":
        client.force_login(ana.user)
    page = client.post(TOKENS, form, follow=True)
    assert "sent before" in page.text
    assert secret not in page.text
    assert ana.user.tokens.filter(name="my bot").count() == 1


def test_the_same_words_from_a_fresh_page_are_a_new_request(ana):
    client = browser_of(ana)
    for _visit in range(2):
        client.post(TOKENS, token_form(client))
    assert ana.user.tokens.filter(name="my bot").count() == 2


def test_a_new_match_is_made_once(ana):
    client, url = browser_of(ana), reverse("new_match")
    first, second = tap_twice(client, url, filled(client, url, against="bot"))
    assert first["Location"] == second["Location"] == f"/matches/{Match.objects.get().id}"


def test_a_reset_succeeds_for_both_taps(ana):
    User.objects.update(email="ana@mail.example", email_verified=True)
    url = "/reset-password/" + links.to_reset(User.objects.get()).rpartition("/")[2]
    client = browser_of()
    _, second = tap_twice(client, url, filled(client, url, password=NEW_PASSWORD))
    assert "Password changed" in second.text
    assert User.objects.get().check_password(NEW_PASSWORD)


def test_a_recovery_code_signs_the_second_tap_in(ana):
    TOTP.activate(ana.user, generate_totp_secret())
    code, *others = mfa.new_recovery_codes(ana.user)
    client = browser_of()
    form = filled(client, "/login", username="ana", password=PASSWORD, code=code)
    tap_twice(client, "/login", form)
    assert is_signed_in(client)
    assert mfa.recovery_codes_left(ana.user) == len(others)


def test_another_site_cannot_hand_a_visitor_its_own_sign_in(ana):
    own, visitor = browser_of(), browser_of()
    form = filled(own, "/login", username="ana", password=PASSWORD)
    own.post("/login", form)
    assert visitor.post("/login", form, headers={"Origin": "https://a.example"}).status_code == 403
    visitor.post("/login", form)
    assert not is_signed_in(visitor)


def test_signing_up_twice_signs_in(db):
    client = browser_of()
    tap_twice(client, "/signup", filled(client, "/signup", username="nia", password=PASSWORD))
    assert is_signed_in(client)


def test_changing_the_password_twice_leaves_them_signed_in(ana):
    client, url = browser_of(ana), reverse("password")
    form = filled(client, url, password=PASSWORD, new_password=NEW_PASSWORD)
    assert (
        "Your password is changed." in client.get(tap_twice(client, url, form)[1]["Location"]).text
    )
    assert is_signed_in(client)


def test_erasing_twice_says_goodbye(ana):
    client, url = browser_of(ana), reverse("erase")
    form = filled(client, url, password=PASSWORD, sure="on")
    assert "Your account is erased." in client.get(tap_twice(client, url, form)[1]["Location"]).text


def test_consenting_twice_gives_the_app_one_code(ana, stranger):
    client, url = browser_of(ana), App(stranger).url()
    form = hidden_fields(client.get(url).text) | {"action": "grant", "scopes": ["read"]}
    first, second = tap_twice(client, url, form)
    assert "code=" in first["Location"]
    assert second["Location"] == first["Location"]


def test_a_refused_message_can_be_sent_again_under_its_key(clock, ana, bobo):
    url, client = f"/matches/{start(ana, bobo)['id']}/chat", browser_of(ana)
    form = filled(client, url, text="hello")
    User.objects.filter(pk=ana.user.pk).update(muted_until="2999-01-01T00:00Z")
    assert client.post(url, form).status_code == 403
    User.objects.update(muted_until=None)
    assert client.post(url, form).status_code == 302


def test_a_twin_waits_and_then_says_so_until_the_first_is_taken_for_dead(clock, ana, monkeypatch):
    client = browser_of(ana)
    form = token_form(client) | KEY
    monkeypatch.setattr(submissions, "WAIT_SECONDS", 0)
    with monkeypatch.context() as dying:
        dying.setattr(submissions, "release", lambda secret: None)
        dying.setattr("accounts.services.personal_tokens.create", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            client.post(TOKENS, form)
    assert "still working on it" in client.post(TOKENS, form).text
    clock.skip(seconds=61)
    assert client.post(TOKENS, form).context["secret"]
