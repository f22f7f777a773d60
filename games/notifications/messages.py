"""A notification's words, in its reader's language and zone, from what that reader may see."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db.models import Prefetch, prefetch_related_objects
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.lib.api.codec import timestamp
from accounts.models import User
from accounts.names import marked
from games import selectors
from games.engine.payloads import Json
from games.models import Match, Seat
from games.notifications import guardians, match_messages
from games.notifications.models import ABOUT_A_CHILD, ABOUT_FRIENDS, Notification
from games.notifications.transports.base import Message
from games.ratings import weekly_limit
from games.store import log
from games.wording import clubs, tournaments

Words = tuple[str, list[str]]

ABOUT_SANCTIONS = ("sanctioned", "sanction_lifted", "appeal_closed")
PAGES = {  # for those that are about no match; the rest lead home
    "cases_waiting": "admin/",
    **dict.fromkeys(ABOUT_SANCTIONS, "sanctions"),
}


def language_of(reader: User) -> AbstractContextManager[None]:
    return translation.override(reader.language or settings.LANGUAGE_CODE)


def compose(notification: Notification) -> Message:
    """Words one notification for sending, as its match stands now. Its log must replay."""
    if notification.match_id:
        notification.match = log.load(notification.match_id).match
    with language_of(notification.user):
        return compose_all([notification])[0]


def compose_all(notifications: Sequence[Notification]) -> list[Message]:
    """Words one reader's notifications in the active language, with a fixed number of queries.

    A log that cannot be read costs a notification only the moves that it retells.
    """
    events = _fetch_for(notifications)
    unrated = _invitations_past_the_limit(notifications)
    winners = tournaments.winners_in(notifications)
    return [_message(each, events, unrated, winners) for each in notifications]


def compose_many(notifications: Sequence[Notification]) -> dict[UUID, Message]:
    """Does what `compose` does for any readers' notifications at once, and gives them by id.

    It replays no log, which would double a mail's cost. Those are left out whose match is set
    aside, or whose settings or retold events this release cannot read.
    """
    ids = {each.match_id for each in notifications if each.match_id}
    matches = Match.objects.filter(set_aside_at=None).in_bulk(ids)
    found = [each for each in notifications if each.match_id is None or each.match_id in matches]
    for each in found:
        each.match = matches.get(each.match_id)
    events, worded = _fetch_for(found, creations=matches), {}
    readable = [each for each in found if match_messages.can_read(events[each.match_id])]
    for each in readable:
        with language_of(each.user):
            unrated, winners = _invitations_past_the_limit([each]), tournaments.winners_in([each])
            worded[each.id] = _message(each, events, unrated, winners)
    return worded


def _fetch_for(
    notifications: Sequence[Notification], creations: Collection[UUID] = ()
) -> match_messages.Rows:
    """Loads all that these notifications name, and gives the events that they retell."""
    seats = Prefetch("match__seats", Seat.objects.select_related("user").order_by("number"))
    names = ("club__name_by", "tournament__name_by")
    prefetch_related_objects(list(notifications), "actor", "match", seats, *names)
    return match_messages.stored_events(notifications, creations)


def _invitations_past_the_limit(notifications: Sequence[Notification]) -> set[UUID]:
    """The ids of the matches that would turn unrated if the reader accepted."""
    views = [
        selectors.summary(each.match, each.user)
        for each in notifications
        if each.type == "invited" and each.match and each.match.status == "waiting"
    ]
    return weekly_limit.will_be_unrated(notifications[0].user, views) if views else set()


def _message(
    notification: Notification,
    events: match_messages.Rows,
    unrated: set[UUID],
    winners: tournaments.Winners,
) -> Message:
    data = {**notification.facts, "match": None}
    url = f"{settings.BASE_URL}/"
    if notification.type in ABOUT_FRIENDS:
        title, lines = _about_a_friend(notification)
        url += "friends"
        data |= friend_in(notification)
    elif notification.type in tournaments.TYPES:
        in_zone = partial(match_messages.local_time, user=notification.user)
        title, lines = tournaments.news(
            notification.type, notification.tournament, data, in_zone, winners
        )
        is_out = notification.type == "tournament_removed"
        url += "tournaments" if is_out else f"tournaments/{notification.tournament_id}"
    elif notification.type in clubs.TYPES:
        title, lines = clubs.news(notification.type, notification.club, data)
        url += "clubs" if notification.type in clubs.GONE else f"clubs/{notification.club_id}"
        data |= {"club": str(notification.club_id)}
    elif notification.type in ABOUT_A_CHILD:
        title, lines = guardians.words(notification)
        url += f"family/{notification.actor_id}"
        match_id = notification.match_id and str(notification.match_id)
        data |= {"child": str(notification.actor_id), "match": match_id}
    elif notification.type == "export_finished":
        title, lines = _export(data["ready"])
        url += "settings/export"
    elif notification.match is None:
        title, lines = about_no_match(notification)
        url += PAGES.get(notification.type, "")
    else:
        view = selectors.summary(notification.match, notification.user)
        told = match_messages.before_annulment(notification, view)
        told = {**told, "will_be_unrated": view["id"] in unrated}
        title = match_messages.title_of(notification.type, told, notification.actor, data)
        lines = match_messages.lines_of(notification, told, events)
        data |= _facts(notification, view)
        url += "" if view["you"] is None else f"matches/{notification.match_id}"
    at = notification.at or timezone.now()
    return Message(notification.type, at, title, tuple(lines), url, data)


def _facts(notification: Notification, view: Json) -> Json:
    """The facts for programs. One who has left learns nothing of what came later."""
    has_left = view["you"] is None
    return {
        "match": str(view["id"]),
        "status": "waiting" if has_left else view["status"],
        "seq": notification.seq,
        "turn": notification.turn,
        "deadline": None if has_left else view["deadline"] and timestamp(view["deadline"]),
    }


def about_no_match(notification: Notification) -> Words:
    kind, facts = notification.type, notification.facts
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
    if kind == "cases_waiting":
        where = _("Open the moderators' panel at %(url)s") % {"url": f"{settings.BASE_URL}/admin/"}
        return _("Reports or appeals are waiting"), [where]
    if kind == "test":
        return _("A test from Kariba"), [_("Your notifications will arrive here.")]
    if kind == "webhooks_to_check":
        return _to_check(facts)
    if kind == "webhook_disabled":
        advice = _("It kept failing. Once its receiver works, you can switch it back on.")
        return _("One of your webhooks was switched off"), [advice]
    return _("News from Kariba"), [_("There is something new in your inbox.")]


def friend_in(notification: Notification) -> Json:
    """Names who asks or has become a friend, for programs. Other types name nobody."""
    actor = notification.actor if notification.type in ABOUT_FRIENDS else None
    return {"user_id": str(actor.id), "username": actor.username} if actor else {}


def _about_a_friend(notification: Notification) -> Words:
    actor = notification.actor
    name = {"name": marked(actor.username, actor.is_bot) if actor else _("A player")}
    if notification.type == "friend_request":
        return _("%(name)s wants to be your friend") % name, [
            _("If you decline, they are not told.")
        ]
    return _("%(name)s is now your friend") % name, [_("You can start a match with one tap.")]


def _export(is_ready: bool) -> Words:
    if is_ready:
        return _("Your file of data is ready"), [_("It is kept for three days.")]
    return _("Your file of data could not be made"), [_("Please ask for it again.")]


def _to_check(counts: Json) -> Words:
    pages = {"webhooks": "webhooks", "push_subscriptions": "push"}
    urls = [f"{settings.BASE_URL}/settings/{pages[kind]}" for kind in pages if counts.get(kind)]
    why = _(
        "Some of your webhooks or push devices are of unknown origin. An app that you have "
        "signed out may have added them, and they still get your notifications."
    )
    advice = [_("Delete any that you do not know, at %(url)s") % {"url": url} for url in urls]
    return _("Check where your notifications go"), [why, *advice]


def _sanction(facts: Json, user: User) -> Words:
    titles = {
        "mute": _("A moderator has stopped you from chatting"),
        "suspension": _("Your account is suspended"),
        "ban": _("Your account is banned"),
        "rename": _("A moderator has changed your name to %(name)s") % {"name": user.username},
        "hidden_message": _("A moderator has hidden one of your messages"),
    }
    title, lines = titles.get(facts["kind"], _("A warning from a moderator")), [facts["reason"]]
    if facts.get("lifted"):
        return title, [_("This has since been lifted."), *lines]
    if facts["until"]:
        until = match_messages.local_time(datetime.fromisoformat(facts["until"]), user)
        lines.append(_("This lasts until %(time)s.") % {"time": until})
    elif facts["kind"] in ("mute", "suspension", "ban"):
        lines.append(_("It has no end."))
    lines.append(_("You can appeal once, at %(url)s") % {"url": f"{settings.BASE_URL}/sanctions"})
    return title, lines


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
