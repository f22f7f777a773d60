"""The audit trail of what staff did and read. Write an entry in its action's transaction."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.lib import checks, spreadsheets
from accounts.lib.api.codec import timestamp
from accounts.models import FormerName, User
from accounts.names import marked
from games.clubs.models import ORGANISER, Club, Membership
from games.models import Departure, Seat
from kariba_site.moderation import conflicts
from kariba_site.moderation.conflicts import Conflict
from kariba_site.moderation.models import AuditEntry, Report, Sanction

COLUMNS = (
    *("at", "actor", "action", "user", "match", "target", "reason"),
    *("detail", "actor_name", "user_name", "players", "club", "club_name"),
)
COMMAND_LINE = UUID(int=0)  # the actor where nobody is signed in
MAX_REASON_LENGTH = 500
NEED_NO_REASON = ("claim", "take_over", "release", "retry", "note")
ON_CASES = ("claim", "take_over", "release", "close")
ON_MATCHES = ("extend", "call_off", "abort", "annul", "call_off", "read_chat")
ACTIONS = {
    "warning": "Warn",
    "mute": "Mute",
    "suspension": "Suspend",
    "ban": "Ban",
    "rename": "Force a rename",
    "hidden_message": "Hide a message",
    "note": "Keep a private note",
    "lift": "Lift a sanction",
    "claim": "Claim a case",
    "take_over": "Take over a case",
    "release": "Release a case",
    "close": "Close a case",
    "extend": "Extend a deadline",
    "abort": "Abort a match",
    "annul": "Annul a match",
    "read_chat": "Read a private chat",
    "rename_club": "Force a club's rename",
    "close_club": "Close a club",
    "rename_tournament": "Rename a tournament",
    "cancel_tournament": "Cancel a tournament",
    "open_league": "Open a league",
    "clear_up": "Clear up",
    "undo_clear_up": "Undo a clear-up",
    "call_off": "Call off a waiting match",
    "hide_messages": "Hide a chat's messages",
    "restore_messages": "Restore a chat's messages",
    "reset_link": "Issue a reset link",
    "appoint": "Appoint a moderator",
    "dismiss": "Dismiss a moderator",
    "reset_mfa": "Remove a second factor",
    "set_notice": "Put up the notice",
    "clear_notice": "Take down the notice",
    "issue_code": "Issue a registration code",
    "retry": "Retry a delivery",
    "app_on": "Switch an app on",
    "app_off": "Switch an app off",
}
DESPITE_CONFLICT = "(despite a conflict of interest)"  # which one could tell who reported whom
BATCH = 200  # entries whose names are looked up together

_ID_IN_TEXT = re.compile(r"<([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})>")


def record(
    by: User,
    action: str,
    reason: str = "",
    *,
    user: User | None = None,
    match_id: UUID | None = None,
    club_id: UUID | None = None,
    target: object = "",
    about: UUID | None = None,
    detail: str = "",
    conflict: Conflict | None = None,
) -> None:
    """Adds an entry, or refuses if its reason is missing. `about` is an erased user's id.

    The entry is marked if `by` has a `conflict`: by default, one with the user or the match.
    """
    if action not in NEED_NO_REASON:
        checks.text("reason", reason, MAX_REASON_LENGTH, lines=True)
    about = user.id if user else about
    names = _names_around(by, [*filter(None, [about]), *_players(match_id), *_around(club_id)])
    detail = _without_names(detail, names)
    if _conflict(by, user, match_id) if conflict is None else conflict:
        detail = f"{detail} {DESPITE_CONFLICT}".lstrip()
    AuditEntry.objects.create(
        actor=by.id,
        action=action,
        user=about,
        match=match_id,
        club=club_id,
        target=str(target),
        reason=_without_names(reason, names),
        detail=detail,
    )


def readable_by(moderator: User) -> QuerySet[AuditEntry]:
    """All but others' entries on cases and notes about the moderator, which may name reporters."""
    telling = Q(action__in=(*ON_CASES, "note")) | Q(action="lift", detail__startswith="note")
    about_me = Q(telling, user=moderator.id)
    my_clubs = Report.objects.filter(conflicts.concerning(moderator), reported=None)
    about_me |= Q(action__in=ON_CASES, club__in=my_clubs.values("about"))
    return AuditEntry.objects.exclude(about_me & ~Q(actor=moderator.id))


def concerning(user_id: UUID) -> Q:
    """Matches what was done to a person, and to the matches in which they have or had a seat."""
    seated, left = (each.objects.filter(user=user_id).values("match") for each in (Seat, Departure))
    theirs = Q(match__in=seated) | Q(match__in=left)
    return Q(user=user_id) | Q(theirs, action__in=ON_MATCHES)


def label(action: str) -> str:
    return ACTIONS.get(action) or action.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Line:
    """An entry for reading, with today's names. An erased person's name is empty."""

    entry: AuditEntry
    actor_name: str
    user_name: str
    players: str
    reason: str
    detail: str
    club_name: str = ""

    @property
    def action(self) -> str:
        return label(self.entry.action)


