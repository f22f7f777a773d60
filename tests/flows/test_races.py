from functools import partial

from tests.support.server import race


def test_eight_requests_racing_for_one_turn_leave_one_move(server):
    match, players = server.match()
    for turn in range(1, 6):
        player = players[players[0].view(match)["to_move"]]
        legal = player.view(match)["legal_moves"]
        tried = [legal[number % len(legal)] for number in range(8)]

        answers = race([partial(player.move, match, move) for move in tried])

        statuses = [answer.status_code for answer in answers]
        assert statuses.count(201) == 1
        won = tried[statuses.index(201)]
        for move, answer in zip(tried, answers, strict=True):
            assert answer.is_success if move == won else answer.json()["code"] == "stale_turn"
        played = player.events(match, "move_played")
        assert len(played) == turn
        assert (played[-1]["animal"], played[-1]["count"]) == (won["animal"], won["count"])


def test_four_people_racing_for_the_last_seat_leave_one_player(server):
    host, *guests = (server.player() for _ in range(5))
    for _ in range(5):
        match = host.create(visibility="public")

        statuses = [answer.status_code for answer in race([partial(g.join, match) for g in guests])]

        assert sorted(statuses) == [200, 409, 409, 409]
        seated = [seat["username"] for seat in host.view(match)["seats"]]
        assert seated == [host.username, guests[statuses.index(200)].username]
        assert len(host.events(match, "game_started")) == 1


def test_requests_racing_with_one_idempotency_key_make_one_match(server):
    player = server.player()
    create = partial(player.post, "/matches", {"games": 3}, {"Idempotency-Key": "once"})

    made = {answer.raise_for_status().json()["id"] for answer in race([create] * 8)}

    assert len(made) == 1
    assert [match["id"] for match in player.get("/matches").json()["results"]] == list(made)
