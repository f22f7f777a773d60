"""A tournament's name as it may be shown, and what happened in a tournament, in words."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import F, Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts import preferences
from accounts.models import User
from accounts.names import marked
from games import meeting_policy
from games.engine.payloads import Json
from games.wording.clocks import clock

TYPES = tuple(kind for kind in preferences.TYPES if kind.startswith("tournament_"))

Winners = Mapping[tuple[UUID, int], str]  # names, by tournament and by number in it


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
    kind: str, tournament: Any, facts: Json, local_time: Callable[[datetime], str], winners: Winners
) -> tuple[str, list[str]]:
    """Gives the title and the lines of a notification of one of `TYPES`."""
    titles = {
        "tournament_opened": _("Your club has a new tournament: %(name)s"),
        "tournament_invited": _("You are invited to %(name)s"),
        "tournament_started": _("%(name)s has started"),
        "tournament_round": _("Round %(round)d of %(name)s has begun"),
        "tournament_finished": _("%(name)s has ended"),
        "tournament_cancelled": _("%(name)s was cancelled"),
        "tournament_removed": _("You have been removed from %(name)s"),
        "tournament_renamed": _("A moderator has changed your tournament's name to %(name)s"),
    }
    title = titles[kind] % {"name": title_of(tournament), "round": facts.get("round", 0)}
    if kind in ("tournament_started", "tournament_round"):
        return title, list(_round(tournament, facts, local_time))
    if kind == "tournament_finished":
        return title, list(_end(tournament, facts, winners))
    if kind in ("tournament_opened", "tournament_invited"):
        return title, list(_how_to_join(tournament, local_time))
    if kind == "tournament_renamed":
        return title, [_("Nothing else about it has changed.")]
    why = why_cancelled(facts["reason"]) if "reason" in facts else _("The organiser removed you.")
    play_on = tournament.round and tournament.settings.rated and facts.get("reason") != "moderator"
    return title, [why, _("Rated matches that have begun go on.")] if play_on else [why]


def winners_in(notifications: Iterable[Any]) -> Winners:
    """Names the winners of whom these notifications tell, in one query if there are any.

    As in the standings, someone erased or withheld has no name, nor has a child who left the club.
    The notifications are one reader's, who is shown their own name even while withheld.
    """
    ends = [each for each in notifications if each.tournament_id and "winners" in each.facts]
    if not ends:
        return {}
    held, number = "tournament_entries__tournament", "tournament_entries__number"
    users = User.objects.filter(
        Q(guardian=None) | Q(memberships__club=F(f"{held}__club")),
        Q((f"{held}__in", {each.tournament_id for each in ends})),
        Q((f"{number}__in", {it for each in ends for it in each.data["winners"]})),
    )
    return {
        (user.held, user.number): marked(user.username, user.is_bot)
        for user in users.annotate(held=F(held), number=F(number))
        if meeting_policy.may_play(user) or user.id == ends[0].user_id
    }


def _how_to_join(tournament: Any, local_time: Callable[[datetime], str]) -> Iterator[str]:
    if tournament.status == "open" and tournament.starts_at:
        yield _("Join before it starts, on %(time)s.") % {"time": local_time(tournament.starts_at)}
    elif tournament.status == "open":
        yield _("Join before its organiser starts it.")


def _end(tournament: Any, facts: Json, winners: Winners) -> Iterator[str]:
    names = [
        winners.get((tournament.id, it), _("A former player")) for it in facts.get("winners", ())
    ]
    if facts.get("winner_count", 0) > len(names):
        yield _("%(winner_count)d players share first place.") % facts
    elif names:
        yield _("First place: %(names)s.") % {"names": ", ".join(names)}
    if "rank" in facts:
        yield _("You are number %(rank)d of %(players)d.") % facts
    else:
        yield _("The final standings are on its page.")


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
