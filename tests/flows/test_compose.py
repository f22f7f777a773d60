"""The compose file as Compose reads it. Its commands run as processes, with no container."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import psycopg
import pytest
from psycopg.sql import SQL

from tests.support import installed
from tests.support.programs import need
from tests.support.server import PASSWORD, ROOT, Server, wait_for
from tests.support.services import Postgres, free_port
from tests.support.smtp import MailServer
from tests.support.turns import QUICK
from tests.support.whole_match import play_against_hard

DATABASE_PASSWORD = "a/b$c@d#e"
SECRETS = {"POSTGRES_PASSWORD": f"'{DATABASE_PASSWORD}'", "KARIBA_SECRET_KEY": "0123abcd" * 8}


def compose_config(folder, dotenv):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
    command = [need("docker-compose"), "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


def services_with(folder, dotenv):
    result = compose_config(folder, SECRETS | dotenv)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout.replace("$$", "$"))["services"]  # it prints each $ doubled


@pytest.fixture
def services(tmp_path):
    return services_with(tmp_path, QUICK)


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(tmp_path, secret):
    result = compose_config(tmp_path, SECRETS | {secret: ""})
    assert result.returncode != 0
    assert secret in result.stderr


def test_lasting_services_have_health_checks_and_only_loopback_ports(services):
    unchecked = {name for name, service in services.items() if "healthcheck" not in service}
    assert unchecked == {"check-env", "migrate"}
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_addresses_in_the_dotenv_file_win(tmp_path):
    urls = {
        "DATABASE_URL": "postgres://ana:a/b@db.example/games",
        "REDIS_URL": "rediss://redis.example/1",
        "EMAIL_URL": "smtps://ana:pa$word@mx.example",
    }
    services = services_with(tmp_path, {name: f"'{url}'" for name, url in urls.items()})
    for name in ("migrate", "web", "worker", "beat"):
        assert urls.items() <= services[name]["environment"].items()


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("EMAIL_URL=smtp://ana:hunter2$word@host", True),
        ('export EMAIL_URL = "smtp://ana:hunter2 #$word@host"\r', True),
        ("EMAIL_URL=$hunter2", True),
        ("EMAIL_URL=smtp://ana:hunter2$$@host", True),
        ("EMAIL_URL = 'smtp://ana:hunter2$word@host'", False),
        ("EMAIL_URL=smtp://${HOST} # it costs $5", False),
        ("# EMAIL_URL=smtp://ana:hunter2$word@host", False),
    ],
)
def test_nothing_starts_on_a_password_that_compose_would_cut(services, tmp_path, line, refused):
    (tmp_path / ".env").write_text(f"A=1\n{line}\nB=2\n")
    command = [part.replace("/project", str(tmp_path)) for part in services["check-env"]["command"]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    advice = "EMAIL_URL in .env holds a $, which Compose would cut. Put its value in single quotes."
    assert (done.returncode, done.stdout.strip()) == ((1, advice) if refused else (0, ""))
    for name in ("migrate", "postgres"):
        condition = services[name]["depends_on"]["check-env"]["condition"]
        assert condition == "service_completed_successfully"


class GuardedPostgres(Postgres):
    """As in the image, the user needs a password."""

    def __init__(self, password):
        super().__init__()
        self.password = password

    def new_database(self):
        url = super().new_database()
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(SQL("ALTER USER kariba PASSWORD {}").format(self.password))
            rules = (
                "host postgres all 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
            )
            (self.folder / "data/pg_hba.conf").write_text(rules)
            connection.execute("SELECT pg_reload_conf()")
        return url


class Machine(contextlib.ExitStack):
    """A host of the Compose file, with a new database. Only addresses and paths differ."""

    def __init__(self, folder, services, postgres, redis, smtp):
        super().__init__()
        folder.mkdir()
        self.folder, self.services, self.port = folder, services, free_port()
        database = urlsplit(postgres.new_database())
        self.addresses = {
            "postgres:5432/kariba": f"127.0.0.1:{database.port}{database.path}",
            "redis:6379": f"127.0.0.1:{redis.port}",
            "mail:1025": f"127.0.0.1:{smtp.port}",
            "web:8000": "127.0.0.1:8000",
            "0.0.0.0": "127.0.0.1",
            "/data": str(folder / "data"),
        }

    def here(self, text):
        for theirs, ours in self.addresses.items():
            text = text.replace(theirs, ours)
        return re.sub(r"(^|:)8000(?=/|$)", rf"\g<1>{self.port}", text)

    def container(self, name):
        env = self.services[name]["environment"]
        return Server(self.folder, {key: self.here(value) for key, value in env.items()})

    def arguments(self, name):
        program, *arguments = map(self.here, self.services[name]["command"])
        assert program == "kariba"
        return arguments

    def run(self, name, *arguments, stdin=b""):
        """As `docker compose run -T NAME kariba ARGUMENTS`. Gives the output, in bytes."""
        site = self.container(name)
        command = [*site.program, *(arguments or self.arguments(name))]
        done = subprocess.run(
            command, cwd=site.folder, env=site.env, input=stdin, capture_output=True, check=False
        )
        assert done.returncode == 0, (done.stdout, done.stderr)
        return done.stdout

    def start(self, name):
        part = self.enter_context(self.container(name).part(*self.arguments(name)))
        part.http.base_url = f"http://127.0.0.1:{self.port}"
        return part

    def is_healthy(self, name):
        kind, program, *arguments = map(self.here, self.services[name]["healthcheck"]["test"])
        assert (kind, program) == ("CMD", "python")
        command = [*installed.python(), *arguments]
        return subprocess.run(command, env={}, capture_output=True, check=False).returncode == 0


def test_its_commands_play_a_match_and_the_site_comes_back_whole_from_its_backup(
    services, tmp_path, own_redis
):
    password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert password == DATABASE_PASSWORD
    with GuardedPostgres(password) as postgres, MailServer() as smtp:
        with Machine(tmp_path / "old", services, postgres, own_redis, smtp) as old:
            old.run("migrate")
            web, worker = old.start("web"), old.start("worker")
            assert old.is_healthy("web")
            assert not old.is_healthy("beat")
            beat = old.start("beat")
            wait_for(lambda: old.is_healthy("worker") and old.is_healthy("beat"))

            player, match = play_against_hard(web, smtp, games=3)
            unfinished = player.create(bots=["hard"], first_seat=0)
            before = all_about(player, match)
            backup = old.run("web", "backup", "-")
            assert [part.stop() for part in (web, worker, beat)] == [0, 0, 0]
            assert "Traceback" not in web.log + worker.log + beat.log

        own_redis.restart()
        with Machine(tmp_path / "new", services, postgres, own_redis, smtp) as new:
            new.run("migrate", "restore", "-", "--replace", stdin=backup)
            new.run("migrate")
            player.http = new.start("web").http
            new.start("worker")
            new.start("beat")
            wait_for(lambda: new.is_healthy("beat"))

            assert all_about(player, match) == before
            login = {"username": player.username, "password": PASSWORD}
            player.http.post("/api/v1/auth/login", json=login).raise_for_status()
            player.move(unfinished, unfinished["legal_moves"][-1]).raise_for_status()
            wait_for(lambda: player.view(unfinished)["turn"] == 3)
            new.run("web", "verify")
            new.run("web", "doctor")


def all_about(player, match):
    """What the player can read of their account and the match, apart from the site's address."""
    path = f"/matches/{match['id']}"
    me, record = (player.get(each).raise_for_status().json() for each in ("/me", f"{path}/record"))
    view = {name: player.view(match)[name] for name in ("seq", "seats", "results", "winners")}
    inbox = player.get("/me/notifications", limit=200).raise_for_status().json()["results"]
    return me, record, view, player.events(match, "move_played"), [each["id"] for each in inbox]
