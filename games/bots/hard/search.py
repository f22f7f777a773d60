"""Looking ahead from each legal move, over the same guessed deals."""

import numpy as np

from games.bots.hard import judge, styles, tables
from games.bots.hard.guessing import Guesses, guess
from games.bots.hard.knowledge import Knowledge
from games.bots.hard.tables import Array, Moves, Play, Tables

# The work for one move: so many deals for every move, then more for those still in the running.
STAGES = ((48, None), (96, 3), (192, 2))
DEALS_TO_COMPARE = 600
HOPELESS = 0.7  # cards behind the best move
ROUNDS = 1
# How far a margin still swings: its variance for each card yet to be played, in cards squared.
SWING_PER_CARD = 1.1
CARDS_IN_A_GAME = 54


def margins(known: Knowledge, guesses: Guesses, moves: Moves, seed: int) -> Array:
    """For each of `moves`, deal and rival: the bot's lead at the end of this game."""
    count, deals = len(moves.table), len(guesses.tables)
    deal = np.tile(np.arange(deals), count)
    ahead = tables.after_each(moves, guesses.tables)
    chance = np.random.default_rng(seed)
    outlook = np.zeros(ahead.scores.shape)
    for _ in range(ROUNDS * ahead.players):
        replies = ahead.legal_moves()
        outlook[:] = 0
        if not len(replies.table):
            break
        if ahead.to_move == known.seat:
            chosen, seen = _own_reply(ahead, replies)
            outlook[replies.table[chosen]] = np.roll(seen, known.seat, axis=1)
        else:
            chosen = _their_reply(ahead, replies, guesses.styles, deal, chance)
        ahead.play(replies.pick(chosen))
    final = known.standing + ahead.scores + outlook
    leads: Array = final[:, [known.seat]] - final[:, known.rivals]
    return leads.reshape(count, deals, -1)


def _own_reply(ahead: Tables, replies: Moves) -> tuple[Array, Array]:
    outlook = judge.outlook_after(ahead, replies)
    chosen = tables.best(replies, judge.worth(replies, outlook))
    return chosen, outlook[chosen]


def _their_reply(
    ahead: Tables, replies: Moves, style: Array, deal: Array, chance: np.random.Generator
) -> Array:
    deal = deal[replies.table]
    appeal = styles.appeal(ahead, replies)[np.arange(len(deal)), style[deal, ahead.to_move]]
    # A deal has the same noise whichever move is being tried, so it cancels in the comparison.
    noise = chance.gumbel(size=(len(style), tables.KINDS, tables.LONGEST_MOVE + 1))
    return tables.best(replies, appeal + noise[deal, replies.animal, replies.cards])


def merits(known: Knowledge, leads: Array) -> Array:
    """Each move's odds of winning the match, as the lead in cards that would give those odds."""
    cards_left = known.deck_count + 4 + CARDS_IN_A_GAME * known.games_to_come
    scale = (SWING_PER_CARD * cards_left) ** 0.5 / 1.7  # a logistic curve close to the normal one
    to_lose = np.exp(np.clip(-leads / scale, -200, 200)).sum(axis=2)
    wins, losses = (1 / (1 + to_lose)).mean(axis=1), (to_lose / (1 + to_lose)).mean(axis=1)
    merit: Array = scale * np.log(wins / losses)
    return merit


def choose(known: Knowledge) -> Play:
    """Finds the best move. Its chance has a fixed seed, so the same knowledge gives the same."""
    chance = np.random.default_rng(0)
    guesses = guess(known, sum(deals for deals, _ in STAGES), chance)
    moves = guesses.tables.pick(np.arange(1)).legal_moves()
    order = chance.permutation(len(guesses.tables))
    running, merit = np.arange(len(moves.table)), np.zeros(len(moves.table))
    leads = np.zeros((len(running), 0, len(known.rivals)))
    for stage, (deals, most) in enumerate(STAGES):
        kept = np.argsort(-merit, kind="stable")[:most]
        kept = kept[merit[kept] > merit.max() - HOPELESS]
        running, leads, merit = running[kept], leads[kept], merit[kept]
        if len(running) == 1:
            break
        these, order = order[:deals], order[deals:]
        some = Guesses(guesses.tables.pick(these), guesses.styles[these])
        leads = np.hstack([leads, margins(known, some, moves.pick(running), stage)])
        merit = merits(known, leads)
    return moves.plays()[int(running[merit.argmax()])]


def compare(known: Knowledge, plays: list[Play]) -> Array:
    """Each play's mean lead, over deals that had no part in choosing it and so flatter none."""
    guesses = guess(known, DEALS_TO_COMPARE, np.random.default_rng(1))
    moves = guesses.tables.pick(np.arange(1)).legal_moves()
    which = np.array([moves.plays().index(play) for play in plays])
    leads: Array = margins(known, guesses, moves.pick(which), len(STAGES)).mean(axis=(1, 2))
    return leads
