"""Everything held about one person, for that person.

Columns are named one by one, so that a new secret cannot slip in.
"""

from typing import NamedTuple

from django.apps import apps
from django.db.models import Q
from django.utils import timezone

from accounts import preferences, vacation
from accounts.api.me import me_view
from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.models import Match
from games.store import log, plans
from games.store.broken_matches import skipped_if_broken

FORMAT, VERSION = "kariba-export", 1
AS_A_FILE = {"Content-Disposition": 'attachment; filename="kariba-export.json"'}  # as headers


class Section(NamedTuple):
    model: str
    owner: str  # the lookup that leads to the user
    columns: str  # the first one orders the rows
    only: Q = Q()


SECTIONS = {
    "tokens": Section("accounts.Token", "user", "created_at id name app scopes used_at"),
    "second_factors": Section("mfa.Authenticator", "user", "created_at type last_used_at"),
    "apps": Section(
        "allauth_idp_oidc.Client", "owner", "created_at id name type redirect_uris scopes"
    ),
    "app_tokens": Section(
        "allauth_idp_oidc.Token", "user", "created_at client client__name type scopes expires_at"
    ),
    "groups": Section("auth.Group", "user", "name"),
    "permissions": Section("auth.Permission", "user", "codename"),
    "letters": Section(
        "accounts.Letter", "user", "created_at kind address status attempts error finished_at"
    ),
    "idempotency_keys": Section("accounts.IdempotencyKey", "user", "created_at made"),
    "reserved_names": Section("accounts.ReservedName", "owner", "until"),
    "former_names": Section("accounts.FormerName", "user", "until name"),
    "children": Section("accounts.User", "guardian", "joined_at id username"),
    "blocks": Section("accounts.Block", "blocker", "created_at blocked blocked__username"),
    "friendships": Section(
        "accounts.Friendship", "user", "changed_at other other__username status refusals"
    ),
    "friend_links": Section("accounts.FriendLink", "user", "created_at"),
    "memberships": Section("clubs.Membership", "user", "joined_at club role"),
    "club_bars": Section("clubs.Bar", "user", "created_at club"),
    "club_names": Section("clubs.Club", "name_by", "created_at id name"),
    "club_abouts": Section("clubs.Club", "about_by", "created_at id about"),
    "club_notices": Section("clubs.Club", "notice_by", "created_at id notice"),
    "departures": Section("games.Departure", "user", "at match seq removed"),
    "tournaments": Section(
        "tournaments.Tournament",
        "organiser",
        "created_at id club visibility format rounds match_settings bots longest_seconds repeat "
        "series season status cancel_reason round starts_at ends_by finished_at",
    ),
    "tournament_names": Section("tournaments.Tournament", "name_by", "created_at id name"),
    "tournament_entries": Section(
        "tournaments.Entry", "user", "joined_at tournament status entropy number rank points"
    ),
    "messages": Section("chat.Message", "author", "at match number text hidden"),
    "bookmarks": Section("chat.Bookmark", "user", "match number"),
    "rating": Section("ratings.Rating", "user", "mu sigma matches provisional"),
    "rating_changes": Section(
        "ratings.RatingChange", "user", "at match mu_before mu_after sigma_change reversed"
    ),
    "notifications": Section(
        "notifications.Notification",
        "user",
        "at id type match club tournament seq turn data read due_at",
    ),
    "deliveries": Section(
        "notifications.Delivery",
        "notification__user",
        "created_at notification channel webhook subscription status attempts error finished_at",
    ),
    "webhooks": Section(
        "notifications.Webhook",
        "user",
        "created_at id url format types active failures failing_since "
        "token token__app token__app__name origin_known",
    ),
    "push_subscriptions": Section(
        "notifications.PushSubscription",
        "user",
        "created_at id endpoint token token__app token__app__name origin_known",
    ),
    "reports": Section(
        "moderation.Report",
        "reporter",
        "created_at id reported club reason text match message status closed_at appeal_of",
    ),
    "sanctions": Section(
        "moderation.Sanction",
        "user",
        "created_at id kind reason message former_name given_name until lifted_at lift_reason "
        "appealed_at appeal_closed_at appeal_answer",
        only=~Q(kind="note"),  # a note may tell who reported them
    ),
}


def everything_about(user: User, *, for_guardian: bool = False) -> Json:
    """Gives the export. A guardian gets a match that is not over as a watcher would see it."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "exported_at": timezone.now(),
        "account": _account(user),
        "matches": _matches(user, for_guardian),
        **{name: _rows(section, user) for name, section in SECTIONS.items()},
    }


def _account(user: User) -> Json:
    return {
        **me_view(user),
        "chosen_animal": user.chosen_animal,
        "vanished_at": user.vanished_at,
        "guardian": user.guardian_id,
        "last_login": user.last_login,
        "is_staff": user.is_staff,
        "is_superuser": user.is_superuser,
        "preferences": preferences.of(user),
        "vacation_from": user.vacation_from,
        "vacation_until": user.vacation_until,
        "vacation_seconds_left": int(vacation.bank(user, timezone.now()).total_seconds()),
    }


def _matches(user: User, for_guardian: bool) -> list[Json]:
    match_ids = user.seats.order_by("match__created_at").values_list("match", flat=True)
    return [shown for match_id in match_ids if (shown := _match(user, match_id, for_guardian))]


def _match(user: User, match_id: log.MatchId, for_guardian: bool) -> Json | None:
    """Shows a match as the user's own seat sees it, so an export tells no more than play does."""
    with skipped_if_broken():
        table = log.load(match_id)
        if (seat := table.seat_of(user)) is None:  # they may have left just now
            return None
        if for_guardian and not table.state.is_over:
            seat = None
        entries = log.entries(match_id, until=table.position.last.seq)
        events = [selectors.entry_view(entry, seat) for entry in entries]
        # Even if the view has stopped showing it.
        last_plan = None if seat is None else plans.outcome(table.seats[seat])
        return {**selectors.match_view(table, seat), "last_plan": last_plan, "events": events}
    match = selectors.with_seats(Match.objects.all()).get(pk=match_id)
    return {**selectors.summary(match, user), "events": [], "set_aside": True}


def _rows(section: Section, user: User) -> list[Json]:
    columns = section.columns.split()
    names = [column.replace("__", "_") for column in columns]
    rows = apps.get_model(section.model).objects.filter(section.only, **{section.owner: user})
    in_order = rows.order_by(columns[0], "pk").values_list(*columns)
    return [dict(zip(names, row, strict=True)) for row in in_order]
