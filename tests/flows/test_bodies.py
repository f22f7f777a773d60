import pytest

JSON = {"Content-Type": "application/json"}
LIMIT = 64 * 1024


def body_of(size, chunked):
    body = b'{"games": 3}'.rjust(size)
    return (body[at : at + 5000] for at in range(0, size, 5000)) if chunked else body


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_at_the_limit_is_read_whole(server, chunked):
    answer = server.player().post("/matches", headers=JSON, content=body_of(LIMIT, chunked))
    assert answer.status_code == 201
    assert answer.json()["settings"]["games"] == 3


@pytest.mark.parametrize("chunked", [False, True])
def test_a_larger_body_gets_a_problem_document_and_has_no_effect(server, chunked):
    player = server.player()
    for size in (LIMIT + 1, 100 * LIMIT):
        answer = player.post("/matches", headers=JSON, content=body_of(size, chunked))
        assert (answer.status_code, answer.json()["code"]) == (413, "too_large")
    assert player.get("/matches").json()["results"] == []
