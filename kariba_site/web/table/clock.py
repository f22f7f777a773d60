"""What the table shows of the clock of the turn under way."""

from django.utils import timezone

from games import wording
from games.engine.payloads import Json

LIVE_TURN_SECONDS = 600  # with turns this short, players stay at the table


def is_live(view: Json) -> bool:
    turn_seconds: int = view["settings"]["turn_seconds"]
    return turn_seconds <= LIVE_TURN_SECONDS and bool(view["status"] == "active")


def context(view: Json) -> Json | None:
    """Counts down to the end of the turn's own time, and from there to the end of the reserve.

    Nothing in it is the time of day, so a board that has not changed renders the same.
    """
    if not (clock := view["clock"]) or (mover := view["seats"][view["to_move"]])["bot"]:
        return None
    now, reserve_from = timezone.now(), clock["reserve_from"]
    in_reserve = bool(reserve_from and reserve_from <= now)
    has_reserve_ahead = reserve_from and not in_reserve
    until = reserve_from if has_reserve_ahead else view["deadline"]
    changes = (clock["stopped_until"], clock["stops_at"], reserve_from)
    return {
        "until": until,
        "reserve": wording.duration(mover["reserve_seconds"]) if has_reserve_ahead else "",
        "in_reserve": in_reserve,
        "ticks": is_live(view) and not clock["stopped_for"],
        "changes_at": min((each for each in changes if each and each > now), default=None),
    }
