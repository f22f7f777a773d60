"""What the replay's templates show."""

from django.utils.translation import gettext as _

from games import wording
from games.engine.payloads import Json
from games.replays import Replay, Step
from kariba_site.web.charts import Chart, Series, line_chart


def addresses(played: Replay) -> list[str]:
    return [f"?turn={step.turn}" if step.turn else f"?game={step.game}" for step in played.steps]


def whole(played: Replay) -> Json:
    match = played.match
    standings = [
        {
            **seat,
            "name": wording.name_of(match, seat["seat"]),
            "scores": [result["scores"][seat["seat"]] for result in match["results"]],
        }
        for seat in match["seats"]
    ]
    return {
        "match": match,
        "standings": standings,
        "chart": _chart(played) if match["results"] else None,
        "why_stopped": _why_stopped(played),
    }


def controls(played: Replay, index: int) -> Json:
    stops = addresses(played)
    last = len(stops) - 1
    near = {"earlier": stops[max(index - 1, 0)], "later": stops[min(index + 1, last)]}
    return {"stops": stops, "index": index, "last": last, **near}


def scene(played: Replay, index: int) -> Json:
    step, table = played.steps[index], played.frame(index)
    seats = [
        {
            "name": wording.name_of(played.match, seat),
            "hand": hand,
            "hidden": range(table["hand_counts"][seat]),
            "score": table["scores"][seat],
            "moved": step.events[0].get("seat") == seat,
        }
        for seat, hand in enumerate(table["hands"])
    ]
    is_cut_short = not played.was_played_out(step.game)
    return {
        "match": played.match,
        "step": step,
        "table": table,
        "seats": seats,
        "move": step.events[0] if step.turn else None,
        "lines": _lines(played.match, step),
        "cut_short": _why_stopped(played) if is_cut_short else None,
    }


def _chart(played: Replay) -> Chart:
    """The scores move by move, over the games that were played to their end."""
    totals = [step.totals for step in played.steps if played.was_played_out(step.game)]
    series = [
        Series(wording.name_of(played.match, seat), points)
        for seat, points in enumerate(zip(*totals, strict=True))
    ]
    facts = {"scores": wording.scores(played.match, totals[-1])}
    description = _("The scores, move by move. At the end: %(scores)s.") % facts
    return line_chart(series, description, _("First move"), _("Last move"))


def _lines(match: Json, step: Step) -> list[str]:
    """A step's events, with everyone named, as on the board beside them."""
    return [wording.event({**match, "you": None}, each) for each in step.events]


def _why_stopped(played: Replay) -> str | None:
    """Why the match ended before its last card, also if its result was annulled since."""
    cause, match = played.stopped_by, played.match
    if cause is None or len(match["results"]) == len(match["commitments"]):
        return None
    return wording.event({**match, "you": None}, cause)
