import logging
import re

import pytest
from django.test import Client

from accounts.models import User
from kariba_site.moderation.models import AuditEntry
from tests.support.api import ok, refusal, start
from tests.support.belongings import second_factor

NEW = "a-new-watering-hole"


def issue(operator, player):
    page = operator.do("reset_link", player.user.id)
    assert "no-store" in page["Cache-Control"]
    return re.search(r"/reset-password/[^<]+", page.text)[0]


def use(link):
    return Client().post(link, {"password": NEW}).status_code


def test_it_works_once_and_is_audited_but_neither_logged_nor_stored(operator, ana, visitor, caplog):
    caplog.set_level(logging.DEBUG)
    link = issue(operator, ana)
    entry = AuditEntry.objects.get()
    assert (entry.action, entry.actor, entry.user) == ("reset_link", operator.user.id, ana.user.id)
    kept = [caplog.text, vars(entry), dict(operator.session), operator.answer.cookies]
    assert link.rpartition(".")[2] not in str(kept)
    assert (use(link), use(link)) == (200, 400)
    assert refusal(ana.get("/me")) == (401, "not_authenticated")
    assert visitor.post("/auth/login", {"username": "ana", "password": NEW}).status_code < 300


def test_it_lasts_a_day(clock, operator, ana):
    link = issue(operator, ana)
    clock.skip(hours=24)
    assert Client().get(link).status_code == 200
    clock.skip(seconds=1)
    assert use(link) == 400


def test_it_skips_no_second_factor(operator, ana, visitor):
    second_factor(ana)
    assert use(issue(operator, ana)) == 200
    assert visitor.post("/auth/login", {"username": "ana", "password": NEW}).status_code == 401


@pytest.mark.parametrize(
    "change",
    [
        {"is_staff": True},
        {"is_superuser": True},
        {"email": "ana@example.org", "email_verified": True},
        {"is_active": False},
    ],
)
def test_it_ends_when_the_account_gains_rights_or_an_address(operator, ana, change):
    link = issue(operator, ana)
    User.objects.filter(pk=ana.user.pk).update(**change)
    assert use(link) == 400


def test_who_may_not_have_one(hire, moderator, operator, ana, bobo, stranger):
    other = hire("other", operator=True)
    User.objects.filter(pk=bobo.user.pk).update(email="b@example.org", email_verified=True)
    start(operator.player, stranger)
    for by, user, why in [
        (moderator, ana.user, "Only an operator"),
        (moderator, operator.user, "Only an operator"),
        (operator, other.user, "on the server"),
        (operator, operator.user, "on the server"),
        (operator, bobo.user, "have an address"),
        (operator, stranger.user, "You are playing"),
    ]:
        assert why in by.objection("reset_link", user.id)
    assert not AuditEntry.objects.exists()
    assert "A way back in" not in moderator.page("person", ana.user.id).text
    assert "A way back in" in operator.page("person", ana.user.id).text
    ok(ana.get("/me"))
