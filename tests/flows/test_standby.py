"""A real server whose database's address leads to a standby for a while, or for good."""

import psycopg

from tests.support.server import PASSWORD, Server, wait_for
from tests.support.services import Address, Standby
from tests.support.smtp import MailServer
from tests.support.streams import listen


def ask(service, sql):
    with psycopg.connect(service.url, autocommit=True) as database:
        return database.execute(sql).fetchone()[0]


def test_every_process_comes_back_from_a_standby_by_itself(tmp_path, own_postgres):
    with Address(own_postgres) as address, MailServer() as smtp:
        url = f"postgres://kariba@127.0.0.1:{address.port}/postgres"
        env = {"DATABASE_URL": url, "EMAIL_URL": smtp.url, "KARIBA_SWEEP_SECONDS": "1"}
        with Server(tmp_path, env) as site:
            match, (ana, _) = site.match(first_seat=0)
            move, processes = match["legal_moves"][0], site.children()
            with (
                Standby(own_postgres) as standby,
                listen(site, f"/matches/{match['id']}/stream", ana.headers) as stream,
            ):
                stream.until(match["seq"])
                ask(standby, "SELECT pg_wal_replay_pause()")  # whoever stays on it hears no news
                address.target = standby
                address.cut()
                assert {ana.move(match, move).status_code for _ in range(10)} == {503}
                ready = site.http.get("/readyz")
                assert (ready.status_code, ready.json()["cause"]) == (503, "database")
                assert "read-only" in ready.json()["detail"]
                assert "read-only" in site.command("doctor").stdout
                assert site.command("backup", "from-the-standby").returncode == 0
                assert "session is read-only" in site.log

                address.target = own_postgres
                assert [ana.move(match, move).status_code for _ in range(10)] == [201] + [200] * 9
                assert next(stream)["type"] == "move_played"
                back_at = ask(own_postgres, "SELECT now()")
                beats = "SELECT min(at) FROM games_heartbeat"
                wait_for(lambda: ask(own_postgres, beats) > back_at)
                site.wait_until_ready()
                account = {"username": "bobo", "password": PASSWORD, "email": "bobo@example.com"}
                site.http.post("/api/v1/auth/register", json=account).raise_for_status()
                smtp.wait_for("bobo@example.com")
                assert site.children() == processes


def test_of_several_hosts_the_one_that_takes_writes_is_used(tmp_path, own_postgres):
    with Standby(own_postgres) as standby:
        hosts = f"127.0.0.1:{standby.port},127.0.0.1:{own_postgres.port}"
        with Server(tmp_path, {"DATABASE_URL": f"postgres://kariba@{hosts}/postgres"}) as site:
            match, (ana, _) = site.match(first_seat=0)
            own_postgres.stop()  # which first sends the standby all that it lacks
            assert ask(standby, "SELECT pg_promote()")
            wait_for(lambda: ana.move(match, match["legal_moves"][0]).is_success)
            assert len(ana.events(match, "move_played")) == 1
            site.wait_until_ready()
