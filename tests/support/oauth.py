"""An app that signs people in, in this process."""

import html
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from django.test import Client

from tests.support.api import Player, ok

REDIRECT = "org.example.app:/done"
VERIFIER = "v" * 50


def hidden_fields(page):
    page = page.partition("<footer")[0]  # the choice of language is another form
    fields = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page)
    return {name: html.unescape(value) for name, value in fields}


def sent_back(response):
    assert response.status_code == 302, response.content
    return dict(parse_qsl(urlsplit(response["Location"]).query))


class App:
    def __init__(self, owner, **options):
        body = {"name": "Pocket", "redirect_uris": [REDIRECT], **options}
        registered = ok(owner.post("/me/apps", body), 201)
        self.id, self.secret = registered["id"], registered["secret"]

    def url(self, **changes):
        query = {
            "client_id": self.id,
            "redirect_uri": REDIRECT,
            "response_type": "code",
            "scope": "read play",
            "state": "s",
            "code_challenge": create_s256_code_challenge(VERIFIER),
            "code_challenge_method": "S256",
        } | changes
        return "/oauth/authorize?" + urlencode({k: v for k, v in query.items() if v is not None})

    def ask(self, player, **changes):
        self.browser = Client(enforce_csrf_checks=True)
        self.browser.force_login(player.user)
        return self.browser.get(self.url(**changes))

    def consent(self, player, scope="read play", form=None, **changes):
        fields = hidden_fields(self.ask(player, scope=scope, **changes).text)
        fields |= {"action": "grant", "scopes": scope.split(), **(form or {})}
        return self.browser.post(self.url(scope=scope, **changes), fields)

    def call(self, route, headers=None, **form):
        form = {"client_id": self.id, "client_secret": self.secret} | form
        body = urlencode({name: value for name, value in form.items() if value is not None})
        kind = "application/x-www-form-urlencoded"
        return Client(enforce_csrf_checks=True).post(f"/oauth/{route}", body, kind, headers=headers)

    def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": REDIRECT} | changes
        return self.call("token", grant_type="authorization_code", **form)

    def refresh(self, tokens, **more):
        secret = tokens["refresh_token"]
        return self.call("token", grant_type="refresh_token", refresh_token=secret, **more)

    def sign_in(self, player, scope="read play", **more):
        return ok(self.exchange(sent_back(self.consent(player, scope, **more))["code"]))


def holder_of(tokens):
    return Player(tokens["access_token"])


def register(browser=None, **changes):
    metadata = {"client_name": "Pocket", "redirect_uris": [REDIRECT]} | changes
    return (browser or Client()).post("/oauth/register", metadata, "application/json")


class SelfRegisteredApp(App):
    def __init__(self, **metadata):
        self.id, self.secret = ok(register(**metadata), 201)["client_id"], None
