"""Every way between a stranger and a child, in both directions, by API and by page.

Each route is called with each thing of the other's that its path can name. No answer may show the
other, and no call may tie the two or tell the other anything. A new operation fails here until
it is in `TRIED` or `OWN_AFFAIRS`, and a new kind of path until `Side.things` can fill it.
"""

import itertools
import json
import re

import pytest
from django.db import transaction
from django.test import Client

from accounts import friends, operations
from accounts.models import Friendship, User
from games.models import Match
from games.services import friendships
from tests.accounts.test_operations import views
from tests.support import clubs, tournaments
from tests.support.api import ok, start
from tests.support.family import admit, child_of
from tests.support.queries import statements

pytestmark = pytest.mark.usefixtures("no_rate_limits")  # each call is rolled back

# They name no other person, and show nothing of one.
OWN_AFFAIRS = """
    log_in register oauth_register request_password_reset reset_password erase_me disown_email
    log_out verify_email unsubscribe list_sanctions appeal choose_language read_guide install_site
    get_server get_schema check_health oauth_discover oauth_token oauth_revoke oauth_authorize
    change_me resend_verification change_password begin_mfa replace_recovery_codes turn_off_mfa
    confirm_mfa create_token create_app become_bot replace_friend_link get_friend_link create_club
    start_vacation get_vacation end_vacation create_webhook change_webhook test_webhook
    list_webhooks get_webhook delete_webhook list_webhook_deliveries create_push_subscription
    list_push_subscriptions delete_push_subscription get_me get_verification get_mfa list_tokens
    revoke_token create_ticket list_apps delete_app list_grants revoke_grant get_preferences
    change_preferences read_notifications create_child create_tournament
    moderate download_export
"""
TRIED = """
    export_me list_notifications list_blocks block_user unblock_user create_report
    get_profile get_profile_by_id search_users get_leaderboard list_public_matches
    list_rating_changes list_bots list_watch list_lobby list_matches stream_my_matches
    add_friend remove_friend list_friends follow_friend_link open_friend_link
    create_match find_match rematch invite get_invite join_match leave_match remove_player
    replace_code fill_with_bots get_match make_move mark_seen resign give_more_time offer_abort
    withdraw_abort decline_abort set_plan drop_plan list_events get_record get_analysis
    stream_events send_message list_messages read_messages
    get_club_invite join_club change_club replace_club_code remove_club_member bar_from_club
    unbar_from_club appoint_organiser dismiss_organiser get_club_standings list_clubs list_my_clubs
    get_club list_club_members list_club_matches list_club_bars leave_club close_club
    get_tournament_invite join_tournament list_tournaments list_my_tournaments get_tournament
    leave_tournament start_tournament cancel_tournament remove_from_tournament
    list_tournament_matches get_tournament_standings list_tournament_seasons
    list_tournament_results download_tournament_standings
    list_children add_child_friend add_child_to_club set_child_password export_child erase_child
    make_child_ordinary list_child_friends remove_child_friend list_child_clubs
    remove_child_from_club list_child_matches
"""
CHILD, STRANGER = "little-mia", "big-wolf"
PARAMETER = re.compile(r"<\w+:(\w+)>")
READS_ONLY = re.compile(r"(SELECT|SAVEPOINT|RELEASE|ROLLBACK) ")
# A club's code is an invitation to it, which is the organisers' and the guardian's to hand out.
WITHOUT_CODE = {"join_club", "get_club_invite"}


class Side:
    """One of the two, with its matches, clubs and tournaments."""

    def __init__(self, player, matches, its_clubs, its_tournaments, link=None):
        self.player, self.user, self.matches = player, player.user, matches
        self.clubs, self.tournaments, self.link = its_clubs, its_tournaments, link
        self.typed = self.user.username.upper()  # so that an echo of it is not taken for a leak

    def things(self, route, name):
        """What a path's parameter can be, each with the code that goes with it."""
        coded = {"club": self.clubs, "tournament": self.tournaments, "match": self.matches}
        if name == "code":
            if "befriend" in route:
                return [(self.link or "none", "")]
            kind = next((each for each in coded if each in route), "match")
            return [(each["join_code"], "") for each in coded[kind]]
        if name.removesuffix("_id") in coded:
            return [(it["id"], it["join_code"]) for it in coded[name.removesuffix("_id")]]
        plain = {"username": self.typed, "user_id": self.user.id, "child_id": self.user.id}
        return [({**plain, "status": "finished", "number": 1}[name], "")]


@pytest.fixture
def sides(ana, bobo, sign_up):
    """Ana is the guardian. Bobo is a friend of both, and has a table open with each."""
    child, stranger = child_of(ana, CHILD, bobo), sign_up(STRANGER)
    friends.make(stranger.user, bobo.user)
    admit(ana, child, club := clubs.found(ana, bobo))

    def matches(player, **options):
        third_players = bobo.create(players=3)
        player.join(third_players)
        running, over = start(player, bobo, **options), start(player, bobo, **options)
        ok(player.post(f"/matches/{running['id']}/messages", {"text": player.user.username}), 201)
        ok(bobo.post(f"/matches/{over['id']}/resign"))
        return [player.create(players=3, **options), third_players, running, over]

    league = tournaments.organise(ana, child, club=club["id"])
    public = {"name": STRANGER, "visibility": "public"}
    return (
        Side(child, matches(child), [club], [league]),
        Side(
            stranger,
            matches(stranger, visibility="public"),
            [clubs.found(stranger, **public), clubs.found(stranger, name=STRANGER)],
            [tournaments.organise(stranger, stranger, **public)],
            friendships.link_of(stranger.user).code,
        ),
    )