def lines(entries: Iterable[AuditEntry], *, keep_ids: bool = False) -> Iterator[Line]:
    """Adds names to entries. In a reason or a detail, a name replaces its id or follows it."""
    rest = iter(entries)
    while batch := list(islice(rest, BATCH)):
        yield from _lines(batch, keep_ids)


def as_csv(entries: Iterable[AuditEntry]) -> str:
    rows = (
        vars(line.entry) | vars(line) | {"at": timestamp(line.entry.at)}
        for line in lines(entries, keep_ids=True)
    )
    return spreadsheets.as_csv(
        COLUMNS, ([str(row[name] or "") for name in COLUMNS] for row in rows)
    )


def _lines(entries: list[AuditEntry], keep_ids: bool) -> Iterator[Line]:
    ids = {who for each in entries for who in (each.actor, each.user)}
    ids |= {UUID(who) for each in entries for who in _ID_IN_TEXT.findall(each.reason + each.detail)}
    people = User.objects.filter(pk__in=ids, erasing_since=None)
    marks = not keep_ids  # an export has names as they are looked up
    names: dict[UUID | None, str] = {
        who: marked(name, is_bot and marks)
        for who, name, is_bot in people.values_list("id", "username", "is_bot")
    }
    names[COMMAND_LINE] = "(the command line)"
    players: dict[UUID | None, list[str]] = {}
    seats = Seat.objects.filter(match__in={each.match for each in entries}, user__is_active=True)
    seated = seats.order_by("pk").values_list("match", "user__username", "user__is_bot")
    for match_id, name, is_bot in seated:
        players.setdefault(match_id, []).append(marked(name, is_bot and marks))
    sanctions = _sanctions_behind(entries)
    clubs = Club.objects.filter(pk__in={each.club for each in entries if each.club})
    club_names: dict[UUID | None, str] = dict(clubs.values_list("id", "name"))

    def named(found: re.Match[str]) -> str:
        name = names.get(UUID(found[1]))
        return f"{found[0]} ({name})" if name and keep_ids else name or found[0]

    for each in entries:
        yield Line(
            each,
            names.get(each.actor, ""),
            names.get(each.user, ""),
            ", ".join(players.get(each.match, [])),
            _ID_IN_TEXT.sub(named, each.reason),
            _ID_IN_TEXT.sub(named, each.detail) or sanctions.get(each.target, ""),
            club_names.get(each.club, ""),
        )


def _sanctions_behind(entries: list[AuditEntry]) -> dict[str, str]:
    """Sums up the sanctions that entries without a detail point to, as those of 0.1.0 do."""
    on_sanctions = ("lift", *Sanction.Kind.values)
    bare = [each for each in entries if each.action in on_sanctions and not each.detail]
    ids = [each.target for each in bare if _ID_IN_TEXT.fullmatch(f"<{each.target}>")]
    return {str(each.id): each.summary for each in Sanction.objects.filter(pk__in=ids)}


def _conflict(by: User, user: User | None, match_id: UUID | None) -> Conflict:
    if by.id == COMMAND_LINE:
        return Conflict.NONE
    if match_id and not user:
        return conflicts.with_match(by, match_id)
    return conflicts.with_person(by, user, match_id)


def _names_around(by: User, concerned: list[UUID]) -> dict[str, UUID]:
    """Maps names to ids: these people's present and former names, and their reporters'.

    It leaves out who reported `by`, who could otherwise learn it by typing names.
    """
    people = [by.id, *concerned]
    reports = Report.objects.filter(about__in=people)
    renamed = Sanction.objects.filter(user__in=people).exclude(former_name="")
    copies = reports.values_list("copy", "about")
    reporters = reports.filter(reporter__isnull=False).exclude(conflicts.concerning(by))
    return {
        **{copy["username"]: about for copy, about in copies if "username" in copy},
        **dict(FormerName.objects.filter(user__in=people).values_list("name", "user")),
        **dict(renamed.values_list("former_name", "user")),
        **dict(reporters.values_list("reporter__username", "reporter")),
        **dict(User.objects.filter(pk__in=people).values_list("username", "id")),
    }


def _without_names(text: str, ids: dict[str, UUID]) -> str:
    """Replaces names by ids, as entries outlive erasure. One pass, so no id is matched."""
    if not (text and ids):
        return text
    names = sorted(ids, key=len, reverse=True)
    choices = "|".join(f"({re.escape(name)})" for name in names)
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)
    return pattern.sub(lambda found: f"<{ids[names[(found.lastindex or 1) - 1]]}>", text)


def _around(club_id: UUID | None) -> list[UUID]:
    """Gives a club's id, which its reports are about, and the ids of its organisers."""
    organisers = Membership.objects.filter(club=club_id, role=ORGANISER)
    return [club_id, *organisers.values_list("user", flat=True)] if club_id else []


def _players(match_id: UUID | None) -> list[UUID]:
    players = User.objects.filter(seats__match=match_id).values_list("pk", flat=True)
    return list(players) if match_id else []
