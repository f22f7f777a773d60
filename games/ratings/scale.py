"""From places to skills, by openskill's Plackett-Luce model, and from a skill to its number."""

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
    """The mean alone. A number that also counted certainty could fall after a win."""
    return round(FIRST_VALUE + (mu - FIRST.mu) * POINTS_PER_MU)


def after(
    skills: Sequence[Skill], ranks: Sequence[int], forfeited: Collection[int] = ()
) -> list[Skill]:
    """A seat that forfeited gains nothing, even if others forfeited before it."""
    teams = [[_MODEL.rating(*skill)] for skill in skills]
    rated = _MODEL.rate(teams, ranks=[float(rank) for rank in ranks])
    return [
        Skill(min(player.mu, skills[seat].mu) if seat in forfeited else player.mu, player.sigma)
        for seat, [player] in enumerate(rated)
    ]