def body_for(operation, other, code):
    return {
        "create_match": {"invite": [other.typed]},
        "invite": {"username": other.typed},
        "remove_player": {"username": other.typed},
        "create_report": {"username": other.typed, "reason": "name"},
        "send_message": {"text": "Hello"},
        "follow_friend_link": {"code": other.link or "none"},
        "join_match": {"code": code},
        "join_tournament": {"code": code},
    }.get(operation)


def attempts(own, other):
    """Each request to try: with the other's things, and with one's own where it names a person."""
    for route, view in views():
        if view.operation not in TRIED.split():
            continue
        names = PARAMETER.findall(route)
        if view.operation in WITHOUT_CODE and "code" in names and other.user.is_child:
            continue
        takes_a_name = "username" in names or view.operation in (
            "invite",
            "remove_player",
            "create_match",
        )
        choices = [
            other.things(route, name)
            + (own.things(route, name)[:2] if takes_a_name and name.endswith("_id") else [])
            for name in names
        ]
        for values in itertools.product(*choices):
            path = "/" + PARAMETER.sub("{}", route).format(*(value for value, _code in values))
            yield view, path, next((code for _value, code in values if code), "")


def answers(view, path, code, own, other, browser):
    query = f"?q={other.typed[:4]}" if view.operation == "search_users" else ""
    if path.startswith("/api/"):
        body = body_for(view.operation, other, code)
        yield own.player.call(view.__name__.upper(), path + query, body)
        return
    yield browser.get(path + (query or f"?username={other.typed}"), follow=True)
    fields = dict.fromkeys(("username", "invite"), other.typed)
    fields |= {"code": code, "text": "Hello", "reason": "name", "against": "friend"}
    yield browser.post(path, fields, follow=True)


def ties(own, other):
    """All that would let one of the two reach the other."""
    one, another = own.user, other.user
    return [
        Match.objects.filter(seats__user=one).filter(seats__user=another).exists(),
        Friendship.objects.filter(user=another, other=one).exists(),
        one.memberships.filter(club__memberships__user=another).exists(),
        one.tournament_entries.filter(tournament__entries__user=another).exists(),
        another.notifications.filter(actor=one).exists(),
    ]


def test_every_operation_is_tried_or_is_nobody_elses_affair():
    assert sorted([*TRIED.split(), *OWN_AFFAIRS.split()]) == sorted(operations.OPERATIONS)


@pytest.mark.parametrize("who_tries", ["child", "stranger"])
def test_no_route_or_page_leads_from_one_to_the_other(sides, who_tries):
    own, other = sides if who_tries == "child" else sides[::-1]
    browser, found, tried = Client(), [], set()
    browser.force_login(own.user)
    assert not any(ties(own, other))
    for view, path, code in attempts(own, other):
        with transaction.atomic():
            with statements() as sql:
                got = answers(view, path, code, own, other, browser)
                shown = [each.getvalue().decode() for each in got]
            # A child may block or report anyone whose name it knows, and is then shown that name.
            is_defence = own.user.is_child and re.search("block|report", view.operation)
            if not is_defence and any(other.user.username in text for text in shown):
                found.append(("shows", view.operation, path))
            if not all(map(READS_ONLY.match, sql)) and any(ties(own, other)):
                found.append(("ties", view.operation, path))
            transaction.set_rollback(True)
        tried.add(view.operation)
    assert found == []
    assert tried >= set(TRIED.split()) - WITHOUT_CODE


def test_a_childs_name_gets_a_stranger_the_answer_that_an_unknown_name_gets(sides):
    child, stranger = sides
    unknown, compared = "NOBODY-HERE", set()
    for view, path, code in attempts(stranger, child):
        body = body_for(view.operation, child, code)
        if path.startswith("/api/") and child.typed in f"{path}{body}":
            method, sent = view.__name__.upper(), json.dumps(body or {})
            real, made_up = (
                stranger.player.call(
                    method,
                    path.replace(child.typed, name),
                    sent.replace(child.typed, name).encode(),
                )
                .content.decode()
                .replace(name, "")
                for name in (child.typed, unknown)
            )
            assert real == made_up, path
            compared.add(view.operation)
    assert compared >= {"get_profile", "invite", "add_friend", "block_user", "bar_from_club"}


def test_the_same_attempts_do_reach_an_account_that_is_no_childs(sides):
    """So the tests above cannot pass for want of a well-formed request."""
    child, stranger = sides
    User.objects.filter(pk=child.user.pk).update(guardian=None)
    ways, worked = {"create_match", "invite", "join_match", "add_friend"}, set()
    for view, path, code in attempts(stranger, child):
        if path.startswith("/api/") and view.operation in ways:
            with transaction.atomic():
                list(answers(view, path, code, stranger, child, Client()))
                worked |= {view.operation} if any(ties(stranger, child)) else set()
                transaction.set_rollback(True)
    assert worked == ways
