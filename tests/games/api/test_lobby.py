from tests.support.api import ok, start


def test_the_lobby_lists_only_public_matches_with_a_free_seat(ana, bobo, stranger):
    ana.create()
    start(ana, bobo, visibility="public")
    ok(ana.post(f"/matches/{ana.create(visibility='public')['id']}/leave"))
    waiting = ana.create(visibility="public")
    [listed] = stranger.every("/lobby")
    assert (listed["id"], listed["you"]) == (waiting["id"], None)
    assert "join_code" not in listed


def test_the_lobby_is_paged_oldest_first_and_skips_nothing_as_it_empties(ana, bobo):
    matches = [ana.create(visibility="public") for _ in range(5)]
    first = ok(bobo.get("/lobby?limit=2"))
    bobo.join(matches[0])
    listed = first["results"] + bobo.every(first["next"])
    assert [each["id"] for each in listed] == [each["id"] for each in matches]
