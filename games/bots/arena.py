"""Bots against each other. Each deal is played once with side A in each seat, so luck cancels."""

import multiprocessing
import random
import statistics
import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from games.bots import levels
from games.bots.baselines import BASELINES
from games.bots.external import ExternalBot
from games.engine import rules, view
from games.engine.payloads import Json
from games.engine.replay import replay
from games.engine.settings import Settings
from games.engine.shuffle import SECRET_BYTES
from games.engine.state import State

NAMED = levels.LEVELS | BASELINES
UNSET = (
    *("updated_at", "finished_at", "deadline", "join_code", "join_url", "rematch_id"),
    *("seen_seq", "unread_messages", "plan", "last_plan", "clock", "time_zone", "club"),
    *("tournament", "round"),
)
Z_95 = statistics.NormalDist().inv_cdf(0.975)


class Contest(NamedTuple):
    a: str
    b: str
    settings: Settings
    seed: int


class Outcome(NamedTuple):
    """How side A did over one deal."""

    share: float  # of the wins; a shared first place is split
    lead: float  # in cards, over the mean of the others
    seconds: float
    moves: int


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def run(contest: Contest, deals: int, jobs: int) -> Iterator[Outcome]:
    """Plays the deals. The same seed gives the same outcomes, however many `jobs` share them."""
    with multiprocessing.Pool(min(jobs, deals)) as pool:
        yield from pool.imap(partial(play_deal, contest), range(deals))


def play_deal(contest: Contest, deal: int) -> Outcome:
    settings, chance = contest.settings, random.Random(f"{contest.seed} {deal}")  # noqa: S311
    secrets = [chance.randbytes(SECRET_BYTES).hex() for _ in range(settings.games)]
    dealt = replay([rules.create(settings, secrets, lot=0)])
    for seat in range(settings.players):
        dealt = replay(rules.join(dealt, seat), dealt)
    # The bots get chance of their own: from the deal's, one could work out the deck.
    noise = random.Random(f"whims {contest.seed} {deal}")  # noqa: S311
    outcomes = [_play(contest, dealt, seat, noise) for seat in range(settings.players)]
    shares, leads, seconds, moves = zip(*outcomes, strict=True)
    return Outcome(statistics.fmean(shares), statistics.fmean(leads), sum(seconds), sum(moves))


def _play(contest: Contest, state: State, seat_of_a: int, chance: random.Random) -> Outcome:
    seconds, moves = 0.0, 0
    while (seat := state.to_move) is not None:
        bot, shown = _bot(contest.a if seat == seat_of_a else contest.b), _as_served(state, seat)
        clock = time.perf_counter if isinstance(bot, ExternalBot) else time.process_time
        began = clock()
        move = bot(shown, chance)
        if seat == seat_of_a:
            seconds, moves = seconds + clock() - began, moves + 1
        state = replay(rules.decide(state, seat, state.turn, view.move_from(move)), state)
    others = [total for seat, total in enumerate(state.totals) if seat != seat_of_a]
    share = (seat_of_a in state.winners) / len(state.winners)
    return Outcome(share, state.totals[seat_of_a] - statistics.fmean(others), seconds, moves)


@cache
def _bot(side: str) -> levels.Bot:
    return NAMED.get(side) or ExternalBot(side)


def _as_served(state: State, seat: int) -> Json:
    """A view with the fields that a server adds, so that a bot for the API can play here."""
    shown = view.state_view(state, seat)
    for each in shown["seats"]:
        each.update(user_id=None, username=None, animal=None, is_bot=True, on_vacation=False)
    return {"id": state.commitments[0][:32], "seq": state.turn, **dict.fromkeys(UNSET), **shown}


def share_of(outcomes: Sequence[Outcome]) -> Estimate:
    """A's share of wins, with Wilson's interval for the games that paired deals are worth."""
    shares = [each.share for each in outcomes]
    mean = statistics.fmean(shares)
    variance = statistics.variance(shares) if len(shares) > 1 else 0
    worth = len(shares) * (mean * (1 - mean) / variance if variance else 1)
    pull = Z_95**2 / worth
    half = Z_95 * (mean * (1 - mean) / worth + pull / (4 * worth)) ** 0.5
    return Estimate(mean, *((mean + pull / 2 + side * half) / (1 + pull) for side in (-1, 1)))


def lead_of(outcomes: Sequence[Outcome]) -> Estimate:
    leads = [each.lead for each in outcomes]
    mean, half = statistics.fmean(leads), Z_95 * statistics.stdev(leads) / len(leads) ** 0.5
    return Estimate(mean, mean - half, mean + half)
