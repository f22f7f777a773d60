"""An export outlives its worker, and reaches a web process that shares only the database."""

import re

import psycopg

from tests.support.server import PASSWORD, Server, wait_for

MADE = "SELECT count(text) FROM users_exportpart"


def test_an_export_survives_a_killed_worker_on_another_machine(tmp_path, postgres_url):
    env = {"DATABASE_URL": postgres_url, "KARIBA_SECRET_KEY": "shared by both machines " * 3}
    env |= {"KARIBA_SWEEP_SECONDS": "1", "KARIBA_BASE_URL": "http://127.0.0.1"}
    (tmp_path / "other").mkdir()
    web, other = Server(tmp_path, env, role="web"), Server(tmp_path / "other", env)
    web.command("migrate").check_returncode()

    def send(path, **fields):
        fields["csrfmiddlewaretoken"] = web.http.cookies["csrftoken"]
        assert web.http.post(path, data=fields).status_code == 302

    def link():
        return re.search(r"/settings/export/[-0-9a-f]{36}", web.http.get("/settings/export").text)

    with web, other.http, other.part("beat"), psycopg.connect(postgres_url) as database:
        match, [ana, _] = web.match()
        web.http.get("/login")
        send("/login", username=ana.username, password=PASSWORD)
        send("/settings/export/new")
        database.execute("LOCK games_event")  # so that the worker stops at the match
        with other.part("worker", "--queues", "thinking"):  # it ends by `kill -9`
            wait_for(lambda: database.execute(MADE).fetchone() == (1,))
        database.rollback()
        with other.part("worker", "--queues", "thinking"):
            file = web.http.get(wait_for(link)[0])
        assert file.headers["Content-Encoding"] == "gzip"
        assert [each["id"] for each in file.json()["matches"]] == [match["id"]]
        assert (
            file.json()["matches"]
            == web.http.get("/api/v1/me/export", headers=ana.headers).json()["matches"]
        )
