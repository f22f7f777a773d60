"""How and when a user is told, and who may reach them. Times of day are in their own zone."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import invalid
from accounts.models import User

CHANNELS = ("email", "webhook", "push")
TYPES = (
    "your_turn",
    "deadline_near",
    "time_given",
    "deadline_moved",
    "invited",
    "invitation_declined",
    "player_left",
    "removed",
    "match_started",
    "stand_in_moved",
    "timed_out",
    "abort_offered",
    "abort_declined",
    "message",
    "match_finished",
    "friend_request",
    "friend_added",
    "club_admitted",
    "club_appointed",
    "club_dismissed",
    "club_removed",
    "club_notice",
    "club_renamed",
    "club_closed",
    "child_deadline_near",
    "child_friend_request",
    "child_sanctioned",
    "child_sanction_lifted",
    "tournament_opened",
    "tournament_invited",
    "tournament_started",
    "tournament_round",
    "tournament_finished",
    "tournament_cancelled",
    "tournament_removed",
    "tournament_renamed",
    "webhook_disabled",
    "webhooks_to_check",
    "export_finished",
    "sanctioned",
    "sanction_lifted",
    "report_closed",
    "appeal_closed",
    "cases_waiting",
)
CONTACTS = ("everyone", "friends")
STAFF_ONLY = ("cases_waiting",)
INBOX_ONLY = ("match_started",)
TIME_OF_DAY = r"^([01][0-9]|2[0-3]):[0-5][0-9]$"


def wants(user: User, kind: str, channel: str) -> bool:
    chosen = user.preferences.get("channels", {}).get(kind, {})
    unsubscribed = channel == "email" and user.preferences.get("unsubscribed")
    return bool(chosen.get(channel, kind not in INBOX_ONLY and not unsubscribed))


def friends_only(user: User) -> bool:
    """Says whether the user takes invitations by name, and chat, from friends alone."""
    return bool(user.preferences.get("contact") == "friends")


def quiet_period(user: User, moment: datetime) -> tuple[datetime, datetime] | None:
    """The start and the end of the quiet hours that `moment` falls in, if it does."""
    if not (hours := user.preferences.get("quiet_hours")):
        return None
    overnight = timedelta(days=hours["end"] < hours["start"])
    for day in _days_around(user, moment):
        start = _instant(user, day, hours["start"])
        end = _instant(user, day + overnight, hours["end"])
        if start <= moment < end:
            return start, end
    return None


def next_digest(user: User, moment: datetime) -> datetime | None:
    """The first digest after `moment`, for a user who takes one."""
    if not (digest := user.preferences.get("digest")):
        return None
    times = (_instant(user, day, digest["at"]) for day in _days_around(user, moment))
    return next(each for each in times if each > moment)


def of(user: User) -> dict[str, Any]:
    kinds = [kind for kind in TYPES if user.is_staff or kind not in STAFF_ONLY]
    return {
        "channels": {kind: {each: wants(user, kind, each) for each in CHANNELS} for kind in kinds},
        "quiet_hours": user.preferences.get("quiet_hours"),
        "digest": user.preferences.get("digest"),
        "contact": user.preferences.get("contact", "everyone"),
    }


def change(user: User, changes: dict[str, Any]) -> None:
    """Merges into the stored preferences, so changes from two devices both hold."""
    _check(changes)
    with transaction.atomic():
        stored = User.objects.locked(user).preferences
        channels = stored.get("channels", {})
        for kind, chosen in changes.get("channels", {}).items():
            channels[kind] = {**channels.get(kind, {}), **chosen}
        user.preferences = {**stored, **changes, "channels": channels}
        User.objects.filter(pk=user.pk).update(preferences=user.preferences)


def stop_email(user: User) -> None:
    """Turns off email for every type of notification, also those that a later release adds."""
    change(user, {"unsubscribed": True, "channels": {kind: {"email": False} for kind in TYPES}})


def _check(changes: dict[str, Any]) -> None:
    if "contact" in changes:
        checks.choice("contact", changes["contact"], CONTACTS)
    for kind, chosen in changes.get("channels", {}).items():
        checks.choice("channels", kind, TYPES)
        for channel in chosen:
            checks.choice(f"channels.{kind}", channel, CHANNELS)
    for part, name in (("quiet_hours", "start"), ("quiet_hours", "end"), ("digest", "at")):
        if changes.get(part) and not re.fullmatch(TIME_OF_DAY, changes[part].get(name, "")):
            raise invalid(f"{part}.{name}", "invalid", _("Choose a time."))
    if (hours := changes.get("quiet_hours")) and hours["start"] == hours["end"]:
        raise invalid("quiet_hours", "empty", _("The start and the end must differ."))


def _days_around(user: User, moment: datetime) -> Iterator[date]:
    today = moment.astimezone(ZoneInfo(user.time_zone)).date()
    return (today + timedelta(days=days) for days in range(-1, 3))


def _instant(user: User, day: date, clock: str) -> datetime:
    """A local time as UTC, since Python compares and adds times of one zone by the wall clock."""
    local = datetime.combine(day, time.fromisoformat(clock), ZoneInfo(user.time_zone))
    return local.astimezone(UTC)
