"""The arithmetic of ratings: openskill's Plackett-Luce model, and the number that is shown."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from openskill.models import PlackettLuce

FIRST_VALUE = 1500
POINTS_PER_MU = 40
PROVISIONAL_MATCHES = 10


class Skill(NamedTuple):
    mu: float
    sigma: float


_MODEL = PlackettLuce()
FIRST = Skill(_MODEL.mu, _MODEL.sigma)


def value_of(mu: float) -> int:
    """The rating shown for a skill. It ignores certainty, which could lower it after a win."""
    return round(FIRST_VALUE + (mu - FIRST.mu) * POINTS_PER_MU)


def after(
    skills: Sequence[Skill], ranks: Sequence[int], forfeited: Collection[int] = ()
) -> list[Skill]:
    """Each seat's skill after a match. One that forfeited gains nothing, whoever went first."""
    teams = [[_MODEL.rating(*skill)] for skill in skills]
    rated = _MODEL.rate(teams, ranks=[float(rank) for rank in ranks])
    return [
        Skill(min(player.mu, skills[seat].mu) if seat in forfeited else player.mu, player.sigma)
        for seat, [player] in enumerate(rated)
    ]
