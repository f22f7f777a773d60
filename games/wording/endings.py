"""How a match came out, and why it ended. A list's row is enough for all of these."""

from django.utils.translation import gettext as _

from games.engine.endings import MISSES_TO_FORFEIT
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.wording.terms import name_of, scores


def verdict(view: Json) -> str | None:
    """The headline of a match that is over, such as "You win!"."""
    if view["status"] == "aborted":
        return _("This match was called off")
    if view["status"] == "annulled":
        return _("This result no longer counts")
    if view["status"] != "finished":
        return None
    winners = [seat["seat"] for seat in view["seats"] if seat["rank"] == 1]
    if view["you"] in winners:
        return _("You win!") if len(winners) == 1 else _("You share first place!")
    if len(winners) > 1:
        return _("First place is shared")
    return _("%(name)s wins") % {"name": name_of(view, winners[0])}


def ending(view: Json) -> str | None:
    """Why a match ended, in one sentence, or None while it is not over."""
    if view["status"] == "annulled":
        return annulment()
    if view["status"] == "aborted":
        return abort(view, view["ending"])
    if view["status"] != "finished":
        return None
    if view["ended_by"] is None:
        return _("The last card was played.")
    return forfeit(view, view["ended_by"], view["ending"])


def result(view: Json) -> str | None:
    """The totals of a finished match, or None if a forfeit came before any were scored."""
    totals = [seat["total"] for seat in view["seats"]]
    if view["status"] != "finished" or not any(totals):
        return None
    return _("Cards chased: %(scores)s.") % {"scores": scores(view, totals)}


def last_chance(view: Json) -> str | None:
    """The warning for a reader whom a stand-in will not help again."""
    if view["status"] != "active" or view["you"] is None:
        return None
    own = view["seats"][view["you"]]
    is_last = own["status"] == "playing" and own["misses"] == MISSES_TO_FORFEIT - 1
    return _("One more miss loses the match.") if is_last else None


def forfeit(view: Json, seat: int, reason: str) -> str:
    if seat == view["you"]:
        reasons = {"resigned": _("You resigned."), "timed_out": _("You ran out of time.")}
        return reasons.get(reason, _("You were removed from the match."))
    reasons = {"resigned": _("%(name)s resigned."), "timed_out": _("%(name)s ran out of time.")}
    words = reasons.get(reason, _("%(name)s was removed from the match."))
    return words % {"name": name_of(view, seat)}


def abort(view: Json, reason: str) -> str:
    if reason == "creator_left" and view["you"] == CREATOR:
        return _("You called the match off before it began.")
    reasons = {
        "agreed": _("The players agreed to stop."),
        "moderator": _("A moderator stopped the match."),
        "creator_left": _("%(name)s called the match off before it began."),
        "creator_removed": _("The host could no longer play, so the match never began."),
        "cancelled": _("The tournament was cancelled."),
        "expired": _("Not enough players joined in time."),
    }
    return reasons.get(reason, _("The match was called off.")) % {"name": name_of(view, CREATOR)}


def annulment() -> str:
    return _("A moderator annulled the result.")
