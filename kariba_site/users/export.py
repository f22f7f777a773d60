"""Everything held about one person, for that person.

Columns are named one by one, so that a new secret cannot slip in. The file is made in batches, so
that a long history takes little memory and can wait for other work.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, cast

from django.apps import apps
from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from accounts import preferences, vacation
from accounts.api.me import me_view
from accounts.lib.api.codec import to_json
from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.models import Match
from games.store import log, plans
from games.store.broken_matches import skipped_if_broken

FORMAT, VERSION = "kariba-export", 1
BATCH_ROWS, BATCH_EVENTS = 400, 300
EVENTS_IN_A_VIEW = 20  # a match's view costs about as much as so many events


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
    "exports": Section("users.Export", "reader", "created_at id subject status expires_at"),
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


class Batch(NamedTuple):
    """A few rows of one part of the file: as much as is read and held at a time."""

    section: str  # "account", "matches", or one of `SECTIONS`
    keys: str  # the rows' primary keys, between spaces, which takes a third of a list's memory


def pieces(user: User, *, for_guardian: bool = False) -> Iterator[bytes]:
    """Makes the file as it is read. No cursor or transaction stays open between two pieces."""
    texts = ((each.section, text_of(each, user, for_guardian)) for each in batches(user))
    return joined(texts, timezone.now())


def as_download(file: Iterator[bytes], child: User | None = None) -> StreamingHttpResponse:
    """Sends an export. A child's has its name, so that a guardian can tell the files apart."""
    name = f"{FORMAT}-{child.username}.json" if child else f"{FORMAT}.json"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(file, content_type="application/json", headers=headers)


def batches(user: User) -> Iterator[Batch]:
    """Divides the export, in the file's order. Every section has a batch, if only an empty one."""
    yield Batch("account", "")
    yield from _batches_of_matches(user)
    for name in SECTIONS:
        yield from _batches_of_rows(name, user)


def rows_of(batch: Batch, user: User, for_guardian: bool) -> list[Json]:
    """Reads a batch. A guardian gets a match that is not over as a watcher would see it."""
    keys = batch.keys.split()
    if batch.section == "account":
        return [_account(user)]
    if batch.section == "matches":
        return [shown for key in keys if (shown := _match(user, key, for_guardian))]
    section = SECTIONS[batch.section]
    columns = section.columns.split()
    names = [column.replace("__", "_") for column in columns]
    # The owner is checked here: given both, SQLite reads all of the owner's rows for each batch.
    rows = _in_order(section).filter(pk__in=keys).values_list(section.owner, *columns)
    return [dict(zip(names, row, strict=True)) for owner, *row in rows if owner == user.pk]


def text_of(batch: Batch, user: User, for_guardian: bool) -> bytes:
    """A batch's rows as JSON, with commas between them and no brackets around them."""
    return to_json(rows_of(batch, user, for_guardian))[1:-1]


def joined(texts: Iterable[tuple[str, bytes]], at: datetime) -> Iterator[bytes]:
    """Makes one JSON document of all the batches' texts, each given with its section's name."""
    yield to_json({"format": FORMAT, "version": VERSION, "exported_at": at}).removesuffix(b"}")
    for name, group in groupby(texts, itemgetter(0)):
        before, after = (b"", b"") if name == "account" else (b"[", b"]")
        yield b"," + to_json(name) + b":" + before
        for number, text in enumerate(text for _, text in group if text):
            yield b"," + text if number else text
        yield after
    yield b"}"


def _batches_of_matches(user: User) -> list[Batch]:
    """Groups matches by their events, since one match may have nine times as many as another."""
    groups: list[list[str]] = [[]]
    events = 0
    for key, seq in user.seats.order_by("match__created_at").values_list("match", "match__seq"):
        if events >= BATCH_EVENTS:
            groups.append([])
            events = 0
        groups[-1].append(str(key))
        events += seq + EVENTS_IN_A_VIEW
    return [Batch("matches", " ".join(group)) for group in groups]


def _batches_of_rows(name: str, user: User) -> list[Batch]:
    theirs = _in_order(SECTIONS[name]).filter(**{SECTIONS[name].owner: user})
    keys = [str(key) for key in theirs.values_list("pk", flat=True)]
    starts = range(0, len(keys) or 1, BATCH_ROWS)
    return [Batch(name, " ".join(keys[start : start + BATCH_ROWS])) for start in starts]


def _in_order(section: Section) -> QuerySet[Any]:
    rows = apps.get_model(section.model).objects.filter(section.only)
    return cast(QuerySet[Any], rows.order_by(section.columns.split()[0], "pk"))


def _account(user: User) -> Json:
    return {
        **me_view(user),
        "chosen_animal": user.chosen_animal,
        "vanished_at": user.vanished_at,
        "results_read_before": user.results_read_before,
        "guardian": user.guardian_id,
        "last_login": user.last_login,
        "is_staff": user.is_staff,
        "is_superuser": user.is_superuser,
        "preferences": preferences.of(user),
        "vacation_from": user.vacation_from,
        "vacation_until": user.vacation_until,
        "vacation_seconds_left": int(vacation.bank(user, timezone.now()).total_seconds()),
    }


def _match(user: User, match_id: log.MatchId, for_guardian: bool) -> Json | None:
    """Shows a match as the user's own seat sees it, so an export tells no more than play does."""
    with skipped_if_broken():
        table, entries = log.load_whole(match_id)
        if (seat := table.seat_of(user)) is None:  # they may have left just now
            return None
        if for_guardian and not table.state.is_over:
            seat = None
        events = [selectors.entry_view(entry, seat) for entry in entries]
        # Even if the view has stopped showing it.
        last_plan = None if seat is None else plans.outcome(table.seats[seat])
        return {**selectors.match_view(table, seat), "last_plan": last_plan, "events": events}
    match = selectors.with_seats(Match.objects.all()).get(pk=match_id)
    return {**selectors.summary(match, user), "events": [], "set_aside": True}
