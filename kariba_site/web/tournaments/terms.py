"""A tournament for a template, and what it asks of a player, in words."""

from collections.abc import Iterable
from uuid import UUID

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.models import User
from games import wording
from games.engine.payloads import Json, plain
from games.engine.settings import Settings
from games.tournaments import access, lengths, selectors
from games.tournaments.models import MAX_PLAYERS, ROUND_ROBIN, Tournament
from games.wording.tournaments import title_of

LIKELY_PLAYERS = 6  # of a round robin that nobody has joined yet


def rows(tournaments: Iterable[Tournament], user: User | None) -> list[Json]:
    """Gives the tournaments' views, each with its `title`."""
    found = list(tournaments)
    views = selectors.views(found, user)
    return [view | {"title": title_of(each)} for each, view in zip(found, views, strict=True)]


def row(tournament: Tournament, user: User | None) -> Json:
    return rows([tournament], user)[0]


def offer(tournament: Tournament, view: Json, user: User | None) -> Json:
    """Gives what someone should know before joining, and why they cannot if they cannot."""
    is_in = view["you"] == "playing"
    players = max(2, view["player_count"] + (not is_in))
    objection = access.objection(tournament, user) if user else ""
    if view["you"] == "removed":
        objection = _("The organiser removed you.")
    elif not is_in and view["player_count"] >= view["max_players"]:
        objection = _("This tournament is full.")
    most = most_players(tournament.club_id if tournament.status == "open" else None)
    schedule = (tournament.format, tournament.rounds, tournament.settings)
    asked = demands(*schedule, tournament.longest_seconds, players=players, most=most)
    return {"demands": asked, "objection": objection}


def most_players(club_id: UUID | None) -> int:
    """How large a round robin may be expected to grow. A club's has only its members to draw on."""
    if club_id is None:
        return MAX_PLAYERS[ROUND_ROBIN]
    members = User.objects.filter(memberships__club=club_id).count()
    return min(max(members, LIKELY_PLAYERS), MAX_PLAYERS[ROUND_ROBIN])


def demands(
    kind: str, rounds: int, settings: Settings, longest_seconds: int, *, players: int, most: int
) -> Json:
    """Says how long it can last, how many moves a day that takes, and on what clock.

    A round robin asks more as it grows, so it gets a figure for `players` and one for `most`.
    """
    length = _("It lasts %(time)s at most.") % {"time": wording.duration(longest_seconds)}
    grows = kind == ROUND_ROBIN and players < most
    at_once = min(players, MAX_PLAYERS[ROUND_ROBIN]) - 1 if kind == ROUND_ROBIN else 1
    count = lengths.moves_a_day(settings, at_once, rounds)
    if grows:
        moves = ngettext(
            "Expect about %(count)d move a day with %(players)d players, "
            "and %(moves)d with %(most)d.",
            "Expect about %(count)d moves a day with %(players)d players, "
            "and %(moves)d with %(most)d.",
            count,
        )
    else:
        moves = ngettext(
            "Expect about %(count)d move a day.", "Expect about %(count)d moves a day.", count
        )
    when_full = lengths.moves_a_day(settings, most - 1)
    moves %= {"count": count, "players": players, "moves": when_full, "most": most}
    return {"length": length, "moves": moves, "clock": wording.clock(plain(settings))}
