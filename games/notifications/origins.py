"""Who made a webhook or a push subscription, which decides who sees it and when it ends.

What an app makes ends with its grant, and what a token with only `notify` makes ends with that
token. What a person makes on a page, or with their own token for the whole account, stays.
Throughout, `by` is the grant or token that asks, or None on a page.
"""

from typing import Any, TypeVar

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.auth import tokens
from accounts.lib.errors import Refusal
from accounts.models import Token, User
from games import meeting_policy
from games.notifications import outbox
from games.notifications.models import PushSubscription, Target, Webhook

T = TypeVar("T", bound=Target)

ORIGINS = ("account", "app", "token", "unknown")
TYPE = "webhooks_to_check"


def sees_all(by: Token | None) -> bool:
    return by is None or tokens.allows(by, "account")


def seen_by(by: Token | None, rows: QuerySet[T]) -> QuerySet[T]:
    rows = rows.select_related("token__app__owner")
    return rows if sees_all(by) else rows.filter(token=by)


def token_to_end_with(by: Token | None) -> Token | None:
    """Gives the `token` of a new row, and locks it so that it cannot end before the row exists."""
    if by is None or (sees_all(by) and not by.app_id):
        return None
    if not Token.objects.select_for_update(no_key=True).filter(pk=by.pk).first():
        raise Refusal("not_authenticated", _("This token is unknown or was revoked."))
    return by


def not_lapsed(rows: QuerySet[T]) -> QuerySet[T]:
    """Drops the rows whose token has lapsed. Pruning deletes them with it, some time later."""
    return rows.filter(Q(token=None) | Q(token__used_at__gt=timezone.now() - tokens.LIFETIME))


def of(target: Target) -> dict[str, Any]:
    """Says where a row came from, for the API and the pages."""
    app = target.token.app if target.token else None
    if target.token:
        origin = "app" if app else "token"
    else:
        origin = "account" if target.origin_known else "unknown"
    return {"origin": origin, "app_id": app and app.pk, "app_name": app and name_of_app(app)}


def name_of_app(app: Any) -> str:
    """Gives an app's name for those who have let it in. It is its owner's words."""
    return _("Name withheld") if meeting_policy.is_withheld(app.owner) else str(app.name)


def count_unknown(user: User) -> dict[str, int]:
    kinds: dict[str, Any] = {"webhooks": Webhook, "push_subscriptions": PushSubscription}
    return {
        name: model.objects.filter(user=user, origin_known=False).count()
        for name, model in kinds.items()
    }


def with_unknown(users: QuerySet[User]) -> QuerySet[User]:
    return users.filter(
        Q(pk__in=Webhook.objects.filter(origin_known=False).values("user"))
        | Q(pk__in=PushSubscription.objects.filter(origin_known=False).values("user"))
    )


def point_out_unknown(user: User, **_signal: object) -> None:
    """Tells one who has just shut an app out about any rows that it may have made."""
    if any((counts := count_unknown(user)).values()):
        outbox.tell(user, TYPE, counts)
