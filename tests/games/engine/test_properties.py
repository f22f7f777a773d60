"""What holds in every match, tried on random ones."""

import json
import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from games.engine import payloads, record, rules
from games.engine.cards import ALL_CARDS, Animal, in_order
from games.engine.errors import IllegalMove
from games.engine.events import GameStarted, MatchCreated, Move, MovePlayed
from games.engine.record_check import Result, check
from games.engine.record_reader import read
from games.engine.replay import replay
from games.engine.view import event_view, state_view
from tests.support.positions import finished, legal_moves, opening_log, random_play, started

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=20)
matches = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 2**32),
        "players": st.integers(2, 4),
        "games": st.integers(1, 3),
        "variant": st.sampled_from(["standard", "open_play"]),
        "first_seat": st.integers(0, 1),
    }
)
EVERY_MOVE = [Move(*parts) for parts in product(Animal, range(-1, 10), range(-1, 5))]


def states_of(match):
    start = started(**match)
    return [start, *(state for _, state in random_play(start, match["seed"]))]


@seeded
@given(matches)
def test_cards_are_conserved(match):
    for game in (state.game for state in states_of(match)):
        loose = Counter(sum(game.hands, game.deck + game.open))
        assert {
            loose[animal] + game.waterhole[animal] + game.gone[animal] for animal in Animal
        } == {8}
        assert sum(game.scores) == sum(game.gone.counts)


@seeded
@given(matches)
def test_every_legal_move_is_taken_and_no_other(match):
    for state in states_of({**match, "games": 1})[-2::-5]:
        taken = {}
        for move in EVERY_MOVE:
            with suppress(IllegalMove):
                taken[move] = rules.decide(state, state.to_move, state.turn, move)[0].captured
        assert list(taken) == legal_moves(state)
        offered = state_view(state, state.to_move)["legal_moves"]
        assert [move["captures"] for move in offered] == payloads.plain(list(taken.values()))


@seeded
@given(matches)
def test_every_game_ends_within_64_moves(match):
    for _, state in random_play(started(**match), match["seed"]):
        assert sum(move.game_number == state.game.number for move in state.moves) <= 64
    assert (state.status, len(state.results)) == ("finished", match["games"])
    assert (state.game.deck, state.game.hands[state.moves[-1].seat]) == ((), ())


def stored(event):
    payload = json.loads(json.dumps(payloads.encode(event)))
    return payloads.decode(event.type, payloads.VERSION, payload)


@seeded
@given(matches)
def test_replaying_the_stored_log_gives_the_state(match):
    log = opening_log(**match)
    loaded = replay(map(stored, log))
    for events, state in random_play(replay(log), match["seed"]):
        log += events
        loaded = replay(map(stored, events), loaded)
        assert loaded == state
    assert replay(map(stored, log)) == state


@seeded
@given(matches)
def test_the_record_of_any_match_checks_out(match):
    state = finished(**match)
    text = json.dumps(record.write(state, [None] * match["players"]))
    scores = tuple(result.scores for result in state.results)
    assert check(read(text)) == Result(scores, state.totals, state.winners)


def with_other_hidden_cards(state, seat):
    """The deck and the other hands dealt anew, and the unpublished secrets changed."""
    game, published = state.game, len(state.results)
    hidden = list(sum((hand for at, hand in enumerate(game.hands) if at != seat), game.deck))
    random.Random(state.turn).shuffle(hidden)
    hands = tuple(
        hand if at == seat else in_order(hidden.pop() for _ in hand)
        for at, hand in enumerate(game.hands)
    )
    return replace(
        state,
        game=replace(game, hands=hands, deck=tuple(hidden)),
        secrets=state.secrets[:published] + ("00" * 32,) * (len(state.secrets) - published),
        moves=tuple(with_other_hidden_facts(move, seat) for move in state.moves),
    )


def with_other_hidden_facts(event, seat):
    def others(cards):
        return tuple(Animal(card % 8 + 1) for card in cards)

    match event:
        case MatchCreated():
            return replace(event, secrets=("00" * 32,) * len(event.secrets))
        case GameStarted():
            hands = tuple(h if at == seat else others(h) for at, h in enumerate(event.hands))
            return replace(event, deck=ALL_CARDS, hands=hands)
        case MovePlayed() if event.seat != seat:
            return replace(event, drew=others(event.drew))
    return event


@seeded
@given(matches, st.sampled_from([None, 0, 1]))
def test_hidden_cards_do_not_change_what_a_seat_sees(match, seat):
    for state in states_of(match)[:-1:4]:
        twin = with_other_hidden_cards(state, seat)
        assert twin != state
        assert state_view(twin, seat) == state_view(state, seat)


@seeded
@given(matches, st.sampled_from([None, 0, 1]))
def test_hidden_cards_do_not_change_the_events_a_seat_gets(match, seat):
    log = opening_log(**match)
    log += [event for events, _ in random_play(replay(log), match["seed"]) for event in events]
    twins = [with_other_hidden_facts(event, seat) for event in log]
    assert twins != log
    assert [event_view(e, seat) for e in twins] == [event_view(e, seat) for e in log]
