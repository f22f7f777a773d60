"""Organisers of a club act at the same moment, on PostgreSQL."""

from functools import partial

import pytest

from tests.support.server import race
from tests.support.turns import web_alone

ROUNDS = 6


@pytest.fixture
def server(tmp_path, postgres_url):
    with web_alone(tmp_path, DATABASE_URL=postgres_url) as server:
        yield server


def found(organiser, *members):
    club = organiser.post("/clubs", {"name": "Thursday table"}).raise_for_status().json()
    path = f"/clubs/{club['id']}"
    for member in members:
        member.post(f"{path}/join", {"code": club["join_code"]}).raise_for_status()
    return path


def test_a_club_keeps_an_organiser_whatever_two_of_them_do_at_once(server):
    ana, bobo, member = (server.player() for _ in range(3))

    def leave(player, path):
        return player.post(f"{path}/leave")

    def step_down(player, path):
        return player.delete(f"{path}/organisers/{player.username}")

    def remove_bobo(player, path):
        return player.delete(f"{path}/members/{bobo.username}")

    pairs = [(leave, leave), (step_down, step_down), (step_down, leave), (remove_bobo, leave)]
    for hers, his in pairs * ROUNDS:
        path = found(ana, bobo, member)
        ana.put(f"{path}/organisers/{bobo.username}", {}).raise_for_status()
        answers = race([partial(hers, ana, path), partial(his, bobo, path)])
        assert {answer.status_code for answer in answers} <= {200, 204, 400, 404}
        rows = member.get(f"{path}/members").json()["results"]
        assert [row["role"] for row in rows].count("organiser") == 1, (hers, his, rows)
        for player in (ana, bobo, member):
            leave(player, path)
