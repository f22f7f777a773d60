"""Everything that one can ask of the site, with its rate limits and who may ask.

An endpoint and the page that does the same thing name the same operation, so they cannot differ.
Every request also counts against the overall limits, `requests` and `anonymous_requests`.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, TypeVar

from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest

from accounts import children, restrictions
from accounts.models import User
from accounts.ratelimit import client_address, limits, rules
from accounts.ratelimit.rules import Attempt, Rule, changed, code, each, password

View = TypeVar("View", bound=Callable[..., Any])


class Operation(NamedTuple):
    rules: Sequence[Rule] = ()
    open_while_suspended: bool = False


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _alike(names: str, operation: Operation) -> dict[str, Operation]:
    return dict.fromkeys(names.split(), operation)


OPERATIONS = {
    # A suspended player can still do what needs no account, learn why, appeal, take data and go.
    "log_in": Operation([rules.sign_in], open_while_suspended=True),
    "register": Operation([each("sign_ups"), code], open_while_suspended=True),
    "oauth_register": Operation([each("app_registrations")], open_while_suspended=True),
    "request_password_reset": Operation([rules.reset], open_while_suspended=True),
    "reset_password": Operation([rules.reset_key], open_while_suspended=True),
    "export_me": Operation([each("exports")], open_while_suspended=True),
    "download_export": Operation([each("export_downloads")], open_while_suspended=True),
    "erase_me": Operation([password], open_while_suspended=True),
    **_alike(
        """disown_email log_out verify_email unsubscribe list_sanctions appeal list_notifications
        choose_language read_guide install_site get_server get_schema
        check_health oauth_discover oauth_token oauth_revoke""",
        Operation(open_while_suspended=True),
    ),
    # A child does not lose its guardian to a suspension.
    "create_child": Operation([rules.sign_up], open_while_suspended=True),
    "add_child_friend": Operation([each("friend_requests")], open_while_suspended=True),
    "add_child_to_club": Operation([code], open_while_suspended=True),
    "set_child_password": Operation([password, each("credentials")], open_while_suspended=True),
    "export_child": Operation([each("exports")], open_while_suspended=True),
    "erase_child": Operation([password], open_while_suspended=True),
    "make_child_ordinary": Operation([password, rules.invitation], open_while_suspended=True),
    **_alike(
        """list_children list_child_friends remove_child_friend list_child_clubs
        remove_child_from_club list_child_matches""",
        Operation(open_while_suspended=True),
    ),
    "change_me": Operation([password, changed("email", "emails"), changed("username", "names")]),
    "resend_verification": Operation([each("emails")]),
    **_alike(
        "change_password begin_mfa replace_recovery_codes",
        Operation([password, each("credentials")]),
    ),
    "turn_off_mfa": Operation([password]),
    **_alike("confirm_mfa create_token create_app", Operation([each("credentials")])),
    "become_bot": Operation([each("credentials")]),
    "list_bots": Operation(),
    "send_message": Operation([each("messages")]),
    "create_report": Operation([each("reports")]),
    **_alike("create_match find_match rematch", Operation([each("matches")])),
    "invite": Operation([each("invitations")]),
    "add_friend": Operation([each("friend_requests")]),
    "follow_friend_link": Operation([each("friend_requests"), code]),
    "open_friend_link": Operation([code]),
    "replace_friend_link": Operation([each("friend_links")]),
    "search_users": Operation([each("searches")]),
    **_alike("list_friends remove_friend get_friend_link", Operation()),
    "get_club_invite": Operation([code]),
    "create_club": Operation([each("clubs")]),
    "join_club": Operation([each("club_joins"), code]),
    **_alike(
        """change_club replace_club_code remove_club_member bar_from_club unbar_from_club
        appoint_organiser dismiss_organiser""",
        Operation([each("club_changes")]),
    ),
    "get_club_standings": Operation([each("standings")]),
    **_alike(
        """list_clubs list_my_clubs get_club list_club_members list_club_matches list_club_bars
        leave_club close_club""",
        Operation(),
    ),
    "get_invite": Operation([code]),
    "join_match": Operation([each("seats"), code]),
    "create_tournament": Operation([each("tournaments")]),
    "get_tournament_invite": Operation([code]),
    "join_tournament": Operation([each("seats"), code]),
    **_alike(
        """list_tournaments list_my_tournaments get_tournament leave_tournament start_tournament
        cancel_tournament remove_from_tournament list_tournament_matches get_tournament_standings
        download_tournament_standings list_tournament_seasons list_tournament_results""",
        Operation(),
    ),
    "replace_code": Operation([each("seats")]),
    "give_more_time": Operation([each("more_time")]),
    "offer_abort": Operation([each("abort_offers")]),  # nobody is held to one: withdrawing is free
    "set_plan": Operation([each("plans")]),  # dropping one is free
    "start_vacation": Operation([each("vacations")]),
    **_alike("create_webhook change_webhook test_webhook", Operation([each("webhooks")])),
    "create_push_subscription": Operation([each("webhooks")]),
    "get_analysis": Operation(),  # its service counts `analyses`, and only if it starts one
    **_alike(
        """get_me get_verification get_mfa list_tokens revoke_token create_ticket list_apps
        delete_app list_grants revoke_grant oauth_authorize moderate list_blocks block_user
        unblock_user get_vacation end_vacation list_matches list_lobby leave_match remove_player
        fill_with_bots get_match make_move mark_seen resign withdraw_abort list_events get_record
        stream_events stream_my_matches list_messages read_messages get_profile get_leaderboard
        list_public_matches list_rating_changes get_preferences change_preferences list_webhooks
        get_webhook delete_webhook list_webhook_deliveries list_push_subscriptions
        delete_push_subscription read_notifications decline_abort drop_plan list_watch
        get_profile_by_id""",
        Operation(),
    ),
}
RULES = {name: it.rules for name, it in OPERATIONS.items() if it.rules}
OPEN_WHILE_SUSPENDED = {name for name, it in OPERATIONS.items() if it.open_while_suspended}

# Every operation is in one of these two. One that is in neither is closed, and fails a test.
OPEN_TO_CHILDREN = _names(
    """log_in register request_password_reset reset_password export_me disown_email log_out
    download_export
    verify_email unsubscribe list_sanctions appeal list_notifications choose_language read_guide
    install_site get_server get_schema check_health oauth_discover oauth_token oauth_revoke
    change_me change_password send_message create_report create_match rematch invite search_users
    list_friends get_invite join_match replace_code give_more_time offer_abort set_plan
    start_vacation create_push_subscription get_analysis get_me create_ticket list_blocks
    block_user unblock_user get_vacation end_vacation list_matches leave_match remove_player
    fill_with_bots get_match make_move mark_seen resign withdraw_abort list_events get_record
    stream_events stream_my_matches list_messages read_messages get_profile
    list_rating_changes get_preferences change_preferences list_push_subscriptions
    delete_push_subscription read_notifications decline_abort drop_plan
    get_profile_by_id oauth_register
    list_my_clubs get_club list_club_matches get_club_standings list_club_members get_club_invite
    list_tournaments list_my_tournaments get_tournament get_tournament_invite join_tournament
    leave_tournament list_tournament_matches get_tournament_standings list_tournament_seasons
    download_tournament_standings list_tournament_results"""
)
CLOSED_TO_CHILDREN = _names(
    """become_bot list_bots
    create_child list_children list_child_friends add_child_friend remove_child_friend
    list_child_clubs add_child_to_club remove_child_from_club list_child_matches set_child_password
    export_child erase_child make_child_ordinary list_public_matches
    list_watch erase_me resend_verification get_verification get_mfa begin_mfa confirm_mfa
    replace_recovery_codes turn_off_mfa list_tokens create_token revoke_token list_apps create_app
    delete_app list_grants revoke_grant oauth_authorize list_webhooks create_webhook get_webhook
    change_webhook delete_webhook test_webhook list_webhook_deliveries list_lobby find_match
    get_leaderboard moderate add_friend remove_friend follow_friend_link open_friend_link
    get_friend_link replace_friend_link
    create_club change_club replace_club_code close_club join_club leave_club remove_club_member
    list_clubs list_club_bars bar_from_club unbar_from_club appoint_organiser dismiss_organiser
    create_tournament start_tournament cancel_tournament remove_from_tournament"""
)


def declared(name: str) -> str:
    """Returns `name`, or fails if it is no operation. Call it at import."""
    if name not in OPERATIONS:
        raise ImproperlyConfigured(f"Declare the operation {name!r} in accounts/operations.py.")
    return name


def performs(name: str, view: View) -> View:
    """Marks a view with its operation. One with no mark is closed to a suspended player."""
    view.operation = declared(name)  # type: ignore[attr-defined]
    return view


def require_old_enough(operation: str, user: User) -> None:
    if operation not in OPEN_TO_CHILDREN:
        children.require_not_child(user)


def require_open(operation: str, user: User) -> None:
    """Refuses a suspended player or a child, on a page that does a second operation."""
    require_old_enough(operation, user)
    if operation not in OPEN_WHILE_SUSPENDED:
        restrictions.require_not(user, "suspended")


def rate_limited(
    operation: str, request: HttpRequest, user: User | None, fields: Mapping[str, Any]
) -> AbstractContextManager[None]:
    """Refuses with `rate_limited`, or runs its block and counts how that ends."""
    if not (its_rules := OPERATIONS[operation].rules):
        return nullcontext()
    attempt = Attempt(user, client_address.address_of(request), fields)
    return limits.spending([hit for rule in its_rules for hit in rule(attempt)])
