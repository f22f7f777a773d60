"""A notification's words, in its reader's language and zone, from what that reader may see."""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.lib.api.codec import timestamp
from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.notifications import story
from games.notifications.models import Notification
from games.notifications.transports.base import Message
from games.store import log
from games.store.table import Table

EVENTS_AT_A_TIME = 4

Words = tuple[str, list[str]]


def compose(notification: Notification) -> Message:
    data = {**(notification.data or {}), "match": None}
    url = f"{settings.BASE_URL}/"
    with translation.override(notification.user.language or settings.LANGUAGE_CODE):
        if notification.match_id is None:
            title, lines = about_no_match(notification)
            url += "sanctions" if "sanction" in data else ""
        else:
            view, events = _seen_by(notification.user, notification.match_id)
            title = title_of(notification.type, view)
            lines = [*_standing(view, notification.user), *story.since_last_move(view, events)]
            data |= _facts(notification, view)
            url += f"matches/{notification.match_id}"
    at = notification.at or timezone.now()
    return Message(notification.type, at, title, tuple(lines), url, data)


def title_of(kind: str, view: Json) -> str:
    """A notification's title, from a view or a summary. One who has left sees no later names."""
    names = story.name_of(view, CREATOR) if view["you"] is None else story.opponents(view)
    return _title(kind, view) % {"names": names}


def _seen_by(user: User, match_id: log.MatchId) -> tuple[Json, list[Json]]:
    table = log.load(match_id)
    seat = table.seat_of(user)
    return selectors.match_view(table, seat), [] if seat is None else _latest_told(table, seat)


def _latest_told(table: Table, seat: int) -> list[Json]:
    """The events since the seat's own last move, or as many as a message has room for."""
    told: list[Json] = []
    for until in range(table.position.last.seq, 0, -EVENTS_AT_A_TIME):
        entries = log.entries(table.match.id, max(0, until - EVENTS_AT_A_TIME), until)
        shown = (selectors.entry_view(each, seat) for each in entries)
        told[:0] = [each for each in shown if each["type"] in story.TOLD]
        if len(told) > story.MOST_LINES or any(story.is_own_move(each, seat) for each in told):
            break
    return told


def _facts(notification: Notification, view: Json) -> Json:
    return {
        "match": str(view["id"]),
        "status": view["status"],
        "seq": notification.seq,
        "turn": notification.turn,
        "deadline": view["deadline"] and timestamp(view["deadline"]),
    }


def about_no_match(notification: Notification) -> Words:
    kind, facts = notification.type, notification.data or {}
    if kind == "sanctioned":
        return _sanction(facts, notification.user)
    if kind == "sanction_lifted":
        return _lifted(facts["kind"]), [facts["reason"]]
    if kind == "report_closed":
        return _("Your report has been dealt with"), [_("Thank you for telling us.")]
    if kind == "appeal_closed" and "appeal" in facts:
        return _appeal(facts)
    if kind == "appeal_closed":  # as 0.1.0 stored it
        return _("Your appeal has been read"), [_("What has not been lifted still stands.")]
    if kind == "test":
        return _("A test from Kariba"), [_("Your notifications will arrive here.")]
    if kind == "webhook_disabled":
        advice = _("It kept failing. Once its receiver works, you can switch it back on.")
        return _("One of your webhooks was switched off"), [advice]
    return _("News from Kariba"), [_("There is something new in your inbox.")]


def _sanction(facts: Json, user: User) -> Words:
    titles = {
        "mute": _("A moderator has stopped you from chatting"),
        "suspension": _("Your account is suspended"),
        "ban": _("Your account is banned"),
        "rename": _("A moderator has changed your name to %(name)s") % {"name": user.username},
        "hidden_message": _("A moderator has hidden one of your messages"),
    }
    lines = [facts["reason"]]
    if facts["until"]:
        until = _local(datetime.fromisoformat(facts["until"]), user)
        lines.append(_("This lasts until %(time)s.") % {"time": until})
    elif facts["kind"] in ("mute", "suspension", "ban"):
        lines.append(_("It has no end."))
    lines.append(_("You can appeal once, at %(url)s") % {"url": f"{settings.BASE_URL}/sanctions"})
    return titles.get(facts["kind"], _("A warning from a moderator")), lines


def _lifted(kind: str) -> str:
    titles = {
        "warning": _("A moderator has withdrawn your warning"),
        "mute": _("A moderator has lifted your mute"),
        "suspension": _("A moderator has lifted your suspension"),
        "ban": _("A moderator has lifted your ban"),
        "rename": _("A moderator has lifted the change of your name"),
        "hidden_message": _("A moderator has restored your hidden message"),
    }
    return titles.get(kind, _("A moderator has lifted a sanction"))


def _appeal(facts: Json) -> Words:
    answer = [facts["answer"]] if facts["answer"] else []
    if facts["appeal"] == "granted":
        return _("Your appeal was granted"), [_lifted(facts["kind"]) + ".", *answer]
    return _("Your appeal was rejected"), [_("The moderator's decision stands."), *answer]


def _title(kind: str, view: Json) -> str:
    if view["status"] == "aborted" and kind == "match_finished":
        return _("Your match was called off")
    if view["status"] == "annulled" and kind == "match_finished":
        return _("A moderator has annulled your match against %(names)s")
    titles = {
        "your_turn": _("Your turn against %(names)s"),
        "deadline_near": _("Time is running out against %(names)s"),
        "invited": _("You are invited to play with %(names)s"),
        "match_started": _("Your match against %(names)s has started"),
        "stand_in_moved": _("A stand-in moved for you against %(names)s"),
        "timed_out": _("You ran out of time against %(names)s"),
        "match_finished": _("Your match against %(names)s is over"),
    }
    return titles.get(kind, _("News of your match against %(names)s"))


def _standing(view: Json, user: User) -> Iterator[str]:
    """The result, invitation or deadline. It comes first, since a push shows only its start."""
    if view["you"] is None:
        return
    if view["status"] == "finished":
        winners = ", ".join(story.name_of(view, seat) for seat in view["winners"])
        won = view["winners"] == [view["you"]]
        yield _("You won!") if won else _("First place: %(names)s.") % {"names": winners}
        totals = story.scores(view, [seat["total"] for seat in view["seats"]])
        yield _("Totals: %(scores)s.") % {"scores": totals}
    elif view["status"] in ("aborted", "annulled"):
        yield _("It ended with no result.")
    elif view["seats"][view["you"]]["status"] == "invited":
        yield _("%(name)s has kept a seat for you.") % {"name": story.name_of(view, CREATOR)}
    elif view["to_move"] == view["you"] and view["deadline"]:
        yield _("Move by %(time)s.") % {"time": _local(view["deadline"], user)}


def _local(moment: datetime, user: User) -> str:
    local = moment.astimezone(ZoneInfo(user.time_zone))
    return f"{story.dated(local, 'l j F Y, H:i')} ({user.time_zone})"
