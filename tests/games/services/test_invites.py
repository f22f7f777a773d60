import pytest

from tests.support.api import ok, refusal, start


@pytest.mark.parametrize("gap", ["-", "", "%20", "–"])
def test_a_code_shows_the_waiting_match_as_a_watcher_sees_it(ana, bobo, gap):
    match = ana.create()
    typed = match["join_code"].lower().replace("-", gap)
    hidden = dict.fromkeys(["you", "join_code", "join_url", "seen_seq", "unread_messages"])
    assert ok(bobo.get(f"/invites/{typed}")) == match | hidden


@pytest.mark.parametrize("code", ["AAA-AAA-AA0", "---", "%00", "%ff", "x" * 500])
def test_an_unknown_code_is_not_found(ana, code):
    ana.create()
    assert refusal(ana.get(f"/invites/{code}")) == (404, "not_found")


def test_a_code_shows_nothing_once_the_match_has_started(ana, bobo, stranger):
    code = start(ana, bobo)["join_code"]
    assert refusal(stranger.get(f"/invites/{code}")) == (404, "not_found")


def test_a_code_needs_a_token(ana, visitor):
    code = ana.create()["join_code"]
    assert refusal(visitor.get(f"/invites/{code}")) == (401, "not_authenticated")
