from tests.support.api import ok, refusal, start


def path(match):
    return f"/matches/{match['id']}/abort"


def offers(view):
    return [seat["wants_abort"] for seat in view["seats"]]


def test_all_players_together_abort_with_no_result(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    ok(ana.post(path(match)))
    view = ok(bobo.post(path(match)))
    assert (view["status"], offers(view)) == ("active", [True, True, False])
    view = ok(stranger.post(path(match)))
    assert (view["status"], view["winners"], view["deadline"]) == ("aborted", [], None)
    assert ok(stranger.post(path(match))) == view


def test_an_offer_outlasts_ones_own_move_but_not_the_others(ana, bobo):
    match = start(ana, bobo)
    ok(ana.post(path(match)))
    assert offers(ana.move(match)) == [True, False]
    assert offers(bobo.move(match)) == [False, False]


def test_an_offer_can_be_taken_back(ana, bobo):
    match = start(ana, bobo)
    ok(ana.post(path(match)))
    ok(ana.delete(path(match)))
    assert ok(bobo.post(path(match)))["status"] == "active"


def test_bots_always_agree(ana):
    assert ok(ana.post(path(ana.create(bots=["easy"]))))["status"] == "aborted"


def test_a_player_who_resigned_has_no_say(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    ok(ana.post(f"/matches/{match['id']}/resign"))
    assert refusal(ana.post(path(match))) == (409, "match_not_active")
