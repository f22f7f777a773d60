import pytest

from games.notifications import outbox
from tests.support.api import fields_at_fault, ok, refusal, start
from tests.support.notices import inbox, types

READ = "/me/notifications/read"


def test_the_unread_count_covers_every_page(ana, bobo):
    start(ana, bobo)
    first = ok(ana.get("/me/notifications?limit=1"))
    assert (first["unread"], first["results"][0]["type"]) == (2, "your_turn")
    assert len(ana.every("/me/notifications?limit=1")) == 2


def test_notices_are_read_by_id_by_match_or_all_at_once(ana, bobo):
    first, _ = start(ana, bobo), start(ana, bobo)
    assert ok(ana.post(READ, {"ids": []})) == {"unread": 4}
    assert ok(ana.post(READ, {"match": first["id"]})) == {"unread": 2}
    unread = ana.every("/me/notifications?unread=true")
    assert ok(ana.post(READ, {"ids": [unread[0]["id"]]})) == {"unread": 1}
    assert ok(ana.post(READ)) == {"unread": 0}
    assert all(each["read"] for each in inbox(ana))


def test_nobody_reads_for_another(ana, bobo, visitor):
    start(ana, bobo)
    ok(bobo.post(READ, {"ids": [each["id"] for each in inbox(ana)]}))
    ok(bobo.post(READ))
    assert not any(each["read"] for each in inbox(ana))
    assert refusal(visitor.get("/me/notifications"))[0] == 401


@pytest.mark.parametrize(
    "body", [{"ids": "all"}, {"ids": [7]}, {"ids": ["x"]}, {"ids": None}, {"match": 1}, {"id": 1}]
)
def test_a_bad_request_marks_nothing(ana, body):
    outbox.tell(ana.user, "warning")
    assert fields_at_fault(ana.post(READ, body))[0].startswith(next(iter(body)))
    assert (types(ana), inbox(ana)[0]["read"]) == (["warning"], False)
