"""Every route of the API: how to call it, and what each kind of caller should be answered."""

import json
from typing import NamedTuple

from kariba_site.api.server import schema_json
from tests.support.api import PASSWORD
from tests.support.belongings import APP, SUBSCRIPTION

OPERATIONS = {
    operation["operationId"]: (method.upper(), path, operation)
    for path, methods in json.loads(schema_json())["paths"].items()
    for method, operation in methods.items()
}


class Statuses(NamedTuple):
    owner: int  # created the match, is to move, and owns whatever the path names
    seat: int  # plays in it too
    watcher: int  # has no seat, and the match is public
    stranger: int  # has no seat, and the match is private
    blocked: int  # a watcher whom the owner has blocked


def anyone(status):
    return Statuses(status, status, status, status, status)


def owner_only(status):
    return Statuses(status, 404, 404, 404, 404)


def players(status):
    return Statuses(status, status, 403, 404, 403)


def the_other(its):
    return {"username": its.other.user.username}


VIEWERS = Statuses(200, 200, 200, 404, 200)
CREATOR = Statuses(200, 403, 403, 404, 403)
OTHER_BROWSER = {**SUBSCRIPTION, "endpoint": "https://push.example/another"}
PROOF = {"password": PASSWORD}


class Route(NamedTuple):
    scope: str
    statuses: Statuses
    body: object = None  # or a function of the owner's belongings
    match: str = "active"


