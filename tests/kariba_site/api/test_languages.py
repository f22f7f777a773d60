"""`Accept-Language` chooses the language of an error."""

import re

import pytest
from django.utils import translation

from games import wording
from games.engine import plans, rules
from games.engine.cards import Animal
from games.engine.errors import IllegalMove, RuleError
from games.engine.events import Move
from games.store import log
from kariba_site.api.server import schema_json
from tests.support.api import ok, start

BULGARIAN = {"Accept-Language": "bg"}
NOWHERE = "/matches/00000000-0000-0000-0000-000000000000"


def language_of(response):
    """The language that an error is written in, which its headers must agree with."""
    language = "bg" if re.search("[а-я]{3}", response.json()["detail"]) else "en"
    assert response["Content-Language"] == language
    assert "Accept-Language" in response["Vary"].split(", ")
    return language


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("bg", "bg"),
        ("BG-bg,en;q=0.8", "bg"),
        ("de, en;q=0.2, bg;q=0.5", "bg"),
        ("en-GB, bg;q=0.9", "en"),
        ("de, bg;q=0", "en"),
        ("*, bg;q=0.1", "en"),
        ("", "en"),
        ("bg;;q=", "en"),
        ("x" * 5000, "en"),
    ],
    ids=lambda text: text[:24],
)
def test_the_header_chooses(ana, header, language):
    assert language_of(ana.get(NOWHERE, {"Accept-Language": header})) == language


def test_without_the_header_neither_the_account_nor_a_cookie_nor_the_last_caller_counts(ana):
    ok(ana.patch("/me", {"language": "bg"}))
    ana.client.cookies["django_language"] = "bg"
    ana.get(NOWHERE, BULGARIAN)

    assert language_of(ana.get(NOWHERE)) == "en"


@pytest.mark.parametrize(
    ("method", "path", "body", "headers"),
    [
        ("GET", "/nothing", None, {}),
        ("GET", "/me", None, {"Authorization": ""}),
        ("GET", "/me", None, {"Authorization": "Bearer wrong"}),
        ("GET", "/me", None, {"Host": "bad host"}),
        ("PUT", "/me", None, {}),
        ("GET", "/matches?limit=0", None, {}),
        ("GET", "/matches?limit=1&limit=2", None, {}),
        ("GET", "/matches?status=actve", None, {}),
        ("GET", "/me/stream", None, {"Last-Event-ID": "x"}),
        ("POST", "/matches", b"{", {}),
        ("POST", "/matches", {"entropy": "x" * 70_000}, {}),
        ("POST", "/matches", {"players": 9}, {}),
        ("POST", "/matches", {"players": "2"}, {}),
        ("POST", "/matches", {"colour": 1}, {}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_each_kind_of_error_follows_each_caller_in_turn(ana, method, path, body, headers):
    for language in ("bg", "en", "bg"):
        response = ana.call(method, path, body, headers | {"Accept-Language": language})
        assert language_of(response) == language


def test_the_engine_refuses_in_bulgarian_and_a_page_says_the_same(ana, bobo, client):
    match = start(ana, bobo)
    held = match["game"]["hand"].count(3)
    move = {"turn": 1, "animal": 3, "count": 6}
    with translation.override("bg"):
        words = f"В ръката има {wording.cards(3, held)}, а ходът иска 6."
    client.force_login(ana.user)

    refused = ana.post(f"/matches/{match['id']}/moves", move, BULGARIAN)
    form = {"turn": 1, "seq": match["seq"], "hand": [3] * 6}
    page = client.post(f"/matches/{match['id']}/move", form, follow=True, headers=BULGARIAN)

    assert refused.json()["detail"] == words
    assert words in page.text


def test_the_engines_own_text_stays_and_its_facts_are_translated_too(ana, bobo):
    waiting, active = (log.load(each["id"]).state for each in (ana.create(), start(ana, bobo)))
    mice = active.game.hands[1].count(Animal.MOUSE)
    cases = {
        "This match is not being played: it is waiting.": lambda: rules.require_active(waiting),
        "The match is at turn 1. Fetch it again.": lambda: rules.require_turn(active, 2),
        "Seat 0 is to move, and you have seat 1.": lambda: rules.decide(
            active, 1, 1, Move(Animal.MOUSE, 1)
        ),
        f"Option 1: The hand has {Animal.MOUSE.counted(mice)}, and the move needs 6.": lambda: (
            plans.make(active, 1, 1, [plans.Option(Animal.MOUSE, 6, 0, 0)])
        ),
    }
    for english, refuse in cases.items():
        with pytest.raises(RuleError) as refused:
            refuse()
        assert wording.rule_error(refused.value) == english
        with translation.override("bg"):
            assert str(refused.value) == english
            assert not re.search("[a-z]", wording.rule_error(refused.value))


def test_an_error_with_no_facts_is_never_formatted():
    assert wording.rule_error(IllegalMove("100% wrong")) == "100% wrong"


def test_the_schema_is_the_same_whoever_asks_first():
    with translation.override("bg"):
        assert schema_json.__wrapped__() == schema_json()
