"""The service that every new match comes from, called directly."""

import pytest

from accounts.lib.errors import Invalid, Refusal
from accounts.models import User
from games import selectors
from games.engine.errors import MatchNotActive, MatchStarted
from games.engine.settings import Settings
from games.models import Match
from games.services import blocking, creation, endings, invitations, lobby, pairing
from games.store import log
from tests.support.api import ok, start
from tests.support.tournaments import paired


def fault_of(call, *args, **named):
    with pytest.raises(Invalid) as refused:
        call(*args, **named)
    [fault] = refused.value.faults
    return fault.field, fault.code


def close(player):
    User.objects.filter(pk=player.user.pk).update(is_active=False)
    player.user.refresh_from_db()


@pytest.mark.parametrize(
    ("settings", "seating", "fault"),
    [
        ({"rated": True, "turn_seconds": 1}, {"bots": ["easy"]}, ("turn_seconds", "min_value")),
        ({"rated": True}, {"bots": ["easy"]}, ("rated", "unfit")),
        ({"rated": True, "turn_seconds": 43199}, {}, ("rated", "unfit")),
        ({"rated": True, "first_seat": 0}, {}, ("rated", "unfit")),
        ({"turn_seconds": 30 * 86400 + 1}, {}, ("turn_seconds", "max_value")),
        ({"players": 5}, {}, ("players", "max_value")),
        ({"games": 0}, {}, ("games", "min_value")),
        ({"first_seat": 2}, {}, ("first_seat", "max_value")),
        ({"variant": "blitz"}, {}, ("variant", "invalid_choice")),
        ({"on_timeout": "pass"}, {}, ("on_timeout", "invalid_choice")),
        ({"visibility": "friends"}, {}, ("visibility", "invalid_choice")),
        ({}, {"bots": ["easy", "easy"]}, ("bots", "too_many")),
        ({}, {"bots": ["easy"], "invite": ["бобо"]}, ("invite", "too_many")),
        ({}, {"bots": ["genius"]}, ("bots", "invalid_choice")),
        ({}, {"entropy": "a\nb"}, ("entropy", "control_character")),
    ],
)
def test_the_released_create_refuses_what_is_not_allowed(ana, settings, seating, fault):
    assert fault_of(lobby.create, ana.user, Settings(**settings), **seating) == fault
    assert not Match.objects.exists()


def test_a_rematch_gets_the_least_turn_that_is_allowed(ana, bobo, settings):
    match = start(ana, bobo, turn_seconds=60)
    endings.resign(ana.user, match["id"])
    settings.MIN_TURN_SECONDS = 3600
    assert ok(bobo.post(f"/matches/{match['id']}/rematch"))["settings"]["turn_seconds"] == 3600


def test_the_rematch_of_a_match_that_was_wrongly_rated_is_unrated(ana, monkeypatch):
    with monkeypatch.context() as unchecked:
        unchecked.setattr(creation, "check_settings", lambda *args: None)
        match = creation.create(ana.user, Settings(rated=True), bots=["easy"]).match
    endings.resign(ana.user, match.id)
    again = log.load(pairing.rematch(ana.user, match.id)).state
    assert (again.status, again.settings.rated) == ("active", False)


def test_everyone_can_be_seated_with_no_host(ana, bobo, stranger):
    blocking.block(ana.user, "бобо")
    players = {bobo.user: "b", stranger.user: "s", ana.user: "a"}
    match = paired(Settings(players=3, first_seat=2), players).match
    view = selectors.view_for(ana.user, match.id)
    seats = [(seat["username"], seat["entropy"]) for seat in view["seats"]]
    assert seats == [("бобо", "b"), ("stranger", "s"), ("ana", "a")]
    assert (view["status"], view["to_move"]) == ("active", 2)
    assert [user.notifications.filter(type="match_started").count() for user in players] == [1] * 3
    with pytest.raises(Refusal, match="Only the match's creator"):  # seat 0 has no powers
        invitations.remove(bobo.user, match.id, "ana")
    with pytest.raises(MatchStarted):
        lobby.leave(bobo.user, match.id)


def test_a_match_with_no_host_seats_no_closed_account(ana, bobo):
    both = {ana.user: "", bobo.user: ""}
    close(bobo)
    assert fault_of(paired, Settings(), both) == ("players", "unavailable")
    assert not Match.objects.exists()


def test_a_closed_account_meets_nobody(ana, bobo):
    match_id = ana.create(visibility="public")["id"]
    assert selectors.lobby(bobo.user).count() == 1
    close(bobo)
    assert not selectors.lobby(bobo.user).exists()
    assert fault_of(invitations.invite, ana.user, match_id, "бобо") == ("username", "unknown")
    assert fault_of(pairing.find, bobo.user, {}) == ("players", "unavailable")
    with pytest.raises(Refusal, match="cannot join"):
        lobby.join(bobo.user, match_id)


def test_an_invitation_to_a_match_that_was_aborted_in_play_says_so(ana, bobo, stranger):
    match_id = start(ana, bobo)["id"]
    for player in (ana, bobo):
        endings.offer_abort(player.user, match_id)
    with pytest.raises(MatchNotActive):
        invitations.invite(ana.user, match_id, "stranger")
