"""Creating a report with a copy of what it is about, closing it, and finding old ones."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.api.codec import from_json, to_json
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import access, meeting_policy
from games.chat import selectors as chat
from games.chat.models import Message
from games.clubs import selectors as clubs
from games.clubs.models import ORGANISER, TEXTS, Club
from games.engine.payloads import Json
from games.store import log
from kariba_site.moderation.models import Report

MAX_TEXT_LENGTH = 4000
KEPT_AFTER_CLOSING = timedelta(days=180)
CONTEXT = 20  # messages on each side of the one reported, or the last ones of a match


@transaction.atomic
def create(
    reporter: User,
    username: str,
    reason: str,
    text: str = "",
    match_id: UUID | None = None,
    message_id: UUID | None = None,
) -> Report:
    text = _checked(reason, text)
    reported = _reported(reporter, username)
    message = _message(reporter, reported, message_id, match_id) if message_id else None
    if message:
        match_id = message.match_id
    elif match_id:
        _check_match(reporter, reported, match_id)
    copy = {
        "user_id": reported.id,
        "username": reported.username,
        "message": message and chat.message_view(message),
        "chat": _chat_around(reporter, match_id, message) if match_id else [],
    }
    return Report.objects.create(
        reporter=reporter,
        reported=reported,
        about=reported.id,
        reason=reason,
        text=text,
        match_id=match_id,
        message=message,
        copy=from_json(to_json(copy)),
    )


def create_about_club(
    reporter: User, club_id: UUID, reason: str, text: str = "", code: str = ""
) -> Report:
    """Reports a club, with a copy of its texts and of who ran it."""
    text = _checked(reason, text)
    club = reportable_club(reporter, club_id, code)
    organisers = club.memberships.filter(role=ORGANISER).values_list("user", flat=True)
    copy = {
        "club": {name: getattr(club, name) for name in TEXTS},
        "organisers": [str(each) for each in organisers],
        "message": None,
        "chat": [],
    }
    return Report.objects.create(
        reporter=reporter, club=club, about=club.id, reason=reason, text=text, copy=copy
    )


def reportable_club(reporter: User, club_id: UUID, code: str = "") -> Club:
    """Finds a club that the reporter can see, has the code of, or is barred from."""
    still_open = Club.objects.filter(pk=club_id, closed_at=None)
    if barring := still_open.filter(bars__user=reporter).first():  # or a bar would silence them
        return barring
    if code and (inviting := clubs.by_code(code)).id == club_id:
        return inviting
    return clubs.club_for(reporter, club_id)


@transaction.atomic
def close(*reports: Report) -> None:
    still_open = Report.objects.filter(pk__in=[each.pk for each in reports], closed_at=None)
    still_open.update(status=Report.Status.CLOSED, closed_at=timezone.now())


def past_keeping(now: datetime) -> QuerySet[Report]:
    closed = Report.objects.filter(status=Report.Status.CLOSED)
    return closed.filter(closed_at__lte=now - KEPT_AFTER_CLOSING)


def _checked(reason: str, text: str) -> str:
    text = checks.text("text", text, MAX_TEXT_LENGTH, required=False, lines=True)
    if reason not in Report.Reason.values:
        raise invalid("reason", "invalid_choice", _("Choose one of the reasons."))
    return text


def _reported(reporter: User, username: str) -> User:
    reported = User.objects.named(username)
    if not (reported and reported.is_active and meeting_policy.has_met(reporter, reported)):
        raise invalid("username", "unknown", _("Nobody has that name."))
    if reported == reporter:
        raise invalid("username", "yourself", _("You cannot report yourself."))
    return reported


def _message(reporter: User, reported: User, message_id: UUID, match_id: UUID | None) -> Message:
    """Finds the reported message. It ignores blocks, or one could write, block and escape."""
    message = Message.objects.filter(pk=message_id).first()
    if message is None or not chat.said_at(message.match_id, reporter).contains(message):
        raise Refusal("not_found", _("There is no such message, or you may not see it."))
    if message.author_id != reported.id:
        raise invalid("message", "other_author", _("Someone else wrote this message."))
    if match_id not in (None, message.match_id):
        raise invalid("message", "other_match", _("This message belongs to another match."))
    return message


def _check_match(reporter: User, reported: User, match_id: UUID) -> None:
    table = log.load(match_id)
    had_seat = table.match.departures.filter
    if not had_seat(user=reporter).exists():  # declining an invitation must not bar reporting it
        access.viewer_seat(table, reporter)
    if table.seat_of(reported) is None and not had_seat(user=reported).exists():
        raise invalid("match", "not_seated", _("They have had no seat in this match."))


def _chat_around(reporter: User, match_id: UUID, message: Message | None) -> list[Json]:
    said = chat.said_at(match_id, reporter)
    place = message.number if message else chat.last_number(match_id) + 1
    before = list(said.filter(number__lt=place).reverse()[:CONTEXT])
    onward = said.filter(number__gte=place)[: CONTEXT + 1]
    return [chat.message_view(each) for each in [*reversed(before), *onward]]
