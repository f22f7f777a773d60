"""Checking a stored tournament against its matches."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from uuid import UUID

from games.models import Seat
from games.store import index
from games.tournaments import results, store
from games.tournaments.models import SWISS, Pairing, Tournament


class BrokenTournament(Exception):
    """Its pairings contradict its matches or the rules, which no recount can mend."""


def verify(tournament_id: UUID, *, repair: bool = False) -> list[str]:
    """Lists what differs from what the matches give. Raises if the pairings are at fault."""
    with store.locked(tournament_id) as tournament:
        pairings = list(tournament.pairings.select_related("match").order_by("round", "number"))
        for fault in (*_check_rounds(tournament, pairings), *_check_seats(tournament, pairings)):
            raise BrokenTournament(fault)
        lines = list(_compare_ranks(tournament, repair))
        is_playing = tournament.matches.filter(status="active").exists()
        needs_sweep = any(each.is_pending for each in pairings) or not is_playing
        if tournament.status == "running" and needs_sweep and not _is_called(tournament):
            lines.append(f"round {tournament.round} needs the sweep, but nothing calls for it")
            if repair:
                store.change(tournament, has_work=True)
        return lines


def _check_rounds(tournament: Tournament, pairings: Sequence[Pairing]) -> Iterator[str]:
    paired, wanted = {each.round for each in pairings}, set(range(1, tournament.round + 1))
    if paired - wanted or (wanted - paired and tournament.status != "cancelled"):
        yield f"it is in round {tournament.round}, but has pairings for rounds {sorted(paired)}"
    for each in pairings:
        is_on = each.is_pending or (each.match and each.match.status == "active")
        if is_on and (each.round < tournament.round or tournament.status == "finished"):
            yield f"table {each.number} of round {each.round} is still being played"
    if tournament.format == SWISS:
        seated = Counter((each.round, player) for each in pairings for player in each.players)
        for at, player in (key for key, times in seated.items() if times > 1):
            yield f"player {player} is seated twice in round {at}"
    else:
        met = Counter(tuple(sorted(each.players)) for each in pairings if len(each.players) > 1)
        yield from (f"players {pair} are paired twice" for pair, times in met.items() if times > 1)


def _check_seats(tournament: Tournament, pairings: Sequence[Pairing]) -> Iterator[str]:
    users = dict(tournament.entries.values_list("number", "user"))
    seats = defaultdict(list)
    rows = Seat.objects.filter(match__tournament=tournament).order_by("number")
    for match_id, user_id in rows.values_list("match", "user"):
        seats[match_id].append(user_id)
    for each in pairings:
        name = f"table {each.number} of round {each.round}"
        if not users.keys() >= set(each.players):
            yield f"{name} has a player who never entered"
        elif each.match is None:
            if len(each.players) > 1 and not each.is_pending:
                yield f"{name} has no match"
        elif each.match.round != each.round or len(seats[each.match.id]) != len(each.players):
            yield f"{name} does not fit match {each.match.id}"
        # An erasure empties the entry and the seats one after another.
        elif any(
            seated and users[number] and seated != users[number]
            for seated, number in zip(seats[each.match.id], each.players, strict=True)
        ):
            yield f"{name} has other players than match {each.match.id}"
    unpaired = seats.keys() - {each.match_id for each in pairings}
    yield from (f"match {match_id} was never paired" for match_id in unpaired)


def _compare_ranks(tournament: Tournament, repair: bool) -> Iterator[str]:
    final = results.final_columns(tournament) if tournament.status == "finished" else {}
    if _is_called(tournament):  # the sweep is about to count them again
        return
    for entry in tournament.entries.order_by("number"):
        columns = final.get(entry.number, {"rank": None, "points": None})
        for column, value in index.differences(entry, columns).items():
            held = getattr(entry, column)
            yield f"player {entry.number} has {column} {held!r}, but the matches give {value!r}"
        if repair:
            index.save_changes(entry, columns)


def _is_called(tournament: Tournament) -> bool:
    """Says whether the sweep will come to the tournament."""
    is_due = tournament.status != "open" and tournament.due_at is not None
    return tournament.has_work or is_due or tournament.matches.filter(has_news=True).exists()
