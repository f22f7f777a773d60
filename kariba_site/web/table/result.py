"""The template context of a match that is over: who won, why it ended, and its rematch."""

from django.utils.translation import gettext as _

from accounts.models import User
from games import meeting_policy, people, wording
from games.engine.payloads import Json
from games.models import Match
from games.ratings import weekly_limit


def context(user: User, view: Json) -> Json | None:
    if view["status"] == "active":
        return None
    return {
        "verdict": wording.verdict(view),
        "reason": wording.ending(view),
        "has_scores": wording.result(view) is not None,
        "rematch": _rematch(user, view) if view["you"] is not None and view["game"] else None,
        "to_befriend": _to_befriend(user, view),
    }


def _to_befriend(user: User, view: Json) -> list[User]:
    if view["you"] is None or view["status"] != "finished":
        return []
    return list(
        people.not_yet_asked(user, [each for seat in view["seats"] if (each := seat["user_id"])])
    )


def _rematch(user: User, view: Json) -> Json | None:
    """Words the button, or gives None if the rematch is being played without this user."""
    again = Match.objects.filter(pk=view["rematch_id"]).first() if view["rematch_id"] else None
    if again and again.status not in ("waiting", "aborted"):
        is_theirs = again.seats.filter(user=user).exists()
        return {"label": _("Go to the rematch")} if is_theirs else None
    was_called_off = again is not None and again.status == "aborted"
    would_be_new = again is None or was_called_off
    if would_be_new and meeting_policy.are_all_withheld(_opponents(user, view)):
        return None
    return {
        "label": _("Go to the rematch") if again and not was_called_off else _("Rematch"),
        "was_called_off": was_called_off,
        "is_invited": again is not None
        and not was_called_off
        and again.seats.filter(user=user, status="invited").exists(),
        "will_be_unrated": bool(weekly_limit.will_be_unrated(user, [view])),
    }


def _opponents(user: User, view: Json) -> list[User]:
    ids = [seat["user_id"] for seat in view["seats"] if seat["user_id"] not in (None, user.id)]
    return list(User.objects.filter(pk__in=ids))
