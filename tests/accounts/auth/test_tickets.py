from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.api import ok, refusal


@pytest.fixture
def ticket(ana):
    return ok(ana.post("/auth/ticket"), 201)["ticket"]


def test_a_ticket_opens_streams_for_a_minute(visitor, ticket, time_machine):
    assert visitor.get(f"/me/stream?ticket={ticket}").status_code == 200
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    assert refusal(visitor.get(f"/me/stream?ticket={ticket}")) == (401, "token_expired")


def test_a_ticket_opens_nothing_else(visitor, ticket):
    assert visitor.get(f"/me?ticket={ticket}").status_code == 401
    assert visitor.post(f"/auth/ticket?ticket={ticket}").status_code == 401
    assert visitor.get("/me", {"Authorization": f"Bearer {ticket}"}).status_code == 401


def test_logging_out_ends_the_tokens_tickets(ana, visitor, ticket):
    ok(ana.post("/auth/logout"), 204)
    assert refusal(visitor.get(f"/me/stream?ticket={ticket}")) == (401, "not_authenticated")


def test_neither_an_altered_ticket_nor_a_token_passes_for_one(ana, visitor, ticket):
    for wrong in (f"{ticket}x", ana.token):
        assert refusal(visitor.get(f"/me/stream?ticket={wrong}")) == (401, "not_authenticated")
