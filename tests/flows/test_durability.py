import contextlib
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter

import httpx

from tests.support.server import moves_of, wait_for

essence = itemgetter("turn", "animal", "count")


def test_the_server_can_be_stopped_between_any_two_moves(own_server):
    match, players = own_server.match()
    moves = moves_of(match, players)
    for _ in range(2):
        next(moves)
        before = [player.view(match) for player in players]

        assert own_server.stop() == 0
        own_server.start()

        assert [player.view(match) for player in players] == before
    list(moves)
    assert players[0].view(match)["status"] == "finished"


def play_until_cut_off(match, players, answered):
    with contextlib.suppress(httpx.TransportError):
        for move in moves_of(match, players):
            answered.add((match["id"], *essence(move)))


def kill_under_load(server, tables, answered):
    enough = len(answered) + 40
    with ThreadPoolExecutor(len(tables)) as pool:
        playing = [pool.submit(play_until_cut_off, *table, answered) for table in tables]
        try:
            wait_for(lambda: len(answered) >= enough or any(game.done() for game in playing))
        finally:
            server.kill()
    for game in playing:
        game.result()
    assert len(answered) >= enough


def test_kill_9_under_load_loses_no_answered_move(own_server):
    tables = [own_server.match(games=9) for _ in range(4)]
    answered = set()
    for _ in range(2):
        kill_under_load(own_server, tables, answered)
        own_server.start()

    stored = [
        (match["id"], *essence(event))
        for match, players in tables
        for event in players[0].events(match, "move_played")
    ]
    assert answered <= set(stored)
    assert len({move[:2] for move in stored}) == len(stored)
    verified = own_server.command("verify")
    assert verified.returncode == 0, verified.stdout + verified.stderr
