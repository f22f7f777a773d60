import resource
import sys
from contextlib import ExitStack

import pytest

from kariba_site.streams.stream import ADMISSION_HEADER
from tests.support.installed import kariba
from tests.support.server import Server, moves_of, race, wait_for
from tests.support.streams import listen


def path_of(match):
    return f"/matches/{match['id']}/stream"


def log_of(player, match):
    return player.get(f"/matches/{match['id']}/events").json()["results"]


def make_a_move(match, players):
    next(moves_of(match, players))
    return players[0].view(match)["seq"]


def test_each_reader_gets_the_very_events_that_the_log_shows_them(tmp_path, database_url):
    with Server(tmp_path, {"DATABASE_URL": database_url}) as server:
        match, players = server.match(visibility="public")
        readers = [*players, server.player()]
        with (
            listen(server, path_of(match), readers[0].headers) as first,
            listen(server, path_of(match), readers[1].headers) as second,
            listen(server, path_of(match), readers[2].headers) as watcher,
        ):
            list(moves_of(match, players))
            last = players[0].view(match)["seq"]
            for reader, stream in zip(readers, (first, second, watcher), strict=True):
                assert stream.until(last) == log_of(reader, match)
                assert stream.last_id == str(last)


@pytest.mark.parametrize(
    ("header", "query", "first"),
    [("2", {}, 3), ("", {"after": 1}, 2), ("3", {"after": 1}, 4), ("0", {"after": 2}, 1)],
)
def test_a_stream_resumes_after_the_header_or_else_the_query(server, header, query, first):
    match, (ana, _) = server.match()
    with listen(server, path_of(match), ana.headers | {"Last-Event-ID": header}, **query) as stream:
        assert next(stream)["seq"] == first


def test_a_page_on_another_origin_opens_a_stream_with_a_ticket(server):
    match, (ana, _) = server.match()
    ticket = ana.post("/auth/ticket").json()["ticket"]
    origin = {"Origin": "https://club.example"}
    with listen(server, f"{path_of(match)}/", origin, ticket=ticket) as stream:
        headers = stream.response.headers
        assert headers["Content-Type"] == "text/event-stream"
        assert headers["Access-Control-Allow-Origin"] == "*"
        assert ADMISSION_HEADER not in headers
        assert stream.until(match["seq"]) == log_of(ana, match)


def test_a_refused_stream_is_a_problem_document(server):
    match, (ana, _) = server.match()
    url = f"/api/v1{path_of(match)}"
    answers = [
        server.http.get(url),
        server.http.get(url, params={"ticket": "é\0"}),
        server.player().get(path_of(match)),
        ana.post(path_of(match)),
        ana.get(path_of(match), after=-1),
        ana.get("/me/stream", after=10**20),
        server.http.get(url, headers=ana.headers | {"Last-Event-ID": "soon"}),
    ]
    assert [each.status_code for each in answers] == [401, 401, 404, 405, 400, 400, 400]
    assert {each.headers["Content-Type"] for each in answers} == {"application/problem+json"}


def test_a_head_request_ends_at_once(server):
    answer = server.http.head("/api/v1/me/stream", headers=server.player().headers)
    assert answer.status_code == 200
    assert ADMISSION_HEADER not in answer.headers
    assert server.http.get("/healthz").status_code == 200


def test_logging_out_ends_a_stream_before_it_shows_more(server):
    match, (ana, bobo) = server.match(first_seat=0)
    with listen(server, path_of(match), bobo.headers, after=match["seq"]) as stream:
        bobo.post("/auth/logout").raise_for_status()
        ana.move(match, match["legal_moves"][0]).raise_for_status()
        assert list(stream) == []


@pytest.mark.parametrize("visibility", ["private", "public"])
def test_someone_who_gave_up_a_seat_never_sees_its_hand(server, visibility):
    ana, bobo, *others = (server.player() for _ in range(4))
    match = ana.create(players=3, visibility=visibility)
    bobo.join(match).raise_for_status()
    with listen(server, path_of(match), bobo.headers) as stream:
        bobo.post(f"/matches/{match['id']}/leave").raise_for_status()
        last = [each.join(match).json()["seq"] for each in others][-1]
        seen = list(stream) if visibility == "private" else stream.until(last)
    hands = [event["hand"] for event in seen if event["type"] == "game_started"]
    assert hands == ([] if visibility == "private" else [None])


