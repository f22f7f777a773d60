"""What happens in a match, in words for one reader, in the language that is active.

Every function takes a match as that reader sees it: a view, or a list's row. So the words can tell
nothing that the reader may not see. With `you` set to None, everyone is spoken of by name.
"""

from games.wording.clocks import clock, exact_duration, standstill
from games.wording.endings import ending, forfeit, last_chance, result, verdict
from games.wording.events import MOST_LINES, TOLD, event, is_own_move, lapse, since_last_move
from games.wording.plans import plan_option, plan_outcome
from games.wording.refusals import rule_error
from games.wording.terms import (
    LOWER_CASE_DATES,
    cards,
    cards_played,
    dated,
    duration,
    name_of,
    opponents,
    scores,
)

__all__ = [
    "LOWER_CASE_DATES",
    "MOST_LINES",
    "TOLD",
    "cards",
    "cards_played",
    "clock",
    "dated",
    "duration",
    "ending",
    "event",
    "exact_duration",
    "forfeit",
    "is_own_move",
    "lapse",
    "last_chance",
    "name_of",
    "opponents",
    "plan_option",
    "plan_outcome",
    "result",
    "rule_error",
    "scores",
    "since_last_move",
    "standstill",
    "verdict",
]
