"""Changes ratings, in the transaction that finishes or annuls a match."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef

from games import meeting_policy
from games.engine.events import Event, MatchUnrated
from games.models import Seat
from games.ratings import scale, weekly_limit
from games.ratings.models import RatedStart, Rating, RatingChange
from games.store.table import Table


def match_started(table: Table) -> list[Event]:
    """Counts a rated start. If it is one too many for these people, returns `MatchUnrated`."""
    if not table.state.settings.rated:
        return []
    user_ids = _locked(seat.user_id for seat in table.seats)
    people, now = weekly_limit.people_key(user_ids), table.position.last.at
    if weekly_limit.at_the_limit([people], now):
        return [MatchUnrated("same_players")]
    RatedStart.objects.create(match=table.match, people=people, at=now)
    return []


def match_ended(table: Table) -> None:
    """Changes the ratings when a rated match finishes, and back when it is annulled."""
    if table.state.settings.rated and table.state.ranks:
        _finish(table, table.state.ranks)
    elif table.state.status == "annulled":
        reverse(table)


def reverse(table: Table) -> None:
    """Takes back this match's rating changes. Later matches keep theirs."""
    changes = list(RatingChange.objects.filter(match=table.match, reversed=False))
    ratings = _locked(change.user_id for change in changes)
    for change in changes:
        rating = ratings[change.user_id]
        mu = rating.mu - (change.mu_after - change.mu_before)
        sigma = min(scale.FIRST.sigma, rating.sigma - change.sigma_change)
        change.reversed = True
        change.save(update_fields=["reversed"])
        _save(rating, scale.Skill(mu, sigma), rating.matches - 1)


def _finish(table: Table, ranks: Sequence[int]) -> None:
    seats = _seats_to_rate(table)
    if len(seats) < 2:
        return
    locked = _locked(seat.user_id for seat in seats)
    # An erased player counts as a newcomer, so the others still get their due.
    ratings = [locked[seat.user_id] if seat.user_id else Rating() for seat in seats]
    skills = scale.after(
        [scale.Skill(each.mu, each.sigma) for each in ratings],
        [ranks[seat.number] for seat in seats],
        forfeited=[at for at, seat in enumerate(seats) if seat.status != "playing"],
    )
    for rating, skill in zip(ratings, skills, strict=True):
        if rating.user_id:
            RatingChange.objects.create(
                user_id=rating.user_id,
                match=table.match,
                at=table.position.last.at,
                mu_before=rating.mu,
                mu_after=skill.mu,
                sigma_change=skill.sigma - rating.sigma,
            )
            _save(rating, skill, rating.matches + 1)


def _seats_to_rate(table: Table) -> list[Seat]:
    """Leaves out the suspended and the banned, unless every seat moved: they are no prize."""
    if all(seat.turns_taken for seat in table.seats):
        return table.seats
    return [seat for seat in table.seats if not meeting_policy.is_withheld(seat.user)]


def _locked(user_ids: Iterable[UUID | None]) -> dict[UUID, Rating]:
    """Locks ratings in the order of ids, so that two matches ending together cannot deadlock."""
    ratings = Rating.objects.select_for_update()
    return {each: ratings.get_or_create(user_id=each)[0] for each in sorted(filter(None, user_ids))}


def _save(rating: Rating, skill: scale.Skill, matches: int) -> None:
    rating.mu, rating.sigma, rating.matches = skill.mu, skill.sigma, matches
    rating.provisional = not _has_settled(rating)
    rating.save()


def _has_settled(rating: Rating) -> bool:
    """Says whether enough of a player's rated matches had a move from every seat."""
    idle = Seat.objects.filter(match=OuterRef("match"), turns_taken=0)
    played = RatingChange.objects.filter(~Exists(idle), user=rating.user_id, reversed=False)
    return played[scale.PROVISIONAL_MATCHES - 1 :].exists()