@pytest.mark.parametrize("way", ["leaves", "removed", "barred", "closed"])
@pytest.mark.parametrize("play_goes_on", [False, True])
def test_someone_who_is_out_of_a_club_loses_its_streams(server, way, play_goes_on):
    chair, seat, watcher = (server.player() for _ in range(3))
    club = chair.post("/clubs", {"name": "Thursday table"}).raise_for_status().json()
    path = f"/clubs/{club['id']}"
    for member in (seat, watcher):
        member.post(f"{path}/join", {"code": club["join_code"]}).raise_for_status()
    match = seat.join(chair.create(club=club["id"])).raise_for_status().json()
    out = {
        "leaves": lambda: watcher.post(f"{path}/leave"),
        "removed": lambda: chair.delete(f"{path}/members/{watcher.username}"),
        "barred": lambda: chair.put(f"{path}/bars/{watcher.username}", None),
        "closed": lambda: chair.delete(path),
    }
    with listen(server, path_of(match), watcher.headers) as stream:
        stream.until(match["seq"])
        out[way]().raise_for_status()
        if play_goes_on:
            make_a_move(match, [chair, seat])
        assert list(stream) == []
    assert watcher.get(path_of(match)).status_code == 404


def test_a_watcher_who_sits_down_sees_their_hand(server):
    ana, bobo = server.player(), server.player()
    match = ana.create(visibility="public")
    with listen(server, path_of(match), bobo.headers) as stream:
        view = bobo.join(match).json()
        assert stream.until(view["seq"])[-1]["hand"] == view["game"]["hand"]


def test_my_stream_tells_of_my_matches_alone_and_of_new_ones_too(server):
    match, (ana, bobo) = server.match(first_seat=0)
    with listen(server, "/me/stream", bobo.headers) as stream:
        ana.create(visibility="public")
        seq = make_a_move(match, [ana, bobo])
        news = next(stream)
        assert (news["match"], news["seq"], news["my_turn"]) == (match["id"], seq, True)
        fresh = bobo.create()
        assert next(stream)["match"] == fresh["id"]


def test_my_stream_resumes_with_what_changed_meanwhile(server):
    match, players = server.match()
    with listen(server, "/me/stream", players[0].headers) as stream:
        place = next(stream.lines).removeprefix("id: ")
    seq = make_a_move(match, players)
    with listen(server, "/me/stream", players[0].headers | {"Last-Event-ID": place}) as stream:
        assert next(stream)["seq"] == seq


def test_stopping_the_server_ends_its_streams_cleanly(own_server):
    with listen(own_server, "/me/stream", own_server.player().headers) as stream:
        assert own_server.stop() == 0
        assert list(stream) == []  # one that was cut off would raise
    assert "ERROR" not in own_server.log


def test_a_stream_outlives_a_restart_of_the_database(tmp_path, own_postgres):
    with Server(tmp_path, {"DATABASE_URL": own_postgres.url}) as server:
        match, players = server.match()
        with listen(server, path_of(match), players[0].headers, after=match["seq"]) as stream:
            own_postgres.stop()
            wait_for(lambda: "Streams are held up" in server.log)
            own_postgres.start()
            seq = make_a_move(match, players)
            assert next(stream)["seq"] == seq


def test_chat_arrives_on_the_match_stream_and_leaves_the_place_alone(server):
    match, (ana, bobo) = server.match()
    with listen(server, path_of(match), bobo.headers, after=match["seq"]) as stream:
        sent = ana.post(f"/matches/{match['id']}/messages", {"text": "Успех!"}).json()
        assert next(stream) == {"type": "chat", **sent}
        assert stream.last_id is None


def test_twenty_streams_open_across_processes_and_again_after_a_restart(tmp_path, database_url):
    env = {"DATABASE_URL": database_url, "KARIBA_RATE_LIMITS": "on"}
    with Server(tmp_path, env) as server, ExitStack() as stack:
        headers = server.player().headers

        def open_one():
            stream = server.http.stream("GET", "/api/v1/me/stream", headers=headers)
            return stack.enter_context(stream)

        answers = sorted(race([open_one] * 24), key=lambda answer: answer.status_code)
        assert [each.status_code for each in answers] == [200] * 20 + [429] * 4
        assert answers[-1].headers["Retry-After"] == "15"
        answers[0].close()
        wait_for(lambda: open_one().status_code == 200)
        assert server.stop() == 0
        server.start()
        assert [open_one().status_code for _ in range(21)] == [200] * 20 + [429]


@pytest.mark.skipif(sys.platform != "linux", reason="reads another process's limits")
def test_web_processes_may_open_as_many_files_as_the_system_allows(tmp_path):
    program = ("sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *kariba())
    with Server(tmp_path, {"KARIBA_WEB_PROCESSES": "1"}, program) as server:
        limits = [resource.prlimit(pid, resource.RLIMIT_NOFILE) for pid in server.children()]
    assert any(soft == hard > 256 for soft, hard in limits)
