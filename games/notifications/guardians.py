"""What a guardian is told of a child. It names the child, and no card or other person."""

from collections.abc import Iterable
from datetime import datetime

from django.utils.translation import gettext as _

from accounts.models import User
from games.engine.payloads import Json
from games.notifications import match_messages, outbox, reminders
from games.notifications.models import ABOUT_A_CHILD, CHILD_DEADLINE, CHILD_REQUEST, Notification


def pass_on_reminders(due: Iterable[Notification], now: datetime) -> list[Notification]:
    """Stores a copy for the guardian of each child's reminder among these, and gives the copies.

    It is done when a reminder falls due, so that a move has nothing more to write.
    """
    return Notification.objects.bulk_create(
        Notification(
            user=each.user.guardian,
            type=CHILD_DEADLINE,
            actor=each.user,
            match=each.match,
            seq=each.seq,
            turn=each.turn,
            at=now,
        )
        for each in due
        if each.type == reminders.TYPE and each.at is None and each.user.guardian
    )


def tell_of_request(child: User) -> None:
    """Says that a friend request waits, unless the guardian has yet to read of the last one."""
    earlier = Notification.objects.filter(actor=child, user=child.guardian_id, type=CHILD_REQUEST)
    if child.guardian and not earlier.filter(read=False).exists():
        outbox.tell(child.guardian, CHILD_REQUEST, actor=child)


def pass_on_sanction(user: User, news: str, facts: Json) -> None:
    """Tells the guardian, if the user has one, of `sanctioned` or `sanction_lifted`."""
    if user.guardian:
        outbox.tell(user.guardian, f"child_{news}", facts, actor=user)


def mark_requests_seen(child: User) -> None:
    told = Notification.objects.filter(actor=child, user=child.guardian_id, type=CHILD_REQUEST)
    told.filter(read=False).update(read=True)


def forget(child: User) -> None:
    """Deletes what the guardian was told of a child that is erased, or a child no more."""
    Notification.objects.filter(actor=child, type__in=ABOUT_A_CHILD).delete()


def words(notification: Notification) -> tuple[str, list[str]]:
    name = {"name": notification.actor.username if notification.actor else _("A player")}
    if notification.type == CHILD_REQUEST:
        title = _("Someone wants to be friends with %(name)s") % name
        return title, [_("You decide, on the Family page.")]
    if notification.type != CHILD_DEADLINE:
        return _about_a_sanction(notification, name)
    match, lines = notification.match, []
    if match and match.status == "active" and match.turn == notification.turn and match.deadline:
        time = match_messages.local_time(match.deadline, notification.user)
        lines.append(_("%(name)s has until %(time)s to move.") % {**name, "time": time})
    return _("Time is running out for %(name)s") % name, lines


def _about_a_sanction(notification: Notification, name: Json) -> tuple[str, list[str]]:
    facts = notification.facts
    if notification.type == "child_sanction_lifted":
        return _("A moderator has lifted a sanction on %(name)s") % name, [facts["reason"]]
    titles = {
        "warning": _("A moderator has warned %(name)s"),
        "mute": _("A moderator has stopped %(name)s from chatting"),
        "suspension": _("The account of %(name)s is suspended"),
        "ban": _("The account of %(name)s is banned"),
        "rename": _("A moderator has changed your child's name to %(name)s"),
        "hidden_message": _("A moderator has hidden a message by %(name)s"),
    }
    title, lines = titles[facts["kind"]] % name, [facts["reason"]]
    if facts.get("lifted"):
        return title, [_("This has since been lifted."), *lines]
    if facts["until"]:
        end = match_messages.local_time(datetime.fromisoformat(facts["until"]), notification.user)
        lines.append(_("This lasts until %(time)s.") % {"time": end})
    return title, [*lines, _("Your child can appeal once, when signed in.")]
