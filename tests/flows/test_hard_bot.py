from tests.support.server import wait_for


def test_under_serve_hard_plays_a_match_and_then_analyses_it(server):
    player = server.player()
    match = player.create(bots=["hard"])
    while (view := wait_for(lambda: _unless_the_bot_thinks(player.view(match))))["legal_moves"]:
        player.move(match, view["legal_moves"][-1]).raise_for_status()
    assert view["status"] == "finished"

    path = f"/matches/{match['id']}/analysis"
    assert player.get(path).status_code == 202
    wait_for(lambda: player.get(path).status_code == 200)
    moves = player.get(path).json()["moves"]
    assert len(moves) == view["turn"] - 1
    assert all(move["best"] == move["played"] for move in moves if move["seat"] == 1)
    assert sum(move["cards"] for move in moves if move["seat"] == 0) < 0


def _unless_the_bot_thinks(view):
    return view["to_move"] != 1 and view
