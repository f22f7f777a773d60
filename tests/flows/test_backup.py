import gzip
import signal
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from tests.support.backups import contents, refusal, run
from tests.support.server import Server, moves_of, wait_for
from tests.support.turns import log_of, moment, quick_server, wait_until

AUDITED = """
from kariba_site.moderation.models import AuditEntry
AuditEntry.objects.create(actor="1" * 32, action="warn")
"""
SIGNALLED = """
import signal
from django.core.management import call_command
from kariba_site.ops.backup import tables
tables.Batch = tables.insert = lambda *_: signal.raise_signal({number})
call_command(*{arguments})
"""


def edited(path, folder, old, new):
    text = gzip.decompress(path.read_bytes())
    assert old in text
    (folder / "edited").write_bytes(gzip.compress(text.replace(old, new)))
    return folder / "edited"


def assert_same_rows(before, after):
    """A restore adds an outage, and marks the unfinished matches as changed."""
    for old, new in zip(before["games_match"], after["games_match"], strict=True):
        if old["status"] == "active":
            assert new.pop("updated_at") > old.pop("updated_at")
    for table in before.keys() - {"games_outage", "games_heartbeat"}:
        assert after[table] == before[table], table


def query(site, sql):
    url = site.env.get("DATABASE_URL")
    opened = psycopg.connect(url) if url else sqlite3.connect(site.data_dir / "kariba.sqlite3")
    with closing(opened) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup of a SQLite site, taken while it was played on; and a match that stood still."""
    folder = tmp_path_factory.mktemp("saved")
    with Server(folder, {"KARIBA_VAPID_KEY": "v" * 43}) as site:
        (site.data_dir / "terms.bg.txt").write_text("Условия")
        match, players = site.match()
        next(moves_of(match, players))
        busy, done = site.match(), threading.Event()
        playing = threading.Thread(target=lambda: any(done.is_set() for _ in moves_of(*busy)))
        run(site, "shell", "-c", AUDITED)
        playing.start()
        run(site, "backup", folder / "file")
        done.set()
        playing.join()
        return folder / "file", players[0].view(match), players


def test_a_backup_is_private_and_of_one_moment(saved):
    _, rows = contents(saved[0])
    assert saved[0].stat().st_mode & 0o777 == 0o600
    assert sum(match["seq"] for match in rows["games_match"]) == len(rows["games_event"])


def test_a_site_moves_to_postgresql_with_every_row_and_key(saved, tmp_path, postgres_url):
    site = Server(tmp_path, {"DATABASE_URL": postgres_url, "KARIBA_SECRET_KEY": "s" * 40})
    advice = run(site, "restore", saved[0])
    run(site, "backup", tmp_path / "again")
    (header, before), (_, after) = contents(saved[0]), contents(tmp_path / "again")
    assert after.pop("games_outage")[-1]["started_at"] == header["taken_at"].replace("T", " ")
    assert_same_rows(before, after)
    assert (site.data_dir / "secret-key").read_text() == header["secret_key"]
    assert (site.data_dir / "vapid-key").read_text() == "v" * 43
    assert (site.data_dir / "terms.bg.txt").read_text() == "Условия"
    assert "Unset KARIBA_SECRET_KEY" in advice
    assert "Set KARIBA_VAPID_KEY" in advice
    with pytest.raises(psycopg.Error, match="cannot be changed"):
        query(site, "DELETE FROM moderation_auditentry")


def test_a_site_moves_back_to_sqlite_with_every_row_and_plays_on(saved, tmp_path, postgres_url):
    source = Server(tmp_path, {"DATABASE_URL": postgres_url})
    run(source, "restore", saved[0])
    with source:
        match, players = source.match(reserve_seconds=3600, pauses=["nights"])
        next(moves_of(match, players))
        players[0].post(f"/matches/{match['id']}/messages", {"text": "Ура 🐘"}).raise_for_status()
        view = players[0].view(match)
    run(source, "backup", "there")

    site = Server(tmp_path, {"KARIBA_DATA_DIR": str(tmp_path / "back")})
    run(site, "restore", "there")
    run(site, "backup", "back-again")
    (_, before), (_, after) = contents(tmp_path / "there"), contents(tmp_path / "back-again")
    assert_same_rows(before, after)
    with site:
        for player in players:
            player.http = site.http
        assert players[0].view(match)["game"] == view["game"]
        list(moves_of(match, players))
        assert site.match()[0]["status"] == "active"
    run(site, "verify")


def test_a_turn_that_ran_out_since_the_backup_gets_its_time_back(tmp_path, database_url):
    # No gap is long enough to be an outage, so only the restore can give time back.
    settings = {"DATABASE_URL": database_url, "KARIBA_OUTAGE_SECONDS": "3600"}
    with quick_server(tmp_path, **settings) as site:
        site.wait_until_ready()
        for seconds in (4, 16, 64):  # a slow machine may need longer to back up in time
            match, (player, _) = site.match(turn_seconds=seconds, on_timeout="forfeit")
            run(site, "backup", "file")
            taken_at = moment(contents(tmp_path / "file")[0]["taken_at"])
            if taken_at < (deadline := moment(match["deadline"])) - timedelta(seconds=1):
                break
        wait_until(deadline)
        wait_for(lambda: player.view(match)["status"] != "active")

        lost = datetime.now(UTC) - taken_at
        run(site, "restore", "file", "--replace")
        first, *_ = wait_for(lambda: log_of(player, match)[match["seq"] :])
        assert (first["type"], first["reason"]) == ("deadline_moved", "outage")
        assert moment(first["deadline"]) >= deadline + lost


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_no_draft_outlasts_sigterm_or_the_backup_after_a_kill(saved, tmp_path, command):
    site = Server(tmp_path)
    run(site, "restore", saved[0])
    arguments = ["backup", "file"] if command == "backup" else [command, str(saved[0]), "--replace"]

    def drafts_after(number):
        script = SIGNALLED.format(number=int(number), arguments=arguments)
        assert site.command("shell", "-c", script).returncode in (-number, 128 + number)
        return list(tmp_path.rglob(".kariba-draft-*"))

    assert not drafts_after(signal.SIGTERM)
    assert drafts_after(signal.SIGKILL)
    run(site, "backup", "file")
    assert not list(tmp_path.rglob(".kariba-draft-*"))


def test_a_running_site_is_replaced_only_on_request_and_plays_on(saved, tmp_path, database_url):
    file, match, players = saved
    with Server(tmp_path, {"DATABASE_URL": database_url}) as site:
        newcomer = site.player()
        assert "--replace" in refusal(site, "restore", file)
        assert newcomer.get("/matches").status_code == 200
        run(site, "restore", file, "--replace")
        assert newcomer.get("/matches").status_code == 401
        for player in players:
            player.http = site.http
        assert players[0].view(match)["legal_moves"] == match["legal_moves"]
        next(moves_of(match, players))
        assert site.match()[0]["status"] == "active"


def test_a_restore_that_fails_halfway_loses_nothing(saved, tmp_path, database_url):
    site = Server(tmp_path, {"DATABASE_URL": database_url})
    run(site, "restore", saved[0])
    (site.data_dir / "secret-key").write_text("our own")
    before = query(site, "SELECT * FROM games_outage"), query(site, "SELECT * FROM games_event")
    match_id = saved[1]["id"].encode()
    orphans = edited(saved[0], tmp_path, b'["' + match_id, b'["' + b"0" * 32)
    assert "Cannot use the database" in refusal(site, "restore", orphans, "--replace")
    after = query(site, "SELECT * FROM games_outage"), query(site, "SELECT * FROM games_event")
    assert after == before
    assert (site.data_dir / "secret-key").read_text() == "our own"
    assert not list(site.data_dir.glob(".kariba-draft-*"))
    assert not list(site.data_dir.glob("replaced/*"))


def test_an_older_backup_is_migrated(tmp_path, database_url):
    old = Server(tmp_path, {"KARIBA_DATA_DIR": str(tmp_path / "old")})
    run(old, "migrate", "games", "0002")
    with closing(sqlite3.connect(tmp_path / "old/kariba.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO games_heartbeat (part, at) VALUES ('web', '2020-01-01 00:00')"
        )
    run(old, "backup", "file")
    site = Server(tmp_path, {"DATABASE_URL": database_url})
    run(site, "restore", "file")
    run(site, "migrate", "--check")
    assert "2020-01-01" in str(query(site, "SELECT at || '' FROM games_heartbeat"))
    assert query(site, "SELECT 1 FROM auth_permission WHERE codename = 'view_report'")
