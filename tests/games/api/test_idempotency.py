from games.models import Match
from tests.support.api import fields_at_fault, ok, refusal

KEY = {"Idempotency-Key": "k1"}


def test_a_retry_gets_the_match_that_the_first_request_made(ana):
    first = ok(ana.post("/matches", {"players": 3, "games": 2}, KEY), 201)
    assert ok(ana.post("/matches/", b'{ "games": 2, "players": 3 }', KEY), 201) == first
    assert Match.objects.count() == 1


def test_a_key_with_another_body_is_refused(ana):
    ok(ana.post("/matches", {"games": 2}, KEY), 201)
    assert refusal(ana.post("/matches", {"games": 3}, KEY)) == (422, "idempotency_key_reused")
    assert Match.objects.count() == 1


def test_another_user_another_key_or_no_key_makes_another_match(ana, bobo):
    for player, key in [(ana, KEY), (bobo, KEY), (ana, {"Idempotency-Key": "k2"}), (ana, None)]:
        ok(player.post("/matches", {}, key), 201)
    assert Match.objects.count() == 4


def test_a_refused_request_does_not_use_up_its_key(ana):
    assert fields_at_fault(ana.post("/matches", {"games": 0}, KEY)) == ["games"]
    ok(ana.post("/matches", {"games": 1}, KEY), 201)


def test_an_overlong_key_is_refused(ana):
    response = ana.post("/matches", {}, {"Idempotency-Key": "k" * 256})
    assert fields_at_fault(response) == ["Idempotency-Key"]
