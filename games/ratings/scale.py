"""The arithmetic of ratings: openskill's Plackett-Luce model, and the number that is shown."""

from collections.abc import Collection, Sequence
from itertools import pairwise, permutations
from statistics import fmean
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
    """Each seat's skill after a match.

    A tie counts as the mean of all the ways to break it. The model's own rule for ties divides a
    shared place's gain, so that a lower place could gain as much.
    """
    seats = range(len(skills))
    orders = [
        order
        for order in permutations(seats)
        if all(ranks[ahead] <= ranks[behind] for ahead, behind in pairwise(order))
    ]
    outcomes = [_after_order(skills, order) for order in orders]
    new = []
    for seat, skill in enumerate(skills):
        mu = fmean(outcome[seat].mu for outcome in outcomes)
        if seat in forfeited:  # it gains nothing, whoever went first
            mu = min(mu, skill.mu)
        elif min(ranks) == ranks[seat] < max(ranks):  # a favourite who shares first place
            mu = max(mu, skill.mu)
        new.append(Skill(mu, fmean(outcome[seat].sigma for outcome in outcomes)))
    return new


def _after_order(skills: Sequence[Skill], order: Sequence[int]) -> dict[int, Skill]:
    """Each seat's skill if they finish in this order, best first."""
    rated = _MODEL.rate([[_MODEL.rating(*skills[seat])] for seat in order])
    return {seat: Skill(new.mu, new.sigma) for seat, [new] in zip(order, rated, strict=True)}
