"""A tournament's name as it may be shown, and what happened in a tournament, in words."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts import preferences
from games import meeting_policy
from games.engine.payloads import Json
from games.wording.clocks import clock

TYPES = tuple(kind for kind in preferences.TYPES if kind.startswith("tournament_"))


def name_of(tournament: Any) -> str:
    """Gives the name, or a neutral one if whoever wrote it is withheld or erased."""
    is_shown = tournament.name and not meeting_policy.is_withheld(tournament.name_by)
    return str(tournament.name if is_shown else tournament.neutral_name)


def title_of(tournament: Any) -> str:
    """Gives the name, with the season from the second on."""
    if tournament.season == 1:
        return name_of(tournament)
    return _("%(name)s, season %(season)d") % {
        "name": name_of(tournament),
        "season": tournament.season,
    }


def why_cancelled(reason: str) -> str:
    reasons = {
        "organiser": _("The organiser cancelled it."),
        "moderator": _("A moderator cancelled it."),
        "too_few_players": _("Too few players joined to fill one table."),
        "abandoned": _("Its organiser never started it."),
        "club_closed": _("Its club has closed."),
    }
    return reasons.get(reason, _("The tournament was cancelled."))


def news(
    kind: str, tournament: Any, facts: Json, local_time: Callable[[datetime], str]
) -> tuple[str, list[str]]:
    """Gives the title and the lines of a notification of one of `TYPES`."""
    titles = {
        "tournament_invited": _("You are invited to %(name)s"),
        "tournament_started": _("%(name)s has started"),
        "tournament_round": _("Round %(round)d of %(name)s has begun"),
        "tournament_finished": _("%(name)s has ended"),
        "tournament_cancelled": _("%(name)s was cancelled"),
        "tournament_removed": _("You have been removed from %(name)s"),
    }
    title = titles[kind] % {"name": title_of(tournament), "round": facts.get("round", 0)}
    if kind in ("tournament_started", "tournament_round"):
        return title, list(_round(tournament, facts, local_time))
    if kind == "tournament_finished" and "rank" in facts:
        return title, [_("You are number %(rank)d of %(players)d.") % facts]
    if kind == "tournament_finished":
        return title, [_("The final standings are on its page.")]
    if kind == "tournament_invited":
        when = {"time": local_time(tournament.starts_at)}
        return title, [_("Join before it starts, on %(time)s.") % when] * (not tournament.round)
    why = why_cancelled(facts["reason"]) if "reason" in facts else _("The organiser removed you.")
    play_on = tournament.round and tournament.settings.rated and facts.get("reason") != "moderator"
    return title, [why, _("Rated matches that have begun go on.")] if play_on else [why]


def _round(tournament: Any, facts: Json, local_time: Callable[[datetime], str]) -> Iterator[str]:
    if count := facts.get("matches"):
        yield ngettext(
            "You have %(count)d new match to play.",
            "You have %(count)d new matches to play.",
            count,
        ) % {"count": count}
        yield clock(tournament.match_settings)
    elif "matches" in facts:
        yield _("You have a bye in this round, which is worth one point.")
    if tournament.status == "running":
        yield _("It ends by %(time)s at the latest.") % {"time": local_time(tournament.ends_by)}
