"""What a player must know beside the cards: misses, stops, offers, gifts, plans, the rating.

Each note follows from the view alone, so it goes away as soon as it stops being true.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from games import wording
from games.engine.endings import MISSES_TO_FORFEIT
from games.engine.payloads import Json

OPENING_ROUNDS = 2  # for so long, the board itself says that a match is unrated


class Note(NamedTuple):
    kind: str
    text: str


def above_the_board(view: Json) -> list[Note]:
    if view["status"] != "active":
        return []
    notes = [*_misses(view), *_standstill(view), *_offer(view), *_gifts(view), *_plan(view)]
    if view["unrated_reason"] and view["turn"] <= OPENING_ROUNDS * len(view["seats"]):
        notes.append(Note("unrated", why_unrated(view)))
    return notes


def why_unrated(view: Json) -> str:
    if not (reason := view["unrated_reason"]):
        return ""
    return wording.event(view, {"type": "match_unrated", "reason": reason})


def seat_label(seat: Json) -> str:
    """Says in a word or two why a seat's player is not at the table, or gives ""."""
    gone = {"resigned": _("resigned"), "timed_out": _("out of time"), "removed": _("removed")}
    if seat["status"] in gone:
        return gone[seat["status"]]
    if seat["on_vacation"]:
        return _("on vacation")
    return _("missed a turn") if seat["misses"] == 1 else ""  # a note tells of the second


def _misses(view: Json) -> Iterator[Note]:
    for seat in view["seats"]:
        if seat["status"] != "playing" or not seat["misses"]:
            continue
        is_last_chance = seat["misses"] + 1 >= MISSES_TO_FORFEIT
        if seat["seat"] == view["you"] and is_last_chance:
            text = _("You missed two turns in a row. One more miss loses the match.")
            yield Note("last-chance", text)
        elif seat["seat"] == view["you"]:
            yield Note("missed", _("You missed your last turn, and a stand-in played it."))
        elif is_last_chance:
            text = _("%(name)s missed two turns in a row, and loses by missing one more.")
            yield Note("missed", text % {"name": wording.name_of(view, seat["seat"])})


def _standstill(view: Json) -> Iterator[Note]:
    if (clock := view["clock"]) and clock["stopped_for"]:
        text = wording.standstill(clock["stopped_for"], clock["stopped_until"])
        if view["you"] == view["to_move"]:
            text += " " + _("You can still move.")
        yield Note("stopped", text)


def _offer(view: Json) -> Iterator[Note]:
    you = None if view["you"] is None else view["seats"][view["you"]]
    if you is None or you["status"] != "playing":
        return
    offering = [seat["seat"] for seat in view["seats"] if seat["wants_abort"]]
    if you["wants_abort"]:
        yield Note("offered", wording.event(view, {"type": "abort_offered", "seat": you["seat"]}))
    elif offering:
        yield Note("offer", wording.event(view, {"type": "abort_offered", "seat": offering[0]}))
    elif lapse := view["abort_lapse"]:
        yield Note("lapse", wording.lapse(view, lapse["reason"], lapse["seat"]))


def _plan(view: Json) -> Iterator[Note]:
    if last := view["last_plan"]:
        kind = {"played": "plan-played", "none_fitted": "plan-unfit"}.get(last["outcome"], "plan")
        yield Note(kind, wording.plan_outcome(last)[0])


def _gifts(view: Json) -> Iterator[Note]:
    given: Counter[int] = Counter()
    for gift in view["time_given"]:
        given[gift["seat"]] += gift["seconds"]
    for seat, seconds in given.items():
        event = {"type": "deadline_moved", "reason": "more_time", "seat": seat, "seconds": seconds}
        yield Note("gift", wording.event(view, event))