ROUTES = {
    # Open to all
    "get_schema": Route("none", anyone(200)),
    "get_server": Route("none", anyone(200)),
    "register": Route("none", anyone(201), {"username": "newcomer", "password": PASSWORD}),
    "log_in": Route("none", anyone(401), {"username": "ana", "password": "a wrong one"}),
    "verify_email": Route("none", anyone(400), {"key": "a wrong one"}),
    "request_password_reset": Route("none", anyone(202), {"email": "nobody@mail.example"}),
    "reset_password": Route("none", anyone(400), {"key": "a wrong one", "password": PASSWORD}),
    # One's own account
    "log_out": Route("read", anyone(204)),
    "create_ticket": Route("read", anyone(201)),
    "get_me": Route("read", anyone(200)),
    "change_me": Route("account", anyone(200), {"language": "bg"}),
    "get_verification": Route("read", anyone(200)),
    "resend_verification": Route("account", Statuses(202, 400, 400, 400, 400)),
    "export_me": Route("account", anyone(200)),
    "erase_me": Route("account", anyone(204), PROOF),
    "get_vacation": Route("read", anyone(200)),
    "start_vacation": Route("play", anyone(200)),
    "end_vacation": Route("play", anyone(200)),
    # Credentials. Nobody here has a second factor, so its routes get only as far as saying so.
    "change_password": Route("account", anyone(204), {**PROOF, "new_password": "mice-chase-lions"}),
    "get_mfa": Route("account", anyone(200)),
    "begin_mfa": Route("account", anyone(200), PROOF),
    "confirm_mfa": Route("account", anyone(400), {"code": "123456"}),
    "replace_recovery_codes": Route("account", anyone(400), PROOF),
    "turn_off_mfa": Route("account", anyone(204), PROOF),
    "list_tokens": Route("account", anyone(200)),
    "create_token": Route("account", anyone(201), {"name": "A bot", "scopes": ["account"]}),
    "revoke_token": Route("account", owner_only(204)),
    "list_apps": Route("account", anyone(200)),
    "create_app": Route("account", anyone(201), APP),
    "delete_app": Route("account", owner_only(204)),
    "list_grants": Route("account", anyone(200)),
    "revoke_grant": Route("account", owner_only(204)),
    # Notifications
    "list_notifications": Route("read", anyone(200)),
    "read_notifications": Route("play", anyone(200)),
    "stream_my_matches": Route("read", anyone(200)),
    "get_preferences": Route("read", anyone(200)),
    "change_preferences": Route("account", anyone(200)),
    "list_push_subscriptions": Route("notify", anyone(200)),
    "create_push_subscription": Route("notify", anyone(201), OTHER_BROWSER),
    "delete_push_subscription": Route("notify", owner_only(204)),
    "list_webhooks": Route("notify", anyone(200)),
    "create_webhook": Route("notify", anyone(201), {"url": "https://relay.example/hook"}),
    "get_webhook": Route("notify", owner_only(200)),
    "change_webhook": Route("notify", owner_only(200), {"active": False}),
    "delete_webhook": Route("notify", owner_only(204)),
    "list_webhook_deliveries": Route("notify", owner_only(200)),
    "test_webhook": Route("notify", owner_only(202)),
    # Getting to a table
    "list_lobby": Route("read", anyone(200), match="waiting"),
    "list_matches": Route("read", anyone(200)),
    "create_match": Route("play", anyone(201)),
    "find_match": Route("play", anyone(200), match="waiting"),
    "get_invite": Route("read", anyone(200), match="waiting"),
    "join_match": Route("play", Statuses(200, 200, 200, 404, 403), match="waiting"),
    "leave_match": Route("play", VIEWERS, match="waiting"),
    "invite": Route("play", CREATOR, {"username": "watcher"}, "waiting"),
    "remove_player": Route("play", CREATOR, the_other, "waiting"),
    "fill_with_bots": Route("play", CREATOR, {"level": "easy"}, "waiting"),
    "replace_code": Route("play", CREATOR, match="waiting"),
    "rematch": Route("play", players(200), match="finished"),
    # In a match
    "get_match": Route("read", VIEWERS),
    "list_events": Route("read", VIEWERS),
    "stream_events": Route("read", VIEWERS),
    "get_record": Route("read", VIEWERS, match="finished"),
    "get_analysis": Route("read", VIEWERS, match="finished"),
    "make_move": Route("play", Statuses(201, 409, 403, 404, 403), lambda its: its.move),
    "set_plan": Route(  # nobody can hold nine elephants
        "play",
        Statuses(409, 422, 403, 404, 403),
        lambda its: {"turn": its.move["turn"], "options": [{"animal": 8, "count": 9}]},
    ),
    "drop_plan": Route("play", players(200)),
    "give_more_time": Route("play", Statuses(403, 200, 403, 404, 403)),
    "mark_seen": Route("play", players(200)),
    "resign": Route("play", players(200)),
    "offer_abort": Route("play", players(200)),
    "decline_abort": Route("play", players(200)),
    "withdraw_abort": Route("play", players(200)),
    # Chat, blocks and reports
    "list_messages": Route("read", players(200)),
    "send_message": Route("chat", players(201), {"text": "Good luck!"}),
    "read_messages": Route("chat", players(200)),
    "list_blocks": Route("read", anyone(200)),
    "block_user": Route("chat", Statuses(400, 204, 204, 204, 204)),
    "unblock_user": Route("chat", anyone(204)),
    "create_report": Route(
        "chat",
        Statuses(400, 201, 404, 404, 404),
        lambda its: {"username": "ana", "reason": "abuse", "message": its.message["id"]},
    ),
    "list_sanctions": Route("account", anyone(200)),
    "appeal": Route("account", owner_only(200), {"text": "It was a joke."}),
    # Friends
    "list_friends": Route("read", anyone(200)),
    "add_friend": Route("chat", Statuses(400, 204, 204, 204, 204)),
    "remove_friend": Route("chat", anyone(204)),
    "get_friend_link": Route("chat", anyone(200)),
    "replace_friend_link": Route("chat", anyone(200)),
    "follow_friend_link": Route(
        "chat", Statuses(400, 200, 200, 200, 200), lambda its: {"code": its.friend_code}
    ),
    "search_users": Route("read", anyone(200)),
    # Clubs. The owner is the organiser, the seat a member, and a watcher's club is public.
    "list_clubs": Route("read", anyone(200)),
    "list_my_clubs": Route("read", anyone(200)),
    "create_club": Route("play", anyone(201), {"name": "A club"}),
    "get_club_invite": Route("read", anyone(200), match="club"),
    "get_club": Route("read", VIEWERS),
    "join_club": Route("play", VIEWERS),
    "leave_club": Route("play", VIEWERS),
    "list_club_members": Route("read", VIEWERS),
    "get_club_standings": Route("read", VIEWERS),
    "list_club_matches": Route("read", players(200)),
    "change_club": Route("play", CREATOR, {"notice": "No games next week."}),
    "replace_club_code": Route("play", CREATOR),
    "list_club_bars": Route("read", CREATOR),
    "close_club": Route("play", CREATOR._replace(owner=204)),
    "appoint_organiser": Route("play", CREATOR._replace(owner=204)),
    "unbar_from_club": Route("play", CREATOR._replace(owner=204)),
    # The path names the owner, who can do none of these to themselves.
    "dismiss_organiser": Route("play", CREATOR._replace(owner=400)),
    "remove_club_member": Route("play", CREATOR._replace(owner=400)),
    "bar_from_club": Route("play", CREATOR._replace(owner=400)),
    # Tournaments. The owner is the organiser, the seat a player, and a watcher's is public.
    "list_tournaments": Route("read", anyone(200)),
    "list_my_tournaments": Route("read", anyone(200)),
    "create_tournament": Route("play", anyone(201), {"name": "A league", "format": "swiss"}),
    "get_tournament_invite": Route("read", anyone(200), match="tournament"),
    "get_tournament": Route("read", VIEWERS),
    "join_tournament": Route("play", VIEWERS),
    "leave_tournament": Route("play", VIEWERS),
    "list_tournament_matches": Route("read", VIEWERS),
    "get_tournament_standings": Route("read", VIEWERS),
    "download_tournament_standings": Route("read", VIEWERS),
    "list_tournament_seasons": Route("read", VIEWERS),
    "list_tournament_results": Route("read", anyone(200)),
    "start_tournament": Route("play", CREATOR),
    "cancel_tournament": Route("play", CREATOR),
    "remove_from_tournament": Route("play", CREATOR, the_other),
    # Children. The owner is the guardian, and `username` names the seat.
    "list_children": Route("account", anyone(200)),
    "create_child": Route("account", anyone(201), {"username": "newborn", "password": PASSWORD}),
    "list_child_friends": Route("account", owner_only(200)),
    "add_child_friend": Route("account", owner_only(204)),
    "remove_child_friend": Route("account", owner_only(204)),
    "list_child_clubs": Route("account", owner_only(200)),
    "add_child_to_club": Route(
        "account", owner_only(204), lambda its: {"code": its.club["join_code"]}
    ),
    "remove_child_from_club": Route("account", owner_only(204)),
    "list_child_matches": Route("account", owner_only(200)),
    "set_child_password": Route(
        "account", owner_only(204), {**PROOF, "new_password": "mice-chase-lions"}
    ),
    "export_child": Route("account", owner_only(200)),
    "erase_child": Route("account", owner_only(204), PROOF),
    "make_child_ordinary": Route("account", owner_only(204), PROOF),
    # Standing
    "list_bots": Route("read", anyone(200)),
    "become_bot": Route("account", anyone(200)),
    "get_leaderboard": Route("read", anyone(200)),
    "list_watch": Route("read", anyone(200)),
    "get_profile_by_id": Route("read", anyone(200)),
    "get_profile": Route("read", anyone(200)),
    "list_public_matches": Route("read", anyone(200), match="finished"),
    "list_rating_changes": Route("read", anyone(200)),
}
