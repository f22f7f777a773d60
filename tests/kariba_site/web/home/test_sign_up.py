import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret

from accounts.auth import registration_codes
from accounts.models import User
from accounts.services import password_reset
from games.models import Match
from tests.support.api import PASSWORD


def sign_up_as(client, headers=None, **changes):
    fields = {"username": "mira", "password": PASSWORD} | changes
    return client.post("/signup", fields, headers=headers)


def test_a_newcomer_lands_at_a_table_with_the_first_move(browse):
    client = browse()
    answer = sign_up_as(client, next="/first-match")
    match = Match.objects.get()
    assert answer["Location"] == f"/matches/{match.id}"
    assert (match.status, match.to_move, match.seats.get(number=1).bot) == ("active", 0, "easy")
    assert "Sign out" in client.get("/").text


def test_a_double_tap_signs_up_once_and_still_signs_in(browse):
    first, second = (sign_up_as(browse(), next="/first-match") for _ in range(2))
    assert first["Location"] == second["Location"]
    assert "This name is taken" in sign_up_as(browse(), password="another-long-one").text


def test_a_link_alone_starts_no_match(browse, ana):
    assert browse(ana).get("/signup?next=/first-match", follow=True).status_code == 200
    assert not Match.objects.exists()


@pytest.mark.parametrize(("zone", "kept"), [("Europe/Sofia",) * 2, ("../x", "UTC"), ("", "UTC")])
def test_the_language_and_a_known_zone_are_kept(browse, zone, kept):
    sign_up_as(browse(), {"Accept-Language": "bg"}, time_zone=zone)
    assert User.objects.values_list("language", "time_zone").get() == ("bg", kept)


def test_signing_up_leads_on_only_within_the_site(browse):
    assert sign_up_as(browse(), next="//a.example")["Location"] == "/"


@pytest.mark.parametrize("changes", [{"username": "a"}, {"password": "1"}, {"email": "no"}])
def test_bad_details_are_marked_and_the_password_is_not_sent_back(browse, changes):
    page = sign_up_as(browse(), next="/lobby", **changes).text
    assert f'id="id_{next(iter(changes))}_error"' in page
    assert 'name="next" value="/lobby"' in page
    assert PASSWORD not in page
    assert not User.objects.exists()


def test_a_code_is_asked_for_only_where_one_is_needed(browse, settings):
    assert 'name="code"' not in browse().get("/signup").text
    settings.REGISTRATION = "invite"
    assert "This code is wrong" in sign_up_as(browse(), code="guess").text
    assert sign_up_as(browse(), code=registration_codes.issue_code()).status_code == 302


def test_an_invitation_link_is_code_enough_and_ends_at_the_table(browse, ana, settings):
    settings.REGISTRATION = "invite"
    match = ana.create()
    answer = sign_up_as(browse(), next=f"/join/{match['join_code']}")
    assert answer["Location"] == f"/matches/{match['id']}"
    assert ana.view(match)["seats"][1]["username"] == "mira"


def test_a_closed_server_says_so(browse, settings):
    settings.REGISTRATION = "closed"
    assert "takes no new players" in sign_up_as(browse()).text
    assert not User.objects.exists()


def test_signing_in_asks_for_a_code_only_from_one_who_has_it(browse, ana):
    TOTP.activate(ana.user, generate_totp_secret())
    for password, asked in (("wrong", False), (PASSWORD, True)):
        page = browse().post("/login", {"username": "ana", "password": password})
        assert ('name="code"' in page.text) == asked


def test_the_two_doors_pass_on_where_one_was_going(browse):
    assert 'href="/signup?next=/lobby"' in browse().get("/login?next=/lobby").text
    assert 'href="/login?next=/lobby"' in browse().get("/signup?next=/lobby").text


def test_a_reset_is_asked_for_within_the_limit(browse, lower, monkeypatch):
    asked = []
    monkeypatch.setattr(password_reset, "request_link", asked.append)
    lower(resets=1)
    pages = [browse().post("/forgot-password", {"email": "a@example.com"}) for _ in range(2)]
    assert ["on its way" in page.text for page in pages] == [True, False]
    assert asked == ["a@example.com"]
