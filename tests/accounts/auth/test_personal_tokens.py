from datetime import datetime

import pytest
from allauth.idp.oidc.models import Client
from django.utils import timezone

from accounts.lib.errors import Refusal
from accounts.services import personal_tokens
from tests.support.api import Player, faults, fields_at_fault, ok, refusal


def ask(player, *scopes, name="bot"):
    return player.post("/me/tokens", {"name": name, "scopes": scopes})


def test_a_token_reaches_its_scopes_and_no_further(ana):
    bot = Player(ok(ask(ana, "read"), 201)["token"])
    assert ok(bot.get("/me"))["username"] == "ana"
    assert refusal(bot.post("/matches")) == (403, "forbidden")


def test_the_list_shows_the_last_use_but_never_the_secret(clock, ana, bobo):
    clock.skip(minutes=1)
    made = ok(ask(ana, "play", "read", "read"), 201)
    clock.skip(days=2)
    ok(Player(made["token"]).get("/me"))
    bot, login = ana.every("/me/tokens?limit=1")
    assert (bot["name"], bot["scopes"], bot["current"]) == ("bot", ["read", "play"], False)
    assert datetime.fromisoformat(bot["used_at"]) == timezone.now()
    assert (login["name"], login["current"]) == (None, True)
    assert made["token"] not in ana.get("/me/tokens").text


def test_only_its_owner_revokes_a_token(ana, bobo):
    made = ok(ask(ana, "read"), 201)
    assert refusal(bobo.delete(f"/me/tokens/{made['id']}")) == (404, "not_found")
    ok(ana.delete(f"/me/tokens/{made['id']}"), 204)
    assert refusal(Player(made["token"]).get("/me")) == (401, "not_authenticated")


def test_a_token_cannot_make_a_wider_one(ana):
    narrow = Player(ok(ask(ana, "account", "read"), 201)["token"])
    assert refusal(ask(narrow, "read", "play")) == (403, "forbidden")
    ok(ask(narrow, "read"), 201)


def test_an_app_cannot_make_a_token_that_outlives_its_grant(ana):
    grant = ana.user.tokens.create(app=Client.objects.create(name="App"), scopes="read account")
    with pytest.raises(Refusal, match="An app"):
        personal_tokens.create(ana.user, "mine", ["read"], by=grant)
    assert str(grant.id) not in ana.get("/me/tokens").text


def test_a_token_needs_a_name_and_known_scopes(ana):
    assert fields_at_fault(ask(ana, "read", name=" ")) == ["name"]
    assert fields_at_fault(ask(ana)) == ["scopes"]
    assert fields_at_fault(ask(ana, "admin"))[0].startswith("scopes")


def test_personal_tokens_are_bounded(ana, monkeypatch):
    monkeypatch.setattr(personal_tokens, "MAX_TOKENS", 1)
    ok(ask(ana, "read"), 201)
    assert faults(ask(ana, "read")) == {"name": ["too_many"]}
    assert ana.user.tokens.count() == 2
