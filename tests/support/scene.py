"""Real things on a real server for a request to name, each made when it is first asked for."""

from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from allauth.mfa.totp.internal import auth as totp
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from games.api.notifications.push import NewPushSubscription
from tests.support.oauth import VERIFIER, hidden_fields
from tests.support.server import PASSWORD, moves_of
from tests.support.smtp import key_in
from tests.support.visits import REDIRECT, browser_for, consent_in_a_browser, sign_in

MATCHES = ["active", "finished", "hosted", "public", "coded"]


def made(response):
    assert response.is_success, response.text
    return response.json()


class Club:
    """What scenes share, since it is slow to make."""

    def __init__(self, server, smtp):
        self.server, self.smtp = server, smtp
        self.finished, (self.ana, self.bobo) = server.match(visibility="public", rated=True)
        list(moves_of(self.finished, [self.ana, self.bobo]))

    @cached_property
    def operator(self):
        self.server.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
        done = self.server.command("createsuperuser", "--noinput", "--username", "operator")
        assert done.returncode == 0, done.stderr
        return "operator"


class Scene:
    """The caller and Bobo. Its ids are named as the parameters of paths are."""

    def __init__(self, club, caller):
        self.club, self.server, self.caller, self.bobo = club, club.server, caller, club.bobo
        self.username, self.finished = club.bobo.username, club.finished
        self.email = f"{caller.username}@mail.example"

    @cached_property
    def active(self):
        match = self.caller.create(first_seat=0, variant="open_play")
        made(self.bobo.join(match))
        made(self.bobo.post(f"/matches/{match['id']}/messages", {"text": "Good luck"}))
        return self.caller.view(match)

    @cached_property
    def user_id(self):
        return made(self.bobo.get("/me"))["id"]

    @cached_property
    def hosted(self):
        return self.caller.create(players=3)

    @cached_property
    def public(self):
        return self.bobo.create(visibility="public")

    @cached_property
    def coded(self):
        return self.bobo.create()

    @cached_property
    def friend_code(self):
        return made(self.bobo.get("/me/friend-link"))["code"]

    @cached_property
    def child_id(self):
        child = {"username": f"kid-{self.caller.username}"[:30], "password": PASSWORD}
        return made(self.caller.post("/me/children", child))["id"]

    @cached_property
    def own_club(self):
        club = made(self.caller.post("/clubs", {"name": "Thursday table"}))
        made(self.bobo.post(f"/clubs/{club['id']}/join", {"code": club["join_code"]}))
        return club

    @property
    def club_id(self):
        return self.own_club["id"]

    @cached_property
    def tournament(self):
        body = {"name": "Winter league", "format": "swiss"}
        tournament = made(self.caller.post("/tournaments", body))
        path, code = f"/tournaments/{tournament['id']}/join", tournament["join_code"]
        for player in (self.caller, self.bobo):
            made(player.post(path, {"code": code}))
        return tournament

    @property
    def tournament_id(self):
        return self.tournament["id"]

    @cached_property
    def webhook_id(self):
        return made(self.caller.post("/me/webhooks", {"url": "https://hooks.example/"}))["id"]

    @cached_property
    def subscription_id(self):
        return made(self.caller.post("/me/push-subscriptions", NewPushSubscription.sample))["id"]

    @cached_property
    def token_id(self):
        return made(self.caller.post("/me/tokens", {"name": "A bot", "scopes": ["read"]}))["id"]

    @cached_property
    def app_id(self):
        app = {"name": "An app", "redirect_uris": [REDIRECT]}
        return made(self.caller.post("/me/apps", app))["id"]

    @cached_property
    def grant_id(self):
        app = {"client_id": self.app_id, "redirect_uri": REDIRECT}
        query = app | {"response_type": "code", "scope": "read play"}
        query |= {"code_challenge": create_s256_code_challenge(VERIFIER)}
        query |= {"code_challenge_method": "S256"}
        url = self.server.http.build_request("GET", "/oauth/authorize", params=query).url
        back = urlsplit(consent_in_a_browser(self.server, self.caller, url))
        form = {"code": dict(parse_qsl(back.query))["code"], "code_verifier": VERIFIER}
        form |= app | {"grant_type": "authorization_code"}
        made(self.server.http.post("/oauth/token", data=form))
        return made(self.caller.get("/me/grants"))["results"][0]["id"]

    @cached_property
    def sanction_id(self):
        """The server must have `KARIBA_STAFF_MFA` off."""
        path = f"/admin/people/{made(self.caller.get('/me'))['id']}/"
        with browser_for(self.server) as browser:
            form = hidden_fields(sign_in(browser, self.club.operator, path).text)
            browser.post(f"{path}sanction/", data=form | {"kind": "warning", "reason": "Be kind."})
        return made(self.caller.get("/me/sanctions"))["results"][0]["id"]

    @cached_property
    def verification_key(self):
        change = {"email": self.email, "password": PASSWORD}
        made(self.server.http.patch("/api/v1/me", json=change, headers=self.caller.headers))
        return key_in(self.club.smtp.wait_for(self.email))

    @cached_property
    def reset_key(self):
        made(self.caller.post("/auth/verify-email", {"key": self.verification_key}))
        self.caller.post("/auth/password-reset", {"email": self.email}).raise_for_status()
        return key_in(self.club.smtp.wait_for(self.email, "password"))

    @cached_property
    def app_code(self):
        secret = made(self.caller.post("/me/mfa", {"password": PASSWORD}))["secret"]
        step = max(totp.yield_hotp_counters_from_time())
        return totp.format_hotp_value(totp.hotp_value(secret, step))

    @cached_property
    def recovery_code(self):
        codes = made(self.caller.post("/me/mfa/confirm", {"code": self.app_code}))
        return codes["recovery_codes"][0]
