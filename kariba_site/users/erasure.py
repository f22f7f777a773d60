"""Erasing an account.

It is closed in one commit. Each of its matches then gets a transaction of its own, and the row goes
last, so the sweep can finish an erasure that was cut short at any point.
"""

import logging
import time

from allauth.idp.oidc.models import Client, Token
from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import children, reserved_names
from accounts.lib import background
from accounts.lib.compiled import Query
from accounts.lib.errors import Refusal
from accounts.models import User
from accounts.services import sign_in
from games.chat import services as chat
from games.clubs import erasure as clubs
from games.models import EMPTY_SEAT
from games.notifications import guardians
from games.services import friendships, rulings
from games.store import index, log
from games.store.broken_matches import postponed_if_bad
from games.store.log import MatchId
from games.tournaments import services as tournaments
from kariba_site.users import export_jobs

logger = logging.getLogger(__name__)

TASK = "deliveries.erasures"
ERASED_AT_ONCE = 10  # matches
TIME_LIMIT_SECONDS = 5  # of a request or a sweep; the next sweep does the rest
SHARE_SECONDS = 0.5  # of a sweep, for each account

_ERASING = Query(User.objects.filter(erasing_since__isnull=False).order_by("-erasing_since"))


def confirm_and_erase(user: User, password: str, code: str | None = "") -> None:
    sign_in.confirm_identity(user, password, code)
    erase(user)


def erase(user: User) -> None:
    """Closes an account, and erases it or has the sweep do so. It asks for no password."""
    close(user)
    if user.seats.all()[ERASED_AT_ONCE:].exists():
        background.nudge(TASK)
    else:
        _try_to_finish(user, time.monotonic() + TIME_LIMIT_SECONDS)


@background.on_one_thread
def sweep() -> bool:
    """Takes the erasures in turns for a few seconds, and says whether more is left."""
    stop_at = time.monotonic() + TIME_LIMIT_SECONDS
    while any([_outlasts_its_share(user) for user in _ERASING.rows()]):  # noqa: C419 (each must run)
        if time.monotonic() > stop_at:
            return True
    return False


def _outlasts_its_share(user: User) -> bool:
    stop_at = time.monotonic() + SHARE_SECONDS
    _try_to_finish(user, stop_at)
    return time.monotonic() > stop_at


@transaction.atomic
def close(user: User) -> None:
    """Closes an account: nothing can sign in to it, and nothing is sent to it."""
    stored = User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()
    if stored and children.of(stored).exists():  # under the lock, since adding a child takes it
        message = _("First erase your children's accounts, or let them become ordinary ones.")
        raise Refusal("forbidden", message)
    user.set_unusable_password()  # which ends their sessions too
    User.objects.filter(pk=user.pk).update(
        erasing_since=timezone.now(),
        is_active=False,
        password=user.password,
        email="",
        email_verified=False,
    )
    for rows in (user.tokens, user.letters, user.webhooks, user.push_subscriptions):
        rows.all().delete()
    user.former_names.all().delete()
    friendships.erase(user)
    guardians.forget(user)
    export_jobs.forget(user)
    Authenticator.objects.filter(user=user).delete()
    Token.objects.filter(user=user).delete()
    Client.objects.filter(owner=user).delete()


def _try_to_finish(user: User, stop_at: float) -> None:
    """Erases what time allows. A failure is only logged, since the account is closed already."""
    try:
        clubs.erase(user)
        if tournaments.erase(user, stop_at) and _leave_matches(user, stop_at):
            chat.erase(user)
            _delete(user)
    except Exception:
        logger.exception("The erasure of %s was cut short, and the sweep will go on.", user.pk)


def _leave_matches(user: User, stop_at: float) -> bool:
    """Takes the user out of their matches, live ones first. Says whether it got through all."""
    is_live = Q(match__status__in=("waiting", "active"))
    for match_id in (
        user.seats.alias(is_live=is_live).order_by("-is_live").values_list("match", flat=True)
    ):
        _leave(user, match_id)
        if time.monotonic() > stop_at:
            return False
    return True


@transaction.atomic
def _leave(user: User, match_id: MatchId) -> None:
    """Takes the user out of one match. The name goes even if its log is damaged."""
    match = log.locked_row(match_id)
    if match.status in ("waiting", "active"):
        with postponed_if_bad(match_id), log.locked(match_id) as table:
            rulings.remove(table, user)
    user.seats.filter(match=match).update(**EMPTY_SEAT)
    index.touch(match)


@transaction.atomic
def _delete(user: User) -> None:
    row = User.objects.select_for_update().filter(pk=user.pk).first()
    # A request that was under way as the account closed may have added one. The sweep comes back.
    # It also does for a guardian whose child's own erasure is not through yet.
    if row and not (row.seats.exists() or row.messages.exists() or row.children.exists()):
        reserved_names.reserve(row.username, row)
        row.delete()
