import random
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from games.bots import levels
from games.bots.hard import endgame, guessing, judge, knowledge, player, search, training
from games.engine.cards import in_order
from tests.games.bots.positions import after, along_a_game, seen

TABLES = [(2, "standard"), (3, "open_play"), (4, "standard")]


def with_hidden_cards_shuffled(state):
    game, others = state.game, [s for s in range(len(state.seats)) if s != state.to_move]
    hidden = [*game.deck, *(card for seat in others for card in game.hands[seat])]
    random.Random(1).shuffle(hidden)
    hands = list(game.hands)
    for seat in others:
        hands[seat] = in_order(hidden.pop() for _ in hands[seat])
    return replace(state, game=replace(game, hands=tuple(hands), deck=tuple(hidden)))


@pytest.mark.parametrize(("players", "variant"), TABLES)
def test_two_states_with_the_same_view_get_the_same_legal_move(players, variant):
    for state in islice(along_a_game(3, players=players, variant=variant), 0, None, 11):
        other = with_hidden_cards_shuffled(state)
        move = levels.choose("hard", seen(state))
        assert move in seen(state)["legal_moves"]
        assert levels.choose("hard", seen(other)) == move


def test_it_plays_from_a_view_that_has_no_recent_moves():
    shown = seen(list(along_a_game(1))[20])
    del shown["game"]["recent_moves"]
    assert levels.choose("hard", shown) in shown["legal_moves"]


def best_final_lead(state, seat):
    """By trying everything in the engine itself."""
    if state.is_over:
        return state.totals[seat] - state.totals[1 - seat]
    leads = [best_final_lead(after(state, move), seat) for move in seen(state)["legal_moves"]]
    return max(leads) if state.to_move == seat else min(leads)


@pytest.mark.parametrize(("variant", "cards_left"), [("standard", 7), ("open_play", 6)])
def test_the_end_of_a_game_for_two_is_solved_exactly(variant, cards_left):
    solved = 0
    for seed in range(6):
        for state in along_a_game(seed, variant=variant):
            game, seat = state.game, state.to_move
            if not game.deck and sum(map(len, [*game.hands, game.open])) <= cards_left:
                best = best_final_lead(state, seat)
                gain = max(endgame.solve(knowledge.read(seen(state))).values())
                assert game.scores[seat] - game.scores[1 - seat] + gain == best
                assert best_final_lead(after(state, player.choose(seen(state))), seat) == best
                solved += 1
    assert solved >= 6


def position(waterhole, hand, recent_moves):
    """Seat 0's view, early in a game for two."""
    shown = seen(next(along_a_game(0)))
    deck_count = 64 - 10 - sum(waterhole)
    facts = {"waterhole": waterhole, "hand": hand, "deck_count": deck_count}
    shown["game"] |= {**facts, "recent_moves": recent_moves}
    return shown


def share_holding_a_rhino(recent_moves):
    shown = position([0, 0, 0, 5, 0, 0, 2, 1], [1, 1, 2, 3, 5], recent_moves)
    guesses = guessing.guess(knowledge.read(shown), 400, np.random.default_rng(0))
    return (guesses.tables.hands[:, 1, 6] > 0).mean()


def test_whoever_left_five_giraffes_beside_two_rhinos_probably_has_no_rhino():
    elephant = {"seat": 1, "animal": 8, "count": 1, "from_open": 0, "captured": None}
    assert share_holding_a_rhino([]) > 0.4
    assert share_holding_a_rhino([{**elephant, "drew_count": 1, "open": []}]) < 0.2


@pytest.mark.parametrize(("totals", "gambles"), [((40, 20), False), ((20, 40), True)])
def test_it_gambles_when_behind_in_the_match_and_not_when_ahead(totals, gambles):
    shown = seen(list(along_a_game(0))[30])
    for seat, total in zip(shown["seats"], totals, strict=True):
        seat["total"] = total
    known = knowledge.read(shown)
    lead = known.standing[0] - known.standing[1]
    safe, gamble = search.merits(known, lead + np.array([[[0], [0]], [[-5], [5]]]))
    assert (gamble > safe) == gambles


def test_a_move_that_passes_up_a_big_chase_is_appraised_as_a_loss():
    shown = position([0, 0, 0, 5, 0, 0, 2, 0], [1, 2, 3, 6, 7], [])
    moves = [{"animal": animal, "count": 1, "from_open": 0} for animal in (1, 2, 3, 6, 7)]
    best, cards = player.appraise({**shown, "legal_moves": moves}, moves[0])
    assert (best["animal"], cards < -2) == (7, True)


def test_training_gives_weights_that_load_and_beat_untrained_ones(tmp_path):
    errors = []
    rows, targets = training._self_play(judge.load(), 2, False, 200, np.random.default_rng(0))
    for learner in training.train(rounds=3, seed=0):
        learner.save(file := tmp_path / f"{len(errors)}.npz")
        errors.append(np.square(judge.load(file).outlook(rows, 2) - targets[:, :2]).mean())
    assert errors[-1] < errors[0]
    assert errors[-1] < np.square(targets[:, :2]).mean()
