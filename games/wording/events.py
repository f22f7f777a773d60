"""Each event of a match's log, in words."""

from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from games.engine.events import CLOCK_SET_BACK
from games.engine.payloads import Json
from games.wording import endings
from games.wording.terms import cards, cards_played, duration, name_of, scores

MOST_LINES = 12


def event(view: Json, shown: Json) -> str:
    """Puts one event into words. `view` and `shown` are the match and the event for one reader."""
    return WORDS[shown["type"]](view, shown)


def is_own_move(event: Json, seat: int | None) -> bool:
    """Whether the seat's player made this move by hand. A stand-in's or a plan's is news."""
    is_theirs = event["type"] == "move_played" and event["seat"] == seat
    return is_theirs and not (event["auto"] or event.get("planned"))


def since_last_move(view: Json, events: Sequence[Json]) -> list[str]:
    """Tells the events that followed the reader's last move, or as many as a message holds."""
    lines: list[str] = []
    for each in events:
        if is_own_move(each, view["you"]):
            lines.clear()
        else:
            lines.append(event(view, each))
    return lines if len(lines) <= MOST_LINES else ["…", *lines[-MOST_LINES:]]


def _about(view: Json, seat: int, to_them: str, to_others: str, **facts: object) -> str:
    """Picks the sentence for the seat's own player, or the one for everybody else."""
    words = to_them if seat == view["you"] else to_others
    return words % {"name": name_of(view, seat), **facts}


def _seating(view: Json, shown: Json) -> str:
    """Names the seat and not its player: by now, someone else may sit there."""
    words = {
        "player_joined": _("Seat %(number)d was taken."),
        "player_invited": _("Seat %(number)d was kept for a guest."),
        "player_left": _("Seat %(number)d became free."),
    }
    return words[shown["type"]] % {"number": shown["seat"] + 1}


def _deal(view: Json, shown: Json) -> str:
    yours, theirs = _("The cards are dealt. You begin."), _("The cards are dealt. %(name)s begins.")
    return _about(view, shown["first_seat"], yours, theirs)


def _move(view: Json, shown: Json) -> str:
    if shown["auto"] and not view["seats"][shown["seat"]]["bot"]:
        yours = _("A stand-in played %(cards)s for you.")
        theirs = _("A stand-in played %(cards)s for %(name)s.")
    elif shown.get("planned"):
        yours = _("You played %(cards)s, as planned.")
        theirs = _("%(name)s played %(cards)s, as planned.")
    else:
        yours, theirs = _("You played %(cards)s."), _("%(name)s played %(cards)s.")
    played = _about(view, shown["seat"], yours, theirs, cards=cards_played(shown))
    if not shown["captured"]:
        return played
    chased = _("That chased away %(cards)s.") % {"cards": cards(**shown["captured"])}
    return f"{played} {chased}"


def _end_of_game(view: Json, shown: Json) -> str:
    facts = {"number": shown["game_number"], "scores": scores(view, shown["scores"])}
    return _("Game %(number)d ended. Cards chased: %(scores)s.") % facts


def _new_deadline(view: Json, shown: Json) -> str:
    reason, time = shown["reason"], duration(shown["seconds"])
    later = shown["seconds"] >= 0
    if reason == "more_time":
        yours, theirs = (
            _("You added %(time)s to the turn."),
            _("%(name)s added %(time)s to the turn."),
        )
        return _about(view, shown["seat"], yours, theirs, time=time)
    if reason == "vacation" and later:
        yours = _("The turn waits %(time)s for your vacation.")
        theirs = _("The turn waits %(time)s while %(name)s is on vacation.")
        return _about(view, shown["seat"], yours, theirs, time=time)
    if reason == "vacation":
        yours = _("Your vacation ended early, so the deadline is %(time)s sooner.")
        theirs = _("The vacation of %(name)s ended early, so the deadline is %(time)s sooner.")
        return _about(view, shown["seat"], yours, theirs, time=time)
    if reason == CLOCK_SET_BACK:
        return _("The site's clock was corrected, so the turn began again.")
    if not later:
        return _("The site's clock was corrected, so the deadline is %(time)s sooner.") % {
            "time": time
        }
    reasons = {
        "outage": _("The site was down, so %(time)s went back on the clock."),
        "moderator": _("A moderator added %(time)s to the turn."),
        "repair": _("The match could not be opened, so %(time)s went back on the clock."),
        "review": _("The turn waits %(time)s for a moderator's decision."),
    }
    return reasons.get(reason, _("The deadline moved by %(time)s.")) % {"time": time}


def _offer(view: Json, shown: Json) -> str:
    yours = _("You offered to call the match off.")
    return _about(view, shown["seat"], yours, _("%(name)s offered to call the match off."))


def _withdrawal(view: Json, shown: Json) -> str:
    yours = _("You took back your offer to call the match off.")
    theirs = _("%(name)s took back the offer to call the match off.")
    return _about(view, shown["seat"], yours, theirs)


def _refusal(view: Json, shown: Json) -> str:
    yours = _("You declined to call the match off.")
    return _about(view, shown["seat"], yours, _("%(name)s declined to call the match off."))


def lapse(view: Json, reason: str, seat: int) -> str:
    """Why an offer to abort is gone: what that seat did."""
    if reason in ("declined", "withdrawn"):
        return event(view, {"type": f"abort_{reason}", "seat": seat})
    if reason == "played_on":  # never the reader: their own move ends this news
        text = _("%(name)s played on, so the offer to call the match off has lapsed.")
    else:
        text = _("%(name)s is out of the match, so the offer to call it off has lapsed.")
    return text % {"name": name_of(view, seat)}


def _end_of_match(view: Json, shown: Json) -> str:
    names = ", ".join(name_of(view, seat) for seat in shown["winners"])
    return _("The match is over. First place: %(names)s.") % {"names": names}


def _unrating(view: Json, shown: Json) -> str:
    if shown["reason"] == "same_players":
        return _(
            "This match is not rated: the same players have had their rated matches this week."
        )
    return _("This match is not rated.")


WORDS: dict[str, Callable[[Json, Json], str]] = {
    "match_created": lambda view, shown: _("The match was created."),
    "player_joined": _seating,
    "player_invited": _seating,
    "player_left": _seating,
    "game_started": _deal,
    "move_played": _move,
    "game_finished": _end_of_game,
    "player_forfeited": lambda view, shown: endings.forfeit(view, shown["seat"], shown["reason"]),
    "deadline_moved": _new_deadline,
    "abort_offered": _offer,
    "abort_withdrawn": _withdrawal,
    "abort_declined": _refusal,
    "match_finished": _end_of_match,
    "match_unrated": _unrating,
    "match_aborted": lambda view, shown: endings.abort(view, shown["reason"]),
    "match_annulled": lambda view, shown: endings.annulment(),
}

# What a notice retells of the time since its reader's last move.
TOLD = ("move_played", "game_finished", "player_forfeited", "match_unrated")
