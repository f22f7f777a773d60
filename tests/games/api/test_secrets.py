"""Until a game ends, no answer tells its deck, its secret or another seat's hand."""

import pytest

from games.models import Event
from games.store import log
from tests.support.api import ok, start

PUBLIC_NUMBERS = {"waterhole", "gone", "hand_counts", "scores", "totals", "winners", "open"}


def number_lists(value, name=None):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from number_lists(item, key)
    elif isinstance(value, list):
        if any(isinstance(item, int) for item in value):
            yield name
        for item in value:
            yield from number_lists(item, name)


def scan(response, state):
    assert response.status_code < 500
    sent = f"{response.headers} {response.content.decode()}".lower()
    assert not [secret for secret in state.secrets[len(state.results) :] if secret in sent]
    if "format" not in response.json():
        assert set(number_lists(response.json())) <= PUBLIC_NUMBERS | {"hand", "drew"}
    else:
        assert state.is_over
    return response.json()


def check_view(view, seat, state):
    hand = None if seat is None else list(state.game.hands[seat])
    assert (view["game"]["hand"], view["game"]["open"]) == (hand, list(state.game.open))
    assert bool(view["legal_moves"]) == (seat is not None and seat == state.to_move)


def check_event(event, seat, match):
    stored = Event.objects.get(match=match["id"], seq=event["seq"]).payload
    dealt = stored["hands"][seat] if "hands" in stored and seat is not None else None
    drew = stored.get("drew") if stored.get("seat") == seat else None
    assert (event.get("hand"), event.get("drew")) == (dealt, drew)
    assert event.get("open") == stored.get("open")


def check_all_that_is_sent(player, seat, match, after):
    state, path = log.load(match["id"]).state, f"/matches/{match['id']}"
    check_view(scan(player.get(path), state), seat, state)
    for event in scan(player.get(f"{path}/events?after={after}"), state)["results"]:
        check_event(event, seat, match)
    for other in (f"{path}/record", "/matches"):
        scan(player.get(other), state)
    scan(player.post(f"{path}/moves", {"turn": state.turn, "animal": 1, "count": 9}), state)


@pytest.mark.parametrize(("seats", "games", "variant"), [(2, 2, "standard"), (3, 1, "open_play")])
def test_no_answer_in_a_whole_match_tells_too_much(sign_up, stranger, seats, games, variant):
    players = [sign_up(f"player{seat}") for seat in range(seats)]
    view = start(*players, games=games, variant=variant, visibility="public")
    seen = 0
    while True:
        for seat, player in [*enumerate(players), (None, stranger)]:
            check_all_that_is_sent(player, seat, view, seen)
        if view["status"] == "finished":
            break
        seen, seat = view["seq"], view["to_move"]
        move = max(players[seat].view(view)["legal_moves"], key=lambda each: each["count"])
        response = players[seat].post(f"/matches/{view['id']}/moves", move)
        state = log.load(view["id"]).state
        check_view(view := scan(response, state), seat, state)
    assert [result["secret"] for result in view["results"]] == list(state.secrets)


def test_a_match_that_never_starts_never_tells_its_secrets(ana, bobo):
    response = ana.post("/matches", {"players": 3, "games": 2, "visibility": "public"})
    match = ok(response, 201)
    path = f"/matches/{match['id']}"
    answers = [
        response,
        *(bobo.get(each) for each in ("/lobby", f"/invites/{match['join_code']}")),
        *(bobo.post(f"{path}/join"), ana.post(f"{path}/leave")),
        *(bobo.get(f"{path}{route}") for route in ("", "/events", "/record")),
    ]
    for answer in answers:
        assert answer.status_code < 300
        scan(answer, log.load(match["id"]).state)
