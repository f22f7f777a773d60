"""What players and their apps see when a running site is put back to a backup."""

from itertools import islice

from tests.support.backups import run
from tests.support.server import Server, moves_of
from tests.support.streams import listen


def changed_since(player, mark):
    rows = player.get("/matches", updated_since=mark).raise_for_status().json()["results"]
    return {row["id"]: row for row in rows}


def test_streams_end_and_syncing_finds_what_was_rewound(tmp_path, database_url):
    with Server(tmp_path, {"DATABASE_URL": database_url}) as site:
        match, players = site.match()
        ana, bobo = players
        untouched, talked_about = ana.create(), ana.create()
        for over in (untouched, talked_about):
            bobo.join(over).raise_for_status()
            bobo.post(f"/matches/{over['id']}/resign").raise_for_status()
        run(site, "backup", "file")
        ana.post(f"/matches/{talked_about['id']}/messages", {"text": "Again?"}).raise_for_status()
        list(islice(moves_of(match, players), 4))
        held = changed_since(ana, "1970-01-01T00:00:00Z")
        mark, seq = held[match["id"]]["updated_at"], held[match["id"]]["seq"]
        epoch, path = ana.get("/server").json()["epoch"], f"/matches/{match['id']}/stream"

        with (
            listen(site, path, ana.headers, after=seq) as table,
            listen(site, "/me/stream", ana.headers) as own,
        ):
            run(site, "restore", "file", "--replace")
            assert list(table) == []
            assert all(news["updated_at"] <= mark for news in own)

        assert ana.get("/server").json()["epoch"] != epoch
        for _ in range(8):  # new connections reach both web processes, and what they remember
            headers = ana.headers | {"Connection": "close"}
            view = site.http.get(f"/api/v1/matches/{match['id']}", headers=headers).json()
            assert (view["seq"], view["game"]) == (match["seq"], match["game"])
        changed = changed_since(ana, mark)
        assert changed.keys() == {match["id"], talked_about["id"]}
        assert changed[match["id"]]["seq"] == match["seq"] < seq
        with listen(site, "/me/stream", ana.headers, after=own.last_id) as resumed:
            assert any(news["seq"] == match["seq"] for news in resumed)

        # A browser resumes from the last event that it had, which is gone.
        with listen(site, path, ana.headers, after=seq) as table:
            mover = players[match["to_move"]]
            moved = mover.move(match, mover.view(match)["legal_moves"][0]).raise_for_status().json()
            assert table.until(moved["seq"])[0]["seq"] == match["seq"] + 1
    run(site, "verify")
