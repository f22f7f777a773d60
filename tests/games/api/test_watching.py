from uuid import uuid4

import pytest

from tests.support.api import refusal, start

READS = ["", "/events", "/record"]


def test_a_watcher_sees_the_table_but_no_hand_code_or_moves(ana, bobo, stranger):
    match = start(ana, bobo, visibility="public")
    hidden = dict.fromkeys(["you", "join_code", "join_url", "seen_seq", "unread_messages"])
    hidden["legal_moves"] = []
    assert stranger.view(match) == match | hidden | {"game": match["game"] | {"hand": None}}


@pytest.mark.parametrize("route", READS)
def test_a_private_match_looks_like_one_that_does_not_exist(ana, bobo, stranger, route):
    private = stranger.get(f"/matches/{start(ana, bobo)['id']}{route}")
    assert refusal(private) == (404, "not_found")
    assert private.content == stranger.get(f"/matches/{uuid4()}{route}").content


@pytest.mark.parametrize("route", READS)
def test_watching_needs_a_token(ana, visitor, route):
    match = ana.create(visibility="public")
    assert refusal(visitor.get(f"/matches/{match['id']}{route}")) == (401, "not_authenticated")
